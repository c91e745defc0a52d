"""Puts a model's estimates back among the user's own values."""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

from accrete import _cells, _wire
from accrete._cells import is_a
from accrete._rows import Rows, is_row
from accrete._wire import Arrays, Column

_TRUTHS = {"true": True, "false": False}


def fill(data: Any, rows: Rows, filled: Arrays) -> Any:
    """Returns a copy of `data` in which only the cells that Go filled in differ."""
    if rows.path:
        return filled
    if rows.unnamed:
        whole = np.column_stack(list(filled.values()))
        return whole if rows.nonzero else _fill_array(data, rows, filled, whole.dtype)
    given = _columns(data, rows)
    changed = {}
    for key, sent in zip(rows.keys, rows.columns, strict=True):
        if estimates := _estimates(sent, filled.pop(sent.name)):
            changed[key] = _merged(given[key], estimates)
    for name, values in filled.items():  # the model's columns that the rows lacked
        changed[name] = [_typed(v, ()) for v in values.tolist()]
    return _with_columns(data, given, changed)


def _fill_array(data: Any, rows: Rows, filled: Arrays, dtype: Any) -> Any:
    array = np.array(data, dtype=dtype)
    for j, sent in enumerate(rows.columns):
        for i, estimate in _estimates(sent, filled[sent.name]).items():
            array[i, j] = _typed(estimate, ())
    return array


def _columns(data: Any, rows: Rows) -> dict[Any, Any]:
    if is_row(data):
        return {key: [value] for key, value in data.items()}
    if isinstance(data, list):
        return {key: [row.get(key) for row in data] for key in rows.keys}
    return {key: data[key] for key in rows.keys}


def _estimates(sent: Column, filled: Any) -> dict[int, Any]:
    """Returns the cells that changed, by row."""
    if sent.letter == _wire.TIME:
        return {}
    if sent.letter in _wire.TEXTUAL:
        changed = (filled != np.array(sent.cells, dtype=object)) & (filled != "")
    else:
        changed = ~np.isfinite(sent.cells) & (filled != "")
    return {i: filled[i] for i in np.flatnonzero(changed).tolist()}


def _merged(values: Iterable[Any], estimates: dict[int, Any]) -> list[Any]:
    merged = list(values)
    spellings = {_cells.spell(value): value for value in merged}
    for i, estimate in estimates.items():
        merged[i] = _typed(estimate, spellings)
    return merged


def _typed(estimate: Any, spellings: Any) -> Any:
    if not isinstance(estimate, str):
        return estimate
    if estimate in spellings:
        return spellings[estimate]
    return _TRUTHS.get(estimate.lower(), estimate or None)


def _with_columns(data: Any, given: dict[Any, Any], changed: dict[Any, Any]) -> Any:
    if is_a(data, "pandas", "DataFrame"):
        frame = data.copy()
        for key, values in changed.items():
            frame[key] = values
            if key in given and given[key].dtype.name == "category":
                frame[key] = frame[key].astype("category")
        return frame
    if is_a(data, "polars", "DataFrame"):
        series = sys.modules["polars"].Series
        return data.with_columns(series(k, v, strict=False) for k, v in changed.items())
    if is_row(data):
        return {**data, **{key: values[0] for key, values in changed.items()}}
    if isinstance(data, list):
        return [
            {**row, **{key: values[i] for key, values in changed.items()}}
            for i, row in enumerate(data)
        ]
    return given | changed
