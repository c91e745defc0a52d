"""Measures the Python package on elec2, in CPU seconds unless it says otherwise.

wheel.py installs the package, and then starts this in a new process.
"""

import subprocess
import sys
import sysconfig
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import accrete.river
import numpy as np
import pandas as pd
from accrete import InputWarning, Model
from river import dummy, evaluate, forest, metrics

from bench.harness import child_seconds, data_file, run_parts

COMMAND = Path(sysconfig.get_path("scripts"), "accrete")
PRESETS = "default", "fast"

# These keep the whole benchmark under a minute of one core.
ROUNDS, THREAD_ROWS = 2, 10_000
TURN_ROWS = 2000  # enough that a model's caches are warm for most of its turn

FRAME = pd.read_csv(data_file("elec2.csv"))
STREAM: list[Any] = [(x, x.pop("class")) for x in FRAME.to_dict("records")]


def cpu_seconds(work: Callable[[], object]) -> float:
    """Counts every thread and child process."""

    def used() -> float:
        return time.process_time() + child_seconds()

    start = used()
    work()
    return used() - start


def least(*works: Callable[[], object]) -> list[float]:
    """Takes turns, so that a busy spell falls on all alike."""
    return list(np.min([list(map(cpu_seconds, works)) for _ in range(ROUNDS)], axis=0))


def learn_frame(preset: str, rows: int | None = None) -> None:
    Model(target="class", preset=preset).learn(FRAME[:rows])


def river() -> None:
    """River's own loop, against its adaptive random forest. The models take turns, as in `least`."""
    models: dict[str, Any] = {"ARFClassifier": forest.ARFClassifier(seed=0)}
    models |= {preset: accrete.river.Classifier(preset=preset) for preset in PRESETS}
    models["the loop alone"] = dummy.NoChangeClassifier()
    scores = {name: metrics.Accuracy() for name in models}
    seconds = dict.fromkeys(models, 0.0)
    for start in range(0, len(STREAM), TURN_ROWS):
        rows = STREAM[start : start + TURN_ROWS]
        for name, model in models.items():
            turn = partial(evaluate.progressive_val_score, rows, model, scores[name])
            seconds[name] += cpu_seconds(turn)
    for name, ours in seconds.items():
        speed = seconds["ARFClassifier"] / ours
        print(f"{name}: {scores[name].get():.2%} right, {a_row(ours)}, {speed:.2f}x as fast")


def a_row(seconds: float) -> str:
    return f"{1e6 * seconds / len(STREAM):.1f} µs a row"


def row() -> None:
    """What a row costs in a frame, and in a call of its own."""
    for preset in PRESETS:
        estimator = accrete.river.Classifier(target="class", preset=preset)
        parts: dict[str, Callable[[], object]] = {
            "learning a frame": partial(estimator.model.learn, FRAME),
            "predicting a frame": partial(estimator.model.predict, FRAME, horizon="next"),
            "predict_one": partial(predict_each, estimator),
        }
        for name, work in parts.items():
            print(f"{preset}, {name}: {a_row(cpu_seconds(work))}")


def predict_each(model: Any) -> None:
    for x, _ in STREAM:
        model.predict_one(x)


def frame() -> None:
    """A frame, against the command on the same rows in a file that needs no parsing."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.npy")
        np.save(path, FRAME.to_records(index=False, column_dtypes={"class": "S4"}))
        for preset in PRESETS:
            line = [COMMAND, "learn", path, "--target=class", f"--preset={preset}"]
            command = partial(subprocess.check_output, list(map(str, line)))
            go, python = least(command, partial(learn_frame, preset))
            rate = len(FRAME) / python
            print(f"{preset}: {rate:,.0f} rows a second, {go / python:.0%} of Go's rate")


def threads() -> None:
    """Two models in two threads, against one after the other, by the clock."""

    def elapsed(workers: int) -> float:
        start = time.perf_counter()
        with ThreadPoolExecutor(workers) as pool:
            list(pool.map(learn_frame, ["default"] * 2, [THREAD_ROWS] * 2))
        return time.perf_counter() - start

    one, two = np.min([(elapsed(1), elapsed(2)) for _ in range(ROUNDS)], axis=0)
    print(f"two threads: {one / two:.2f}x as fast as one")


if __name__ == "__main__":
    warnings.simplefilter("ignore", InputWarning)  # of elec2's drift
    run_parts(sys.argv[1:], river, row, frame, threads)
