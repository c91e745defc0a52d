"""Memory and speed as one process learns ten million rows from a pipe.

With no arguments, it also writes its table in docs/benchmarks.md.
"""

import json
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from subprocess import PIPE, Popen

from bench.harness import BINARY, Failure
from bench.race import page
from bench.race.results import hardware
from bench.race.tables import markdown

GENERATOR, ROWS, STAGES = "sea", 10_000_000, 10


def usage(pid: int) -> tuple[float, list[float]]:
    """Returns a running process's CPU seconds, and its resident MiB now and at most."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    sizes = dict(re.findall(r"(\w+):\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text()))
    seconds = (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
    return seconds, [int(sizes[name]) / 1024 for name in ("VmRSS", "VmHWM")]


def stages(generator: str, stage: int, flags: list[str]) -> Iterator[list[str]]:
    """Measures as each stage's last row enters the pipe, a few thousand ahead of the learner."""
    making = [str(BINARY), "generate", generator, "--rows", str(stage * STAGES)]
    with Popen(making, stdout=PIPE) as maker:
        assert maker.stdout
        if not (header := maker.stdout.readline()):
            raise Failure(f"{' '.join(making)} failed")
        target = header.decode().strip().split(",")[-1]
        command = [str(BINARY), "learn", "--target", target, "--json", *flags]
        one_core = os.environ | {"GOMAXPROCS": "1"}
        with Popen(command, stdin=PIPE, stdout=PIPE, env=one_core) as learner:
            assert learner.stdin
            learner.stdin.write(header)
            before = 0.0
            for done in range(stage, stage * STAGES + 1, stage):
                learner.stdin.writelines(islice(maker.stdout, stage))
                learner.stdin.flush()
                seconds, sizes = usage(learner.pid)
                yield [f"{x:,.0f}" for x in (done, stage / max(seconds - before, 0.01), *sizes)]
                before = seconds
            summary = learner.communicate()[0]
    if learner.returncode or json.loads(summary)["rows"] != stage * STAGES:
        raise Failure(f"{' '.join(command)} did not learn every row")


def main(words: list[str]) -> None:
    generator, rows, *flags = words if len(words) > 1 else [GENERATOR, str(ROWS)]
    if len(words) == 1 or not rows.isdecimal() or int(rows) < 10_000 * STAGES:
        raise Failure("name a generator and 100000 rows or more, as in: endurance xor 100000")
    header, lines = ["Rows", "Rows per CPU second", "Resident MiB", "Peak MiB"], []
    print(markdown(header, [], left=0))
    try:
        for line in stages(generator, int(rows) // STAGES, flags):
            print(f"| {' | '.join(line)} |", flush=True)
            lines.append(line)
    except BrokenPipeError:
        raise Failure("accrete learn stopped early") from None
    if not words:
        text = f"{markdown(header, lines, left=0)}\n\nMeasured on {hardware()}."
        page.PATH.write_text(page.filled(page.PATH.read_text(), {"endurance": text}))
