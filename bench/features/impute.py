"""Impute hidden cells of public data, against a Ledoit-Wolf Gaussian and nearest neighbours.

Every fifth row is held out, and 30% of its cells are hidden. Errors are in column sds.
"""

import numpy as np
from sklearn.covariance import LedoitWolf
from sklearn.impute import KNNImputer

from bench.arrays import Array, numbers
from bench.features.planted import Features, hide, rmse
from bench.harness import chosen, public

UNLABELLED = ["small/khan_genes", "small/diabetes", "small/meat_spectra"]
LABELLED = [
    "digits",
    "fashion14",
    "mice_protein",
    "golub_leukemia",
    "satellite",
    "small/mfeat_fou",
    "small/segment",
    "small/concrete",
    "small/phoneme",
]


def gaussian(train: Array, gappy: Array) -> Array:
    """Return the conditional mean, for rows whose columns have the mean 0."""
    covariance = LedoitWolf().fit(np.nan_to_num(train)).covariance_
    filled = gappy.copy()
    for row, seen in zip(filled, ~np.isnan(gappy), strict=True):
        weights = np.linalg.solve(covariance[np.ix_(seen, seen)], row[seen])
        row[~seen] = covariance[np.ix_(~seen, seen)] @ weights
    return filled


def neighbours(train: Array, gappy: Array) -> Array:
    return np.array(KNNImputer().fit(train).transform(gappy))


def compare(name: str) -> None:
    table = public(name)
    rows = numbers(table, table.header if name in UNLABELLED else table.header[:-1])
    held = np.arange(len(rows)) % 5 == 4
    rows = rows[:, np.nanstd(rows[~held], axis=0) > 0]
    train, test = rows[~held], rows[held]
    gappy, mean, sd = hide(test), np.nanmean(train, axis=0), np.nanstd(train, axis=0)
    estimates = {"accrete": Features(train).impute(gappy)}
    for baseline in (gaussian, neighbours):
        estimates[baseline.__name__] = mean + sd * baseline(
            (train - mean) / sd, (gappy - mean) / sd
        )
    errors = (f"{k} {rmse(v / sd, test / sd, gappy):.3f}" for k, v in estimates.items())
    print(name, *errors, flush=True)


def main(names: list[str]) -> None:
    for name in chosen(names, UNLABELLED + LABELLED):
        compare(name)
