"""MOA's ensembles with their defaults, as a separate program."""

import hashlib
import json
import math
import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from subprocess import PIPE, Popen

from bench.harness import CACHE, Failure, run, scratch
from bench.race.case import Case, Step
from bench.race.results import Result

POM, DRIVER = (Path(__file__).with_name(name) for name in ("pom.xml", "Moa.java"))
VERSION = re.findall(r"<version>(.*)</version>", POM.read_text())[-1]
REHEARSAL_SECONDS, REHEARSAL_ROWS = 8, 2000
TICK = 0.01  # of the JVM's CPU clock


@cache
def class_path() -> str:
    """Fetches MOA and compiles the driver, unless an earlier run did."""
    digest = hashlib.sha256(POM.read_bytes() + DRIVER.read_bytes()).hexdigest()
    folder = CACHE / f"moa-{digest[:12]}"
    path = f"{folder}:{folder}/*"
    if not (folder / "Moa.class").exists():
        folder.mkdir(exist_ok=True)
        (folder / POM.name).write_bytes(POM.read_bytes())
        run("mvn", "-B", "dependency:copy-dependencies", "-DoutputDirectory=.", folder=folder)
        run("javac", "-proc:none", "-cp", path, "-d", folder, DRIVER)
    return path


def arff(case: Case) -> Path:
    header, lines = case.table.header, ["@relation race"]
    codes = {name: {v: f"v{i}" for i, v in enumerate(vs)} for name, vs in case.levels.items()}
    for j, name in enumerate(header):
        kind = f"{{{','.join(codes[name].values())}}}" if name in codes else "numeric"
        lines.append(f"@attribute x{j} {kind}")
    lines.append("@data")
    for row in case.table.rows:
        cells = zip(header, row, strict=True)
        lines.append(",".join(codes[n][c] if n in codes else plain(c) for n, c in cells))
    path = scratch(".arff")
    path.write_text("\n".join(lines) + "\n")
    return path


def plain(number: str) -> str:
    """MOA's reader does not know exponents."""
    return f"{float(number):.20f}" if "e" in number.lower() else number


def listed(steps: list[Step]) -> Path:
    path = scratch(".txt")
    path.write_text("".join(f"{row if learn else ~row}\n" for learn, row in steps))
    return path


def counted(case: Case, votes: list[list[float]]) -> tuple[list[str], list[float]]:
    """Returns the predictions, and the true classes' shares. MOA omits votes at the end."""
    if not case.classes:
        return [str(row[0] if math.isfinite(row[0]) else 0) for row in votes], []
    guesses, chances = [], []
    for row, label in zip(votes, case.table.labels()[-case.held_out :], strict=False):
        cast = {name: v for name, v in zip(case.classes, row, strict=False) if 0 < v < math.inf}
        cast = cast or dict.fromkeys(case.classes, 1)
        guesses.append(max(cast, key=cast.__getitem__))
        chances.append(cast.get(label, 0) / sum(cast.values()))
    return guesses, chances


class Machine:
    """A JVM for one algorithm. It ends with its input, and so with this process."""

    def __init__(self) -> None:
        flags = ["-XX:MaxRAMPercentage=50", "-XX:-ShrinkHeapInSteps", "-cp", class_path()]
        self.java = Popen(["java", *flags, "Moa"], stdin=PIPE, stdout=PIPE, text=True)
        self.seconds = 0.0

    def run(self, learner: str, case: Case) -> Result:
        assert self.java.stdin and self.java.stdout
        files = arff(case), listed(case.timed_steps()), listed(case.final_steps())
        limit = json.dumps(case.limit)  # which spells infinity as Java does
        print(learner, case.seed, *files, limit, sep="\t", file=self.java.stdin, flush=True)
        answer = self.java.stdout.readline()
        for file in files:
            file.unlink()
        if not answer:
            self.java.wait()
            raise Failure(f"MOA's {learner} failed on {case.title}")
        cpu, wall, *votes = answer.split()
        guesses, chances = counted(case, [json.loads(row) for row in votes])
        status = Path(f"/proc/{self.java.pid}/status").read_text()
        peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024
        self.seconds += max(float(cpu), 10 * TICK)  # even the least job costs the JVM some time
        return Result(guesses, max(float(cpu), TICK), float(wall), peak, chances)


machines: defaultdict[str, Machine] = defaultdict(Machine)


def enter(algorithm: str, trees: int, case: Case) -> Result:
    """Rehearses until the JVM has compiled the algorithm. Without trees, nothing is timed."""
    algorithm += "" if case.classes else "Regressor"
    if algorithm in machines and machines[algorithm].java.poll() is not None:
        del machines[algorithm]
    machine = machines[algorithm]
    opening = replace(case, table=case.table[:REHEARSAL_ROWS], held_out=0, limit=REHEARSAL_SECONDS)
    while trees and machine.seconds < REHEARSAL_SECONDS:
        machine.run(f"{algorithm} -s 10", opening)
    return machine.run(f"{algorithm} -s {trees}" if trees else algorithm, case)


def boosted(case: Case) -> Result:
    """Its votes sum the trees without the learning rate, and so are no probabilities."""
    return replace(enter("meta.StreamingGradientBoostedTrees", 100, case), chances=[])
