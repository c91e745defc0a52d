"""Runs one peer on one pickled case, in a process of its own, and prints the result.

Each imports only its own library, so that its peak memory is its own. The clock leaves
out starting Python, importing, and reading the rows.
"""

import importlib
import json
import pickle
import sys
import time
from dataclasses import asdict
from pathlib import Path

from bench.race.results import Result


class Clock:
    def __init__(self) -> None:
        self.cpu, self.wall = time.process_time(), time.perf_counter()

    def stop(self) -> Result:
        return Result([], time.process_time() - self.cpu, time.perf_counter() - self.wall)


if __name__ == "__main__":
    library, method, path = sys.argv[1:]
    peer = importlib.import_module(f"bench.race.peers.{library}")
    print(json.dumps(asdict(peer.enter(method, pickle.loads(Path(path).read_bytes())))))
