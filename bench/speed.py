"""Times accrete learn against its first release, against LightGBM, and on two cores.

Every ratio is of times taken in this run, which wants a quiet machine. Losses are log loss or
RMSE, with each row predicted before it is learned. LightGBM cannot predict a table's first 1,000
rows, so those are left out of its race.
"""

import argparse
import importlib
import json
import time
import warnings
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from bench.field.protocol import Score, summarise
from bench.field.tables import FIELD, locate
from bench.harness import BINARY, Failure, Table, child_seconds, chosen, install, run, scratch
from bench.race.learners import confined

RELEASE = "80f3dd1"
REFIT_ROWS = 1000
MOST_WORDS = 1000  # of a text, for LightGBM
LATE_ROWS = 100
TASKS = {"flights": "carrier", "diamonds": "cut", "hotel_rates": "market_segment"}
TRIES = 2  # of which the least wall time counts


class Lesson(NamedTuple):
    cpu: float
    wall: float
    loss: float
    predictions: str


def learn(binary: Path, name: str, *flags: object, cores: int = 1) -> Lesson:
    """Times the whole command: reading, learning, and writing the predictions and the model."""
    path, classify = locate(name)
    model, log = scratch(".acc"), scratch(".csv")
    words = ["--target", table(name).header[-1], "--goal", "classify" if classify else "regress"]
    words += ["--model", str(model), "--predictions", str(log), "--json"]
    with confined(cores):
        cpu, wall = child_seconds(), time.perf_counter()
        summary = run(binary, "learn", path, *words, *flags)
        cpu, wall = child_seconds() - cpu, time.perf_counter() - wall
    model.unlink()
    loss = json.loads(summary)["metrics"]["log_loss" if classify else "rmse"]
    return Lesson(cpu, wall, loss, log.read_text())


@cache
def table(name: str) -> Table:
    return Table.parse(locate(name)[0].read_text())


def whole(binary: Path, name: str, preset: str) -> Score:
    lesson = learn(binary, name, "--preset", preset)
    return Score(lesson.loss, lesson.cpu)


def after_first_fit(name: str) -> Score:
    lesson = learn(BINARY, name)
    answers, outcomes = Table.parse(lesson.predictions), []
    for cells, truth in list(zip(answers.rows, table(name).labels(), strict=True))[REFIT_ROWS:]:
        answer = dict(zip(answers.header, cells, strict=True))
        if FIELD[name]:
            outcomes.append(float(answer.get(f"p_{truth}") or 0))
        else:
            outcomes.append(float(answer["prediction"]) - float(truth))
    return Score(summarise(outcomes, FIELD[name]), lesson.cpu)


def refitted(name: str) -> Score:
    """Fits LightGBM's defaults to all the rows so far. Its time leaves out reading the table."""
    library = importlib.import_module("lightgbm")
    data = importlib.import_module("bench.field.inputs").Inputs.read(*locate(name))
    estimator = library.LGBMClassifier if data.classify else library.LGBMRegressor
    start, outcomes = time.process_time(), []
    for known in range(REFIT_ROWS, len(data.labels), REFIT_ROWS):
        x, coming = data.for_trees(known, MOST_WORDS), slice(known, known + REFIT_ROWS)
        model = estimator(n_jobs=1, verbose=-1).fit(x[:known], data.labels[:known])
        outcomes += data.outcomes(model, x, coming)
    return Score(summarise(outcomes, data.classify), time.process_time() - start)


def built_release() -> Path:
    archive, source, binary = scratch(".tar"), scratch(), scratch()
    source.mkdir()
    run("git", "archive", "--output", archive, RELEASE)
    run("tar", "-xf", archive, folder=source)
    run("go", "build", "-trimpath", "-buildvcs=false", "-o", binary, "./cmd/accrete", folder=source)
    return binary


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    row("---", *["--:"] * (len(titles) - 1))


def compare(ours: str, theirs: str, scores: Iterable[tuple[str, Score, Score]]) -> None:
    heading("Table", f"{ours}: CPU s", theirs, "Ratio", f"{ours}: loss", theirs, "Ratio")
    times, losses, own_total, other_total = [], [], 0.0, 0.0
    for name, own, other in scores:
        times.append(own.seconds / other.seconds)
        losses.append(own.loss / other.loss)
        own_total, other_total = own_total + own.seconds, other_total + other.seconds
        seconds = (f"{value:.2f}" for value in (own.seconds, other.seconds, times[-1]))
        row(name, *seconds, f"{own.loss:.5g}", f"{other.loss:.5g}", f"{losses[-1]:.3f}")
    row(
        "total", *(f"{v:.2f}" for v in (own_total, other_total, own_total / other_total)), *[""] * 3
    )
    for title, summary in ("geometric mean", geometric_mean), ("worst", max):
        row(title, "", "", f"{summary(times):.2f}", "", "", f"{summary(losses):.3f}")


def against_release(names: list[str], release: Path) -> None:
    for preset in "default", "fast":
        scores = ((n, whole(BINARY, n, preset), whole(release, n, preset)) for n in names)
        compare(preset.title(), "First release", scores)


def against_lightgbm(names: list[str]) -> None:
    install("pandas", "lightgbm")
    with confined(1), warnings.catch_warnings(action="ignore"):
        compare("Default", "LightGBM", ((n, after_first_fit(n), refitted(n)) for n in names))


def on_two_cores(names: list[str]) -> None:
    heading("Table", "Flags", "One core: wall s", "Two cores", "Gain")
    for name in filter(TASKS.__contains__, names):
        for flags in [], ["--delay", str(LATE_ROWS)], ["--task", TASKS[name]]:
            lessons = [learn(BINARY, name, *flags, cores=cores) for cores in [1, 2] * TRIES]
            if len({lesson.predictions for lesson in lessons}) > 1:
                raise Failure(f"the predictions for {name} {' '.join(flags)} differ between runs")
            one, two = (min(lesson.wall for lesson in lessons[first::2]) for first in (0, 1))
            row(name, " ".join(flags), f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}")


def main(words: list[str]) -> None:
    parser = argparse.ArgumentParser("bench/run speed", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="release, lightgbm, cores (default: all)")
    add("--release", type=Path, metavar="FILE", help=f"its binary (default: built from {RELEASE})")
    add("--table", action="append", default=[], metavar="NAME", help="use only such field tables")
    args = parser.parse_args(words)
    names = chosen(args.table, list(FIELD))
    parts = {
        "release": lambda: against_release(names, (args.release or built_release()).resolve()),
        "lightgbm": lambda: against_lightgbm(names),
        "cores": lambda: on_two_cores(names),
    }
    for part in chosen(args.parts, list(parts)):
        parts[part]()
