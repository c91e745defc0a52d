"""Compare internal/linalg with SciPy's OpenBLAS at n = 512 on one thread, on Linux.

Each figure comes from the least CPU time of one call. The exit status is 1 unless
every routine reaches 80% of the speed of OpenBLAS. Arguments go to `go test -c`.
"""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import scipy
from scipy.linalg import blas, lapack
from threadpoolctl import threadpool_limits

from bench.arrays import Array
from bench.harness import Failure, go_tests, run

N = 512
ROUNDS = 10
CALLS = 10
REQUIRED_SHARE = 0.8


@dataclass(frozen=True)
class Routine:
    """A Go benchmark and its counterpart, which overwrites a copy of start."""

    name: str
    flops: float
    start: Array
    call: Callable[[Array, bool], object]


def routines() -> list[Routine]:
    """Return calls that work in place. Their flag picks a triangle or a transpose."""
    random = np.random.default_rng(1)
    a, b = (np.asfortranarray(random.uniform(-1, 1, (N, N))) for _ in range(2))
    dominant = np.asfortranarray((a + a.T) / (2 * N) + 2 * np.eye(N))

    def product(c: Array, transposed: bool) -> object:
        return blas.dgemm(1, a, b, c=c, trans_a=transposed, overwrite_c=True)

    def update(c: Array, lower: bool) -> object:
        return blas.dsyrk(1, a, c=c, lower=lower, overwrite_c=True)

    def solve(right: bool, x: Array, lower: bool) -> object:
        return blas.dtrsm(1, dominant, x, side=right, lower=lower, overwrite_b=True)

    def cholesky(x: Array, lower: bool) -> object:
        return lapack.dpotrf(x, lower=lower, clean=False, overwrite_a=True)

    # Go stores by rows and OpenBLAS by columns, which swaps the sides of a solve.
    return [
        Routine("Mul", 2 * N**3, b, product),
        Routine("SymUpdate", N**3, b, update),
        Routine("SolveLeft", N**3, b, partial(solve, True)),
        Routine("SolveRight", N**3, b, partial(solve, False)),
        Routine("Cholesky", N**3 / 3, dominant, cholesky),
    ]


def openblas_nanoseconds(routine: Routine) -> float:
    """Return the least CPU time of a call, in the faster of its two forms."""
    out = routine.start.copy(order="F")
    times = []
    for form in (False, True):
        for _ in range(CALLS):
            out[:] = routine.start
            before = time.process_time_ns()
            routine.call(out, form)
            times.append(time.process_time_ns() - before)
    return min(times)


def go_nanoseconds(binary: Path, routine: Routine) -> float:
    """Return the least CPU time of a call, as the Go benchmark reports it."""
    flags = [
        "-test.run=^$",
        f"-test.bench=^BenchmarkBestCPUTime$/^{routine.name}$",
        f"-test.benchtime={CALLS}x",
        "-test.cpu=1",
    ]
    output = run(binary, *flags)
    found = re.search(r"(\S+) best-cpu-ns", output)
    if not found:
        raise Failure(f"the Go benchmark did not run:\n{output}")
    return float(found[1])


def compare(binary: Path, routine: Routine) -> float:
    """Alternate the two, so that both meet the same load, and return Go's share."""
    rounds = [
        (go_nanoseconds(binary, routine), openblas_nanoseconds(routine)) for _ in range(ROUNDS)
    ]
    ours = routine.flops / min(go for go, _ in rounds)
    theirs = routine.flops / min(openblas for _, openblas in rounds)
    print(f"{routine.name:<12}{ours:8.1f}{theirs:10.1f}{ours / theirs:8.0%}")
    return ours / theirs


def main(flags: list[str]) -> None:
    """Print the speed of each routine."""
    library = scipy.show_config(mode="dicts")["Build Dependencies"]["blas"]
    print(f"SciPy {scipy.__version__} with {library['name']} {library['version']}")
    print(f"{'GFLOP/s':<12}{'linalg':>8}{'OpenBLAS':>10}{'share':>8}")
    binary = go_tests("./internal/linalg", *flags)
    with threadpool_limits(1):
        shares = [compare(binary, routine) for routine in routines()]
    if min(shares) < REQUIRED_SHARE:
        raise Failure(f"a routine has under {REQUIRED_SHARE:.0%} of the speed of OpenBLAS")
