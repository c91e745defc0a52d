"""What all suites share: commands, tables of text, and models made by the binary."""

import csv
import io
import itertools
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("ACCRETE_DATA", ROOT.parent / "shared" / "data")).resolve()
CACHE = Path(sys.prefix).parent  # bench/run keeps its environment there

_folder = tempfile.TemporaryDirectory(prefix="accrete-bench-")
_serial = itertools.count()
SCRATCH = Path(_folder.name)
BINARY = Path(os.environ.get("ACCRETE", SCRATCH / "accrete")).resolve()


class Failure(Exception):
    """Ends a suite, with a message that needs no traceback."""


def scratch(suffix: str = "") -> Path:
    """Returns an unused path that lasts until the process ends."""
    return SCRATCH / f"{next(_serial)}{suffix}"


def run(*words: object, rows: object = "", folder: Path = ROOT) -> str:
    """Gives the rows to a command, and returns its output."""
    command = [str(word) for word in words]
    try:
        done = subprocess.run(
            command, input=str(rows), cwd=folder, text=True, capture_output=True, check=False
        )
    except FileNotFoundError:
        raise Failure(f"{command[0]} is not installed") from None
    if done.returncode:
        raise Failure(f"{' '.join(command)}:\n{done.stderr or done.stdout}")
    return done.stdout


def accrete(*words: object, rows: object = "") -> str:
    return run(BINARY, *words, rows=rows)


def install(*packages: str) -> None:
    """Adds pinned packages that only one suite needs."""
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-compile",
        "-c",
        ROOT / "bench/pins.txt",
        *packages,
    )


def go_tests(package: str, *flags: str) -> Path:
    """Builds a package's tests, so that compiling stays out of their time."""
    binary = scratch(".test")
    run("go", "test", "-c", *flags, "-o", binary, package)
    return binary


def child_seconds() -> float:
    """Returns the CPU time of all finished commands."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(*words: object, rows: object = "") -> tuple[str, float]:
    """Returns accrete's output and its CPU seconds."""
    start = child_seconds()
    return accrete(*words, rows=rows), child_seconds() - start


def weighed(*words: object) -> tuple[str, float]:
    """Returns a command's output and its peak memory in MiB.

    That comes from GNU time, since a child of Python would inherit Python's peak.
    """
    log = SCRATCH / "peak"
    return run("time", "-f", "%M", "-o", log, *words), int(log.read_text()) / 1024


def data_file(name: str) -> Path:
    if not (DATA / name).exists():
        raise Failure(f"{DATA / name} is missing: set ACCRETE_DATA to the data's folder")
    return DATA / name


