"""Merges latent features from five sites that each see 8 of 20 planted ones."""

import numpy as np
from numpy.typing import NDArray

from harness import Model, Table, main, merge, public, run

Array = NDArray[np.float64]

FAMILIES = ("gauss", "binary", "nonneg", "laplace")
COLUMNS = 100


def learn(rows: Array, columns: NDArray[np.int64], *flags: object) -> Model:
    cells = [[f"{v:.6g}" for v in row] for row in rows[:, columns]]
    return Model.made(
        "--model",
        "learn",
        "--json",
        "--learner",
        "features",
        *flags,
        rows=Table([f"x{j}" for j in columns], cells),
    )


def by_column(text: str, width: int) -> Array:
    table = Table.parse(text)
    places = [table.header.index(f"x{j}") for j in range(width)]
    return np.array([[float(row[at]) for at in places] for row in table.rows])


def draw(parts: Array, family: str, random: np.random.Generator) -> Array:
    shape = (2000, len(parts))
    weights = {
        "gauss": random.normal(size=shape),
        "binary": np.ones(shape),
        "nonneg": random.exponential(0.5**0.5, shape),
        "laplace": random.laplace(0, 0.5**0.5, shape),
    }[family]
    noise = random.normal(0, 0.5, (shape[0], COLUMNS))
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
        rows = (
            draw(parts[seen], family, random)
            * units
            * (1000 if unlike and site == 1 else 1)
        )
        sites.append(learn(rows, columns, "--family", family, "--seed", site))
        known[np.ix_(seen, columns)] = True
    results = []
    for model in merge(sites), merge(site.row_free() for site in sites):
        found = (
            by_column(run("inspect", model.path, "--table", "components"), COLUMNS)
            / units
        )
        truth = (parts * known)[
            known.any(axis=1)
        ]  # in the columns where any site saw it
        cosines = abs(truth @ found.T) / np.outer(
            *(np.linalg.norm(m, axis=1) for m in (truth, found))
        )
        once = len(found) == len(truth) == len(set(cosines.argmax(axis=1)))
        results.append((once, float(cosines.max(axis=1).min())))
    return results


def planted() -> None:
    for unlike in False, True:
        for family in FAMILIES:
            trials = zip(
                *(trial(family, seed, unlike) for seed in range(3)), strict=True
            )
            for name, results in zip(("whole", "row-free"), trials, strict=True):
                exact, least = sum(r[0] for r in results), min(r[1] for r in results)
                case = f"{family}, {'unlike' if unlike else 'like'} columns, {name}"
                print(f"{case}: exact in {exact} of 3, cosine {least:.3f}", flush=True)


def digits() -> None:
    """Imputes 30% of the cells of every fifth row, with the rest dealt over 4 sites."""
    rows = np.array(public("digits").rows, float)[:, :-1]
    test, train = rows[::5], np.delete(rows, np.s_[::5], axis=0)
    columns, hidden = (
        np.arange(rows.shape[1]),
        np.random.default_rng(1).random(test.shape) < 0.3,
    )
    cells = np.where(hidden, "", test.astype(str)).tolist()
    gappy = Table([f"x{j}" for j in columns], cells)
    sites = [learn(train[site::4], columns) for site in range(4)]
    for name, model in (
        ("one model", learn(train, columns)),
        ("last site", sites[-1]),
        ("merged", merge(sites)),
    ):
        filled = by_column(
            run("predict", "--model", model.path, "--impute", rows=gappy), len(columns)
        )
        count = len(Table.parse(run("inspect", model.path, "--table", "usage")).rows)
        print(
            f"digits, {name}: {count} features, RMSE {np.sqrt(np.mean((filled - test)[hidden] ** 2)):.2f}"
        )


if __name__ == "__main__":
    main(planted, digits)
