"""A model on a server, with the methods of one in this process."""

import ssl
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NoReturn, Self

from accrete import _catalog, _cells, _http, _rows, _settings
from accrete._engine import ABSENT
from accrete._labels import Labels
from accrete._model import Model, Path
from accrete._parts import NO_ID
from accrete._served import Served
from accrete._settings import Columns

_ROLES = ("target", "task", "sequence", "time", "label_time", "row_weight", "shard_key")
_USES = ("ignore", "categorical", "numeric", "text")
_PLAIN = (
    *("goal", "ahead", "decimal", "date_order", "batch", "level", "max_memory", "seed"),
    *("shards", "follows", "retention"),
)


class RemoteModel(Model):
    """A model that `accrete serve` holds. Threads may share one.

    Args:
        url, name: The server's address, and the model's name there.
        learner, **settings: Those of `Model`, and `shards`, `shard_key`, `follows`
            and `retention`. If any are given, the model is created unless it exists.
        token: By default $ACCRETE_TOKEN.
        timeout: The seconds to wait for each reply.
        retries: How often to try again if the server is busy or cannot be reached.
        tls: For a private authority, or a certificate of the client's.

    Besides the errors of `Model`, a method raises PermissionError if the token does
    not allow it, and ConnectionError once the retries are spent.
    """

    _engine: Served

    def __init__(
        self,
        url: str,
        name: str,
        learner: str | None = None,
        *,
        token: str | None = None,
        timeout: float = 120,
        retries: int = 8,
        tls: ssl.SSLContext | None = None,
        **settings: Any,
    ) -> None:
        retries = _settings.whole("retries", retries)
        self._engine = Served(_http.Server(url, token, timeout, retries, tls), name)
        if learner or settings:
            self._engine.ask("PUT", body=_creation(learner, settings))

    @property
    def name(self) -> str:
        """The model's name on its server."""
        return self._engine.name

    @property
    def version(self) -> str:
        """Names the model's present state."""
        return str(self.inspect()["version"])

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
        id: Hashable = None,
        key: str | None = None,
    ) -> Self:
        """Is `Model.learn`. The rows are on the server's disk when it returns.

        `id` names a column of ids, by which a row that comes twice is learned once.
        A call that repeats an earlier one's `key` is not applied again, as when a job
        is restarted; the retries of one call need none.
        """
        query = _settings.reading(accept, decimal, date_order) | _id(id)
        options = {"again": bool(again), "keep_order": bool(keep_order)}
        self._engine.learn(rows, y, sample_weight, query=query, key=key, **options)
        return self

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
        id: Hashable = None,
        snapshot: str | None = None,
        version: bool = False,
    ) -> Any:
        """Is `Model.predict`, but only warns of a column that is unlike the model's.

        `id` names a column of ids, under which the rows are remembered for `label`.
        `snapshot` has one answer in the model's place, and `version` adds a column
        that names the state which answered.
        """
        if id is not None and snapshot is not None:
            raise ValueError(
                "a snapshot's predictions are not remembered; leave out id"
            )
        query = _settings.reading(accept, decimal, date_order) | _id(id)
        query |= {
            "horizon": horizon,
            "level": level,
            "quantiles": [float(share) for share in quantiles],
            "explain": bool(explain),
            "snapshot": snapshot,
        }
        engine = self._engine
        tables = engine.predict(_rows.read(rows)[0], query, versions=version)
        return _rows.answer(rows, engine.typed(tables))

    def label(
        self, ids: Any, y: Any, *, accept: Columns = (), key: str | None = None
    ) -> dict[str, int]:
        """Gives the label of one earlier prediction, or of several, by their ids.

        The model scores and learns those rows. Returns the count of each outcome,
        such as `matched` and `unknown`.
        """
        if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
            ids, y = [ids], [y]
        engine, name = self._engine, "prediction_id"
        rows = engine.labelled({name: list(_cells.objects(ids))}, y, learning=True)
        query = {"id": name, "accept": _settings.names(accept)}
        replies = engine.sending("labels", rows, query, key).in_parts()
        counts = [k for k, v in replies[0].items() if type(v) is int]
        return {k: sum(reply.get(k, 0) for reply in replies) for k in counts}

    def prediction(self, id: Any) -> dict[str, Any]:
        """Returns a remembered prediction, with its inputs, version and any label.

        Raises LookupError if there is none.
        """
        whole = isinstance(id, float) and id.is_integer()
        return dict(self._engine.ask("GET", "predictions", int(id) if whole else id))

    def snapshots(self) -> list[dict[str, Any]]:
        """Lists the snapshots, the oldest first."""
        return list(self._engine.ask("GET", "snapshots")["snapshots"] or ())

    def snapshot(
        self, name: str | None = None, *, pinned: bool = False
    ) -> dict[str, Any]:
        """Takes a snapshot. One that is pinned is kept until it is deleted."""
        body = _given(name=name, pinned=pinned or None)
        return dict(self._engine.ask("POST", "snapshots", body=body, repeatable=False))

    def edit_snapshot(
        self, snapshot: str, *, name: str | None = None, pinned: bool | None = None
    ) -> dict[str, Any]:
        """Names a snapshot, or pins or unpins it. It is given by its id or name."""
        body = _given(name=name, pinned=pinned)
        return dict(self._engine.ask("PUT", "snapshots", snapshot, body=body))

    def delete_snapshot(self, snapshot: str) -> None:
        """Deletes a snapshot."""
        self._engine.ask("DELETE", "snapshots", snapshot)

    def serve(self, snapshot: str | None) -> None:
        """Keeps predictions on a snapshot while learning goes on; None ends that."""
        if snapshot is None:
            self._engine.ask("DELETE", "serving")
        else:
            self._engine.ask("PUT", "serving", body={"snapshot": snapshot})

    def rollback(self, snapshot: str) -> None:
        """Continues from a snapshot, after taking one of what that replaces."""
        self._replace("POST", "snapshots", snapshot, "rollback")

    def compare(self, other: "RemoteModel | str") -> dict[str, Any]:
        """Tests whether this model or another has done better on the same rows."""
        return dict(self._engine.ask("GET", "compare", _name(other)))

    def promote(self, follower: "RemoteModel | str") -> None:
        """Continues from a follower, after taking a snapshot of what that replaces."""
        self._replace("POST", "promote", _name(follower))

    def alerts(self) -> list[dict[str, Any]]:
        """Lists what is wrong now, and since when."""
        return list(self._engine.ask("GET", "alerts")["alerts"] or ())

    def download(self, snapshot: str | None = None) -> Model:
        """Returns a copy of the model, or of a snapshot, in this process."""
        return Model._around(self._engine.local(snapshot))

    def upload(self, model: Model, *, replace: bool = False) -> None:
        """Creates the model as a copy of another, or continues from that.

        It takes `replace` to continue from one that is unrelated.
        """
        engine = model._engine.local()
        self._replace(
            "PUT",
            "file",
            body=engine.call("save").parts[0],
            query={"replace": bool(replace)},
            headers={"Content-Type": "application/octet-stream"},
        )
        self._engine.labels = engine.labels

    def delete(self) -> None:
        """Deletes the model, with its snapshots and remembered predictions."""
        self._engine.ask("DELETE")
        self._engine.replaced()

    def _replace(self, method: str, *names: str, **options: Any) -> None:
        """To do this twice would undo what was learned in between."""
        self._engine.replaced()
        self._engine.ask(method, *names, repeatable=False, **options)

    @classmethod
    def _around(cls, engine: Any) -> Any:
        """What is made from a model, as by merging, is in this process."""
        return Model._around(engine)

    @classmethod
    def load(cls, path: Path) -> NoReturn:
        """Is refused, since a file names no server."""
        raise TypeError(f"use RemoteModel(url, name).upload(Model.load({path!r}))")

    def __getstate__(self) -> dict[str, Any]:
        engine = self._engine
        return vars(self) | {
            "_engine": (engine.server, engine.name, engine.labels.by_name)
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        server, name, labels = state["_engine"]
        vars(self).update(state, _engine=Served(server, name))
        self._engine.labels = Labels(labels)

    def __repr__(self) -> str:
        return f"<RemoteModel: {self.name!r} at {self._engine.server.url}>"

    _repr_html_ = None  # type: ignore[assignment]  # showing one downloads nothing


def _id(column: Hashable) -> dict[str, str]:
    return {"id": NO_ID if column is None else str(column)}


def _name(model: RemoteModel | str) -> str:
    return model.name if isinstance(model, RemoteModel) else model


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _creation(learner: str | None, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the body that creates a model."""
    params = _given(**settings)
    body = _given(learner=learner) | {k: params.pop(k) for k in _PLAIN if k in params}
    body |= {k: str(params.pop(k)) for k in _ROLES if k in params}
    body |= {k: _settings.names(params.pop(k)) for k in _USES if k in params}
    if "delay" in params:
        (body["delay"],) = _settings.delay(params.pop("delay")).values()
    named = learner or body.get("goal")
    if named and not body.keys() & {"target", "follows"}:
        learner = learner or _catalog.default_learner(False, body["goal"])
        body |= {"target": "target"} if _catalog.has_target(learner) else {}
    return body | {"params": _settings.params(params)}
