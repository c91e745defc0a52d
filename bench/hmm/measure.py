"""Measures the hmm learner through the accrete binary.

Usage: measure.py [mocap] [speed] [planted] [stream]
"""

import csv
import io
import itertools
import os
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
from sklearn.metrics import adjusted_rand_score  # type: ignore[import-untyped]

DATA = Path(os.environ.get("ACCRETE_DATA", "../shared/data"))
BINARY = os.environ.get("ACCRETE", "accrete")
FOLDER = tempfile.TemporaryDirectory()
NAMES = (Path(FOLDER.name, str(n)) for n in itertools.count())

Rows = list[list[str]]


def run(*words: object) -> tuple[str, float]:
    """Returns a command's output and its CPU seconds."""
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [BINARY, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done.stdout, end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime


@dataclass
class Model:
    path: Path
    seconds: float

    @staticmethod
    def made_by(*words: object) -> "Model":
        """Runs a command whose last flag names the model that it writes."""
        path = next(NAMES).with_suffix(".acc")
        return Model(path, run(*words, path)[1])

    def without_rows(self) -> "Model":
        return Model.made_by("export", self.path, "--no-rows", "--output")


def merge(sites: list[Model]) -> Model:
    return Model.made_by("merge", *(site.path for site in sites), "--output")


class Sequences:
    """A file whose first column names the sequence and whose last is the true state."""

    def __init__(self, header: list[str], rows: Rows) -> None:
        self.header, self.rows = header, rows
        self.path = next(NAMES).with_suffix(".csv")
        with self.path.open("w", newline="") as file:
            csv.writer(file).writerows([header, *rows])

    def apart(self, skip: int = 0) -> list["Sequences"]:
        groups = itertools.groupby(self.rows, key=lambda row: row[0])
        return [Sequences(self.header, list(rows)[skip:]) for _, rows in groups]

    def learn(self, *flags: object) -> Model:
        columns = ["--sequence", self.header[0], "--ignore", self.header[-1]]
        words = ["learn", self.path, "--learner", "hmm", *columns, *flags]
        return Model.made_by(*words, "--model")

    def score(self, model: Model) -> str:
        found = run("predict", self.path, "--model", model.path)[0].split()[1:]
        index = adjusted_rand_score([row[-1] for row in self.rows], found)
        states = run("inspect", model.path, "--table", "components")[0].count("\n") - 1
        return f"{index:.2f} ({states} states)"

    def compare(self, title: str, *flags: object, skip: int = 0) -> None:
        parts = self.apart(skip)
        sites = [part.learn(*flags) for part in parts]
        pooled = Sequences(self.header, [row for part in parts for row in part.rows])
        print(
            f"{title}: merged {self.score(merge(sites))},",
            f"row-free {self.score(merge([site.without_rows() for site in sites]))},",
            f"pooled {self.score(pooled.learn(*flags))}",
            flush=True,
        )


def mocap6() -> Sequences:
    header, *rows = csv.reader(io.StringIO((DATA / "mocap6.csv").read_text()))
    return Sequences(header, rows)


def plant(states: int, columns: int, sequences: int, length: int) -> Sequences:
    """In each state, every column returns to its own level at its own pace."""
    random = np.random.default_rng(1)
    levels = 2 * random.normal(size=(states, columns))
    paces = random.uniform(-0.5, 0.9, size=(states, columns))
    rows = []
    for sequence in range(sequences):
        k, x = int(random.integers(states)), np.zeros(columns)
        for _ in range(length):
            if random.random() < 1 / 40:
                k = (k + int(random.integers(1, states))) % states
            x = levels[k] + paces[k] * (x - levels[k]) + random.normal(size=columns)
            rows.append([f"take{sequence}", *(f"{v:.4f}" for v in x), f"s{k}"])
    return Sequences(["take", *(f"x{j}" for j in range(columns)), "truth"], rows)


def mocap() -> None:
    data = mocap6()
    for seed in range(5):
        data.compare(f"seed {seed}", "--seed", seed)
    for skip in (3, 7, 12):
        data.compare(f"without each sequence's first {skip} rows", skip=skip)
    for emission in ("autoregressive", "gaussian"):
        data.compare(emission, "--emission", emission)


def speed() -> None:
    data = mocap6()
    parts = data.apart()
    for flags in ([], ["--window", "1024"]):
        trials = []
        for _ in range(11):
            sites = [part.learn(*flags) for part in parts]
            seconds, merging = [site.seconds for site in sites], merge(sites).seconds
            pooling, idle = data.learn(*flags).seconds, run("--help")[1]
            trials.append(
                (pooling, sum(seconds) + merging, max(seconds) + merging, idle)
            )
        pooled, total, slowest, start = map(median, zip(*trials, strict=True))
        print(
            f"{' '.join(flags) or 'defaults'}: pooled {pooled:.3f} s;",
            f"all sites and the merge {total:.3f} s ({pooled / total:.2f}x);",
            f"slowest site and the merge {slowest:.3f} s ({pooled / slowest:.2f}x);",
            f"starting a process {start:.3f} s",
        )


def planted() -> None:
    for states, columns, sites, length in [
        (3, 2, 4, 200),
        (8, 6, 10, 500),
        (20, 12, 20, 1000),
        (6, 60, 5, 500),
    ]:
        title = f"{states} states, {columns} columns, {sites} sites of {length} rows"
        plant(states, columns, sites, length).compare(title)


def stream() -> None:
    for length in (10_000, 100_000):
        data = plant(8, 6, 1, length)
        model = data.learn()
        print(
            f"{length} rows: {length / model.seconds:.0f} a second,",
            f"{model.path.stat().st_size} bytes, {data.score(model)}",
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (mocap, speed, planted, stream)}
    for name in sys.argv[1:] or parts:
        parts[name]()
