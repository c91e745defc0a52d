"""A model in Go, together with the Python values of its labels."""

import math
import threading
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from accrete import _cells, _native, _row, _rows, _wire
from accrete._labels import Labels
from accrete._rows import Rows
from accrete._wire import Arrays, Column


class _Absent:
    def __repr__(self) -> str:
        return "<absent>"


ABSENT: Any = _Absent()  # no label was given, as against a blank one

_NUMBERS = (float, int, np.integer)
_VERBS = {"far": _native.PREDICT_FAR, "next": _native.PREDICT_NEXT}

_NARROW_COLUMNS = 1024  # of a wider sparse matrix, a model may know only those filled
_MANY_CLASSES = 100  # numbers; docs/input.md has the rule


class Engine:
    def __init__(self, op: str, *parts: bytes, **request: Any) -> None:
        """Makes the model by one of Go's operations."""
        self.handle = _native.Handle()
        made = _native.call(op, *parts, result=self.handle.number, **request)
        self.labels = Labels.parse(made.value)
        self.naming = threading.Lock()
        self.guessed: dict[str, Any] = {}  # the labels of classes from elsewhere
        self.class_names: list[str] = []  # as last seen; they grow while the goal holds
        self.respelling = True  # a batch may spell the classes its own way
        outline = self.outline()
        self.learner: str = outline["learner"]
        self.target: str = outline["target"]

    def call(self, op: str, *parts: bytes, **request: Any) -> _native.Reply:
        return _native.call(op, *parts, model=self.handle.number, **request)

    def local(self) -> "Engine":
        """Returns an engine whose model is in this process."""
        return self

    def outline(self) -> dict[str, Any]:
        outline: dict[str, Any] = self.call("outline").value
        self.goal: str = outline["goal"]  # empty until the first label
        self.inferred: bool = outline["inferred"] or not self.goal  # so it may change
        if self.goal not in ("", "classify"):
            self.labels, self.class_names, self.guessed = Labels(), [], {}
        return outline

    def classes(self) -> list[str]:
        return list(self.outline()["classes"])

    def send(self, op: str, rows: Rows, **request: Any) -> _native.Reply:
        if rows.unnamed:
            self._name_by_place(rows)
        spec = rows.spec(self.target)
        return self.call(op, *rows.parts(), rows=[spec], ragged=rows.ragged, **request)

    def _name_by_place(self, rows: Rows) -> None:
        """An array's columns are 0, 1 and so on, or an imported model's x0, x1."""
        outline = self.outline()
        if outline["wide"]:
            return
        known = [c["name"] for c in outline["columns"] if c["type"] != "target"]
        if known == [f"x{i}" for i in range(len(known))]:
            if known:
                _check_width(rows, len(known))
                names = [c.name for c in rows.columns]
                rows.rename("x" + name if name.isdigit() else name for name in names)
                rows.prefix = "x"
        elif not any(name.isdigit() for name in known):
            raise ValueError(
                f"an array's columns have no names, but the model's are {known[0]!r} "
                "and so on; give a data frame or dicts"
            )
        elif outline["rows"]:
            places = {int(name) for name in [*known, self.target] if name.isdecimal()}
            last = len(places) - 1
            lacks_target = self.target == str(last) and rows.width == last
            unfilled = rows.nonzero and rows.width > max(last + 1, _NARROW_COLUMNS)
            if max(places) == last and not lacks_target and not unfilled:
                _check_width(rows, len(places))

    def labelled(self, data: Any, y: Any, *, learning: bool) -> Rows:
        """Returns the rows with their target, which is `y` if that is given."""
        if y is ABSENT or (y is None and not (self.target and _rows.is_row(data))):
            rows, y = _rows.read(data, self.target)
            if y is None and self.target and rows.ragged and not rows.count:
                y = []
        elif not self.target:
            raise ValueError(f"the {self.learner} learner has no target; leave out y")
        else:
            rows, y = _rows.read(data)[0], [y] if _rows.is_row(data) else y
            if rows.path or rows.has(self.target):
                raise ValueError(
                    f"the rows hold the target {self.target!r} already; leave out y"
                )
        if y is not None:
            rows.add(self._target_column(y, learning))
        return rows

    def _target_column(self, y: Any, learning: bool) -> Column:
        lone = isinstance(y, str) or not isinstance(y, Iterable)
        if lone or len(getattr(y, "shape", [0])) != 1:
            raise ValueError("y must have one axis, with a label for each row")
        if not hasattr(y, "__len__"):
            y = list(y)
        if (self.goal or self.outline()["goal"] or self._infer_goal(y)) != "classify":
            return _cells.column(self.target, y)
        values = _cells.objects(y)
        distinct = dict.fromkeys(values)
        letter = _wire.CLASS
        if self.inferred:
            column = _cells.column(self.target, y)
            if column.letter == _wire.NUMBER and len(distinct) > _MANY_CLASSES:
                return column  # they may be a quantity after all
            if column.letter != _wire.CATEGORY:
                letter = _wire.LABEL
        names = self._respelled(distinct) if self.respelling and len(y) > 1 else {}
        own = [label for label in distinct if label not in names]
        names |= self.admit(own, keep=learning).names
        return Column(self.target, letter, [names.get(v, "") for v in values])

    def _respelled(self, distinct: Mapping[Any, None]) -> dict[Any, str]:
        """Returns the class that each new label spells, unless they come together."""
        known = self.labels.names
        new = [x for x in distinct if x not in known and not _cells.is_missing(x)]
        if not new:
            return {}
        spellings = [_cells.spell(label) for label in new]
        classes = self._match_labels(spellings)
        present = {"", *spellings, *(known[x] for x in distinct if x in known)}
        pairs = zip(new, classes, strict=True)
        return {label: name for label, name in pairs if name not in present}

    def _match_labels(self, spellings: list[str]) -> list[str]:
        """Returns the class that the model would take each for, or else a blank."""
        return list(self.call("match_labels", self._pack(_wire.TEXT, spellings)).value)

    def _pack(self, letter: str, labels: list[str]) -> bytes:
        return _wire.pack(len(labels), [Column(self.target, letter, labels)])

    def _infer_goal(self, y: Any) -> str:
        column = _cells.column(self.target, y)
        if column.letter in _wire.TEXTUAL:
            column = column._replace(cells=[_unblank(cell) for cell in column.cells])
        goal: str = self._try_labels(column)["goal"]
        lone = len(y) == 1 and column.letter == _wire.NUMBER
        if lone and float(column.cells[0]).is_integer():
            _native.warn(f"one label suggests the goal {goal}; give goal= to be sure")
        return goal

    def _try_labels(self, target: Column) -> dict[str, Any]:
        table = _wire.pack(len(target.cells), [target])
        return dict(self.call("try_labels", table).value)

    def admit(self, distinct: Iterable[Any], *, keep: bool) -> Labels:
        def read_back(names: list[str]) -> list[str]:
            column = Column(self.target, _wire.CLASS, names)
            return list(self._try_labels(column)["classes"])

        known = self.labels
        new = [x for x in distinct if x not in known.names and not _cells.is_missing(x)]
        if not new:
            return known
        classes = self.classes()  # first, since this is what refuses a forked process
        with self.naming:
            labels = self.labels.admit(new, classes, read_back)
            if keep:
                self.labels, self.guessed = labels, {}
        return labels

    def learn(self, data: Any, y: Any, weight: Any, **options: Any) -> list[bytes]:
        rows = self.labelled(data, y, learning=True)
        _weigh(rows, weight)
        try:
            return self.send("learn", rows, finish=True, **options).parts
        finally:
            self._after_learning()

    def _after_learning(self) -> None:
        self.guessed = {}
        if self.inferred:
            self.outline()

    def evaluate(
        self,
        data: Any,
        y: Any,
        weight: Any,
        column: Hashable,
        reading: Mapping[str, Any],
        table: str = "",
    ) -> _native.Reply:
        rows = self.labelled(data, y, learning=False)
        _weigh(rows, weight)
        query = {**reading, "RowWeight": "" if column is None else str(column)}
        return self.send("evaluate", rows, query=query, name=table)

    def forget(self, data: Any, y: Any, options: Mapping[str, Any]) -> dict[str, Any]:
        try:
            if data is None:
                return dict(self.call("forget", forget=options, finish=True).value)
            rows = self.labelled(data, y, learning=False)
            return dict(self.send("forget", rows, forget=options, finish=True).value)
        finally:  # classes may be gone, and the others have new places
            classes = set(self.classes())
            with self.naming:
                kept = {n: x for n, x in self.labels.by_name.items() if n in classes}
                self.labels, self.class_names, self.guessed = Labels(kept), [], {}

    def suggest(
        self, search: dict[str, Any], trials: Rows, given: Any
    ) -> _native.Reply:
        parts = trials.parts() + ([_row.pack(given)] if given else [])
        return self.call("suggest", *parts, search=search)

    def learn_row(self, row: Mapping[Any, Any], y: Any, weight: float | None) -> None:
        """Learns at once, unless the row's label needs more thought."""
        target = self.target
        if y is ABSENT and target and target in row:
            row = dict(row)
            y = row.pop(target)
        cells = self.labels.packed.get(y) if self.goal == "classify" else None
        numbers: tuple[float, ...] = ()
        if not target and y is ABSENT:
            extra: tuple[str, ...] = ()
        elif cells and target not in row:
            extra = (_wire.LABEL + target,)
        elif target and target not in row and self._is_number(y):
            extra = (_wire.NUMBER + target,)
            numbers = (math.nan if _cells.is_missing(y) else float(y),)
        else:
            self.learn(row, y, weight)
            return
        if weight is not None:
            extra, numbers = (*extra, _wire.WEIGHT), (*numbers, float(weight))
        packed = _row.pack(row, extra, numbers, cells or b"")
        revised = True  # if the warning of it is raised
        try:
            revised = bool(_native.call_row(self.handle, _native.LEARN, packed))
        finally:
            if revised and self.inferred:
                self.outline()

    def _is_number(self, y: Any) -> bool:
        """Reports a label that can travel as a number, as a blank one can."""
        numeric = self.goal not in ("", "classify")
        return (numeric and isinstance(y, _NUMBERS)) or _cells.is_missing(y)

    def predict_row(self, row: Mapping[Any, Any], horizon: str) -> dict[str, Any]:
        """Returns a row's answers, with a class by its name."""
        if horizon not in _VERBS:
            raise ValueError(f"the horizon is {horizon!r}; use far or next")
        reply = _native.call_row(self.handle, _VERBS[horizon], _row.pack(row))
        return _wire.unpack_row(reply)

    def predict_next(self, row: Mapping[Any, Any]) -> Any:
        """Returns only the prediction for the next row, by the shortest way."""
        best = _native.call_best(self.handle, _row.pack(row))
        if math.isnan(best) or not self.goal:
            answer = self.predict_row(row, "next")["prediction"]
            return self.label(answer) if isinstance(answer, str) else answer
        if self.goal != "classify":
            return best
        if best >= len(self.class_names):
            self.class_names = self.classes()
        return self.label(self.class_names[int(best)])

    def predict_shares(self, row: Mapping[Any, Any]) -> dict[Any, float]:
        """Returns the probability of each label for the next row, if there are any."""
        names = self.class_names
        shares = _native.call_shares(self.handle, _row.pack(row), len(names))
        if shares is None:
            answers = self.predict_row(row, "next")
            if not answers.pop("prediction"):
                return {}
            names = self.class_names = [name.removeprefix("p_") for name in answers]
            shares = list(answers.values())
        return dict(zip(map(self.label, names), shares, strict=True))

    def label(self, name: str) -> Any:
        if name in self.labels.by_name:
            return self.labels.by_name[name]
        if not name:
            return None
        guessed = self.guessed
        if name not in guessed:
            classes = self.classes()
            guessed = dict(zip(classes, self.labels.of(classes), strict=True))
            self.guessed = guessed
        return guessed[name]

    def typed_row(self, answers: dict[str, Any]) -> dict[str, Any]:
        best: Any = answers.get("prediction")
        if isinstance(best, str):
            answers["prediction"] = self.label(best)
        elif self.goal == "cluster":
            answers["prediction"] = -1 if math.isnan(best) else int(best)
        return answers

    def typed(self, tables: list[bytes]) -> Arrays:
        """Joins tables of answers, and gives labels and components their types."""
        answers = _wire.unpack_all(tables, absent=0.0)
        best = answers.get("prediction")
        if best is not None and best.dtype == object:
            answers["prediction"] = self.labels.array(best, self.classes())
        elif best is not None and self.goal == "cluster":
            answers["prediction"] = np.nan_to_num(best, nan=-1).astype(np.int64)
        return answers


def _check_width(rows: Rows, width: int) -> None:
    if rows.width != width:
        raise ValueError(
            f"the array has {rows.width} columns, but the model has learned {width}; "
            "give the same columns in the same order, with NaN for missing values"
        )


def _unblank(cell: str) -> str:
    """Keeps a label such as NA from reading as no label, without hiding a number."""
    return cell if not cell or any(map(str.isdigit, cell)) else ascii(cell)


def _weigh(rows: _rows.Rows, weight: Any) -> None:
    if weight is None:
        return
    if rows.path:
        raise ValueError(
            "a file's rows cannot be weighted by sample_weight; "
            "name its column of weights with row_weight="
        )
    weights = np.asarray(weight, dtype=float)
    if weights.ndim == 0:
        weights = np.full(rows.count, weights)
    if weights.ndim != 1:
        raise ValueError("sample_weight must have one axis")
    rows.add(Column("sample_weight", _wire.WEIGHT, weights))
