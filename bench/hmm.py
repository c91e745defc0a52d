"""Measures the hmm learner through the accrete binary."""

import itertools
from statistics import median

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from bench.harness import Model, Table, merge, public, run_parts, timed


class Sequences:
    """A file whose first column names the sequence and whose last is the true state."""

    def __init__(self, header: list[str], rows: list[list[str]]) -> None:
        self.header, self.rows = header, rows
        self.path = Table(header, rows).saved()

    def apart(self, skip: int = 0) -> list["Sequences"]:
        groups = itertools.groupby(self.rows, key=lambda row: row[0])
        return [Sequences(self.header, list(rows)[skip:]) for _, rows in groups]

    def learn(self, *flags: object) -> Model:
        columns = ["--sequence", self.header[0], "--ignore", self.header[-1]]
        return Model().learn(self.path, "--learner", "hmm", *columns, *flags)

    def score(self, model: Model) -> str:
        found = model.predict(self.path).column("prediction")
        index = adjusted_rand_score([row[-1] for row in self.rows], found)
        states = len(model.table("components").rows)
        return f"{index:.2f} ({states} states)"

    def compare(self, title: str, *flags: object, skip: int = 0) -> None:
        parts = self.apart(skip)
        sites = [part.learn(*flags) for part in parts]
        pooled = Sequences(self.header, [row for part in parts for row in part.rows])
        print(
            f"{title}: merged {self.score(merge(sites))},",
            f"row-free {self.score(merge([site.row_free() for site in sites]))},",
            f"pooled {self.score(pooled.learn(*flags))}",
            flush=True,
        )


def mocap6() -> Sequences:
    table = public("mocap6")
    return Sequences(table.header, table.rows)


def plant(states: int, columns: int, sequences: int, length: int) -> Sequences:
    """In each state, every column returns to its own level at its own pace."""
    random = np.random.default_rng(1)
    levels = 2 * random.normal(size=(states, columns))
    paces = random.uniform(-0.5, 0.9, size=(states, columns))
    rows = []
    for sequence in range(sequences):
        k, x = int(random.integers(states)), np.zeros(columns)
        for _ in range(length):
            if random.random() < 1 / 40:
                k = (k + int(random.integers(1, states))) % states
            x = levels[k] + paces[k] * (x - levels[k]) + random.normal(size=columns)
            rows.append([f"take{sequence}", *(f"{v:.4f}" for v in x), f"s{k}"])
    return Sequences(["take", *(f"x{j}" for j in range(columns)), "truth"], rows)


def mocap() -> None:
    data = mocap6()
    for seed in range(5):
        data.compare(f"seed {seed}", "--seed", seed)
    for skip in (3, 7, 12):
        data.compare(f"without each sequence's first {skip} rows", skip=skip)
    for emission in ("autoregressive", "gaussian"):
        data.compare(emission, "--emission", emission)


def peer() -> None:
    """Fits scikit-learn's Gaussian mixture to mocap6, telling it the number of actions."""
    rows = mocap6().rows
    x, truth = np.array([row[1:-1] for row in rows], dtype=float), [row[-1] for row in rows]
    mixtures = [GaussianMixture(len(set(truth)), random_state=seed) for seed in range(5)]
    print(*(f"{adjusted_rand_score(truth, m.fit_predict(x)):.2f}" for m in mixtures))


def speed() -> None:
    data = mocap6()
    parts = data.apart()
    for flags in ([], ["--window", "1024"]):
        trials = []
        for _ in range(11):
            sites = [part.learn(*flags) for part in parts]
            seconds, merging = [site.seconds for site in sites], merge(sites).seconds
            pooling, idle = data.learn(*flags).seconds, timed("--help")[1]
            trials.append((pooling, sum(seconds) + merging, max(seconds) + merging, idle))
        pooled, total, slowest, start = map(median, zip(*trials, strict=True))
        print(
            f"{' '.join(flags) or 'defaults'}: pooled {pooled:.3f} s;",
            f"all sites and the merge {total:.3f} s ({pooled / total:.2f}x);",
            f"slowest site and the merge {slowest:.3f} s ({pooled / slowest:.2f}x);",
            f"starting a process {start:.3f} s",
        )


def planted() -> None:
    for states, columns, sites, length in [
        (3, 2, 4, 200),
        (8, 6, 10, 500),
        (20, 12, 20, 1000),
        (6, 60, 5, 500),
    ]:
        title = f"{states} states, {columns} columns, {sites} sites of {length} rows"
        plant(states, columns, sites, length).compare(title)


def stream() -> None:
    for length in (10_000, 100_000):
        data = plant(8, 6, 1, length)
        model = data.learn()
        print(
            f"{length} rows: {length / model.seconds:.0f} a second,",
            f"{model.path.stat().st_size} bytes, {data.score(model)}",
        )


def main(names: list[str]) -> None:
    run_parts(names, mocap, peer, speed, planted, stream)
