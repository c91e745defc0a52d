"""What the benchmarks share: planted data, the binary, and scoring."""

import csv
import io
import os
import resource
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

Array = NDArray[np.float64]

NOISE = 0.5
FAMILIES = ("gauss", "binary", "nonneg", "laplace")
DATA = Path(os.environ.get("ACCRETE_DATA", "../shared/data"))
BINARY = os.environ.get("ACCRETE", "accrete")
FOLDER = tempfile.TemporaryDirectory()

BLOCKS = """
.#.... ...### ...... ......
###... ...#.# ...... ......
.#.... ...### ...... ......
...... ...... #..... ...###
...... ...... ##.... ....#.
...... ...... ###... ....#.
"""


@dataclass
class Planted:
    """Rows that are sums of known parts, plus noise."""

    parts: Array
    family: str
    activity: float
    random: np.random.Generator

    def rows(self, count: int, used: slice = slice(None)) -> Array:
        parts, random = self.parts[used], self.random
        shape = (count, len(parts))
        weights = {
            "gauss": random.normal(size=shape),
            "binary": np.ones(shape),
            "nonneg": random.exponential(0.5**0.5, shape),
            "laplace": random.laplace(0, 0.5**0.5, shape),
        }[self.family]
        codes = weights * (random.random(shape) < self.activity)
        return codes @ parts + random.normal(0, NOISE, (count, parts.shape[1]))


def planted(features: int, family: str, seed: int, columns: int = 0) -> Planted:
    random = np.random.default_rng([seed, features])
    parts = random.normal(size=(features, columns or (100 if features > 10 else 64)))
    activity = 0.1 if features > 20 else 0.2 if features > 10 else 0.3
    return Planted(abs(parts) if family == "nonneg" else parts, family, activity, random)


def blocks(seed: int) -> Planted:
    lines = [line.split() for line in BLOCKS.strip().splitlines()]
    parts = [[c == "#" for line in lines for c in line[k]] for k in range(4)]
    return Planted(np.array(parts, float), "binary", 0.5, np.random.default_rng(seed))


def hide(rows: Array) -> Array:
    """Blank 30% of the cells."""
    return np.where(np.random.default_rng(1).random(rows.shape) < 0.3, np.nan, rows)


def rmse(estimate: Array, truth: Array, gappy: Array) -> float:
    """Score the cells that are blank in gappy."""
    return float(np.sqrt(np.nanmean((estimate - truth)[np.isnan(gappy)] ** 2)))


def matched_cosine(found: Array, truth: Array) -> float:
    """Average over the true parts, of which one without a match scores 0."""
    norms = np.outer(np.linalg.norm(truth, axis=1), np.linalg.norm(found, axis=1))
    cosines = abs(truth @ found.T) / (norms + 1e-300)
    return float(cosines[linear_sum_assignment(-cosines)].sum() / max(len(truth), 1))


def write(rows: Array) -> str:
    """Save rows as CSV with the columns x0, x1 and so on, and return the path."""
    path = Path(FOLDER.name, "rows.csv")
    with path.open("w") as file:
        print(*(f"x{j}" for j in range(rows.shape[1])), sep=",", file=file)
        for row in rows:
            line = ",".join(["%.6g"] * len(row)) % tuple(row)
            print(line.replace("nan", ""), file=file)
    return str(path)


def read(text: str) -> dict[str, Array]:
    header, *rows = csv.reader(io.StringIO(text))
    cells = np.array([[float(c or "nan") for c in row] for row in rows])
    return dict(zip(header, cells.reshape(len(rows), len(header)).T, strict=True))


def load(name: str) -> Array:
    """Read a public data set, without its label."""
    return np.genfromtxt(DATA / f"{name}.csv", delimiter=",", skip_header=1)[:, :-1]


def run(*command: str) -> tuple[str, float]:
    """Return a command's output and its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


class Model:
    """A model that the binary learns from rows. Only the latest is usable."""

    def __init__(self, rows: Array, *flags: str) -> None:
        self.path, self.width = Path(FOLDER.name, "model.acc"), rows.shape[1]
        self.path.unlink(missing_ok=True)
        self.seconds = self.learn(rows, *flags)

    def learn(self, rows: Array, *flags: str) -> float:
        return run(BINARY, "learn", write(rows), "--model", str(self.path), *flags)[1]

    def ask(self, *arguments: str) -> dict[str, Array]:
        return read(run(BINARY, *arguments)[0])

    def in_order(self, table: dict[str, Array]) -> Array:
        return np.array([table[f"x{j}"] for j in range(self.width)]).T

    def parts(self) -> Array:
        return self.in_order(self.ask("inspect", str(self.path), "--table", "components"))

    def predict(self, rows: Array, *flags: str) -> dict[str, Array]:
        return self.ask("predict", write(rows), "--model", str(self.path), *flags)

    def impute(self, rows: Array) -> Array:
        return self.in_order(self.predict(rows, "--impute"))

    def recovery(self, truth: Array) -> str:
        parts = self.parts()
        return f"{len(parts)}, {matched_cosine(parts, truth):.3f}"
