"""Measure the recovery of planted features. Name cases to run only those.

A pair of numbers is the count of features and their mean matched cosine. Each
line has a result for each seed.
"""

import json
import os
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.stats import mannwhitneyu

from bench.arrays import Array
from bench.features.planted import (
    FAMILIES,
    NOISE,
    Features,
    blocks,
    hide,
    load,
    planted,
    rmse,
    write,
)
from bench.harness import (
    BINARY,
    accrete,
    chosen,
    weighed,
)

ROWS = 4000
SEEDS = range(int(os.environ.get("SEEDS", "3")))


def steady(features: int, family: str, seed: int, *flags: str) -> str:
    data = blocks(seed) if features == 4 else planted(features, family, seed)
    return Features(data.rows(ROWS), "--family", family, *flags).recovery(data.parts)


def added(family: str, seed: int) -> str:
    data = planted(20, family, seed)
    rows = np.vstack([data.rows(2000, slice(10)), data.rows(500)])
    return Features(rows, "--family", family).recovery(data.parts)


def unused(family: str, seed: int) -> str:
    data = planted(20, family, seed)
    rows = np.vstack([data.rows(2000), data.rows(20000, slice(10))])
    return Features(rows, "--family", family).recovery(data.parts)


def missing(family: str, seed: int) -> str:
    data = planted(20, family, seed)
    model, test = Features(hide(data.rows(ROWS)), "--family", family), data.rows(500)
    error = rmse(model.impute(hide(test)), test, hide(test)) / NOISE
    return f"{model.recovery(data.parts)}, error {error:.3f}"


def outliers(spread: float, family: str, seed: int) -> str:
    """Add normal noise of the given sd to 1% of the rows."""
    data = planted(10, family, seed)

    def contaminated() -> tuple[Array, Array]:
        rows, odd = data.rows(ROWS), data.random.random(ROWS) < 0.01
        rows[odd] += data.random.normal(0, spread, rows[odd].shape)
        return rows, odd.astype(float)

    model, (test, odd) = Features(contaminated()[0], "--family", family), contaminated()
    scores = np.array(model.predict(write(test)).column("anomaly"), float)
    wins = mannwhitneyu(scores[odd == 1], scores[odd == 0]).statistic
    return f"{model.recovery(data.parts)}, AUC {wins / odd.sum() / (1 - odd).sum():.3f}"


def published(method: str, features: int, family: str, seed: int) -> str:
    return steady(features, family, seed, "--method", method)


def wide() -> None:
    data = planted(10, "gauss", 0, columns=20000)
    for name, rows in ("golub_leukemia", load("golub_leukemia")), ("planted", data.rows(800)):
        model = Features(rows)
        found = model.recovery(data.parts) if name == "planted" else len(model.parts())
        size = json.loads(accrete("inspect", model.path, "--json"))["bytes"]
        _, peak = weighed(BINARY, "learn", write(rows))
        print(name, rows.shape, found, f"{model.seconds:.1f} s", end=" ")
        print(f"model {size / 2**20:.0f} MiB, process {peak:.0f} MiB")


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


def main(names: list[str]) -> None:
    for case in chosen(names, [*CASES, "wide"]):
        if case == "wide":
            wide()
            continue
        for family in ["binary"] if case.startswith(("filter", "means")) else FAMILIES:
            results = [CASES[case](family, seed) for seed in SEEDS]
            print(f"{case:11}{family:8}", " | ".join(results), flush=True)
