"""What the forest makes of few labels, a shift and wide tables, on real data.

These are figures of docs/lifelong.md.
"""

from collections import Counter
from itertools import pairwise, permutations
from statistics import fmean

import numpy as np
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading

from bench.forest.model import report
from bench.harness import Model, Table, public, run_parts

ANY = ("--accept", "*")


def learned(table: Table, seed: int, *flags: object) -> Model:
    target = ("--target", table.header[-1], "--goal=classify")
    return Model().learn(*target, "--seed", seed, *flags, rows=table)


def accuracy(model: Model, table: Table) -> float:
    return 100 * model.scores(*ANY, rows=table)["accuracy"]


def few_labelled(table: Table, per_class: int, seed: int) -> Table:
    """Keeps so many labels of each class, anywhere in the table."""
    seen: Counter[str] = Counter()
    labels = []
    for label in table.labels():
        seen[label] += 1
        labels.append(label if seen[label] <= per_class else "")
    return table.relabelled(labels).shuffled(seed)


def label_spreading(train: Table, test: Table) -> float:
    """Returns scikit-learn's accuracy, on standardised inputs."""
    x = scale(np.array([row[:-1] for row in train.rows + test.rows], dtype=float))
    y = [int(label) if label else -1 for label in train.labels()]
    graph = LabelSpreading(kernel="knn", n_neighbors=10, alpha=0.9, max_iter=200)
    answers = graph.fit(x[: len(y)], y).predict(x[len(y) :])
    return 100 * fmean(answers == np.array(test.labels(), dtype=int))


def labels() -> None:
    def scores(table: Table, seed: int) -> list[float]:
        rows, held = table.shuffled(seed), min(1000, len(table.rows) // 4)
        train, test = few_labelled(rows[held:][:2000], 5, 100 + seed), rows[:held]
        off, on = (learned(train, seed, f"--unlabelled={v}") for v in (False, True))
        return [accuracy(off, test), label_spreading(train, test), accuracy(on, test)]

    means = []
    for name in ["penbased", "texture", "segment", "phoneme", "mfeat_kar", "mfeat_fou"]:
        table = public(f"small/{name}")
        classes = sorted(set(table.labels()))
        table = table.relabelled(str(classes.index(label)) for label in table.labels())
        trials = (scores(table, seed) for seed in range(10, 15))
        means.append(report(f"{name}: labels alone, LabelSpreading, forest", trials))
    report("mean", means)


def gas_batches() -> dict[str, Table]:
    gas = public("small/gas")
    return {
        batch: Table(gas.header[1:], [row[1:] for row in gas.rows if row[0] == batch])
        for batch in sorted(set(gas.column("batch")))
    }


def shift() -> None:
    sizes = [25, 100]

    def scores(old: Table, new: Table, seed: int) -> list[float]:
        old, new = old.shuffled(seed), new.shuffled(seed)
        model, test, figures = learned(old, seed), new[sizes[-1] :][:500], []
        for start, end in pairwise([0, *sizes]):
            both = Table(old.header, old.rows + new.rows[:end]).shuffled(seed)
            model.learn(*ANY, rows=new[start:end])
            rivals = [learned(new[:end], seed), learned(both, seed), model]
            figures += [accuracy(rival, test) for rival in rivals]
        return figures

    print(f"new rows alone, refitted on both, continued; for {sizes} new rows")
    means = [
        report(f"batch {a} to {b}", (scores(old, new, seed) for seed in range(3)))
        for (a, old), (b, new) in pairwise(gas_batches().items())
    ]
    report("mean", means)


def adapt() -> None:
    batches = {name: rows.shuffled(0) for name, rows in gas_batches().items()}
    trained = {name: learned(rows, 0, "--adapt") for name, rows in batches.items()}
    gains = []
    for old, new in permutations(batches, 2):
        model, rows = Model(), batches[new]
        model.path.write_bytes(trained[old].path.read_bytes())
        before = accuracy(model, rows)
        after = accuracy(model.learn(*ANY, rows=rows.labelled_every(0)), rows)
        report(f"batch {old} to {new}: before, after", [[before, after]])
        gains.append(after - before)
    report("gain: mean, least, greatest", [[fmean(gains), min(gains), max(gains)]])


def posteriors() -> None:
    def scores(table: Table, rows: int, seed: int) -> list[float]:
        table = table.shuffled(seed)
        return [
            accuracy(learned(table[:rows], seed, "--preset", preset, flag), table[rows:][:700])
            for preset in ("default", "fast")
            for flag in ("--posteriors=false", "--posteriors=true")
        ]

    sets = {"golub_leukemia": 26, "mice_protein": 300, "field/splice": 300}
    sets |= {"small/mfeat_kar": 300, "small/mfeat_fou": 300, "small/gas": 300, "fashion14": 300}
    means = []
    for name, rows in sets.items():
        table = public(name)
        trials = (scores(table, rows, seed) for seed in range(4))
        means.append(report(f"{name}: default off, on; fast off, on", trials))
    report("mean", means)


def main(names: list[str]) -> None:
    run_parts(names, labels, shift, adapt, posteriors)
