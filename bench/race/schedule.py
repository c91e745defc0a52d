"""When a batch learner is refitted on a stream, and which rows each fit predicts."""

from collections.abc import Iterator
from typing import NamedTuple

from bench.race.case import Case

FIRST_FIT = 100  # labels; with its defaults, LightGBM can hardly split fewer


class Schedule(NamedTuple):
    """Refits once the labels have grown by a share or by a number, whichever is first."""

    share: float
    number: int | None = None

    def fits(self, case: Case) -> Iterator[tuple[int, slice]]:
        """Yields how many rows each fit may learn, and the rows that it predicts."""
        known = FIRST_FIT
        while known + case.delay < case.taught:
            following = known + min(round(known * self.share), self.number or case.taught)
            yield known, slice(known + case.delay, min(following + case.delay, case.taught))
            known = following