@dataclass
class Table:
    """Cells as text. The target, if any, is the last column."""

    header: list[str]
    rows: list[list[str]]

    @staticmethod
    def parse(text: str) -> "Table":
        header, *rows = csv.reader(io.StringIO(text))
        return Table(header, rows)

    def __getitem__(self, part: slice) -> "Table":
        return Table(self.header, self.rows[part])

    def __str__(self) -> str:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([self.header, *self.rows])
        return text.getvalue()

    def saved(self) -> Path:
        path = scratch(".csv")
        path.write_text(str(self))
        return path

    def column(self, name: str) -> list[str]:
        place = self.header.index(name)
        return [row[place] for row in self.rows]

    def labels(self) -> list[str]:
        return [row[-1] for row in self.rows]

    def relabelled(self, labels: Iterable[str]) -> "Table":
        pairs = zip(self.rows, labels, strict=True)
        return Table(self.header, [[*row[:-1], label] for row, label in pairs])

    def labelled_every(self, step: int) -> "Table":
        """Keeps one label in so many, or none if step is 0."""
        kept = (step and i % step == 0 for i in range(len(self.rows)))
        return self.relabelled(y * k for y, k in zip(self.labels(), kept, strict=True))

    def shuffled(self, seed: int) -> "Table":
        return Table(self.header, random.Random(seed).sample(self.rows, len(self.rows)))

    def only(self, names: list[str]) -> "Table":
        places = [self.header.index(name) for name in names] + [-1]
        header, *rows = ([r[i] for i in places] for r in [self.header, *self.rows])
        return Table(header, rows)

    def in_task(self, name: str) -> "Table":
        return Table(["task", *self.header], [[name, *row] for row in self.rows])

    def fold(self, fold: int) -> tuple["Table", "Table"]:
        """Returns the other rows, and those whose number is fold modulo 5."""
        others = [row for i, row in enumerate(self.rows) if i % 5 != fold]
        return Table(self.header, others), self[fold::5]

    def sorted_by(self, name: str) -> "Table":
        place = self.header.index(name)
        return Table(self.header, sorted(self.rows, key=lambda row: float(row[place])))

    def dealt(self, sites: int) -> list["Table"]:
        return [self[site::sites] for site in range(sites)]

    def cut(self, sites: int) -> list["Table"]:
        ends = [site * len(self.rows) // sites for site in range(sites + 1)]
        return [self[start:end] for start, end in itertools.pairwise(ends)]

    def by_class(self, sites: int) -> list["Table"]:
        classes = sorted(set(self.labels()))
        shares = (classes[site::sites] for site in range(sites))
        return [Table(self.header, [r for r in self.rows if r[-1] in s]) for s in shares]


def public(name: str) -> Table:
    return Table.parse(data_file(f"{name}.csv").read_text())


def generated(name: str, rows: int, seed: int) -> Table:
    return Table.parse(accrete("generate", name, "--rows", rows, "--seed", seed))


class Model:
    """A model's file, which goes when the object does."""

    def __init__(self) -> None:
        self.path = scratch(".acc")
        self.seconds = 0.0  # of CPU, in the command that last wrote the file
        self.running: dict[str, float] = {}  # the scores that learn last gave
        weakref.finalize(self, self.path.unlink, missing_ok=True)

    def learn(self, *words: object, rows: object = "") -> Self:
        summary, self.seconds = timed("learn", "--model", self.path, "--json", *words, rows=rows)
        self.running = json.loads(summary)["metrics"]
        return self

    def follow(self, rows: Table, *flags: object) -> list[str]:
        """Learns the rows, and returns what was predicted for each beforehand."""
        log = SCRATCH / "predictions.csv"
        log.unlink(missing_ok=True)
        self.learn("--predictions", log, *flags, rows=rows)
        return Table.parse(log.read_text()).column("prediction")

    def predict(self, *words: object, rows: object = "") -> Table:
        return Table.parse(accrete("predict", "--model", self.path, *words, rows=rows))

    def scores(self, *words: object, rows: object = "") -> dict[str, float]:
        result = accrete("eval", "--model", self.path, "--json", *words, rows=rows)
        return dict(json.loads(result)["metrics"])

    def table(self, name: str) -> Table:
        return Table.parse(accrete("inspect", self.path, "--table", name))

    def row_free(self) -> "Model":
        return output_of("export", self.path, "--no-rows")


def output_of(*words: object) -> Model:
    model = Model()
    model.seconds = timed(*words, "--output", model.path)[1]
    return model


def merge(sites: Iterable[Model], *flags: object) -> Model:
    kept = list(sites)  # so that their files outlast the command
    return output_of("merge", *(site.path for site in kept), *flags)


def no_arguments(words: list[str]) -> None:
    if words:
        raise Failure(f"this suite takes no arguments, but got {words[0]}")


def chosen(names: list[str], known: list[str]) -> list[str]:
    """Returns the parts that are named, or all of them."""
    if unknown := set(names) - set(known):
        raise Failure(f"no part is called {min(unknown)}: choose from {', '.join(known)}")
    return names or known


def run_parts(names: list[str], *parts: Callable[[], None]) -> None:
    by_name = {part.__name__: part for part in parts}
    for name in chosen(names, list(by_name)):
        print(f"# {name}", flush=True)
        by_name[name]()
