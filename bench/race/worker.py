"""Runs one peer on one pickled case, in a process of its own, and prints the result.

Each imports only its own library, so that its peak memory is its own. The clock leaves
out starting Python, importing, and reading the rows.
"""

import importlib
import json
import pickle
import sys
from dataclasses import asdict
from pathlib import Path

from bench.race.clock import OutOfTime


def main(library: str, method: str, path: str) -> None:
    peer = importlib.import_module(f"bench.race.peers.{library}")
    try:
        result = peer.enter(method, pickle.loads(Path(path).read_bytes()))
    except OutOfTime as stopped:
        result = stopped.args[0]
    print(json.dumps(asdict(result)))


if __name__ == "__main__":
    main(*sys.argv[1:])
