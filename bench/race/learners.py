"""Who takes part, and how each is started."""

import hashlib
import json
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import metadata

import numpy as np

from bench import harness
from bench.harness import BINARY, SCRATCH, Failure, Model, Table, child_seconds, weighed
from bench.race.case import Case
from bench.race.inputs import prepared
from bench.race.peers import moa
from bench.race.results import Result

PLAIN_INPUTS = ("moa", "river", "vowpalwabbit")  # the libraries that need them prepared


@dataclass(frozen=True)
class Learner:
    name: str
    library: str
    start: Callable[[Case], Result]
    regresses: bool = True
    cores: int = 1

    def can_enter(self, case: Case) -> bool:
        return self.regresses or case.goal == "classify"

    def enter(self, case: Case) -> Result:
        with confined(self.cores):
            return self.start(prepared(case) if self.library in PLAIN_INPUTS else case)


@contextmanager
def confined(cores: int) -> Iterator[None]:
    """Runtimes and libraries size their pools of threads by the cores that they may use."""
    allowed = os.sched_getaffinity(0)
    if len(allowed) < cores:
        raise Failure(f"this needs {cores} cores, and may use only {len(allowed)}")
    os.sched_setaffinity(0, sorted(allowed)[-cores:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


@cache
def version(library: str) -> str:
    """Installs a library that is fetched only when needed, and returns its version."""
    if library == "accrete":
        return f"build {hashlib.sha256(BINARY.read_bytes()).hexdigest()[:8]}"
    if library == "moa":
        moa.class_path()
        return f"{moa.VERSION} on {' '.join(harness.run('java', '--version').split()[:2])}"
    if library == "gpytorch":
        harness.install("torch", "gpytorch")
        return f"{metadata.version(library)} on torch {metadata.version('torch')}"
    if library in ("lightgbm", "catboost"):
        harness.install("pandas", "lightgbm", "catboost")
    return metadata.version(library)


def taught(model: Model, case: Case, *flags: object) -> Result:
    """Times the whole of accrete learn: starting, parsing, scoring, and writing."""
    rows, log = SCRATCH / "rows.csv", SCRATCH / "guesses.csv"
    rows.write_text(str(case.table[: case.taught]))
    log.unlink(missing_ok=True)
    words = ["--target", case.table.header[-1], "--goal", case.goal, "--seed", case.seed]
    words += ["--model", model.path] if case.held_out else ["--predictions", log, "--keep-order"]
    cpu, wall = child_seconds(), time.perf_counter()
    summary, peak = weighed(BINARY, "learn", rows, "--json", "--delay", case.delay, *words, *flags)
    result = Result([], child_seconds() - cpu, time.perf_counter() - wall, peak)
    model.running = json.loads(summary)["metrics"]
    if not case.held_out:
        answers = Table.parse(log.read_text())
        result.guesses = answers.column("prediction")
        result.chances = chances(answers, case.table.labels()) if case.classes else []
    return result


def chances(answers: Table, labels: list[str]) -> list[float]:
    """Returns the probability that was given to each true class."""
    rows = (dict(zip(answers.header, row, strict=True)) for row in answers.rows)
    return [float(row.get(f"p_{y}") or 0) for row, y in zip(rows, labels, strict=True)]


def held_out(case: Case) -> Table:
    return case.table[case.taught :].labelled_every(0)


def forest(preset: str, case: Case) -> Result:
    model = Model()
    result = taught(model, case, "--preset", preset)
    if case.held_out:
        result.guesses = model.predict(rows=held_out(case)).column("prediction")
    return result


def process(case: Case) -> Result:
    model = Model()
    result = taught(model, case, "--learner", "gp", "--inducing", 100, "--batch", case.batch)
    answers, labels = model.predict(rows=held_out(case)), case.table.labels()[case.taught :]
    if case.classes:
        losses = -np.log(chances(answers, labels))
    else:
        mean, sd = (np.array(answers.column(name), float) for name in ("prediction", "sd"))
        losses = ((np.array(labels, float) - mean) / sd) ** 2 / 2 + np.log(sd * (2 * np.pi) ** 0.5)
    result.guesses = answers.column("prediction")
    result.losses = [[result.cpu, float(losses.mean())]]
    return result


def in_python(module: str, method: str, case: Case) -> Result:
    path = SCRATCH / "case.pickle"
    path.write_bytes(pickle.dumps(case))
    output, peak = weighed(sys.executable, "-m", "bench.race.worker", module, method, path)
    return replace(Result(**json.loads(output)), peak=peak)


def river(name: str, method: str) -> Learner:
    return Learner(f"River {name}", "river", partial(in_python, "river", method))


def java(name: str, algorithm: str, trees: int, regresses: bool) -> Learner:
    return Learner(f"MOA {name}", "moa", partial(moa.enter, algorithm, trees), regresses)


def refit(name: str, library: str, method: str) -> Learner:
    return Learner(name, library, partial(in_python, "refit", method))


def svgp(name: str, method: str) -> Learner:
    return Learner(f"SVGP {name}", "gpytorch", partial(in_python, "gpytorch", method))


DEFAULT = Learner("accrete", "accrete", partial(forest, "default"))
FAST = Learner("accrete fast", "accrete", partial(forest, "fast"))
TWO_CORES = replace(DEFAULT, name="accrete on two cores", cores=2)
ONE_CORE = replace(DEFAULT, name="accrete on one core")
PROCESS = Learner("accrete gp", "accrete", process)

RIVER_ARF = river("ARF", "arf")
ARF_10, ARF_100 = (java(f"ARF {n}", "meta.AdaptiveRandomForest", n, True) for n in (10, 100))
SRP_10, SRP_100 = (java(f"SRP {n}", "meta.StreamingRandomPatches", n, False) for n in (10, 100))
SGBT = Learner("MOA SGBT", "moa", moa.boosted, regresses=False)
LIGHTGBM_OFTEN = refit("LightGBM 200", "lightgbm", "often")
LIGHTGBM = refit("LightGBM 1,000", "lightgbm", "seldom")
LIGHTGBM_STOPPED = refit("LightGBM stopped early", "lightgbm", "stopped")
CATBOOST = refit("CatBoost", "catboost", "catboost")
CATBOOST_SHORT = refit("CatBoost short", "catboost", "short")
REFITS = [LIGHTGBM_OFTEN, LIGHTGBM, LIGHTGBM_STOPPED, CATBOOST, CATBOOST_SHORT]
STREAM_PEERS = [
    ARF_100,
    SRP_100,
    SGBT,
    ARF_10,
    SRP_10,
    RIVER_ARF,
    river("SRP", "srp"),
    river("Mondrian", "mondrian"),
    river("tree", "tree"),
    Learner("VW linear", "vowpalwabbit", partial(in_python, "vowpal", "linear")),
    Learner("VW quadratic", "vowpalwabbit", partial(in_python, "vowpal", "quadratic")),
]
BATCH_FOREST = Learner("scikit-learn", "scikit-learn", partial(in_python, "sklearn", "forest"))
SVGPS = [svgp("Adam", "adam"), svgp("natural", "natural")]
REPEATERS = [river("repeat", "repeat"), java("repeat", "functions.NoChange", 0, False)]
