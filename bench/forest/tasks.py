"""Compares --task with a model for each task, and with the task as a plain column."""

import random
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from bench.forest.model import report
from bench.harness import Model, Table, chosen, public

SEEDS = range(3)
HELD_OUT = 2000
NEWCOMERS = "watch", "diamonds"  # the cases that are also given new tasks


class Case(NamedTuple):
    table: str
    column: str
    goal: str
    rows: int  # learned
    change: Callable[[Table, str], Table] = lambda table, _: table
    in_turn: bool = False  # one task after another


def changed(table: Table, column: str, labels: list[str]) -> Table:
    """Gives these labels to every second task."""
    tasks = table.column(column)
    odd = set(sorted(set(tasks))[1::2])
    rows = zip(tasks, labels, table.labels(), strict=True)
    return table.relabelled(new if task in odd else old for task, new, old in rows)


def rotated(table: Table) -> list[str]:
    names = sorted(set(table.labels()))
    return [names[names.index(y) - 1] for y in table.labels()]


def negatives(table: Table) -> list[str]:
    return [str(-float(y)) for y in table.labels()]


def opposed(table: Table, column: str) -> Table:
    return changed(table, column, rotated(table))


def negated(table: Table, column: str) -> Table:
    return changed(table, column, negatives(table))


def noisy(table: Table, column: str) -> Table:
    return changed(table, column, table.shuffled(0).labels())


CASES = {
    "watch": Case("small/watch", "subject", "classify", 350),
    "watch-more": Case("small/watch", "subject", "classify", 1400),
    "gas": Case("small/gas", "batch", "classify", 500),
    "hpc_jobs": Case("field/hpc_jobs", "protocol", "classify", 2000),
    "flights": Case("field/flights", "carrier", "classify", 3000),
    "churn": Case("field/churn", "state", "classify", 2000),
    "texas_homes": Case("field/texas_homes", "city", "regress", 3000),
    "lectures": Case("field/lectures", "dept", "regress", 4000),
    "diamonds": Case("field/diamonds", "cut", "regress", 2000),
    "hotel_rates": Case("field/hotel_rates", "market_segment", "regress", 2000),
    "watch-opposed": Case("small/watch", "subject", "classify", 700, opposed),
    "watch-noisy": Case("small/watch", "subject", "classify", 700, noisy),
    "diamonds-negated": Case("field/diamonds", "cut", "regress", 2000, negated),
    "watch-in-turn": Case("small/watch", "subject", "classify", 350, in_turn=True),
    "watch-opposed-in-turn": Case("small/watch", "subject", "classify", 700, opposed, True),
    "diamonds-in-turn": Case("field/diamonds", "cut", "regress", 2000, in_turn=True),
    "texas_homes-in-turn": Case("field/texas_homes", "city", "regress", 3000, in_turn=True),
}


def split(case: Case, seed: int) -> tuple[Table, Table]:
    table = case.change(public(case.table), case.column).shuffled(seed)
    train, place = table[: case.rows], table.header.index(case.column)
    if case.in_turn:
        train.rows.sort(key=lambda row: row[place])
    return train, table[case.rows :][:HELD_OUT]


def where(table: Table, column: str, keep: Callable[[str], bool]) -> Table:
    place = table.header.index(column)
    return Table(table.header, [row for row in table.rows if keep(row[place])])


def learn(case: Case, train: Table, *flags: object) -> Model:
    return Model().learn("--target", train.header[-1], "--goal", case.goal, *flags, rows=train)


def error(model: Model, test: Table) -> float:
    """Returns the per cent of wrong classes, or the RMSE."""
    scores = model.scores("--accept", "*", rows=test)
    return 100 - 100 * scores["accuracy"] if "accuracy" in scores else scores["rmse"]


def rivals(case: Case) -> list[list[str]]:
    """Without transfer, tasks are separate models in one file."""
    task = ["--task", case.column]
    return [[*task, "--transfer=false"], ["--categorical", case.column], task]


def known(case: Case, seed: int) -> list[float]:
    train, test = split(case, seed)
    test = where(test, case.column, set(train.column(case.column)).__contains__)
    models = [learn(case, train, "--seed", seed, *flags) for flags in rivals(case)]
    return [error(model, test) for model in models] + [model.seconds for model in models]


def newcomer(case: Case, seed: int) -> list[float]:
    """Holds back one of the larger tasks, and then gives it a few rows."""
    train, test = split(case, seed)
    sizes = Counter(train.column(case.column))
    new = random.Random(seed).choice([task for task, _ in sizes.most_common(4)])
    first, test = (where(table, case.column, new.__eq__) for table in (train, test))
    others = where(train, case.column, new.__ne__)
    models = [learn(case, others, "--seed", seed, *flags) for flags in rivals(case)]
    errors = [error(model, test) for model in models]
    for rows in first[:1], first[1:10]:
        errors += [error(model.learn(rows=rows), test) for model in models]
    return errors


def intruders(case: Case, count: int, seed: int) -> list[float]:
    """Follows the tasks with new ones whose labels contradict theirs."""
    train, test = split(case, seed)
    place, other = train.header.index(case.column), test[: len(test.rows) // 2]
    rows = [[*row[:place], f"new{i % count}", *row[place + 1 :]] for i, row in enumerate(other.rows)]
    contradict = rotated if case.goal == "classify" else negatives
    other, test = Table(train.header, rows).relabelled(contradict(other)), test[len(rows) :]
    model = learn(case, train, "--seed", seed, "--task", case.column)
    return [error(model, test)] + [error(model.learn(rows=p), test) for p in (other[:30], other[30:])]


def main(names: list[str]) -> None:
    print("errors of separate models, the task as a column, and --task; then their CPU seconds")
    for name in chosen(names, list(CASES)):
        report(name, (known(CASES[name], seed) for seed in SEEDS))
    print("--task's error, and after 30 and 1,000 rows of one opposite task, then of three")
    for name in chosen(names, list(CASES)):
        for count in (1, 3) if name in NEWCOMERS else ():
            report(name, (intruders(CASES[name], count, seed) for seed in SEEDS))
    print("the first errors on a new task with no row, with one, and with ten")
    for name in chosen(names, list(CASES)):
        if name in NEWCOMERS:
            report(name, (newcomer(CASES[name], seed) for seed in SEEDS))
