"""LightGBM and CatBoost, refitted on all the rows whose labels have arrived."""

import warnings
from collections.abc import Callable
from typing import Any

from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor

from bench.field import peers
from bench.field.inputs import Inputs
from bench.race.case import Case
from bench.race.clock import Clock
from bench.race.results import Result
from bench.race.schedule import Schedule


def lightgbm(data: Inputs, known: int) -> tuple[Any, Any]:
    x = data.for_trees(known, 1000)
    model = (LGBMClassifier if data.classify else LGBMRegressor)(n_jobs=1, verbose=-1)
    return model.fit(x[:known], data.labels[:known]), x


def catboost(data: Inputs, known: int) -> tuple[Any, Any]:
    x = data.for_trees(known, 300)
    model = (CatBoostClassifier if data.classify else CatBoostRegressor)(
        cat_features=list(x.select_dtypes("category")),
        thread_count=1,
        allow_writing_files=False,
        verbose=False,
    )
    return model.fit(x[:known], data.labels[:known]), x


METHODS: dict[str, tuple[Callable[[Inputs, int], tuple[Any, Any]], Schedule]] = {
    "often": (lightgbm, Schedule(0.5, 200)),
    "seldom": (lightgbm, Schedule(0.5, 1000)),
    "stopped": (peers.lightgbm, Schedule(0.5, 500)),
    "catboost": (catboost, Schedule(0.5)),  # a fit takes seconds, however few the rows
    "short": (peers.catboost, Schedule(0.5, 1000)),
}


def enter(method: str, case: Case) -> Result:
    """Until there is a model, the answers are those of the labels alone."""
    warnings.simplefilter("ignore")
    fit, schedule = METHODS[method]
    data = Inputs.read(case.table.saved(), bool(case.classes))
    (guesses, chances), clock = case.priors(), Clock(case.limit)
    for known, rows in schedule.fits(case):
        clock.check()
        if len(set(data.labels[:known])) == 1:
            continue
        model, x = fit(data, known)
        if case.classes:
            shares, codes = model.predict_proba(x[rows]), model.classes_.astype(int)
            guesses[rows] = [case.classes[code] for code in codes[shares.argmax(axis=1)]]
            chances[rows] = (shares * (data.labels[rows, None] == codes)).sum(axis=1).tolist()
        else:
            guesses[rows] = map(str, model.predict(x[rows]).tolist())
    result = clock.stop()
    result.guesses, result.chances = guesses, chances
    return result
