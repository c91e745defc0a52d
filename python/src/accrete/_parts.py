"""Rows for a server, in as few requests as they fit in."""

import contextlib
import json
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from accrete import _columnar, _native
from accrete._columnar import Table
from accrete._http import TooLargeError
from accrete._rows import Rows, is_named

# Such a request is under a server's default limits, and is learned within its timeout.
_MOST_ROWS, _MOST_CELLS, _MOST_BYTES = 1 << 16, 1 << 21, 16 << 20

NO_ID = "no column of ids"  # or the server would take one that is called id

Replies = list[dict[str, Any]]


class _UnorderedError(Exception):
    """Rows to learn must be cut after all, so the server cannot order them."""


@dataclass
class Sending:
    """The rows of one call, on their way to one route."""

    route: str
    rows: Rows
    query: Mapping[str, Any]
    key: str | None
    ask: Callable[..., Any]  # makes a request under the model's path
    describe: Callable[[], Mapping[str, Any]]  # the model; empty if that is forbidden

    def in_parts(self) -> Replies:
        """Returns the reply to each part."""
        learning, rows = self.route == "learn", self.rows
        if not learning or rows.path or rows.nonzero:
            with contextlib.suppress(_UnorderedError):
                return self._send(arrange=False)
        elif rows.count <= _MOST_ROWS:
            whole = self._with_ids(Table.of(rows))
            whole.more["totals"] = True
            if body := _fitting(whole, _MOST_BYTES):
                with contextlib.suppress(TooLargeError):
                    return [self._post(body, self.query, self.key)]
        return self._send(arrange=True)

    def at_once(self) -> dict[str, Any] | None:
        """Returns the reply, or None if the rows would take several requests."""
        with contextlib.ExitStack() as files, contextlib.suppress(TooLargeError):
            tables = self._tables(files, arrange=False)[0]
            body = _fitting(next(tables), _MOST_BYTES)
            if body and next(tables, None) is None:
                return dict(self._post(body, self.query, self.key))
        return None

    def _send(self, *, arrange: bool) -> Replies:
        replies: Replies = []
        done, most_bytes = 0, _MOST_BYTES
        with contextlib.ExitStack() as files:
            tables, arranged = self._tables(files, arrange=arrange)
            query = {**self.query, "keep_order": True} if arranged else self.query
            tables = map(self._with_ids, tables)
            pending: list[Table] = []
            while part := pending.pop() if pending else next(tables, None):
                if body := _fitting(part, most_bytes):
                    key = f"{self.key}/{done}" if self.key and done else self.key
                    try:
                        replies.append(self._post(body, query, key))
                        done += part.count
                        continue
                    except TooLargeError:
                        if part.count < 2:
                            raise
                        most_bytes = len(body) * 3 // 4
                if self.route == "learn" and not arranged:
                    raise _UnorderedError  # of the only table, so nothing is learned
                pending += reversed(part.halves())
        return replies

    def _with_ids(self, table: Table) -> Table:
        """A server takes the lack of the column of ids to mean that there are none."""
        ids = self.query.get("id", NO_ID)
        named = any(is_named(column.name, ids) for column in table.columns)
        if ids != NO_ID and table.count and not named:
            raise ValueError(f"no column is named {ids!r}; add the ids, or correct id=")
        return table

    def _post(self, body: bytes, query: Mapping[str, Any], key: str | None) -> Any:
        headers = {"Content-Type": _columnar.MEDIA_TYPE, **_columnar.ACCEPT}
        if key:
            headers["Idempotency-Key"] = quote(key)
        return self.ask("POST", self.route, body=body, query=query, headers=headers)

    def _tables(
        self, files: contextlib.ExitStack, *, arrange: bool
    ) -> tuple[Iterator[Table], bool]:
        """Returns the rows, and whether they are now in their natural order."""
        rows, query = self.rows, self.query
        if not (rows.path or rows.nonzero or arrange):
            return iter([Table.of(rows)]), False
        model = self.describe() or {"learner": "forest", "spec": {"target": "target"}}
        path = Path(files.enter_context(tempfile.TemporaryDirectory()), "parts")
        reply = _native.call(
            "parts",
            *rows.parts(),
            rows=[rows.spec(model["spec"].get("target", ""))],
            name=self.route,
            path=str(path),
            learner=model["learner"],
            spec=model["spec"],
            names={"inputs": [c["name"] for c in model.get("columns") or ()]},
            query={
                "decimal": query.get("decimal"),
                "dateOrder": query.get("date_order"),
            },
            arrange=arrange,
            keep_order=query.get("keep_order"),
            finish=True,
        )
        lines = files.enter_context(path.open("rb"))
        return (Table.decode(json.loads(line)) for line in lines), bool(reply.value)


def _fitting(table: Table, most_bytes: int) -> bytes | None:
    """Returns the body, unless the table should be cut."""
    if table.count > 1 and table.count * len(table.columns) > _MOST_CELLS:
        return None
    body = table.encode()
    return body if table.count < 2 or len(body) <= most_bytes else None
