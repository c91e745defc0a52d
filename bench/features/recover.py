"""Measure the recovery of planted features. Name cases to run only those.

A pair of numbers is the count of features and their mean matched cosine. Each
line has a result for each seed.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.stats import mannwhitneyu

from harness import (
    BINARY,
    FAMILIES,
    NOISE,
    Array,
    Model,
    blocks,
    hide,
    load,
    planted,
    rmse,
    run,
    write,
)

ROWS = 4000
SEEDS = range(int(os.environ.get("SEEDS", "3")))


def steady(features: int, family: str, seed: int, *flags: str) -> str:
    data = blocks(seed) if features == 4 else planted(features, family, seed)
    return Model(data.rows(ROWS), "--family", family, *flags).recovery(data.parts)


def added(family: str, seed: int) -> str:
    data = planted(20, family, seed)
    rows = np.vstack([data.rows(2000, slice(10)), data.rows(500)])
    return Model(rows, "--family", family).recovery(data.parts)


def unused(family: str, seed: int) -> str:
    data = planted(20, family, seed)
    rows = np.vstack([data.rows(2000), data.rows(20000, slice(10))])
    return Model(rows, "--family", family).recovery(data.parts)


def missing(family: str, seed: int) -> str:
    data = planted(20, family, seed)
    model, test = Model(hide(data.rows(ROWS)), "--family", family), data.rows(500)
    error = rmse(model.impute(hide(test)), test, hide(test)) / NOISE
    return f"{model.recovery(data.parts)}, error {error:.3f}"


def outliers(spread: float, family: str, seed: int) -> str:
    """Add normal noise of the given sd to 1% of the rows."""
    data = planted(10, family, seed)

    def contaminated() -> tuple[Array, Array]:
        rows, odd = data.rows(ROWS), data.random.random(ROWS) < 0.01
        rows[odd] += data.random.normal(0, spread, rows[odd].shape)
        return rows, odd.astype(float)

    model, (test, odd) = Model(contaminated()[0], "--family", family), contaminated()
    scores = model.predict(test)["anomaly"]
    wins = mannwhitneyu(scores[odd == 1], scores[odd == 0]).statistic
    return f"{model.recovery(data.parts)}, AUC {wins / odd.sum() / (1 - odd).sum():.3f}"


def published(method: str, features: int, family: str, seed: int) -> str:
    return steady(features, family, seed, "--method", method)


def wide() -> None:
    """Report peak memory from GNU time: a child of Python would inherit its peak."""
    data = planted(10, "gauss", 0, columns=20000)
    for name, rows in ("golub_leukemia", load("golub_leukemia")), ("planted", data.rows(800)):
        model = Model(rows)
        found = model.recovery(data.parts) if name == "planted" else len(model.parts())
        size = json.loads(run(BINARY, "inspect", str(model.path), "--json")[0])["bytes"]
        command = ["time", "-f", "%M", BINARY, "learn", write(rows)]
        peak = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        print(name, rows.shape, found, f"{model.seconds:.1f} s", end=" ")
        print(f"model {size / 2**20:.0f} MiB, process {int(peak.split()[-1]) / 1024:.0f} MiB")


CASES: dict[str, Callable[[str, int], str]] = {
    "noise": partial(steady, 0),
    "blocks": partial(steady, 4),
    **{f"planted{k}": partial(steady, k) for k in (10, 20, 30)},
    "added": added,
    "unused": unused,
    "missing": missing,
    **{f"outliers{sd}": partial(outliers, sd) for sd in (1, 3, 30)},
    **{f"{m}{k}": partial(published, m, k) for m in ("filter", "means") for k in (4, 10)},
}

if __name__ == "__main__":
    for case in sys.argv[1:] or [*CASES, "wide"]:
        if case == "wide":
            wide()
            continue
        for family in ["binary"] if case.startswith(("filter", "means")) else FAMILIES:
            results = [CASES[case](family, seed) for seed in SEEDS]
            print(f"{case:11}{family:8}", " | ".join(results), flush=True)
