"""Requests to a server, which are tried again where that is safe."""

import collections
import contextlib
import email.utils
import http.client
import json
import os
import random
import re
import selectors
import ssl
import time
import urllib.parse
import weakref
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from accrete._native import reword

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 10.0  # seconds
_LONGEST_ASKED = 120.0  # of Retry-After; a server that wants more is given up on
_BUSY = 429  # nothing was done
_UNSURE = (408, 502, 503, 504)


class NotFoundError(ValueError, LookupError):
    """The server has no such model, table, snapshot or prediction."""


class TooLargeError(ValueError):
    """The request was refused for its size."""


class _Response(NamedTuple):
    status: int  # 0 if none came
    body: bytes
    retry_after: str = ""
    sent: bool = True  # the server may have had the request


def path(*names: object) -> str:
    """Joins names, each of which stays one segment whatever it holds."""
    if "" in names:
        raise ValueError("a name or an id is empty; give one")
    quoted = (urllib.parse.quote(str(name), safe="") for name in names)
    return "".join("/" + name.replace(".", "%2E") for name in quoted)


def _spell(option: Any) -> str:
    if isinstance(option, list):
        return ",".join(map(str, option))
    return "true" if option is True else str(option)


class Server:
    """Holds the address and the token. It follows no redirect, and uses no proxy."""

    def __init__(
        self,
        url: str,
        token: str | None,
        timeout: float,
        retries: int,
        tls: ssl.SSLContext | None,
    ) -> None:
        self._parts = parts = urllib.parse.urlsplit(url)
        extra = "@" in url or parts.query or parts.fragment
        if parts.scheme not in ("http", "https") or not _has_host(parts) or extra:
            raise ValueError(
                "give the server's address alone, as in http://127.0.0.1:8080, "
                "and any token as token="
            )
        self.url, self.timeout, self.retries = url.rstrip("/"), timeout, retries
        given = os.environ.get("ACCRETE_TOKEN", "") if token is None else token
        self._token, self._tls = given.strip(), tls
        if not re.fullmatch(r"[ -~]*", self._token):  # http.client would quote it
            raise ValueError("the token has characters that no token has; check it")
        self._idle: collections.deque[tuple[int, http.client.HTTPConnection]]
        self._idle = collections.deque()
        weakref.finalize(self, _close_all, self._idle)

    def __reduce__(self) -> tuple[Any, ...]:
        """Leaves the token out of pickles."""
        return Server, (self.url, None, self.timeout, self.retries, self._tls)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Keeps the token, which `__reduce__` would not."""
        return self

    def json(self, method: str, route: str, body: Any = None, **options: Any) -> Any:
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body, default=lambda v: v.tolist()).encode()
        reply = self.request(method, route, body, **options)
        try:
            return json.loads(reply or b"{}")
        except ValueError:
            raise ConnectionError(
                f"{self.url} does not answer in JSON; check that it is accrete's"
            ) from None

    def request(
        self,
        method: str,
        route: str,
        body: bytes | None = None,
        *,
        query: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        repeatable: bool = True,
    ) -> bytes:
        """Returns the reply's body. Options of the query that are false are left out.

        Only a `repeatable` request is sent again when it may have been applied.
        """
        options = {name: _spell(v) for name, v in (query or {}).items() if v}
        target = self._parts.path.rstrip("/") + route
        target += "?" + urllib.parse.urlencode(options) if options else ""
        sent = {"Content-Type": "application/json", **(headers or {})}
        if self._token:
            sent["Authorization"] = "Bearer " + self._token
        unsure = False
        for attempt in range(self.retries + 1):
            got = self._exchange(method, target, body, sent, reuse=repeatable)
            if 200 <= got.status < 300:
                return got.body
            if got.status == 404 and method == "DELETE" and unsure:
                return b""  # an earlier attempt did it
            if got.status not in (0, _BUSY, *_UNSURE):
                raise self._refusal(got)
            unsure = unsure or (got.sent and got.status != _BUSY)
            asked = _seconds(got.retry_after)
            last = attempt == self.retries or asked > _LONGEST_ASKED
            if last or (unsure and not repeatable):
                break
            pause = min(_FIRST_PAUSE * 2 ** min(attempt, 10), _LONGEST_PAUSE)
            time.sleep(asked + pause * random.uniform(0.5, 1))
        doubt = unsure and method != "GET"
        raise ConnectionError(
            f"{self.url}: {self._message(got)}"
            + ("; the request may or may not have been applied" if doubt else "")
        )

    def _exchange(
        self,
        method: str,
        target: str,
        body: bytes | None,
        headers: dict[str, str],
        *,
        reuse: bool,
    ) -> _Response:
        connection = self._take() if reuse else None
        reused, sent = connection is not None, False
        connection = connection or self._connection()
        try:
            if not reused:
                connection.connect()
            sent = True
            # A server that refuses a body answers without reading it all.
            with contextlib.suppress(ConnectionError, ssl.SSLEOFError):
                connection.request(method, target, body, headers)
            reply = connection.getresponse()
            got = _Response(
                reply.status, reply.read(), reply.getheader("Retry-After", "")
            )
        except BaseException as error:
            connection.close()
            if not isinstance(error, OSError | http.client.HTTPException):
                raise
            if not sent and type(error) in (ssl.SSLError, ssl.SSLCertVerificationError):
                raise ConnectionError(
                    f"{self.url}: {error}; check that it serves https, and give any "
                    "private authority in tls="
                ) from error
            cause = f"{type(error).__name__}: {error}"
            return _Response(0, cause.encode(errors="replace"), sent=sent)
        if reply.will_close or got.status >= 300:
            connection.close()
        else:
            self._idle.append((os.getpid(), connection))
        return got

    def _take(self) -> http.client.HTTPConnection | None:
        """Returns an idle connection that is this process's, and still open."""
        while True:
            try:
                process, connection = self._idle.pop()
            except IndexError:
                return None
            if process == os.getpid() and _is_quiet(connection):
                return connection
            connection.close()

    def _connection(self) -> http.client.HTTPConnection:
        address = self._parts.netloc
        if self._parts.scheme == "http":
            return http.client.HTTPConnection(address, timeout=self.timeout)
        return http.client.HTTPSConnection(
            address, timeout=self.timeout, context=self._tls
        )

    def _message(self, got: _Response) -> str:
        try:
            text = reword(str(json.loads(got.body)["detail"]))
        except (ValueError, LookupError, TypeError):  # as from a proxy
            text = f"status {got.status}" if got.status else got.body.decode()
        return text.replace(self._token, "***") if self._token else text

    def _refusal(self, got: _Response) -> Exception:
        if got.status < 400:
            return ConnectionError(
                f"{self.url} redirects, which is not followed; give the final address"
            )
        kinds = {
            401: PermissionError,
            403: PermissionError,
            404: NotFoundError,
            413: TooLargeError,
        }
        kind = kinds.get(got.status, ValueError if got.status < 500 else RuntimeError)
        return kind(self._message(got))


def _has_host(parts: urllib.parse.SplitResult) -> bool:
    try:
        return bool(parts.hostname) and parts.port != 0
    except ValueError:  # the port is no number
        return False


def _is_quiet(connection: http.client.HTTPConnection) -> bool:
    """An idle connection has something to read only once the server has closed it."""
    with selectors.DefaultSelector() as selector:
        selector.register(connection.sock, selectors.EVENT_READ)
        return not selector.select(0)


def _close_all(idle: collections.deque[tuple[int, http.client.HTTPConnection]]) -> None:
    for _, connection in idle:
        connection.close()


def _seconds(retry_after: str) -> float:
    """Reads a number of seconds, or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    date = email.utils.parsedate_tz(retry_after)
    return max(0.0, email.utils.mktime_tz(date) - time.time()) if date else 0.0
