"""Vowpal Wabbit, reading a file with its own parser as its command does."""

from vowpalwabbit import Workspace

from bench.harness import scratch
from bench.race.case import Case
from bench.race.clock import Clock
from bench.race.results import Result


def example(case: Case, learn: bool, row: int) -> str:
    """An example without a label is only predicted."""
    *cells, label = case.table.rows[row]
    features = (
        f"x{j}={case.levels[name].index(cell)}" if name in case.levels else f"x{j}:{cell}"
        for j, (name, cell) in enumerate(zip(case.table.header, cells, strict=False))
    )
    target = case.classes.index(label) + 1 if case.classes else label
    return f"{target if learn else ''} | {' '.join(features)}"


def enter(method: str, case: Case) -> Result:
    steps, data, log = case.timed_steps(), scratch(".vw"), scratch(".txt")
    data.write_text("".join(example(case, *step) + "\n" for step in steps))
    flags = ["--quiet", "-d", str(data), "-p", str(log), "--random_seed", str(case.seed)]
    flags += ["--oaa", str(len(case.classes)), "--loss_function=logistic"] if case.classes else []
    flags += {"linear": [], "quadratic": ["-q", "::"]}[method]
    clock = Clock()
    model = Workspace(arg_list=flags)
    result = clock.stop()
    final = [str(model.predict(example(case, *step))) for step in case.final_steps()]
    model.finish()
    lines = zip(log.read_text().split(), steps, strict=False)
    guesses = [line for line, (learn, _) in lines if not learn] + final
    result.guesses = [case.classes[int(g) - 1] for g in guesses] if case.classes else guesses
    return result
