"""Size, speed and peak memory as one forest learns up to ten million rows.

Usage: growth.py GENERATOR MOST_ROWS [FLAGS OF learn...]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BINARY


def learn(generator: str, rows: int, seed: int, flags: list[str]) -> str:
    making = [BINARY, "generate", generator, "--rows", str(rows), "--seed", str(seed)]
    with subprocess.Popen(making, stdout=subprocess.PIPE) as maker:
        command = [BINARY, "learn", "--target", "label", "--json", *flags]
        learner = subprocess.Popen(command, stdin=maker.stdout, stdout=subprocess.PIPE)
        assert learner.stdout
        summary = json.load(learner.stdout)
        _, _, usage = os.wait4(learner.pid, 0)
    return (
        f"{summary['rows']:,} rows: {summary['bytes'] / 2**20:.1f} MiB, "
        f"{rows / (usage.ru_utime + usage.ru_stime):,.0f} rows per CPU second, "
        f"peak {usage.ru_maxrss / 1024:.0f} MiB"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        model = ["--model", str(Path(folder) / "forest.acc"), "--checkpoint", "24h"]
        done, total = 0, 10_000
        while total <= int(sys.argv[2]):
            line = learn(sys.argv[1], total - done, total, model + sys.argv[3:])
            print(line, flush=True)
            done, total = total, 10 * total
