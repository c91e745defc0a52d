"""Compares --task with a model for each task, and with the task as a plain column."""

import random
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from bench.forest.model import report
from bench.harness import Model, Table, chosen, public

HELD_OUT = 2000
SEEDED_ROWS = 2000  # a case with fewer is repeated, with other seeds, up to about so many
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
    "watch-more": Case("small/watch", "subject", "classify", 1000),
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
    rows = [[*r[:place], f"new{i % count}", *r[place + 1 :]] for i, r in enumerate(other.rows)]
    contradict = rotated if case.goal == "classify" else negatives
    other, test = Table(train.header, rows).relabelled(contradict(other)), test[len(rows) :]
    model = learn(case, train, "--seed", seed, "--task", case.column)
    errors = [error(model, test)]
    return errors + [error(model.learn(rows=rows), test) for rows in (other[:30], other[30:])]


def main(names: list[str]) -> None:
    print("errors of separate models, the task as a column, and --task; then their CPU seconds")
    for name in chosen(names, list(CASES)):
        case = CASES[name]
        seeds = range(max(1, SEEDED_ROWS // case.rows))
        report(name, (known(case, seed) for seed in seeds))
        if name in NEWCOMERS:
            title = "  those errors on a new task with no row, with one, and with ten"
            report(title, (newcomer(case, seed) for seed in seeds))
            for count in 1, 3:
                title = f"  --task's, and after 30 and 1,000 rows of {count} opposite"
                report(title, (intruders(case, count, seed) for seed in seeds))
