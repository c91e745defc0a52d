"""Measures the Python package on elec2, in CPU seconds unless it says otherwise.

wheel.py installs the package, and then starts this in a new process.
"""

import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import accrete.river
import numpy as np
import pandas as pd
from accrete import Model
from river import dummy, evaluate, forest, metrics

from bench.harness import child_seconds, data_file, run_parts

COMMAND = Path(sysconfig.get_path("scripts"), "accrete")
PRESETS = "default", "fast"

FRAME = pd.read_csv(data_file("elec2.csv"))
STREAM: list[Any] = [(x, x.pop("class")) for x in FRAME.to_dict("records")]


def cpu_seconds(work: Callable[[], object]) -> float:
    """Counts every thread and child process."""

    def used() -> float:
        return time.process_time() + child_seconds()

    start = used()
    work()
    return used() - start


def least(*works: Callable[[], object], rounds: int = 5) -> list[float]:
    """Takes turns, so that a busy spell falls on all alike."""
    return list(np.min([list(map(cpu_seconds, works)) for _ in range(rounds)], axis=0))


def loop(model: Any) -> tuple[float, float]:
    accuracy = metrics.Accuracy()
    seconds = cpu_seconds(lambda: evaluate.progressive_val_score(STREAM, model, accuracy))
    return seconds, accuracy.get()


def loop_afresh(preset: str) -> tuple[float, float]:
    return loop(accrete.river.Classifier(preset=preset))


def learn_frame(preset: str) -> None:
    Model(target="class", preset=preset).learn(FRAME)


def river() -> None:
    """River's own loop, against its adaptive random forest."""
    theirs, accuracy = loop(forest.ARFClassifier(seed=0))
    print(f"ARFClassifier: {accuracy:.2%} right in {theirs:.2f} s")
    for preset in PRESETS:
        ours, accuracy = loop_afresh(preset)
        print(f"{preset}: {accuracy:.2%} in {ours:.2f} s, {theirs / ours:.1f}x as fast")


def row() -> None:
    """Where a row's time goes in that loop."""
    for preset in PRESETS:
        model = Model(target="class", preset=preset).learn(FRAME)
        trained = accrete.river.Classifier(preset=preset)
        loop(trained)
        parts: dict[str, Callable[[], object]] = {
            "in all": partial(loop_afresh, preset),
            "learning": partial(learn_frame, preset),
            "predicting": partial(model.predict, FRAME, horizon="next"),
            "predict_one": partial(predict_each, trained),
            "River's loop": lambda: loop(dummy.NoChangeClassifier()),
        }
        for name, seconds in zip(parts, least(*parts.values(), rounds=3), strict=True):
            print(f"{preset}, {name}: {1e6 * seconds / len(STREAM):.1f} µs a row")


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
            list(pool.map(learn_frame, ["default"] * 2))
        return time.perf_counter() - start

    one, two = np.min([(elapsed(1), elapsed(2)) for _ in range(3)], axis=0)
    print(f"two threads: {one / two:.2f}x as fast as one")


if __name__ == "__main__":
    run_parts(sys.argv[1:], river, row, frame, threads)
