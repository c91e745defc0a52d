"""Converts between tables of text and arrays of numbers."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from bench.harness import Table

Array = NDArray[np.float64]
Ints = NDArray[np.int64]


def numbers(table: Table, names: Iterable[str] | None = None) -> Array:
    """Returns the named columns, or all. An empty cell is NaN."""
    place_of = {name: place for place, name in enumerate(table.header)}
    places = [place_of[name] for name in names or table.header]
    cells = [[float(row[place] or "nan") for place in places] for row in table.rows]
    return np.array(cells, float).reshape(len(cells), len(places))


def numbered(width: int) -> list[str]:
    return [f"x{j}" for j in range(width)]


def written(rows: Array, digits: int = 17, names: Iterable[str] | None = None) -> Table:
    """Keeps so many significant digits, in columns called x0, x1 and so on unless named."""
    line = ",".join([f"%.{digits}g"] * rows.shape[1])
    cells = [(line % tuple(row)).replace("nan", "").split(",") for row in rows]
    return Table(list(names or numbered(rows.shape[1])), cells)
