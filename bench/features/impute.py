"""Impute hidden cells of public data, against scikit-learn with as many components.

Every fifth row is held out, and 30% of its cells are hidden. Errors are in the
data's units for pixels, and in column sds for proteins.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import nnls
from sklearn.decomposition import (
    IncrementalPCA,
    MiniBatchDictionaryLearning,
    MiniBatchNMF,
)

from bench.arrays import Array
from bench.features.planted import Features, hide, load, rmse

Solver = Callable[[Array, Array], Array]


def fill(rows: Array, parts: Array, solve: Solver) -> Array:
    """Rebuild each row from the code that solve finds for the cells it has."""
    seen = ~np.isnan(rows)
    codes = [solve(parts[:, s], row[s]) for row, s in zip(rows, seen, strict=True)]
    return np.array(codes) @ parts


def ridge(penalty: Array) -> Solver:
    return lambda parts, x: np.linalg.solve(parts @ parts.T + penalty, parts @ x).astype(float)


def batches(rows: Array) -> list[Array]:
    return np.array_split(rows, max(len(rows) // 256, 1))


def pca(train: Array, gappy: Array, count: int) -> Array:
    """Return the conditional mean under probabilistic PCA."""
    model = IncrementalPCA(count)
    for batch in batches(train):
        model.partial_fit(batch)
    # noise_variance_ reflects only the last batch, and is far too small.
    residual = train - model.inverse_transform(model.transform(train))
    noise = residual.var(axis=0).sum() / max(train.shape[1] - count, 1)
    signal = np.maximum(model.explained_variance_ - noise, 1e-9)
    solve = ridge(np.diag(noise / signal))
    mean: Array = model.mean_
    return mean + fill(gappy - mean, model.components_, solve)


def dictionary(train: Array, gappy: Array, count: int) -> Array:
    """Return the conditional mean given the atoms and the variances of their codes."""
    mean: Array = train.mean(axis=0)
    unit = float((train - mean).std())
    model = MiniBatchDictionaryLearning(count, transform_algorithm="lasso_cd", random_state=0)
    for batch in batches((train - mean) / unit):
        model.partial_fit(batch)
    sample = (train[:: max(len(train) // 1000, 1)] - mean) / unit
    codes = model.transform(sample)
    noise = np.mean((sample - codes @ model.components_) ** 2)
    solve = ridge(np.diag(noise / (codes.var(axis=0) + 1e-9)))
    return mean + unit * fill((gappy - mean) / unit, model.components_, solve)


def nmf(train: Array, gappy: Array, count: int) -> Array:
    least = min(float(train.min()), 0)
    model = MiniBatchNMF(count, random_state=0)
    for batch in batches(train - least):
        model.partial_fit(batch)
    parts = model.components_
    return least + fill(gappy - least, parts, lambda a, x: nnls(a.T, x, maxiter=10**4)[0])


def compare(name: str, *flags: str) -> None:
    rows = load(name)
    held = np.arange(len(rows)) % 5 == 4
    train, test = rows[~held], rows[held]
    gappy, mean = hide(test), np.nanmean(train, axis=0)
    unit = np.nanstd(train, axis=0) if name == "mice_protein" else 1.0
    model = Features(train, *flags)
    count = len(model.parts())
    estimates = {"accrete": model.impute(gappy) / unit, "mean": mean / unit}
    complete = np.where(np.isnan(train), mean, train) / unit
    for baseline in (pca, dictionary, nmf):
        estimates[baseline.__name__] = baseline(complete, gappy / unit, count)
    errors = (f"{k} {rmse(v, test / unit, gappy):.3f}" for k, v in estimates.items())
    print(name, *flags, f"{count} features, {model.seconds:.1f} s:", *errors, flush=True)


def main(flags: list[str]) -> None:
    for data_set in ("digits", "fashion14", "mice_protein"):
        compare(data_set, *flags)
