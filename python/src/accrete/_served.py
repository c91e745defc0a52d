"""An engine whose model is on a server."""

import contextlib
import threading
import uuid
from collections.abc import Mapping
from typing import Any

import numpy as np

from accrete import _cells, _columnar, _http, _native, _rows, _wire
from accrete._columnar import Table
from accrete._engine import Engine
from accrete._labels import Labels
from accrete._native import Reply
from accrete._parts import NO_ID, Sending
from accrete._rows import Rows
from accrete._wire import Arrays, Column

# As docs/input.md lists them.
_BLANKS = "? NA N/A n/a #N/A <NA> null Null NULL \\N NaT NaN nan NAN -nan"


class Served(Engine):
    """Asks the server what its routes can tell, and a downloaded copy the rest."""

    def __init__(self, server: _http.Server, name: str) -> None:
        self.server, self.name = server, name
        self.route = "/v1/models" + _http.path(name)
        self.labels, self.naming = Labels(), threading.Lock()
        self.guessed, self.respelling = {}, True
        self.goal, self.inferred = "", True
        self.described: dict[str, Any] = {}  # as last seen

    def __getattr__(self, name: str) -> Any:
        """Finds the model's learner and target when they are first needed."""
        if name not in ("learner", "target"):
            raise AttributeError(name)
        self._description()
        return vars(self).setdefault(name, "")

    def ask(self, method: str, *names: object, **options: Any) -> Any:
        return self.server.json(method, self.route + _http.path(*names), **options)

    def outline(self) -> dict[str, Any]:
        seen: dict[str, Any] = self.ask("GET")
        self.described = seen
        self.learner, self.target = seen["learner"], seen["spec"].get("target", "")
        self._set_goal(seen["goal"])
        self.inferred = seen["goal_inferred"] or not self.goal
        return {"classes": [], "wide": False, **seen, "columns": seen["columns"] or []}

    def _set_goal(self, goal: str) -> None:
        self.goal = goal
        if goal not in ("", "classify"):
            self.labels = Labels()

    def replaced(self) -> None:
        """Drops what is known of a model whose state has been replaced."""
        self.described, self.goal = {}, ""

    def local(self, snapshot: str | None = None) -> Engine:
        at = ("file",) if snapshot is None else ("snapshots", snapshot, "file")
        file = self.server.request("GET", self.route + _http.path(*at))
        engine = Engine("load", file)
        classes = set(engine.classes())
        labels = self.labels.by_name.items()
        engine.labels = Labels({name: x for name, x in labels if name in classes})
        return engine

    # What Go would make of labels is worked out here, so that Go is not needed.

    def labelled(self, data: Any, y: Any, *, learning: bool) -> Rows:
        if not self.described:
            self.outline()
        return super().labelled(data, y, learning=learning)

    def _infer_goal(self, y: Any) -> str:
        """Whole numbers travel as labels would, and the server decides what they are."""
        column = _cells.column(self.target, y)
        numeric = column.letter not in _wire.TEXTUAL
        return (
            "regress"
            if numeric and np.any(column.cells > np.floor(column.cells))
            else "classify"
        )

    def _try_labels(self, target: Column) -> dict[str, Any]:
        blanks = ("", *_BLANKS.split())
        return {
            "classes": [x for x in target.cells if x == x.strip() and x not in blanks]
        }

    def _match_labels(self, spellings: list[str]) -> list[str]:
        """Starts Go only for a label that may be another spelling of a class."""
        classes = self.classes()
        if not classes or set(spellings) <= set(classes):
            return [""] * len(spellings)
        tables = self._pack(_wire.CLASS, classes), self._pack(_wire.TEXT, spellings)
        spec = {"target": self.target, "goal": "classify"}
        reply = _native.call("match_among", *tables, learner=self.learner, spec=spec)
        return list(reply.value)

    def _name_by_place(self, rows: Rows) -> None:
        """If the token may only predict, the server alone checks the columns."""
        with contextlib.suppress(PermissionError):
            super()._name_by_place(rows)

    def typed(self, tables: list[bytes]) -> Arrays:
        answers = _wire.unpack_all(tables, absent=0.0)
        best = answers.get("prediction")
        if best is not None and best.dtype == object:
            classes = [name[2:] for name in answers if name.startswith("p_")]
            answers["prediction"] = self.labels.array(best, classes)
        elif best is not None and "anomaly" in answers:
            answers["prediction"] = np.nan_to_num(best, nan=-1).astype(np.int64)
        return answers

    # The operations of Go's engine.

    def call(self, op: str, *parts: bytes, **request: Any) -> Reply:
        match op:
            case "inspect":
                return Reply(self.ask("GET"), [])
            case "table":
                reply = self.ask(
                    "GET", "tables", request["name"], headers=_columnar.ACCEPT
                )
                return Reply(None, [Table.decode(reply["rows"]).pack()])
            case "forecast":
                return self._forecast(None, request["query"])
            case "forget":
                body = _conditions(request["forget"])
                key = {"Idempotency-Key": str(uuid.uuid4())}
                return Reply(self.ask("POST", "forget", body=body, headers=key), [])
        return self.local().call(op, *parts, **request)

    def send(self, op: str, rows: Rows, **request: Any) -> Reply:
        if rows.unnamed:
            self._name_by_place(rows)
        match op:
            case "learn" if request.pop("predictions", False):
                return self._predict_then_learn(rows, **request)
            case "learn":
                self._learn(rows, **request)
                return Reply(None, [])
            case "predict":
                return Reply(None, self.predict(rows, request["query"]))
            case "forecast":
                return self._forecast(rows, request["query"])
            case "forget":
                return Reply(self._forget(rows, request["forget"]), [])
        return self.local().send(op, rows, **request)

    def _after_learning(self) -> None:
        """The server's reply has told the goal."""

    def _learn(
        self,
        rows: Rows,
        query: Mapping[str, Any],
        key: str | None = None,
        quiet: bool = False,
        finish: bool = True,
        **options: Any,
    ) -> None:
        query = {"id": NO_ID, **query, **options}
        replies = self.sending("learn", rows, query, key).in_parts()
        if goal := replies[-1].get("goal"):
            if self.goal and goal != self.goal and not quiet:
                _native.warn(f"the goal for column {self.target!r} is now {goal}")
            self._set_goal(goal)
        if quiet:
            return
        _warn(replies, absent=False)
        if replies[0]["rows"] == replies[0]["learned"] > 0:  # the model's first input
            for doubt in self.outline().get("doubts", ()):
                _native.warn(_native.reword(doubt))

    def _predict_then_learn(self, rows: Rows, **request: Any) -> Reply:
        """A copy predicts as the server is about to, and one row needs none."""
        spec = self.described["spec"]
        if rows.count == 1 and self.target and not spec.get("time"):
            query = request["query"] | {"horizon": "next"}
            reply = Reply(None, self.predict(rows, query))
        else:
            reply = self.local().send("learn", rows, predictions=True, **request)
        self._learn(rows, quiet=True, **request)
        return reply

    def predict(
        self, rows: Rows, query: Mapping[str, Any], versions: bool = False
    ) -> list[bytes]:
        """Returns the tables of answers, without the ids that the server adds."""
        if rows.unnamed:
            self._name_by_place(rows)
        replies = self.sending("predict", rows, {"id": NO_ID, **query}).in_parts()
        imputing = query.get("impute")
        _warn(replies, absent=not rows.ragged and not imputing)
        tables = [Table.decode(reply["predictions"]) for reply in replies]
        for table, reply in zip(tables, replies, strict=True):
            if "remembered" in reply and table.columns[0].name != "prediction":
                del table.columns[0]
            if versions:
                cells = [reply["version"]] * table.count
                table.columns.append(Column("version", _wire.TEXT, cells))
        return [table.pack() for table in tables]

    def _forecast(self, known: Rows | None, query: Mapping[str, Any]) -> Reply:
        if known is None:
            options = {"query": _options(query), "headers": _columnar.ACCEPT}
            reply = self.ask("POST", "forecast", **options)
        elif not (reply := self.sending("forecast", known, query).at_once()):
            return self.local().send("forecast", known, query=query)
        _warn([reply], absent=False)
        table = Table.decode(reply["forecasts"])
        names = [column.name for column in table.columns]
        times = table.columns[len(names) - names[::-1].index("step") - 2]
        return Reply(times.letter in _wire.TEXTUAL and times.name, [table.pack()])

    def _forget(self, rows: Rows, options: Mapping[str, Any]) -> dict[str, Any]:
        if _conditions(options).keys() - {"dry_run"}:
            raise ValueError("give the rows to forget, or conditions, but not both")
        query = {"dry_run": options["dry_run"]}
        replies = self.sending("forget", rows, query).in_parts()
        sums = {k: sum(reply[k] for reply in replies) for k in ("removed", "unmatched")}
        return replies[-1] | sums

    def suggest(self, search: dict[str, Any], trials: Rows, given: Any) -> Reply:
        bounds = [_bound(**bound) for bound in search["bounds"]]
        if not all(bounds):
            return self.local().suggest(search, trials, given)
        body = search | {"bounds": bounds, "pending": Table.of(trials).dicts()}
        body["given"] = Table.of(_rows.read([given] if given else [])[0]).dicts()
        reply = self.ask("POST", "suggest", body=body, headers=_columnar.ACCEPT)
        return Reply(None, [Table.decode(reply["points"]).pack()])

    def sending(
        self, route: str, rows: Rows, query: Mapping[str, Any], key: str | None = None
    ) -> Sending:
        """A route that changes the model gets a key, if the caller has none."""
        if route not in ("predict", "forecast"):
            key = key or str(uuid.uuid4())
        return Sending(route, rows, _options(query), key, self.ask, self._description)

    def _description(self) -> dict[str, Any]:
        if not self.described:
            with contextlib.suppress(PermissionError):  # the token may only predict
                self.outline()
        return self.described


