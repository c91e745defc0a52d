"""Calls into the Go library. python/internal/bridge describes the messages."""

import ctypes
import functools
import itertools
import json
import os
import re
import struct
import sys
import warnings
import weakref
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

LEARN, PREDICT_FAR, PREDICT_NEXT = range(3)

_POLL_MS = 50  # between looks at Python's signals
_LENGTH = struct.Struct("<Q")
_FOLDER = Path(__file__).parent

_numbers = itertools.count(1)
_started = False
_forked = False


class InputWarning(UserWarning):
    """Something in the rows is amiss or in doubt, but the work went on."""


def _refusal() -> RuntimeError:
    return RuntimeError(
        "accrete cannot run in a process that was forked after using it; "
        'start processes with multiprocessing.get_context("spawn")'
    )


@functools.cache
def _library() -> ctypes.CDLL:
    """Starts Go on first use, so that a process which only imports may still fork."""
    global _started
    if _forked:
        raise _refusal()
    _started = True
    name = "libaccrete.dll" if os.name == "nt" else "libaccrete.so"
    library = ctypes.CDLL(str(_FOLDER / name))
    number, text, address = ctypes.c_int64, ctypes.c_char_p, ctypes.c_void_p
    for function, arguments, result in (
        (library.accrete_start, (number, text, number), None),
        (library.accrete_wait, (number, number), address),
        (library.accrete_cancel, (number,), None),
        (library.accrete_release, (number,), None),
        (library.accrete_free, (address,), None),
    ):
        function.argtypes, function.restype = arguments, result
    # Declared arguments are slow to convert. The calls on one row take only what ctypes
    # passes rightly by itself: its own types, bytes, and an int for C's int.
    library.accrete_row.restype = address
    library.accrete_best.restype = ctypes.c_double
    return library


def _note_fork() -> None:
    """Go's threads do not survive a fork, so any call would hang."""
    global _forked
    _forked = _started
    _library.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def is_forked() -> bool:
    return _forked


class Forked:
    """Stands for a model that was sent to a forked process, and refuses any use.

    Refusing to unpickle it would kill a pool's worker, and so hang the pool.
    """

    def __getattr__(self, name: str) -> NoReturn:
        raise _refusal()


class Handle:
    """The number of a model in Go, which lives as long as this object."""

    def __init__(self) -> None:
        self.number = next(_numbers)
        self.argument = ctypes.c_int64(self.number)
        weakref.finalize(self, _release, self.number).atexit = False


def _release(number: int) -> None:
    if _started and not _forked:
        _library().accrete_release(number)


class Reply(NamedTuple):
    value: Any
    parts: list[bytes]


def call(op: str, *parts: bytes, finish: bool = False, **request: Any) -> Reply:
    """Runs a job without the GIL.

    If a signal's handler raises, the job is abandoned. With `finish`, it first gets
    to end the table in hand, so that the model is at rest afterwards.
    """
    library, job = _library(), next(_numbers)
    head = json.dumps({"op": op, **request}, default=_plain, allow_nan=False).encode()
    try:
        _start(job, head, *parts)
        try:
            reply = _wait(job)
        except BaseException:
            if finish:
                library.accrete_cancel(job)
                _wait(job)
            raise
    finally:
        library.accrete_release(job)
    return _read(reply)


def _plain(setting: Any) -> Any:
    if hasattr(setting, "tolist"):
        return setting.tolist()
    raise TypeError(f"{setting!r} cannot be a setting; use a number, a bool or a str")


def _start(job: int, *parts: bytes) -> None:
    message = b"".join([x for part in parts for x in (_LENGTH.pack(len(part)), part)])
    _library().accrete_start(job, message, len(message))


def _wait(job: int) -> bytes:
    while not (message := _library().accrete_wait(job, _POLL_MS)):
        pass
    return _take(message)


def _take(message: int) -> bytes:
    """Copies and frees the message at an address, which begins with its length."""
    try:
        size, start = ctypes.c_int64.from_address(message).value, message + _LENGTH.size
        if size < 2**31:
            return ctypes.string_at(start, size)
        return bytes((ctypes.c_char * size).from_address(start))
    finally:
        _library().accrete_free(message)


def call_row(model: Handle, verb: int, row: bytes) -> bytes:
    """Serves a table of one row on this thread, and returns any answer's table."""
    message = _library().accrete_row(model.argument, verb, row, len(row))
    if not message:
        return b""
    reply = _take(message)
    if reply.startswith(b"\0\0\0\0\0\0\0\0"):  # no notes and no error
        return reply[16:]
    return b"".join(_read(reply).parts)


def call_best(model: Handle, row: bytes) -> float:
    """Returns the next row's prediction as a number, or NaN to say: use `call_row`."""
    best: float = _library().accrete_best(model.argument, row, len(row))
    return best


def call_shares(model: Handle, row: bytes, classes: int) -> list[float] | None:
    """Returns the next row's probabilities, or None to say: use `call_row`."""
    shares = (ctypes.c_double * classes)()
    if _library().accrete_shares(model.argument, row, len(row), shares, classes):
        return shares[:]
    return None


def _read(message: bytes) -> Reply:
    parts, at = [], 0
    while at < len(message):
        start = at + _LENGTH.size
        at = start + _LENGTH.unpack_from(message, at)[0]
        parts.append(message[start:at])
    head = json.loads(parts[0] or b"{}")
    if "error" in head:
        _raise(head)
    for note in head.get("notes", ()):
        warn(reword(note))
    return Reply(head.get("value"), parts[1:])


def _raise(head: dict[str, Any]) -> NoReturn:
    if head.get("bug"):
        raise RuntimeError(head["error"])
    if "errno" in head:
        raise OSError(head["errno"], head["error"])
    raise ValueError(reword(head["error"]))


_TERMS = re.compile(
    r'"(?:[^"\\]|\\.)*"|`(?P<setting>[a-z][a-z_]*)(?:=(?P<value>[a-z]+))?`'
    r"|(?P<line>(?<!: )\bline (?=\d))"
)


def reword(text: str) -> str:
    """Puts keywords for settings, and rows for lines that are in no file."""

    def replacement(found: re.Match[str]) -> str:
        if found["setting"]:
            value = f'"{found["value"]}"' if found["value"] else ""
            return f"{found['setting']}={value}"
        return "row " if found["line"] else found[0]

    return _TERMS.sub(replacement, text)


def warn(text: str) -> None:
    """Warns at the first line of code outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and Path(frame.f_code.co_filename).parent == _FOLDER:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, InputWarning, stacklevel=level)
