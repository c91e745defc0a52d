"""Gaussian LDA (Das, Zaheer and Dyer, 2015), by blocked Gibbs sampling.

Each document has Dirichlet topic shares, and each topic a Gaussian over word
vectors with a normal-inverse-Wishart prior. The paper integrates both out and
moves one word at a time, at the cost of a Cholesky update each. Sampling them
instead has the same posterior, and makes a sweep a few matrix products.
"""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import softmax
from scipy.stats import invwishart

from bench.arrays import Array

KAPPA = 0.1  # the prior mean's worth in words


def sample_density(vectors: Array, uses: Array, random: np.random.Generator) -> Array:
    """Draw a topic given its uses of each word; return each word's log density."""
    dimensions, n = vectors.shape[1], uses.sum()
    total = uses @ vectors
    # The prior is centred on zero, and expects the covariance of all unit vectors.
    scatter = (vectors.T * uses) @ vectors - np.outer(total, total) / (KAPPA + n)
    scatter += np.eye(dimensions) / dimensions
    covariance = invwishart.rvs(dimensions + 2 + n, scatter, random_state=random)
    factor = np.linalg.cholesky(covariance)
    noise = factor @ random.normal(size=dimensions) / np.sqrt(KAPPA + n)
    offsets = vectors - total / (KAPPA + n) - noise
    whitened = solve_triangular(factor, offsets.T, lower=True)
    return np.asarray(-(whitened**2).sum(0) / 2 - np.log(factor.diagonal()).sum())


def fit(vectors: Array, counts: Array, topics: int, sweeps: int, seed: int) -> Array:
    """Return the means of the topics in use, from counts by document and word."""
    random = np.random.default_rng(seed)
    log_density = np.zeros((len(vectors), topics))
    by_document = np.zeros((len(counts), topics))
    for _ in range(sweeps):
        by_word = np.zeros_like(log_density)
        for document, row in enumerate(counts):
            used = row.nonzero()[0]
            shares = random.dirichlet(by_document[document] + 1)
            odds = softmax(log_density[used] + np.log(shares), axis=1)
            drawn = random.multinomial(row[used].astype(int), odds)
            by_word[used] += drawn
            by_document[document] = drawn.sum(0)
        log_density = np.column_stack([sample_density(vectors, uses, random) for uses in by_word.T])
    by_word = by_word[:, by_word.sum(0) > 0]
    return np.asarray((by_word / by_word.sum(0)).T @ vectors)
