"""The shift test as SciPy computes it."""

import warnings

import numpy as np
from scipy.stats import multiscale_graphcorr

from bench.arrays import Array


def graph_correlation(a: Array, b: Array, permutations: int) -> tuple[float, float]:
    """Return the multiscale and global statistics of pooled rows against membership."""
    pooled = np.vstack([a, b])
    standard = (pooled - pooled.mean(axis=0)) / pooled.std(axis=0)
    membership = np.repeat([0.0, 1.0], [len(a), len(b)])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of replications is low")
        result = multiscale_graphcorr(standard, membership, reps=permutations, random_state=0)
    return float(result.statistic), float(result.mgc_dict["mgc_map"][-1, -1])
