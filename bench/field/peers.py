"""LightGBM, CatBoost and a linear model, set up as a careful user would."""

import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor, early_stopping
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import OneHotEncoder

from bench.field.inputs import Inputs
from bench.field.protocol import Score, blocks, summarise


def linear(data: Inputs, known: int) -> tuple[Any, Any]:
    seen = data.numbers[:known]
    scaled = ((data.numbers - seen.mean()) / (seen.std() + 1e-9)).fillna(0).clip(-8, 8)
    parts = [*data.words(known, 30_000), sparse.csr_matrix(scaled.to_numpy(float))]
    if data.categories.shape[1]:
        encoder = OneHotEncoder(handle_unknown="ignore").fit(data.categories[:known])
        parts.append(encoder.transform(data.categories))
    x: Any = sparse.hstack(parts, format="csr")
    model = LogisticRegression(max_iter=150) if data.classify else Ridge(alpha=5)
    return model.fit(x[:known], data.labels[:known]), x


def lightgbm(data: Inputs, known: int) -> tuple[Any, Any]:
    """The latest tenth of the rows chooses the number of trees, and then all are used."""
    x, y, split = data.for_trees(known, 1000), data.labels, known * 9 // 10
    model = (LGBMClassifier if data.classify else LGBMRegressor)(
        n_estimators=600, learning_rate=0.06, colsample_bytree=0.8, reg_lambda=1, n_jobs=1
    ).set_params(verbose=-1)
    held = np.arange(split, known)
    if data.classify:
        held = held[np.isin(y[held], y[:split])]
    stop = early_stopping(30, verbose=False)
    model.fit(x[:split], y[:split], eval_set=[(x.iloc[held], y[held])], callbacks=[stop])
    model.set_params(n_estimators=max(10, model.best_iteration_))
    return model.fit(x[:known], y[:known]), x


def catboost(data: Inputs, known: int) -> tuple[Any, Any]:
    x = data.for_trees(known, 300)
    model = (CatBoostClassifier if data.classify else CatBoostRegressor)(
        iterations=300,
        learning_rate=0.1,
        cat_features=list(x.select_dtypes("category")),
        one_hot_max_size=10,
        max_ctr_complexity=1,
        thread_count=1,
        allow_writing_files=False,
        verbose=False,
    )
    return model.fit(x[:known], data.labels[:known]), x


def score(data: Inputs, fit: Callable[[Inputs, int], tuple[Any, Any]]) -> Score:
    start, outcomes = time.process_time(), []
    for known, end in blocks(len(data.labels)):
        outcomes += data.outcomes(*fit(data, known), slice(known, end))
    return Score(summarise(outcomes, data.classify), time.process_time() - start)


def scores(path: Path, classify: bool) -> dict[str, Score]:
    with warnings.catch_warnings(action="ignore"):
        data = Inputs.read(path, classify)
        return {fit.__name__: score(data, fit) for fit in (linear, lightgbm, catboost)}
