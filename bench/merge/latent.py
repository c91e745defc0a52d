"""Merges latent features from five sites that each see 8 of 20 planted ones."""

import numpy as np

from bench.arrays import Array, Ints, numbered, numbers, written
from bench.features.planted import FAMILIES, NOISE, amounts
from bench.harness import (
    Model,
    merge,
    public,
    run_parts,
)

COLUMNS = 100


def learn(rows: Array, columns: Ints, *flags: object) -> Model:
    table = written(rows[:, columns], 6, [f"x{j}" for j in columns])
    return Model().learn("--learner", "features", *flags, rows=table)


def draw(parts: Array, family: str, random: np.random.Generator) -> Array:
    shape = (2000, len(parts))
    weights, noise = amounts(family, shape, random), random.normal(0, NOISE, (shape[0], COLUMNS))
    return np.asarray(weights * (random.random(shape) < 0.3) @ parts + noise)


def trial(family: str, seed: int, unlike: bool) -> list[tuple[bool, float]]:
    """Says, whole and row-free, if each feature is there once, and the least cosine."""
    random = np.random.default_rng(seed)
    parts = random.normal(size=(20, COLUMNS))
    parts = abs(parts) if family == "nonneg" else parts
    units = 10 ** random.uniform(-3, 3, COLUMNS) if unlike else np.ones(COLUMNS)
    sites, known = [], np.zeros(parts.shape, bool)
    for site in range(5):
        seen = random.permutation(20)[:8]
        columns = random.permutation(COLUMNS)[: 80 if unlike and site else COLUMNS]
        rows = draw(parts[seen], family, random) * units * (1000 if unlike and site == 1 else 1)
        sites.append(learn(rows, columns, "--family", family, "--seed", site))
        known[np.ix_(seen, columns)] = True
    results = []
    for model in merge(sites), merge(site.row_free() for site in sites):
        found = numbers(model.table("components"), numbered(COLUMNS)) / units
        truth = (parts * known)[known.any(axis=1)]  # in the columns where any site saw it
        cosines = abs(truth @ found.T) / np.outer(
            *(np.linalg.norm(m, axis=1) for m in (truth, found))
        )
        once = len(found) == len(truth) == len(set(cosines.argmax(axis=1)))
        results.append((once, float(cosines.max(axis=1).min())))
    return results


def planted() -> None:
    for unlike in False, True:
        for family in FAMILIES:
            trials = zip(*(trial(family, seed, unlike) for seed in range(3)), strict=True)
            for name, results in zip(("whole", "row-free"), trials, strict=True):
                exact, least = sum(r[0] for r in results), min(r[1] for r in results)
                case = f"{family}, {'unlike' if unlike else 'like'} columns, {name}"
                print(f"{case}: exact in {exact} of 3, cosine {least:.3f}", flush=True)


def digits() -> None:
    """Imputes 30% of the cells of every fifth row, with the rest dealt over 4 sites."""
    rows = np.array(public("digits").rows, float)[:, :-1]
    test, train = rows[::5], np.delete(rows, np.s_[::5], axis=0)
    columns, hidden = np.arange(rows.shape[1]), np.random.default_rng(1).random(test.shape) < 0.3
    gappy = written(np.where(hidden, np.nan, test))
    sites = [learn(train[site::4], columns) for site in range(4)]
    for name, model in (
        ("one model", learn(train, columns)),
        ("last site", sites[-1]),
        ("merged", merge(sites)),
    ):
        filled = numbers(model.predict("--impute", rows=gappy), gappy.header)
        error = np.sqrt(np.mean((filled - test)[hidden] ** 2))
        print(f"digits, {name}: {len(model.table('usage').rows)} features, RMSE {error:.2f}")


def main(names: list[str]) -> None:
    run_parts(names, planted, digits)
