"""Planted features, the model that finds them, and its scores."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from bench.arrays import Array, numbered, numbers, written
from bench.harness import SCRATCH, Model, public

NOISE = 0.5
FAMILIES = ("gauss", "binary", "nonneg", "laplace")

BLOCKS = """
.#.... ...### ...... ......
###... ...#.# ...... ......
.#.... ...### ...... ......
...... ...... #..... ...###
...... ...... ##.... ....#.
...... ...... ###... ....#.
"""


def amounts(family: str, shape: tuple[int, int], random: np.random.Generator) -> Array:
    return {
        "gauss": random.normal(size=shape),
        "binary": np.ones(shape),
        "nonneg": random.exponential(0.5**0.5, shape),
        "laplace": random.laplace(0, 0.5**0.5, shape),
    }[family]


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
        codes = amounts(self.family, shape, random) * (random.random(shape) < self.activity)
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


def write(rows: Array) -> Path:
    """Save rows as CSV, over the last that were saved."""
    path = SCRATCH / "rows.csv"
    path.write_text(str(written(rows, 6)))
    return path


def load(name: str) -> Array:
    """Read a public data set, without its label."""
    table = public(name)
    return numbers(table, table.header[:-1])


class Features(Model):
    def __init__(self, rows: Array, *flags: str) -> None:
        super().__init__()
        self.columns = numbered(rows.shape[1])
        self.learn(write(rows), *flags)

    def parts(self) -> Array:
        return numbers(self.table("components"), self.columns)

    def impute(self, rows: Array) -> Array:
        return numbers(self.predict(write(rows), "--impute"), self.columns)

    def recovery(self, truth: Array) -> str:
        parts = self.parts()
        return f"{len(parts)}, {matched_cosine(parts, truth):.3f}"
