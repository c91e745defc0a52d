"""Forecasts, whose rows are not those of the question."""

import datetime
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from accrete import _cells, _rows, _wire
from accrete._engine import Engine


def ask(engine: Engine, known: Any, query: Mapping[str, Any]) -> Any:
    if known is None:
        reply = engine.call("forecast", query=query)
    else:
        reply = engine.send(
            "forecast", _rows.read(known, engine.target)[0], query=query
        )
    columns = _wire.unpack(*reply.parts)
    columns["step"] = np.asarray(columns["step"], dtype=np.int64)
    if dated := reply.value:
        times = [_without_zone(text) for text in columns[dated]]
        columns[dated] = np.array(times, dtype="datetime64[us]")
    if _cells.is_a(known, "pandas", "DataFrame"):
        return sys.modules["pandas"].DataFrame(columns)
    return columns if _rows.is_row(known) else _rows.answer(known, columns)


def _without_zone(text: str) -> datetime.datetime:
    time = datetime.datetime.fromisoformat(text)
    return time.astimezone(datetime.UTC).replace(tzinfo=None) if time.tzinfo else time
