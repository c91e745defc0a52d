"""scikit-learn's random forest with its defaults: 100 trees, fitted once."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from bench.race.case import Case
from bench.race.clock import Clock
from bench.race.results import Result


def enter(method: str, case: Case) -> Result:
    x = np.array([row[:-1] for row in case.table.rows], np.float32)
    y = np.array([case.classes.index(label) for label in case.table.labels()])
    model = {"forest": RandomForestClassifier(random_state=case.seed)}[method]
    clock = Clock()
    model.fit(x[: case.taught], y[: case.taught])
    result = clock.stop()
    result.guesses = [case.classes[k] for k in model.predict(x[case.taught :])]
    return result
