"""Compare CPU time with the offline baselines and with dictionary learning.

accrete's time covers the whole command, with reading the CSV and saving the model.
The offline baselines' covers only their sweeps. All the others are told the number
of features.
"""

import json
import time
from pathlib import Path

import numpy as np
from sklearn.decomposition import MiniBatchDictionaryLearning
from threadpoolctl import threadpool_limits

from bench.arrays import Array
from bench.features.planted import (
    Features,
    Planted,
    blocks,
    matched_cosine,
    planted,
    write,
)
from bench.harness import (
    SCRATCH,
    run,
    run_parts,
)

BASELINES = SCRATCH / "baselines"
ROWS = 4000
PATIENCE = 30  # a baseline gets this many times accrete's CPU time


def offline(method: str, data: Planted, rows: Array, seconds: float) -> str:
    """Say when the baseline first recovers the features, or else its best sweep."""
    count = len(data.parts)
    flags = {
        "method": method,
        "seconds": seconds,
        "alpha": count * data.activity,
        "spread": np.sqrt(np.mean(data.parts**2)),
        "features": count,
    }
    words = (f"-{name}={value}" for name, value in flags.items())
    lines = run(BASELINES, *words, rows=write(rows).read_text())
    results = []
    for sweep in map(json.loads, lines.splitlines()):
        found = np.array(sweep["features"]).reshape(-1, rows.shape[1])
        cosine = matched_cosine(found, data.parts)
        if len(found) == count and cosine >= 0.99:
            return f"{count}, {cosine:.3f} after {sweep['seconds']:.2f} s"
        results.append((cosine, len(found)))
    cosine, features = max(results)
    return f"at best {features}, {cosine:.3f} in {len(results)} sweeps, {seconds:.1f} s"


def dictionary(algorithm: str, data: Planted, path: Path) -> str:
    model = MiniBatchDictionaryLearning(len(data.parts), fit_algorithm=algorithm, random_state=0)
    with threadpool_limits(1):
        start = time.process_time()
        rows = np.loadtxt(path, delimiter=",", skiprows=1)
        loaded = time.process_time()
        for batch in np.array_split(rows, len(rows) // 256):
            model.partial_fit(batch)
        end = time.process_time()
    cosine = matched_cosine(model.components_, data.parts)
    fitting = len(rows) / (end - loaded)
    return f"{cosine:.3f}, {len(rows) / (end - start):.0f} rows/s, {fitting:.0f} without reading"


def against_offline() -> None:
    run("go", "build", "-C", "bench/features/baselines", "-o", BASELINES)
    for data in blocks(0), *(planted(k, "binary", 0) for k in (10, 20, 30)):
        rows = data.rows(ROWS)
        model = Features(rows, "--family", "binary")
        print(f"accrete {model.recovery(data.parts)} in {model.seconds:.2f} s")
        for method in "gibbs", "variational":
            print(" ", method, offline(method, data, rows, PATIENCE * model.seconds), flush=True)


def against_dictionary() -> None:
    for family in "gauss", "binary":
        for count in ROWS, 5 * ROWS:
            data = planted(20, family, 0)
            rows = data.rows(count)
            model = Features(rows, "--family", family)
            rate = f"{count / model.seconds:.0f} rows/s"
            print(f"{family}, {count} rows: accrete {model.recovery(data.parts)}, {rate}")
            for algorithm in ("lars", "cd") if count == ROWS else ("cd",):
                print(" ", algorithm, dictionary(algorithm, data, write(rows)), flush=True)


def main(names: list[str]) -> None:
    run_parts(names, against_offline, against_dictionary)
