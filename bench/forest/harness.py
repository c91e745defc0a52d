"""Tables of text, and forests that learn them through the accrete binary."""

import csv
import io
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

DATA = Path(os.environ.get("ACCRETE_DATA", "../shared/data"))
BINARY = os.environ.get("ACCRETE", "accrete")


def run(*words: object, rows: str = "") -> str:
    command = [BINARY, *map(str, words)]
    return subprocess.check_output(command, input=rows, text=True)


@dataclass
class Table:
    """The last column is the target."""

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


def public(name: str) -> Table:
    return Table.parse((DATA / f"{name}.csv").read_text())


def generated(name: str, rows: int, seed: int) -> Table:
    return Table.parse(run("generate", name, "--rows", rows, "--seed", seed))


class Forest:
    def __init__(self, table: Table, *flags: object) -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name) / "forest.acc"
        self.learn(table, "--target", table.header[-1], *flags)

    def learn(self, table: Table, *flags: object) -> "Forest":
        log = self.path.with_suffix(".csv")
        words = ["--model", self.path, "--predictions", log, "--json", *flags]
        summary = json.loads(run("learn", *words, rows=str(table)))
        self.running: dict[str, float] = summary["metrics"]
        guesses = (row[0] for row in Table.parse(log.read_text()).rows)
        self.hits = [g == y for g, y in zip(guesses, table.labels(), strict=True)]
        return self

    def scores(self, table: Table) -> dict[str, float]:
        result = run("eval", "--model", self.path, "--json", rows=str(table))
        return dict(json.loads(result)["metrics"])

    def accuracy(self, table: Table) -> float:
        return 100 * self.scores(table)["accuracy"]


def report(title: str, trials: Iterable[Iterable[float]]) -> list[float]:
    """Prints and returns each figure's mean over the trials."""
    means = [fmean(figure) for figure in zip(*trials, strict=True)]
    print(f"{title}: {', '.join(f'{mean:.2f}' for mean in means)}", flush=True)
    return means


def main(*parts: Callable[[], None]) -> None:
    """Runs the parts that the command line names, or all of them."""
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or by_name:
        by_name[name]()
