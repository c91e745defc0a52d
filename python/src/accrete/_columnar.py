"""Tables as the JSON that internal/columnar describes."""

import base64
import json
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from accrete import _wire
from accrete._rows import Rows
from accrete._wire import Column

MEDIA_TYPE = "application/vnd.accrete.columns+json"
ACCEPT = {"Accept": MEDIA_TYPE}

CODE = "i"  # numbers that are names

_BY_ROW = ("lines", "entries")
_TABLE_ROWS = 1024  # a model ends its batches where a file's tables do


@dataclass
class Table:
    count: int
    columns: list[Column]
    more: dict[str, Any] = field(default_factory=dict)  # the message's other fields

    @classmethod
    def of(cls, rows: Rows) -> Self:
        """Takes dense rows in memory."""
        columns = [_times_as_text(column) for column in rows.columns]
        return cls(rows.count, columns, {"lines": list(range(rows.count))})

    @classmethod
    def decode(cls, message: dict[str, Any]) -> Self:
        count, text = message.pop("count"), iter(message.pop("text"))
        numbers = np.frombuffer(base64.b64decode(message.pop("numbers")), "<f8")
        columns = []
        for name, letter in zip(
            message.pop("names"), message.pop("types"), strict=True
        ):
            cells: Any
            if letter in _wire.TEXTUAL:
                cells = [next(text) for _ in range(count)]
            else:
                cells, numbers = numbers[:count], numbers[count:]
            columns.append(Column(name, letter, cells))
        return cls(count, columns, message)

    def encode(self) -> bytes:
        text = [c.cells for c in self.columns if c.letter in _wire.TEXTUAL]
        numbers = [c.cells for c in self.columns if c.letter not in _wire.TEXTUAL]
        message = self.more | {
            "count": self.count,
            "names": [column.name for column in self.columns],
            "types": "".join(column.letter for column in self.columns),
            "numbers": base64.b64encode(np.array(numbers, "<f8").tobytes()).decode(),
            "text": [cell for cells in text for cell in cells],
        }
        line = json.dumps(message, ensure_ascii=False, separators=(",", ":"))
        return line.encode(errors="backslashreplace")

    def pack(self) -> bytes:
        """Returns an answer as the engine would."""
        letters = dict.fromkeys(_wire.TEXTUAL, _wire.TEXT)
        columns = [
            c._replace(letter=letters.get(c.letter, _wire.NUMBER)) for c in self.columns
        ]
        return _wire.pack(self.count, columns)

    def dicts(self) -> list[dict[str, Any]]:
        """Returns the rows as plain JSON has them."""
        columns = {
            c.name: c.cells if c.letter in _wire.TEXTUAL else c.cells.tolist()
            for c in self.columns
        }
        return [
            {name: cells[i] for name, cells in columns.items() if cells[i] == cells[i]}
            for i in range(self.count)
        ]

    def halves(self) -> tuple["Table", "Table"]:
        middle = self.count // 2
        middle = middle // _TABLE_ROWS * _TABLE_ROWS or middle
        return self._cut(slice(middle)), self._cut(slice(middle, None))

    def _cut(self, rows: slice) -> "Table":
        more = {k: v[rows] if k in _BY_ROW else v for k, v in self.more.items()}
        columns = [column._replace(cells=column.cells[rows]) for column in self.columns]
        return Table(len(range(self.count)[rows]), columns, more)


def _times_as_text(column: Column) -> Column:
    if column.letter == _wire.STAMP:
        return column._replace(letter=_wire.TEXT)
    if column.letter != _wire.TIME:
        return column
    blank = np.isnan(column.cells)
    times = np.where(blank, 0, column.cells).astype(np.int64).astype("M8[us]")
    text = np.where(blank, "", np.datetime_as_string(times))
    return Column(column.name, _wire.TEXT, text.tolist())
