"""Plant atoms at sites, and match them with the binary or with k-means."""

import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans  # type: ignore[import-untyped]
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

ROOT = Path(__file__).parents[2]
SPREAD = 5.0

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@dataclass
class Planted:
    """The pooled rows of all sites, with the site and the true atom of each."""

    truth: Floats
    rows: Floats
    sites: Ints
    labels: Ints

    def true_means(self) -> Floats:
        """Return the mean of each atom's rows, as the true assignment has them."""
        return np.array(
            [self.rows[self.labels == k].mean(axis=0) for k in range(len(self.truth))]
        )


@dataclass
class Result:
    """The components that a method found, and the CPU time it took."""

    means: Floats
    labels: Ints
    seconds: float


def plant(
    seed: int, sites: int, atoms: int = 50, columns: int = 50, noise: float = 1.0
) -> Planted:
    """Give each atom a uniform popularity, and drop those that no site holds."""
    random = np.random.default_rng(seed)
    truth = random.normal(2, SPREAD, (atoms, columns))
    held = random.random((sites, atoms)) < random.random(atoms)
    seen = held.any(axis=0)
    site, label = random.permutation(np.argwhere(held[:, seen])).T
    rows = truth[seen][label] + random.normal(0, noise, (len(label), columns))
    return Planted(truth[seen], rows, site, label)


@contextmanager
def built() -> Iterator[Path]:
    """Build the binary in a temporary folder, which also serves for its files."""
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder) / "accrete"
        subprocess.run(
            ["go", "build", "-o", binary, "./cmd/accrete"], cwd=ROOT, check=True
        )
        yield binary


def children_seconds() -> float:
    """Return the CPU time used by finished child processes."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_match(binary: Path, *arguments: str | Path) -> Result:
    """Run accrete match with its defaults. The time includes reading and writing."""
    assignments = binary.with_name("assignments.csv")
    command = [binary, "match", *arguments, "--assignments", assignments]
    start = children_seconds()
    run = subprocess.run(command, check=True, capture_output=True, text=True)
    seconds = children_seconds() - start
    table = np.loadtxt(run.stdout.splitlines(), delimiter=",", skiprows=1, ndmin=2)
    labels = np.loadtxt(assignments, np.int64, delimiter=",", skiprows=1, usecols=2)
    return Result(table[:, 2:], labels, seconds)


def match_pooled(binary: Path, data: Planted) -> Result:
    """Match from one CSV file with a column of sites."""
    path = binary.with_name("pooled.csv")
    header = ",".join(["site", *(f"x{j}" for j in range(data.rows.shape[1]))])
    table = np.column_stack([data.sites, data.rows])
    np.savetxt(path, table, "%.17g", ",", header=header, comments="")
    return run_match(binary, path, "--site", "site")


def k_means(data: Planted) -> Result:
    """Cluster the rows from ten starts, given the true count.

    One thread is used, so that no idle worker adds to the CPU time.
    """
    model = KMeans(len(data.truth), n_init=10, random_state=0)
    with threadpool_limits(1):
        start = time.process_time()
        model.fit(data.rows)
        seconds = time.process_time() - start
    return Result(model.cluster_centers_, model.labels_, seconds)
