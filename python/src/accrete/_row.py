"""One row, from a dict to bytes, with the work on its keys and types done once."""

import functools
import operator
import struct
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from accrete import _cells, _wire


class _Layout:
    """How to pack rows that have these keys and types, in this order."""

    def __init__(
        self,
        keys: tuple[Hashable, ...],
        kinds: tuple[type, ...],
        extra: tuple[tuple[str, str], ...],
    ) -> None:
        at = {key: i for i, key in enumerate(keys)}
        fields = []
        for key in _cells.sorted_keys(keys):
            letter, read = _cells.reading_for(str(key), kinds[at[key]])
            fields.append((letter + str(key), at[key], read))
        for i, (name, letter) in enumerate(extra, len(keys)):
            fields.append((letter + name, i, str if letter in _wire.TEXTUAL else float))
        heading = _wire.pack_text([entry for entry, _, _ in fields])
        self.text = [f[1:] for f in fields if f[0][0] in _wire.TEXTUAL]
        numbers = [f[1:] for f in fields if f[0][0] not in _wire.TEXTUAL]
        places = [i for i, _ in numbers]
        self.whole = [i for i in places if i < len(keys) and _cells.is_whole(kinds[i])]
        self.numbers: Callable[[tuple[Any, ...]], Iterable[Any]]
        if len(places) > 1 and all(issubclass(kinds[i], float | int) for i in places):
            self.numbers = operator.itemgetter(*places)
        else:
            self.numbers = lambda values: [read(values[i]) for i, read in numbers]
        self.heading = heading
        self.pack = functools.partial(
            struct.Struct(f"<4Q{len(heading)}s{len(places)}d").pack,
            *(1, len(heading), 8 * len(places)),
        )


_layout = functools.lru_cache(maxsize=128)(_Layout)


def pack(
    row: Mapping[Any, Any],
    extra: tuple[tuple[str, str], ...] = (),
    extra_cells: tuple[Any, ...] = (),
) -> bytes:
    """Packs a row, and after it the extra columns, given as names and letters."""
    values = (*row.values(), *extra_cells)
    layout = _layout(tuple(row), tuple(map(type, values)), extra)
    for i in layout.whole:
        if not -_cells.EXACT < values[i] < _cells.EXACT:
            spelled = {k: str(v) if _cells.is_long(v) else v for k, v in row.items()}
            return pack(spelled, extra, extra_cells)
    text = b""
    if layout.text:
        text = _wire.pack_text([read(values[i]) for i, read in layout.text])
    return layout.pack(len(text), layout.heading, *layout.numbers(values)) + text
