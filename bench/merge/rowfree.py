"""Compares a forest merged from files without rows with the best site, and with pooling."""

from collections.abc import Callable
from typing import NamedTuple

from bench.forest.tasks import error
from bench.harness import Model, Table, chosen, merge, public

SITES = 4
HELD_OUT = 3000


class Case(NamedTuple):
    table: str
    goal: str
    rows: int  # at all the sites together
    column: str  # by which they may be divided


CASES = {
    "concrete": Case("small/concrete", "regress", 700, "cement"),
    "diamonds": Case("field/diamonds", "regress", 2000, "cut"),
    "bike_hourly": Case("bike_hourly", "regress", 2000, "temp"),
    "watch": Case("small/watch", "classify", 800, "subject"),
    "segment": Case("small/segment", "classify", 800, "x0"),
    "phoneme": Case("small/phoneme", "classify", 2000, "x4"),
    "churn": Case("field/churn", "classify", 2000, "state"),
}


class Site(NamedTuple):
    train: Table
    test: Table  # rows like its own


def at_random(_: Case, train: Table, test: Table) -> list[Site]:
    return [Site(part, test) for part in train.dealt(SITES)]


def by_column(case: Case, train: Table, test: Table) -> list[Site]:
    place = train.header.index(case.column)

    def key(row: list[str]) -> tuple[float, str]:
        return (float(row[place]), "") if row[place][0] in "-0123456789" else (0, row[place])

    cuts = sorted({key(p.rows[0]) for p in Table([], sorted(train.rows, key=key)).cut(SITES)})[1:]

    def part(table: Table, site: int) -> Table:
        rows = [row for row in table.rows if sum(key(row) >= cut for cut in cuts) == site]
        return Table(table.header, rows)

    return [Site(part(train, site), part(test, site)) for site in range(len(cuts) + 1)]


def unlike_columns(_: Case, train: Table, test: Table) -> list[Site]:
    """Each site lacks another quarter of the columns."""
    inputs = train.header[:-1]
    kept = ([name for name in inputs if name not in inputs[site::SITES]] for site in range(SITES))
    pairs = zip(train.dealt(SITES), kept, strict=True)
    return [Site(part.only(names), test.only(names)) for part, names in pairs]


Division = Callable[[Case, Table, Table], list[Site]]


def trial(case: Case, divide: Division) -> list[float]:
    """Returns the errors of the best site, the merge and pooling; then each site's two."""

    def learn(rows: Table) -> Model:
        return Model().learn("--target", rows.header[-1], "--goal", case.goal, rows=rows)

    table = public(case.table).shuffled(0)
    train, test = table[: case.rows], table[case.rows :][:HELD_OUT]
    sites = divide(case, train, test)
    models = [learn(site.train) for site in sites]
    merged = merge(model.row_free() for model in models)
    errors = [min(error(m, test) for m in models), error(merged, test), error(learn(train), test)]
    for site, model in zip(sites, models, strict=True):
        errors += [error(model, site.test), error(merged, site.test)]
    return errors


def main(names: list[str]) -> None:
    print("errors: best site, merged, pooled (way gained); each site's own > merged, on its rows")
    for name in chosen(names, list(CASES)):
        for divide in at_random, by_column, unlike_columns:
            best, merged, pooled, *sites = trial(CASES[name], divide)
            pairs = (f"{a:.4g} > {b:.4g}" for a, b in zip(sites[::2], sites[1::2], strict=True))
            print(
                f"{name}, {divide.__name__}: {best:.4g}, {merged:.4g}, {pooled:.4g}",
                f"({(best - merged) / (best - pooled):.0%}); {', '.join(pairs)}",
                flush=True,
            )
