"""The shapes in which rows arrive, and the matching shapes of their answers."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from accrete import _cells, _wire
from accrete._cells import is_a
from accrete._wire import Arrays, Column


@dataclass
class Rows:
    """Rows in memory, or else the path of a file."""

    count: int = 0
    columns: list[Column] = field(default_factory=list)
    keys: list[Any] = field(default_factory=list)  # the user's, for the columns
    nonzero: bytes = b""  # the table of a sparse matrix's cells
    path: str = ""
    unnamed: bool = False  # the columns have only their places
    width: int = 0  # of such rows, as they were given
    prefix: str = ""  # of the names of a sparse matrix's columns
    ragged: bool = False  # each row lists only the cells that it has

    def add(self, column: Column) -> None:
        if len(column.cells) != self.count:
            raise ValueError(
                f"{column.name!r} has {len(column.cells)} values for {self.count} rows; "
                "give one for each row"
            )
        self.columns.append(column)

    def rename(self, names: Iterable[str]) -> None:
        pairs = zip(self.columns, names, strict=True)
        self.columns = [column._replace(name=name) for column, name in pairs]
        self.unnamed = False

    def picked(self, order: Any) -> "Rows":
        """Returns dense rows in another order."""

        def pick(cells: Any) -> Any:
            return (
                [cells[i] for i in order] if isinstance(cells, list) else cells[order]
            )

        columns = [column._replace(cells=pick(column.cells)) for column in self.columns]
        return replace(self, columns=columns)

    def has(self, name: str) -> bool:
        if self.nonzero:
            return name.isdecimal() and int(name) < self.width
        return name in map(str, self.keys)

    def spec(self, target: str = "") -> dict[str, Any]:
        if not self.nonzero:
            return {"path": self.path}
        names = {"width": self.width, "prefix": self.prefix, "target": target}
        return {"sparse": True, **names}

    def parts(self) -> list[bytes]:
        if self.path:
            return []
        table = _wire.pack(self.count, self.columns)
        return [table, self.nonzero] if self.nonzero else [table]


def path_of(path: str | os.PathLike[str]) -> str:
    text = os.fsdecode(path)
    text.encode()  # JSON would turn undecodable bytes into another file's name
    if not text:
        raise ValueError("the path is empty; name a file")
    return text


def is_row(data: object) -> bool:
    """Tells one row from a mapping of whole columns."""
    if not isinstance(data, Mapping):
        return False
    return not data or not all(map(_is_column, data.values()))


def _is_column(values: object) -> bool:
    shaped = hasattr(values, "__array__") and len(getattr(values, "shape", ())) > 0
    return shaped or isinstance(values, list | range) or _cells.is_arrow(values)


def is_table(data: object) -> bool:
    return is_a(data, "pyarrow", "Table") or is_a(data, "pyarrow", "RecordBatch")


def is_frame(data: object) -> bool:
    libraries = "pandas", "polars"
    return is_table(data) or any(is_a(data, name, "DataFrame") for name in libraries)


def listed(data: Any) -> Any:
    """Returns rows that can be read twice."""
    return list(data) if isinstance(data, Iterator | tuple) else data


def read(data: Any, apart: str = "") -> tuple[Rows, Any]:
    """Returns the rows, and unconverted the column called `apart`, if they have it."""
    if isinstance(data, Rows):
        return data, None
    if isinstance(data, str | os.PathLike):
        return Rows(path=path_of(data)), None
    if is_a(data, "pandas", "DataFrame"):
        return _from_columns(len(data), data.items(), apart)
    if is_a(data, "polars", "DataFrame"):
        return _from_columns(len(data), data.to_dict().items(), apart)
    if is_table(data):
        return _from_columns(len(data), _arrow_columns(data), apart)
    if is_row(data):
        return _from_dicts([data], apart)
    if isinstance(data, Mapping):
        count = len(next(iter(data.values())))
        return _from_columns(
            count, [(k, data[k]) for k in _cells.sorted_keys(data)], apart
        )
    if hasattr(data, "tocsr"):
        return _from_sparse(data), None
    if not hasattr(data, "__array__") and isinstance(data, Iterable):
        data = list(data)
        if all(isinstance(row, Mapping) for row in data):
            return _from_dicts(data, apart)
        data = np.array(data, dtype=object)
    return _from_array(data, apart)


def _arrow_columns(table: Any) -> list[tuple[str, Any]]:
    """Leaves out the index of the frame that a table came from, as for that frame."""
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    pairs = zip(table.column_names, table.columns, strict=True)
    return [(name, values) for name, values in pairs if name not in index]


def is_named(key: object, name: str) -> bool:
    return bool(name) and str(key).strip().lower() == name.strip().lower()


def _from_columns(
    count: int, columns: Iterable[tuple[Any, Any]], apart: str
) -> tuple[Rows, Any]:
    pairs = list(columns)
    like = [i for i, (key, _) in enumerate(pairs) if is_named(key, apart)]
    like.sort(key=lambda i: pairs[i][0] != apart)  # an exact match wins
    kept = pairs.pop(like[0])[1] if like else None
    rows = Rows(count, keys=[key for key, _ in pairs])
    for key, values in pairs:
        rows.add(_cells.column(str(key), values))
    return rows, kept


def _from_dicts(dicts: list[Mapping[Any, Any]], apart: str) -> tuple[Rows, Any]:
    keys = _cells.sorted_keys({key for row in dicts for key in row})
    columns = [(key, [row.get(key) for row in dicts]) for key in keys]
    rows, kept = _from_columns(len(dicts), columns, apart)
    rows.ragged = True
    return rows, kept


def _from_array(data: Any, apart: str) -> tuple[Rows, Any]:
    array = data if isinstance(data, np.ma.MaskedArray) else np.asarray(data)
    if array.dtype.names:
        return _from_columns(
            len(array), [(n, array[n]) for n in array.dtype.names], apart
        )
    if array.ndim != 2:
        raise ValueError(
            f"the rows have the shape {array.shape}; give a dict, "
            "a list of dicts, a data frame, a path, or an array of rows by columns"
        )
    rows, kept = _from_columns(len(array), enumerate(array.T), apart)
    rows.unnamed, rows.width = True, array.shape[1]
    return rows, kept


def _from_sparse(matrix: Any) -> Rows:
    count, width = matrix.shape
    cells = matrix.tocsr().tocoo()  # in order of rows
    if cells.dtype.kind not in "biuf":
        raise TypeError(f"the sparse matrix holds {cells.dtype}; give real numbers")
    letter = _wire.SINGLE if cells.dtype == np.float32 else _wire.NUMBER
    nonzero = [
        Column("row", _wire.NUMBER, cells.row),
        Column("column", _wire.NUMBER, cells.col),
        Column("value", letter, cells.data),
    ]
    packed = _wire.pack(len(cells.data), nonzero)
    return Rows(count, nonzero=packed, unnamed=True, width=width)


def answer(data: Any, columns: Arrays) -> Any:
    """Returns columns as a frame like `data`, as a row, or else as they are."""
    if is_a(data, "pandas", "DataFrame"):
        return sys.modules["pandas"].DataFrame(columns, index=data.index)
    if is_a(data, "polars", "DataFrame"):
        series = [_polars_series(name, values) for name, values in columns.items()]
        return sys.modules["polars"].DataFrame(series)
    if is_table(data):
        return type(data).from_pydict({k: _arrow_cells(v) for k, v in columns.items()})
    if is_row(data):
        return {name: values.tolist()[0] for name, values in columns.items()}
    return columns


def _arrow_cells(values: Any) -> Any:
    """Spells labels of several types, which Arrow cannot hold together."""
    if values.dtype != object:
        return values
    mixed = len({type(v) for v in values if v is not None}) > 1
    return [str(v) if mixed and v is not None else v for v in values]


def _polars_series(name: str, values: Any) -> Any:
    polars = sys.modules["polars"]
    if values.dtype != object:
        return polars.Series(name, values)
    mixed = len({type(v) for v in values if v is not None}) > 1
    return polars.Series(name, values.tolist(), polars.Object if mixed else None)
