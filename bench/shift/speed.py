"""Compare the CPU time of SciPy and package shift on 100 + 100 rows of 8 columns.

Both run 199 permutations on one thread. The exit status is 1 unless Go is at
least 20 times as fast.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import scipy

from oracle import graph_correlation

ROOT = Path(__file__).parents[2]
ROUNDS = 5
GO_CALLS = 200
REQUIRED_RATIO = 20


def scipy_seconds(seed: int) -> float:
    """Time one call. The thread's clock leaves out idle BLAS workers."""
    a, b = np.random.default_rng(seed).normal(size=(2, 100, 8))
    start = time.thread_time()
    graph_correlation(a, b, permutations=199)
    return time.thread_time() - start


def children_seconds() -> float:
    """Return the CPU time used by finished child processes."""
    times = os.times()
    return times.children_user + times.children_system


def go_seconds(binary: Path) -> float:
    """Time one call, including its share of start-up and garbage collection."""
    flags = [
        "-test.run=^$",
        "-test.bench=^BenchmarkTest$/^100_and_100$",
        f"-test.benchtime={GO_CALLS}x",
    ]
    start = children_seconds()
    run = subprocess.run([binary, *flags], check=True, capture_output=True, text=True)
    if "ns/op" not in run.stdout:
        sys.exit(f"the Go benchmark did not run:\n{run.stdout}")
    return (children_seconds() - start) / GO_CALLS


def main() -> None:
    """Alternate the two, so that both meet the same load, and compare medians."""
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder) / "shift.test"
        subprocess.run(
            ["go", "test", "-c", "-o", binary, "./shift"], cwd=ROOT, check=True
        )
        rounds = [(scipy_seconds(seed), go_seconds(binary)) for seed in range(ROUNDS)]
    theirs, ours = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"SciPy {scipy.__version__}: {theirs * 1000:.0f} ms")
    print(f"shift: {ours * 1000:.1f} ms, {theirs / ours:.0f} times as fast")
    sys.exit(theirs / ours < REQUIRED_RATIO)


if __name__ == "__main__":
    main()
