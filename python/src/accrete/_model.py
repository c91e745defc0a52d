"""The model that users hold."""

import html
import os
import pathlib
from collections.abc import Hashable, Iterable, Mapping
from datetime import timedelta
from typing import Any, Self, TypeAlias

from numpy.typing import NDArray

from accrete import (
    _catalog,
    _cells,
    _forecast,
    _impute,
    _native,
    _rows,
    _settings,
    _wire,
)
from accrete._engine import ABSENT, Engine
from accrete._labels import Labels
from accrete._settings import Columns

Path: TypeAlias = str | os.PathLike[str]


class Model:
    """Learns from rows and predicts for them. Threads may share one.

    Rows are a dict (one row), a list of dicts, a dict of columns, a pandas or Polars
    frame, a pyarrow table, an array, a sparse matrix, or the path of a file or folder
    that the command reads.

    Args:
        learner: A name from `accrete.learners()`. By default the first that suits
            the goal, or the presence of a target.
        target: The column to predict; "target" if the learner needs one.
        goal: One of the learner's goals. By default the first labels decide.
        task, sequence: The columns that name each row's task, and its series or
            entity. The forest keeps a history of each entity.
        time: The column that says when each row happened.
        ahead: Learn to forecast from 1 to this many steps ahead; it needs `time`.
        row_weight: The column that says how much each row counts, as `sample_weight`
            does. Only the ratios of weights matter.
        ignore, categorical, numeric, text: Columns whose use is not to be inferred.
        decimal, date_order: How to read 1,234 ("point" or "comma") and 03/04/2025
            ("dmy" or "mdy").
        batch: Rows per update. By default the learner chooses.
        delay: Each label becomes known this many rows late or, with `time`, after
            this long: "3d", "90m" or a `timedelta`.
        label_time: The column that says when each label became known.
        level: The share that intervals cover; by default 0.9.
        max_memory: The budget in bytes; by default 256 MiB.
        seed: Seeds the random choices.
        inputs, classes: What the inputs and outputs of imported weights stand for.
        **params: The learner's own; `print(accrete.learners()["forest"])` lists them.

    Every method raises ValueError or TypeError for bad rows, settings or file content,
    and OSError for a file that it cannot open. Lesser faults are `InputWarning`s.
    """

    def __init__(
        self,
        learner: str | None = None,
        *,
        target: Hashable = None,
        goal: str | None = None,
        task: Hashable = None,
        sequence: Hashable = None,
        time: Hashable = None,
        ahead: int | None = None,
        row_weight: Hashable = None,
        ignore: Columns = (),
        categorical: Columns = (),
        numeric: Columns = (),
        text: Columns = (),
        decimal: str | None = None,
        date_order: str | None = None,
        batch: int | None = None,
        delay: int | str | timedelta = 0,
        label_time: Hashable = None,
        level: float | None = None,
        max_memory: int | None = None,
        seed: int = 0,
        inputs: Iterable[Hashable] | None = None,
        classes: Iterable[Hashable] | None = None,
        **params: Any,
    ) -> None:
        if ahead is not None:
            learner = learner or _catalog.forecaster()
        learner = learner or _catalog.default_learner(target is not None, goal)
        if target is None and _catalog.has_target(learner):
            target = "target"
        start = params.pop(_catalog.importer(learner), None)
        roles = {
            "target": target,
            "task": task,
            "sequence": sequence,
            "time": time,
            "label_time": label_time,
            "row_weight": row_weight,
        }
        spec = {
            **{role: str(key) for role, key in roles.items() if key is not None},
            **_settings.uses(ignore, categorical, numeric, text),
            "goal": goal,
            "decimal": decimal,
            "date_order": date_order,
            "ahead": _settings.whole("ahead", ahead or 0),
            "batch": _settings.whole("batch", batch or 0),
            **_settings.delay(delay),
            "level": float(level or 0),
            "max_memory": _settings.whole("max_memory", max_memory or 0),
            "seed": _settings.seed(seed),
            "params": _settings.params(params),
        }
        if start is not None:
            self._engine = _imported(learner, spec, start, inputs, classes)
        elif inputs is None and classes is None:
            self._engine = Engine("new", learner=learner, spec=spec)
        else:
            raise ValueError(
                "inputs and classes describe imported weights; leave them out"
            )

    @classmethod
    def _around(cls, engine: Engine) -> Self:
        model = cls.__new__(cls)
        model._engine = engine
        return model

    @property
    def classes(self) -> list[Any]:
        """The labels met so far, in the order of the columns of probabilities."""
        return self._engine.labels.of(self._engine.classes())

    def learn(
        self,
        rows: Any,
        y: Any = ABSENT,
        *,
        sample_weight: Any = None,
        again: bool = False,
        keep_order: bool = False,
        accept: Columns = (),
        decimal: str | None = None,
        date_order: str | None = None,
    ) -> Self:
        """Predicts each row, scores the prediction, and then learns the row.

        The labels are `y`, or else the rows' target column; None and NaN mean no
        label. If rows in memory are refused, nothing has changed.

        Rows that the model has learned before are skipped, with a warning, unless
        `again` learns them unscored. Rows that are sorted by their target, or newest
        first, are learned in their natural order unless `keep_order` is set.

        A column that is plainly unlike the model's, as in another unit, is refused
        unless `accept` names it or is "*". So are ambiguous cells, unless `decimal`
        or `date_order` settles them. The methods that predict take these too.
        """
        query = _settings.reading(accept, decimal, date_order)
        if _rows.is_row(rows) and not query:
            self._engine.learn_row(rows, y, sample_weight)
        else:
            options = {"again": bool(again), "keep_order": bool(keep_order)}
            self._engine.learn(rows, y, sample_weight, query=query, **options)
        return self

    def predict_then_learn(
        self,
        rows: Any,
        y: Any = ABSENT,
        *,
        sample_weight: Any = None,
        again: bool = False,
        keep_order: bool = False,
        accept: Columns = (),
        decimal: str | None = None,
        date_order: str | None = None,
    ) -> Any:
        """Is `learn`, but returns what was predicted for each row beforehand.

        The answers are in the rows' order, and are blank for rows that were skipped.
        """
        options = {"again": bool(again), "keep_order": bool(keep_order)}
        query = _settings.reading(accept, decimal, date_order)
        tables = self._engine.learn(
            rows, y, sample_weight, predictions=True, query=query, **options
        )
        return _rows.answer(rows, self._engine.typed(tables))

    def predict(
        self,
        rows: Any,
        *,
        horizon: str = "far",
        level: float | None = None,
        quantiles: Iterable[float] = (),
        explain: bool = False,
        accept: Columns = (),
        decimal: str | None = None,
        date_order: str | None = None,
    ) -> Any:
        """Returns the columns of `accrete predict`, and changes nothing.

        One row gets a dict, a frame gets a frame, and the rest get a dict of arrays.
        The horizon "next" suits the row that directly follows the last one learned.
        `level` is the share that intervals cover. `quantiles=[0.1, 0.9]` adds the
        columns `q0.1` and `q0.9`, and `explain` adds `baseline` and `effect_<column>`,
        which sum to the answer, with `why_columns`, `why_experts` and `words_<column>`.
        """
        engine = self._engine
        shares = [float(share) for share in quantiles]
        query = _settings.reading(accept, decimal, date_order)
        if level is None and not (shares or explain or query) and _rows.is_row(rows):
            return engine.typed_row(engine.predict_row(rows, horizon))
        query |= {
            "horizon": horizon,
            "level": level,
            "quantiles": shares,
            "explain": bool(explain),
        }
        reply = engine.send("predict", _rows.read(rows, engine.target)[0], query=query)
        return _rows.answer(rows, engine.typed(reply.parts))

    def forecast(
        self,
        known: Any = None,
        *,
        steps: int | None = None,
        level: float | None = None,
        quantiles: Iterable[float] = (),
        accept: Columns = (),
        decimal: str | None = None,
        date_order: str | None = None,
    ) -> Any:
        """Returns the columns of `accrete forecast`: a row for each series and step.

        The model must have `ahead`, which is also the default of `steps`. The rows of
        `known` give the inputs that are known in advance, such as a planned price. A
        frame gets a frame, and the rest get a dict of arrays. Dates are `datetime64`,
        in UTC if they had zones.
        """
        query = _settings.reading(accept, decimal, date_order) | {
            "steps": _settings.whole("steps", steps or 0),
            "level": level,
            "quantiles": [float(share) for share in quantiles],
        }
        return _forecast.ask(self._engine, known, query)

    def evaluate(
        self,
        rows: Any,
        y: Any = ABSENT,
        *,
        sample_weight: Any = None,
        row_weight: Hashable = None,
        accept: Columns = (),
        decimal: str | None = None,
        date_order: str | None = None,
    ) -> dict[str, float]:
        """Returns the model's scores on rows that it does not learn.

        Rows count by `sample_weight`, and by the column `row_weight`, which is by
        default the model's own if they have it.
        """
        query = _settings.reading(accept, decimal, date_order)
        reply = self._engine.evaluate(rows, y, sample_weight, row_weight, query)
        return dict(reply.value or {})

    def thresholds(
        self,
        rows: Any,
        y: Any = ABSENT,
        *,
        sample_weight: Any = None,
        row_weight: Hashable = None,
        accept: Columns = (),
        decimal: str | None = None,
        date_order: str | None = None,
    ) -> dict[str, NDArray[Any]]:
        """Returns precision and recall by threshold, on rows as `evaluate` takes them.

        For the rows that the model has learned, use `table("thresholds")`.
        """
        query = _settings.reading(accept, decimal, date_order)
        reply = self._engine.evaluate(
            rows, y, sample_weight, row_weight, query, "thresholds"
        )
        return _wire.unpack(*reply.parts)

    def impute(
        self,
        rows: Any,
        *,
        accept: Columns = (),
        decimal: str | None = None,
        date_order: str | None = None,
    ) -> Any:
        """Returns a copy of the rows with their blanks filled in."""
        rows = _rows.listed(rows)
        read = _rows.read(rows)[0]
        query = _settings.reading(accept, decimal, date_order) | {"impute": True}
        reply = self._engine.send("predict", read, query=query)
        return _impute.fill(rows, read, _wire.unpack_all(reply.parts, float("nan")))

    def forget(
        self,
        rows: Any = None,
        y: Any = ABSENT,
        *,
        numbers: tuple[int | None, int | None] | None = None,
        since: Any = None,
        until: Any = None,
        where: Mapping[Any, Any] | None = None,
        dry_run: bool = False,
    ) -> dict[str, Any]:
        """Removes the rows given, or else those that meet all the conditions.

        `numbers` are the first and last row, counted from 1. `since` and `until` are
        times, and a date includes all of its day. `where` gives each of some columns a
        value, or a list of them. The result is that of `accrete forget --json`.
        """
        options = _settings.conditions(numbers, since, until, where)
        return self._engine.forget(rows, y, options | {"dry_run": bool(dry_run)})

    def suggest(
        self,
        bounds: Mapping[Any, tuple[Any, ...] | range | list[Any]],
        *,
        given: Mapping[Any, Any] | None = None,
        pending: Any = None,
        minimize: bool = False,
        count: int = 1,
        strategy: str = "ei",
        seed: int = 0,
    ) -> list[dict[Any, Any]]:
        """Returns the points to try next, in search of the best target.

        A bound is a tuple (low, high), a range, or a list of choices;
        (low, high, "log") and (range, "log") are searched by their logarithms. `given`
        holds other columns fixed, and `pending` has the rows of trials under way.
        The strategy is "ei", "ucb" or "thompson".
        """
        keys = _cells.sorted_keys(bounds)
        search = {
            "bounds": [_settings.bound(key, bounds[key]) for key in keys],
            "minimize": bool(minimize),
            "count": _settings.whole("count", count),
            "strategy": strategy,
            "seed": _settings.seed(seed),
        }
        trials, _ = _rows.read([] if pending is None else pending)
        if trials.path or trials.unnamed:
            raise ValueError("give pending= as a list of dicts or as a data frame")
        points = _wire.unpack(*self._engine.suggest(search, trials, given).parts)
        return [
            {key: _settings.within(bounds[key], points[str(key)][i]) for key in bounds}
            for i in range(len(points[str(keys[0])]))
        ]

    def inspect(self) -> dict[str, Any]:
        """Returns the object that `accrete inspect --json` prints."""
        return dict(self._engine.call("inspect").value)

    def table(self, name: str) -> dict[str, NDArray[Any]]:
        """Returns the columns of one of the tables that `inspect` lists."""
        return _wire.unpack(*self._engine.call("table", name=name).parts)

    def report(self, path: Path | None = None) -> str:
        """Returns a page of HTML that draws the model, and writes it to any path."""
        title = repr(self) if path is None else pathlib.Path(path).stem
        if path is None:
            return self._engine.call("report", name=title).parts[0].decode()
        self._engine.call("report", name=title, path=_rows.path_of(path), finish=True)
        return pathlib.Path(path).read_bytes().decode()

    def merge(
        self,
        *others: "Model",
        names: Iterable[str] | None = None,
        force: bool = False,
        **params: Any,
    ) -> Self:
        """Returns a new model that knows what this one and the others know.

        `names` says what each site is called. `force` merges models that have some
        history in common, which then counts twice. `params` are the learner's
        `merge_params`.
        """
        models: list[Model] = [self, *others]
        if not all(isinstance(model, Model) for model in models):
            raise TypeError("give each model as an argument: Model.merge(*models)")
        sites = [model._engine.local() for model in models]
        options = {
            "names": None if names is None else _settings.names(names),
            "force": bool(force),
            "params": _settings.params(params),
        }
        merged = Engine("merge", models=[s.handle.number for s in sites], merge=options)
        merged.labels = Labels.unite([s.labels for s in sites], merged.classes())
        return self._around(merged)

    def without_rows(self, *, keep_rare: bool = False) -> Self:
        """Returns a copy that stores no training rows. It is still not private.

        It names no category, word or task that fewer than five rows had, unless
        `keep_rare` keeps those of categories and tasks.
        """
        whole = self._engine.local()
        number = whole.handle.number
        engine = Engine("without_rows", model=number, keep_rare=bool(keep_rare))
        engine.labels = whole.labels
        return self._around(engine)

    def save(self, path: Path) -> None:
        """Writes a model file. If that fails, any earlier file is left as it was."""
        labels = self._engine.labels.dump(self._engine.classes())
        self._engine.call("save", path=_rows.path_of(path), labels=labels, finish=True)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads a model file, from Python, the command line or the server."""
        return cls._around(Engine("load", path=_rows.path_of(path)))

    def export(self, path: Path) -> None:
        """Writes the format that the extension names, such as safetensors or npz."""
        extension = pathlib.Path(path).suffix[1:].lower()
        self._engine.call(
            "export", path=_rows.path_of(path), name=extension, finish=True
        )

    def __getstate__(self) -> dict[str, Any]:
        (file,) = self._engine.call("save").parts
        return vars(self) | {"_engine": (file, self._engine.labels.by_name)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if _native.is_forked():
            vars(self).update(state, _engine=_native.Forked())
            return
        file, labels = state["_engine"]
        vars(self).update(state, _engine=Engine("load", file))
        self._engine.labels = Labels(labels)

    def __repr__(self) -> str:
        engine = self._engine
        target = f" of {engine.target!r}" if engine.target else ""
        return f"<Model: {engine.learner}{target}, {engine.outline()['rows']:,} rows>"

    def _repr_html_(self) -> str:
        page = html.escape(self.report())
        return (
            '<iframe title="Model report" sandbox="allow-scripts" '
            f'style="width:100%;height:640px;border:0" srcdoc="{page}"></iframe>'
        )


def _imported(
    learner: str,
    spec: dict[str, Any],
    start: Any,
    inputs: Iterable[Hashable] | None,
    classes: Iterable[Hashable] | None,
) -> Engine:
    names, labels = {}, Labels()
    if inputs is not None:
        names["inputs"] = _settings.names(inputs)
    if classes is not None:
        listed = list(classes)
        namer = Engine("new", learner=learner, spec=spec | {"goal": "classify"})
        labels = namer.admit(dict.fromkeys(listed), keep=False)
        names["classes"] = [labels.names.get(label, "") for label in listed]
    path, parts = _settings.file(start)
    engine = Engine(
        "import", *parts, learner=learner, spec=spec, path=path, names=names
    )
    engine.labels = labels
    return engine
