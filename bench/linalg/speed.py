"""Compare internal/linalg with SciPy's OpenBLAS at n = 512 on one thread, on Linux.

Each figure comes from the least CPU time of one call. The exit status is 1 unless
every routine reaches 80% of the speed of OpenBLAS. Arguments go to `go test -c`.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

# OpenBLAS reads this as it loads.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

ROOT = Path(__file__).parents[2]
N = 512
ROUNDS = 10
CALLS = 10
REQUIRED_SHARE = 0.8

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Routine:
    """A Go benchmark and its counterpart, which overwrites a copy of start."""

    name: str
    flops: float
    start: Matrix
    call: Callable[[Matrix, bool], object]


def routines() -> list[Routine]:
    """Return calls that work in place. Their flag picks a triangle or a transpose."""
    random = np.random.default_rng(1)
    a, b = (np.asfortranarray(random.uniform(-1, 1, (N, N))) for _ in range(2))
    dominant = np.asfortranarray((a + a.T) / (2 * N) + 2 * np.eye(N))

    def product(c: Matrix, transposed: bool) -> object:
        return blas.dgemm(1, a, b, c=c, trans_a=transposed, overwrite_c=True)

    def update(c: Matrix, lower: bool) -> object:
        return blas.dsyrk(1, a, c=c, lower=lower, overwrite_c=True)

    def solve(right: bool, x: Matrix, lower: bool) -> object:
        return blas.dtrsm(1, dominant, x, side=right, lower=lower, overwrite_b=True)

    def cholesky(x: Matrix, lower: bool) -> object:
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
    run = subprocess.run([binary, *flags], check=True, capture_output=True, text=True)
    found = re.search(r"(\S+) best-cpu-ns", run.stdout)
    if not found:
        sys.exit(f"the Go benchmark did not run:\n{run.stdout}")
    return float(found[1])


def compare(binary: Path, routine: Routine) -> float:
    """Alternate the two, so that both meet the same load, and return Go's share."""
    rounds = [
        (go_nanoseconds(binary, routine), openblas_nanoseconds(routine))
        for _ in range(ROUNDS)
    ]
    ours = routine.flops / min(go for go, _ in rounds)
    theirs = routine.flops / min(openblas for _, openblas in rounds)
    print(f"{routine.name:<12}{ours:8.1f}{theirs:10.1f}{ours / theirs:8.0%}")
    return ours / theirs


def main() -> None:
    """Print the speed of each routine."""
    library = scipy.show_config(mode="dicts")["Build Dependencies"]["blas"]
    print(f"SciPy {scipy.__version__} with {library['name']} {library['version']}")
    print(f"{'GFLOP/s':<12}{'linalg':>8}{'OpenBLAS':>10}{'share':>8}")
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder) / "linalg.test"
        build = ["go", "test", "-c", *sys.argv[1:], "-o", str(binary)]
        subprocess.run([*build, "./internal/linalg"], cwd=ROOT, check=True)
        shares = [compare(binary, routine) for routine in routines()]
    sys.exit(min(shares) < REQUIRED_SHARE)


if __name__ == "__main__":
    main()
