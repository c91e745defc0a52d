"""Tables of text, and models that the accrete binary learns and merges."""

import csv
import io
import itertools
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

DATA = Path(os.environ.get("ACCRETE_DATA", "../shared/data"))
BINARY = os.environ.get("ACCRETE", "accrete")
FOLDER = tempfile.TemporaryDirectory()
PATHS = (Path(FOLDER.name, f"{n}.acc") for n in itertools.count())


def run(*words: object, rows: object = "") -> str:
    command = [BINARY, *map(str, words)]
    return subprocess.check_output(command, input=str(rows), text=True)


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Table:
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
        csv.writer(text).writerows([self.header, *self.rows])
        return text.getvalue()

    def dealt(self, sites: int) -> list["Table"]:
        return [self[site::sites] for site in range(sites)]

    def cut(self, sites: int) -> list["Table"]:
        ends = [site * len(self.rows) // sites for site in range(sites + 1)]
        return [self[start:end] for start, end in itertools.pairwise(ends)]

    def by_class(self, sites: int) -> list["Table"]:
        classes = sorted({row[-1] for row in self.rows})
        shares = (classes[site::sites] for site in range(sites))
        return [
            Table(self.header, [r for r in self.rows if r[-1] in s]) for s in shares
        ]


def public(name: str) -> Table:
    return Table.parse((DATA / f"{name}.csv").read_text())


@dataclass
class Model:
    path: Path
    seconds: float  # of CPU, to make it

    @staticmethod
    def made(option: str, *words: object, rows: object = "") -> "Model":
        path, start = next(PATHS), cpu_seconds()
        run(*words, option, path, rows=rows)
        return Model(path, cpu_seconds() - start)

    def row_free(self) -> "Model":
        return Model.made("--output", "export", self.path, "--no-rows")

    def scores(self, table: Table) -> dict[str, float]:
        result = run("eval", "--model", self.path, "--json", rows=table)
        return dict(json.loads(result)["metrics"])

    def running(self, table: Table) -> dict[str, float]:
        """Scores a copy that predicts each row and then learns it."""
        copy, log = next(PATHS), Path(FOLDER.name, "log.csv")
        copy.write_bytes(self.path.read_bytes())
        run("learn", "--model", copy, "--predictions", log, "--json", rows=table)
        pairs = zip(Table.parse(log.read_text()).rows, table.rows, strict=True)
        hits = [guess[0] == row[-1] for guess, row in pairs]
        return {"accuracy": sum(hits) / len(hits)}


def learn(table: Table, *flags: object) -> Model:
    """The last column is the target."""
    return Model.made(
        "--model", "learn", "--json", "--target", table.header[-1], *flags, rows=table
    )


def merge(sites: Iterable[Model]) -> Model:
    return Model.made("--output", "merge", *(site.path for site in sites))


def main(*parts: Callable[[], None]) -> None:
    """Runs the parts that the command line names, or all of them."""
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or by_name:
        by_name[name]()
