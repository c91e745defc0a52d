"""One row, from a dict to bytes, with the work on its keys and types done once."""

import functools
import operator
import struct
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from accrete import _cells, _wire
from accrete._cells import EXACT


class _Layout:
    """How to pack rows that have some keys and types, in one order."""

    __slots__ = ("heading", "numbers", "pack", "text", "whole")

    def __init__(self, extra: tuple[str, ...], *keys_then_kinds: Any) -> None:
        half = len(keys_then_kinds) // 2
        kinds = dict(zip(keys_then_kinds[:half], keys_then_kinds[half:], strict=True))
        entries: list[str] = []
        numbers: dict[Any, _cells.Reader] = {}
        self.text: list[tuple[Any, _cells.Reader]] = []
        for key in _cells.sorted_keys(kinds):
            letter, read = _cells.reading_for(str(key), kinds[key])
            entries.append(letter + str(key))
            if letter in _wire.TEXTUAL:
                self.text.append((key, read))
            else:
                numbers[key] = read
        self.whole = [key for key in numbers if _cells.is_whole(kinds[key])]
        self.numbers: Callable[[Mapping[Any, Any]], Iterable[Any]]
        if len(numbers) > 1 and all(read is float for read in numbers.values()):
            self.numbers = operator.itemgetter(*numbers)
        else:
            self.numbers = lambda row: [read(row[k]) for k, read in numbers.items()]
        self.heading = _wire.pack_text([*entries, *extra])
        count = len(numbers) + sum(entry[0] not in _wire.TEXTUAL for entry in extra)
        self.pack = functools.partial(
            struct.Struct(f"<4Q{len(self.heading)}s{count}d").pack,
            *(1, len(self.heading), 8 * count),
        )


_layout = functools.lru_cache(maxsize=128)(_Layout)


def pack(
    row: Mapping[Any, Any],
    extra: tuple[str, ...] = (),
    numbers: tuple[float, ...] = (),
    text: bytes = b"",
) -> bytes:
    """Packs a row, and after it the extra entries of a heading with their cells."""
    layout = _layout(extra, *row, *map(type, row.values()))
    for key in layout.whole:
        if not -EXACT < row[key] < EXACT:
            spelled = {k: str(v) if _cells.is_long(v) else v for k, v in row.items()}
            return pack(spelled, extra, numbers, text)
    if layout.text:
        text = _wire.pack_text([read(row[key]) for key, read in layout.text]) + text
    return layout.pack(len(text), layout.heading, *layout.numbers(row), *numbers) + text
