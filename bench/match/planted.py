"""Plant atoms at sites, and match them with the binary or with k-means."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from bench.arrays import Array, Ints, numbered, written
from bench.harness import SCRATCH, timed

SPREAD = 5.0


@dataclass
class Planted:
    """The pooled rows of all sites, with the site and the true atom of each."""

    truth: Array
    rows: Array
    sites: Ints
    labels: Ints

    def true_means(self) -> Array:
        """Return the mean of each atom's rows, as the true assignment has them."""
        return np.array([self.rows[self.labels == k].mean(axis=0) for k in range(len(self.truth))])


@dataclass
class Result:
    """The components that a method found, and the CPU time it took."""

    means: Array
    labels: Ints
    seconds: float


def plant(seed: int, sites: int, atoms: int = 50, columns: int = 50, noise: float = 1.0) -> Planted:
    """Give each atom a uniform popularity, and drop those that no site holds."""
    random = np.random.default_rng(seed)
    truth = random.normal(2, SPREAD, (atoms, columns))
    held = random.random((sites, atoms)) < random.random(atoms)
    seen = held.any(axis=0)
    site, label = random.permutation(np.argwhere(held[:, seen])).T
    rows = truth[seen][label] + random.normal(0, noise, (len(label), columns))
    return Planted(truth[seen], rows, site, label)


def run_match(*arguments: str | Path) -> Result:
    """Run accrete match with its defaults. The time includes reading and writing."""
    assignments = SCRATCH / "assignments.csv"
    output, seconds = timed("match", *arguments, "--assignments", assignments)
    table = np.loadtxt(output.splitlines(), delimiter=",", skiprows=1, ndmin=2)
    labels = np.loadtxt(assignments, np.int64, delimiter=",", skiprows=1, usecols=2)
    return Result(table[:, 2:], labels, seconds)


def match_pooled(data: Planted) -> Result:
    """Match from one CSV file with a column of sites."""
    path, names = SCRATCH / "pooled.csv", ["site", *numbered(data.rows.shape[1])]
    path.write_text(str(written(np.column_stack([data.sites, data.rows]), names=names)))
    return run_match(path, "--site", "site")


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