def _options(query: Mapping[str, Any]) -> dict[str, Any]:
    return {"date_order" if k == "dateOrder" else k: v for k, v in query.items()}


def _conditions(options: Mapping[str, Any]) -> dict[str, Any]:
    body = {name: options.get(name) for name in ("since", "until", "where")}
    if options["from"] or options["to"]:
        body["rows"] = f"{options['from'] or ''}..{options['to'] or ''}"
    return {k: v for k, v in body.items() if v} | {"dry_run": options["dry_run"]}


def _bound(column: str, choices: list[str] | None = None, **span: Any) -> str | None:
    """Spells a bound as the command does, if it can be."""
    if "=" in column or (choices and (len(choices) < 2 or "|" in "".join(choices))):
        return None
    if choices:
        return f"{column}={'|'.join(choices)}"
    limits = (".." if span.get("whole") else ":").join(
        map(str, (span["lower"], span["upper"]))
    )
    return f"{column}={limits}{':log' if span.get('log') else ''}"


def _warn(replies: list[dict[str, Any]], *, absent: bool) -> None:
    def listed(name: str) -> list[str]:
        return list(dict.fromkeys(x for reply in replies for x in reply.get(name, ())))

    def total(name: str) -> int:
        return sum(reply.get(name, 0) for reply in replies)

    notes = listed("notes")
    notes += [f"{found}; it was taken as it is" for found in listed("unlike_columns")]
    if dirty := total("dirty_cells"):
        cells, example = "cell" if dirty == 1 else "cells", listed("dirty_examples")[0]
        notes.append(
            f"{dirty:,} {cells} did not fit and counted as missing, such as {example}"
        )
    if skipped := total("skipped"):
        notes.append(f"skipped {skipped:,} of the rows, as they were learned before")
    if absent and (columns := ", ".join(listed("absent_columns"))):
        notes.append(f"the rows lack columns of the model, taken as missing: {columns}")
    for note in notes:
        _native.warn(_native.reword(note))
