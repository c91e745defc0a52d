"""Score anomalies in public data, against scikit-learn's isolation forest.

Each row is scored before it is learned, and average precision is taken from row 500.
The forest is refitted to all earlier rows whenever they have grown by a quarter.
"""

import numpy as np
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score

from bench.arrays import Array, numbers
from bench.harness import Model, Table, public, run_parts, scratch

START = 500
ODDS = ["cardio", "pendigits", "satellite", "satimage-2"]
NAB = ["nab_ambient", "nab_ec2", "nab_machine", "nab_nyc"]


def isolation(rows: Array) -> Array:
    scores, start = [], START
    while start < len(rows):
        end = start + start // 4
        forest = IsolationForest(random_state=0).fit(rows[:start])
        scores.append(-forest.score_samples(rows[start:end]))
        start = end
    return np.concatenate(scores)


def streamed(table: Table) -> Array:
    log = scratch(".csv")
    Model().learn(table.saved(), "--predictions", log, "--ignore", "y")
    return numbers(Table.parse(log.read_text())[START:], ["anomaly"])[:, 0]


def compare(names: list[str]) -> None:
    results = []
    for name in names:
        table = public(f"anomalies/{name}")
        truth = numbers(table, ["y"])[START:, 0]
        rows = numbers(table, [c for c in table.header[:-1] if c != "timestamp"])
        scores = streamed(table), isolation(rows)
        results.append([average_precision_score(truth, s) for s in scores])
        print(name, "accrete {:.3f} isolation forest {:.3f}".format(*results[-1]), flush=True)
    print("mean accrete {:.3f} isolation forest {:.3f}".format(*np.mean(results, axis=0)))


def odds() -> None:
    compare(ODDS)


def nab() -> None:
    compare(NAB)


def alarms() -> None:
    """The share of held-out rows over each threshold."""
    for name in ("letter", "satellite", "digits", "mice_protein", "field/churn", "field/lending"):
        rows = public(name).shuffled(0)[:6000]
        half = len(rows.rows) // 2
        train, test = rows[:half], rows[half:]
        answers = Model().learn(train.saved()).predict(test.saved())
        scores = numbers(answers, ["anomaly"])
        print(name, *(f"over {t}: {np.mean(scores > t):.2%}" for t in (1, 2, 3)), flush=True)


def main(names: list[str]) -> None:
    run_parts(names, odds, nab, alarms)
