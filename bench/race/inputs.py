"""What a user would do to a table for a peer that takes no times, blanks or categories.

Each step uses only what is known when the row is predicted.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from bench.harness import Table
from bench.race.case import Case

Columns = dict[str, list[str]]
DATE = re.compile(r"\d{4}-\d{2}-\d{2}")


def calendar(name: str, cells: list[str]) -> Columns:
    times = [datetime.fromisoformat(cell) for cell in cells]
    return {
        name: [str((time - times[0]) / timedelta(days=1)) for time in times],
        f"{name} hour": [str(time.hour) for time in times],
        f"{name} weekday": [str(time.weekday()) for time in times],
        f"{name} day of year": [str(time.timetuple().tm_yday) for time in times],
    }


def filled(cells: list[str]) -> Iterator[str]:
    """A blank becomes the mean of the numbers above it."""
    total, count = 0.0, 0
    for cell in cells:
        yield cell or str(total / max(count, 1))
        total, count = total + float(cell or 0), count + bool(cell)


def mean_labels(case: Case, cells: list[str]) -> Iterator[str]:
    """A category becomes the mean of its labels so far, with the mean of all as one more."""
    labels = [float(label) for label in case.table.labels()]
    totals: defaultdict[str | None, float] = defaultdict(float)
    counts: Counter[str | None] = Counter()
    for learn, row in case.timed_steps():
        if learn:
            for key in cells[row], None:
                totals[key] += labels[row]
                counts[key] += 1
        else:
            overall = totals[None] / max(counts[None], 1)
            yield str((totals[cells[row]] + overall) / (counts[cells[row]] + 1))


def prepared(case: Case) -> Case:
    """Categories stay as they are for classifiers, but the peers' regressors need numbers."""
    *names, target = case.table.header
    columns: Columns = {}
    for name in names:
        cells = case.table.column(name)
        if name not in case.levels:
            columns[name] = list(filled(cells)) if "" in cells else cells
        elif all(map(DATE.match, cells)):
            columns |= {n: c for n, c in calendar(name, cells).items() if len(set(c)) > 1}
        else:
            columns[name] = cells if case.classes else list(mean_labels(case, cells))
    columns[target] = case.table.labels()
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return replace(case, table=Table(list(columns), rows))
