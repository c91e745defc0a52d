"""Measures how drift is named, beside two-sample tests on a sliding window.

Every 100 rows, the peer compares each column's last 200 cells with the 1,000 before them:
numbers by Kolmogorov and Smirnov's test, and blanks and categories by chi-square. Its level
allows one false alarm in 100,000 rows. A column's alarms in succession count as one.
"""

import json
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import chi2_contingency, ks_2samp

from bench.field.tables import FIELD
from bench.harness import Failure, Table, accrete, public, run_parts

STEP, WINDOW, REFERENCE, QUIET_ROWS = 100, 200, 1000, 100_000
START, DEADLINE = 3217, 500  # a fault's first row, and the rows within which it must be named
COMMON = 10  # the peer pools a column's other categories


class Columns(NamedTuple):
    number: str
    category: str


PLANTED = {
    "churn": Columns("total_day_minutes", "area_code"),
    "lending": Columns("annual_inc", "verification_status"),
    "diamonds": Columns("carat", "color"),
    "flights": Columns("distance", "carrier"),
    "hotel_rates": Columns("lead_time", "market_segment"),
}
ORDERED = ["elec2", "bike_hourly", "weather", "field/flights", "field/hotel_rates"]


def changes(table: Table) -> list[dict[str, Any]]:
    """Learns the rows from a pipe, so that they keep their order."""
    flags = ("--target", table.header[-1], "--preset", "fast", "--keep-order", "--json")
    return list(json.loads(accrete("learn", *flags, rows=table))["changes"])


def chi_square(before: list[str], after: list[str]) -> float:
    common = {name for name, _ in Counter(before + after).most_common(COMMON)}
    counts = [Counter(c if c in common else None for c in side) for side in (before, after)]
    observed = [[count[name] for name in counts[0] | counts[1]] for count in counts]
    return float(chi2_contingency(observed).pvalue)


def peer_alarms(table: Table, name: str) -> Iterator[int]:
    """Yields each row at which the peer's tests of a column fail."""
    cells, level = table.column(name), STEP / QUIET_ROWS / len(table.header) / 2
    try:
        numbers = np.array([float(cell or "nan") for cell in cells])
        cells = ["filled" if cell else "" for cell in cells]
    except ValueError:
        numbers = np.full(len(cells), np.nan)
    for end in range(REFERENCE + WINDOW, len(cells) + 1, STEP):
        spans = slice(end - WINDOW - REFERENCE, end - WINDOW), slice(end - WINDOW, end)
        p = chi_square(*(cells[span] for span in spans)) if any(cells[spans[0].start : end]) else 1
        before, after = (numbers[span][~np.isnan(numbers[span])] for span in spans)
        if len(before) and len(after):
            p = min(p, ks_2samp(before, after, method="asymp").pvalue)
        if p < level:
            yield end


def peer_events(table: Table) -> int:
    alarms = (set(peer_alarms(table, name)) for name in table.header)
    return sum(row - STEP not in rows for rows in alarms for row in rows)


class Fault(NamedTuple):
    name: str
    column: str
    kinds: tuple[str, ...]  # any of which names it
    alter: Callable[[int, str], str]  # takes a row's number and its cell


def faults(table: Table, columns: Columns, *, classify: bool) -> Iterator[Fault]:
    number, category, target = *columns, table.header[-1]
    values = [float(cell) for cell in table.column(number)]
    low, middle, high = statistics.quantiles(values)
    yield Fault("blank", number, ("blank",), lambda _, __: "")
    yield Fault("a third blank", category, ("blank",), lambda i, c: c if i % 3 else "")
    yield Fault("times 100", number, ("new scale",), lambda _, c: str(100 * float(c)))
    yield Fault("stuck", number, ("stuck",), lambda _, __: str(middle))
    yield Fault("new category", category, ("new categories",), lambda i, c: c if i % 4 else "novel")
    yield Fault("moved", number, ("moved", "new scale"), lambda _, c: str(float(c) + high - low))
    if classify:
        a, b = sorted(set(table.labels()))
        yield Fault("flipped", target, ("labels flipped",), lambda _, c: b if c == a else a)
    else:
        ends = sum(statistics.quantiles(map(float, table.labels()), n=10)[::8])
        yield Fault("flipped", target, ("labels flipped",), lambda _, c: str(ends - float(c)))


def with_fault(table: Table, fault: Fault) -> Table:
    place, rows = table.header.index(fault.column), [list(row) for row in table.rows]
    for i, row in enumerate(rows[START - 1 :]):
        row[place] = fault.alter(i, row[place])
    return Table(table.header, rows)


def planted() -> None:
    """Prints how many rows each fault took to be named. The peer need only point at its column."""
    missed = 0
    for name, columns in PLANTED.items():
        table = public(f"field/{name}")[: START + DEADLINE - 1]
        for fault in faults(table, columns, classify=FIELD[name]):
            rows = with_fault(table, fault)
            named = (c for c in changes(rows) if c["event"] in fault.kinds)
            ours = [c["row"] for c in named if c["column"] == fault.column]
            delays = [
                min((row - START + 1 for row in found if row >= START), default="missed")
                for found in (ours, peer_alarms(rows, fault.column))
            ]
            missed += delays[0] == "missed"
            print(f"{name}, {fault.name}: accrete {delays[0]}, window {delays[1]}", flush=True)
    if missed:
        raise Failure(f"{missed} faults were not named within {DEADLINE} rows")


def shuffled() -> None:
    """Counts false alarms."""
    rows = ours = theirs = 0
    for name in FIELD:
        table = public(f"field/{name}").shuffled(1)
        for change in (found := changes(table)):
            print(f"{name}: {change['detail']}")
        rows, ours, theirs = rows + len(table.rows), ours + len(found), theirs + peer_events(table)
    print(f"{rows:,} rows: accrete {ours}, window {theirs}")
    if ours * QUIET_ROWS > rows:
        raise Failure(f"more than one false alarm in {QUIET_ROWS:,} rows")


def ordered() -> None:
    """Counts the events on real streams, whose cycles should not fill the log."""
    for name in ORDERED:
        table = public(name)
        counts = f"accrete {len(changes(table))}, window {peer_events(table)}"
        print(f"{name}, {len(table.rows):,} rows: {counts}", flush=True)


def main(words: list[str]) -> None:
    run_parts(words, planted, shuffled, ordered)
