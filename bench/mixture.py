"""Compare the clusters that accrete and scikit-learn find, with no count given.

Prints a table of the number of clusters, the adjusted Rand index and CPU seconds.
Public data other than scikit-learn's own is read from ACCRETE_DATA.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator

import numpy as np
from sklearn import datasets, metrics, mixture
from threadpoolctl import threadpool_limits

from bench.arrays import Array, Ints, written
from bench.harness import (
    Model,
    public,
    timed,
)

MOST_CLUSTERS = 30


def plant(sizes: list[int], columns: int, length: float) -> tuple[Array, Ints]:
    """Draw clusters of sd 1, at least 7 apart, each with one axis of this length."""
    random = np.random.default_rng(0)
    centres = random.normal(size=(len(sizes), columns))
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2)
    centres *= 7 / gaps[gaps > 0].min()
    axes = random.normal(size=centres.shape) * length / np.sqrt(columns)
    labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    along = random.normal(size=(len(labels), 1)) * axes[labels]
    return centres[labels] + along + random.normal(size=along.shape), labels


def needles() -> tuple[Array, Ints]:
    """Draw four parallel clusters, 15 times as long as wide, turned at random."""
    random = np.random.default_rng(0)
    labels = random.integers(4, size=2000)
    rows = random.normal(size=(len(labels), 10)) * [15, *[1] * 9]
    rows[:, 1] += 7 * labels
    return rows @ np.linalg.qr(random.normal(size=(10, 10)))[0], labels


def cases() -> Iterator[tuple[str, Array, Ints]]:
    """Yield each data set's name, rows and true classes."""
    yield "round", *plant([300] * 10, 20, 0)
    yield "round, small", *plant([50] * 3, 4, 0)
    yield "elongated", *plant([400] * 6, 8, 10)
    yield "parallel needles", *needles()
    yield "unequal", *plant([4000, 600, 100, 25], 5, 3)
    for name in ["iris", "wine", "breast_cancer", "digits"]:
        bundled = getattr(datasets, f"load_{name}")()
        yield name, bundled.data, bundled.target
    for name in ["satellite", "golub_leukemia"]:
        cells = np.array(public(name)[-2000:].rows)  # the usual test set of satellite
        labels = np.unique(cells[:, -1], return_inverse=True)[1]
        yield name, cells[:, :-1].astype(float), labels


def by_accrete(rows: Array, flags: list[str]) -> tuple[Ints, float]:
    """Learn in one pass and then predict, from a CSV file in the rows' own units."""
    data = written(rows, 9).saved()
    model = Model().learn(data, "--learner", "mixture", *flags)
    output, seconds = timed("predict", data, "--model", model.path)
    return np.array(output.split()[1:], dtype=np.int64), model.seconds + seconds


def by_bic(rows: Array) -> Ints:
    """Add clusters until four in a row do not help, for each kind of covariance."""
    best, labels = np.inf, np.zeros(len(rows), dtype=np.int64)
    for kind in ["diag", "tied", "full"] if len(rows) > rows.shape[1] else ["diag"]:
        scores = []
        for count in range(1, MOST_CLUSTERS + 1):
            model = mixture.GaussianMixture(count, covariance_type=kind, random_state=0)
            scores.append(model.fit(rows).bic(rows))
            if scores[-1] < best:
                best, labels = scores[-1], model.predict(rows)
            if len(scores) - np.argmin(scores) > 4:
                break
    return labels


def by_variational_bayes(rows: Array) -> Ints:
    """Fit a Dirichlet process mixture, with full covariances if the rows allow."""
    kind = "full" if len(rows) > rows.shape[1] else "diag"
    model = mixture.BayesianGaussianMixture(
        n_components=MOST_CLUSTERS, covariance_type=kind, random_state=0
    )
    return np.asarray(model.fit_predict(rows))


def clocked(method: Callable[[Array], Ints], rows: Array) -> tuple[Ints, float]:
    """Run a method on standardised columns, with one thread."""
    sd = rows.std(axis=0)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        start = time.process_time()
        labels = method((rows - rows.mean(axis=0))[:, sd > 0] / sd[sd > 0])
        return labels, time.process_time() - start


def main(words: list[str]) -> None:
    """Print the table. Unknown flags go to accrete learn."""
    parser = argparse.ArgumentParser("bench/run mixture", description=__doc__)
    parser.add_argument("--alone", action="store_true", help="skip scikit-learn")
    options, flags = parser.parse_known_args(words)
    for name, rows, truth in cases():
        results = [by_accrete(rows, flags)]
        if not options.alone:
            results += [clocked(by_bic, rows), clocked(by_variational_bayes, rows)]
        cells = [name, "{:,} by {:,}".format(*rows.shape), str(len(set(truth)))]
        for labels, seconds in results:
            index = metrics.adjusted_rand_score(truth, labels)
            cells.append(f"{len(set(labels))}, {index:.2f}, {seconds:.2f} s")
        print("|", " | ".join(cells), "|", flush=True)
