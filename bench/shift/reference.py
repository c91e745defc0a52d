"""Write SciPy's statistics on small seeded samples to shift/testdata/scipy.json."""

import json
from collections.abc import Iterator

import numpy as np
from scipy.stats import ks_2samp

from bench.arrays import Array
from bench.harness import (
    ROOT,
)
from bench.shift.oracle import graph_correlation

OUTPUT = ROOT / "shift" / "testdata" / "scipy.json"


def samples() -> Iterator[tuple[str, Array, Array]]:
    """Yield pairs of samples that reach both the global and the local statistic."""
    random = np.random.default_rng(1)

    def normal(rows: int, columns: int, mean: float = 0, sd: float = 1) -> Array:
        return random.normal(mean, sd, (rows, columns)).round(4)

    def whole(rows: int, columns: int, levels: int) -> Array:
        return random.integers(levels, size=(rows, columns)).astype(np.float64)

    yield "equal", normal(20, 3), normal(20, 3)
    yield "mean", normal(25, 2), normal(25, 2, mean=1)
    yield "scale", normal(40, 2), normal(40, 2, sd=3)
    yield "first smaller", normal(11, 3), normal(37, 3, sd=4)
    yield "first larger", normal(45, 2, sd=3), normal(18, 2)
    yield "three rows each", normal(3, 2), normal(3, 2, mean=2)
    yield "unlike units", normal(20, 2) * [1024, 1], normal(24, 2, sd=3) * [1024, 1]
    yield "ties", whole(30, 3, 3), whole(22, 3, 6)
    yield "repeated rows", whole(25, 2, 2), whole(31, 2, 3)


def describe(name: str, a: Array, b: Array) -> dict[str, object]:
    """Return one case, with its inputs and SciPy's answers."""
    statistic, overall = graph_correlation(a, b, permutations=1)
    return {
        "name": name,
        "statistic": statistic,
        "global": overall,
        "distances": [float(ks_2samp(x, y).statistic) for x, y in zip(a.T, b.T, strict=True)],
        "a": a.tolist(),
        "b": b.tolist(),
    }


def write() -> None:
    """Write one case per line."""
    lines = [json.dumps(describe(*case), separators=(",", ":")) for case in samples()]
    OUTPUT.write_text("[\n" + ",\n".join(lines) + "\n]\n")
