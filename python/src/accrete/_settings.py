"""Keyword arguments, as the requests that Go reads."""

import io
import operator
import os
from collections.abc import Hashable, Iterable, Mapping
from datetime import timedelta
from typing import Any, TypeAlias

import numpy as np

from accrete._cells import is_missing, spell
from accrete._rows import path_of

Columns: TypeAlias = str | Iterable[Hashable]


def names(columns: Columns) -> list[str]:
    return [columns] if isinstance(columns, str) else [str(key) for key in columns]


def uses(
    ignore: Columns, categorical: Columns, numeric: Columns, text: Columns
) -> dict[str, list[str]]:
    return {
        "ignore": names(ignore),
        "categorical": names(categorical),
        "numeric": names(numeric),
        "text": names(text),
    }


def reading(
    accept: Columns, decimal: str | None, date_order: str | None
) -> dict[str, Any]:
    """Returns the part of a query that says how to take one input, as far as given."""
    listed = names(accept)
    if not listed and decimal is None and date_order is None:
        return {}
    return {"accept": listed, "decimal": decimal, "dateOrder": date_order}


def conditions(
    numbers: tuple[int | None, int | None] | None,
    since: Any,
    until: Any,
    where: Mapping[Any, Any] | None,
) -> dict[str, Any]:
    """Returns the options of a request to forget."""
    options: dict[str, Any] = {"where": {}}
    if numbers is not None and not isinstance(numbers, tuple | list):
        raise ValueError(f"numbers is {numbers!r}; give (first, last), counted from 1")
    for name, number in zip(("from", "to"), numbers or (None, None), strict=True):
        if number == 0:
            raise ValueError("numbers has 0; count the rows from 1")
        options[name] = whole("numbers", number or 0)
    for name, time in (("since", since), ("until", until)):
        if time is not None:
            options[name] = _value(name, time)
    for column, values in (where or {}).items():
        several = isinstance(values, Iterable) and not isinstance(values, str | bytes)
        listed = values if several else [values]
        options["where"][str(column)] = [_value("where", value) for value in listed]
    return options


def _value(name: str, value: Any) -> str:
    if is_missing(value) or not spell(value):
        raise ValueError(f"{name} has {value!r}; give the value to look for")
    return spell(value)


def whole(name: str, value: int, limit: int = 2**63) -> int:
    if not hasattr(value, "__index__") or not 0 <= value < limit:
        raise ValueError(
            f"{name} is {value!r}; use a whole number from 0 to {limit - 1}"
        )
    return operator.index(value)


def delay(value: int | str | timedelta) -> dict[str, int | str]:
    """Tells a number of rows from a length of time."""
    if isinstance(value, timedelta):
        return {"time_delay": f"{value.total_seconds():f}s"}
    if isinstance(value, str):
        return {"delay": int(value)} if value.isdecimal() else {"time_delay": value}
    return {"delay": whole("delay", value)}


def seed(value: int) -> int:
    return whole("seed", value, 2**64)


def params(given: Mapping[str, Any]) -> dict[str, str]:
    """Spells values as flags would, so that (200, 100) means 200,100."""
    return {
        name: ",".join(map(str, value)) if np.ndim(value) else str(value)
        for name, value in given.items()
        if value is not None
    }


def file(source: Any) -> tuple[str, list[bytes]]:
    """Returns the path of a file to import, or else its content."""
    if isinstance(source, str | os.PathLike):
        return path_of(source), []
    content = io.BytesIO()
    arrays: dict[str, Any] = {
        name: np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
        for name, value in source.items()
    }
    np.savez(content, **arrays)
    return "", [content.getvalue()]


def bound(key: Hashable, span: Any) -> dict[str, Any]:
    match span:
        case tuple((range(step=1) as whole, "log")):
            return bound(key, whole) | {"log": True}
        case tuple((low, high, "log")):
            return bound(key, (low, high)) | {"log": True}
    if isinstance(span, range) and span.step == 1:
        limits = {"lower": span.start, "upper": span.stop - 1, "whole": True}
    elif isinstance(span, tuple) and len(span) == 2 and str not in map(type, span):
        limits = {"lower": span[0], "upper": span[1]}
    elif isinstance(span, list | range) and span:
        return {"column": str(key), "choices": [str(choice) for choice in span]}
    else:
        raise ValueError(
            f"the bound of {key!r} is {span!r}; give a tuple (low, high), "
            "(low, high, 'log'), a range of whole numbers, or a list of choices"
        )
    return {"column": str(key), **limits}


def within(span: Any, cell: Any) -> Any:
    """Returns a suggested cell as one of the bound's own values."""
    if isinstance(cell, str):
        return next(choice for choice in span if str(choice) == cell)
    whole = isinstance(span[0] if isinstance(span, tuple) else span, range)
    return int(cell) if whole else float(cell)
