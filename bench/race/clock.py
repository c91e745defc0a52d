"""Times a peer that runs in Python, and stops it at the limit."""

import math
import time

from bench.race.results import Result


class OutOfTime(Exception):
    """Carries the time that was spent."""


class Clock:
    def __init__(self, limit: float = math.inf) -> None:
        self.cpu, self.wall, self.limit = time.process_time(), time.perf_counter(), limit

    def check(self) -> None:
        if time.process_time() - self.cpu > self.limit:
            raise OutOfTime(self.stop())

    def stop(self) -> Result:
        return Result([], time.process_time() - self.cpu, time.perf_counter() - self.wall)
