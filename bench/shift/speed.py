"""Compare the CPU time of SciPy and package shift on 100 + 100 rows of 8 columns.

Both run 199 permutations on one thread. The exit status is 1 unless Go is at
least 20 times as fast.
"""

import statistics
import time
from pathlib import Path

import numpy as np
import scipy

from bench.harness import Failure, child_seconds, go_tests, no_arguments, run
from bench.shift.oracle import graph_correlation

ROUNDS = 5
GO_CALLS = 200
REQUIRED_RATIO = 20


def scipy_seconds(seed: int) -> float:
    """Time one call. The thread's clock leaves out idle BLAS workers."""
    a, b = np.random.default_rng(seed).normal(size=(2, 100, 8))
    start = time.thread_time()
    graph_correlation(a, b, permutations=199)
    return time.thread_time() - start


def go_seconds(binary: Path) -> float:
    """Time one call, including its share of start-up and garbage collection."""
    flags = [
        "-test.run=^$",
        "-test.bench=^BenchmarkTest$/^100_and_100$",
        f"-test.benchtime={GO_CALLS}x",
    ]
    start = child_seconds()
    output = run(binary, *flags)
    if "ns/op" not in output:
        raise Failure(f"the Go benchmark did not run:\n{output}")
    return (child_seconds() - start) / GO_CALLS


def main(words: list[str]) -> None:
    """Alternate the two, so that both meet the same load, and compare medians."""
    no_arguments(words)
    binary = go_tests("./shift")
    rounds = [(scipy_seconds(seed), go_seconds(binary)) for seed in range(ROUNDS)]
    theirs, ours = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"SciPy {scipy.__version__}: {theirs * 1000:.0f} ms")
    print(f"shift: {ours * 1000:.1f} ms, {theirs / ours:.0f} times as fast")
    if theirs / ours < REQUIRED_RATIO:
        raise Failure(f"shift is not {REQUIRED_RATIO} times as fast as SciPy")
