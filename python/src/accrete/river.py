"""Estimators for River.

Each takes the arguments of `accrete.Model`, and holds one as its attribute `model`.
A row's weight is `w`. Predictions use the horizon "next", as `accrete learn` does.
"""

import math
from collections.abc import Hashable
from typing import Any

from river import base

from accrete._engine import ABSENT
from accrete._model import Model

__all__ = ["AnomalyDetector", "Classifier", "Clusterer", "Regressor", "Transformer"]

_Row = dict[Hashable, Any]


class _Estimator:
    _defaults: tuple[tuple[str, str], ...] = ()

    def __init__(
        self, learner: str | None = None, seed: int | None = None, **params: Any
    ) -> None:
        self.learner = learner
        self.seed = seed
        self.params = params
        settings: dict[str, Any] = dict(self._defaults) | params
        self.model = Model(learner, seed=seed or 0, **settings)

    def _answer(self, x: _Row) -> dict[str, Any]:
        return self.model._engine.predict_row(x, "next")


class Classifier(_Estimator, base.Classifier):
    """Predicts any number of classes, with the lifelong forest by default.

    A label may be any hashable value. None and NaN mean that the row has none.
    """

    _defaults = (("goal", "classify"), ("target", "(target)"))

    @property
    def _multiclass(self) -> bool:
        return True

    def learn_one(self, x: _Row, y: Any, w: float = 1.0) -> None:
        self.model._engine.learn_row(x, y, None if w == 1 else w)

    def predict_one(self, x: _Row, **kwargs: Any) -> Any:
        return self.model._engine.predict_next(x)

    def predict_proba_one(self, x: _Row, **kwargs: Any) -> dict[Any, float]:
        return self.model._engine.predict_shares(x)


class Regressor(_Estimator, base.Regressor):
    """Predicts a number, with the lifelong forest by default; 0 until it has learned."""

    _defaults = (("goal", "regress"), ("target", "(target)"))

    def learn_one(self, x: _Row, y: Any, w: float = 1.0) -> None:
        self.model._engine.learn_row(x, y, None if w == 1 else w)

    def predict_one(self, x: _Row) -> float:
        return _or_zero(self.model._engine.predict_next(x))


class Transformer(_Estimator, base.Transformer):
    """Gives the latent features that a row is made of, as f0, f1 and so on."""

    _defaults = (("goal", "encode"),)

    def learn_one(self, x: _Row, w: float = 1.0) -> None:
        self.model._engine.learn_row(x, ABSENT, None if w == 1 else w)

    def transform_one(self, x: _Row) -> _Row:
        return {k: v for k, v in self._answer(x).items() if k != "anomaly"}


class AnomalyDetector(_Estimator, base.AnomalyDetector):
    """Scores how odd a row is to a learner without a target; 0 at first."""

    def __init__(
        self, learner: str | None = None, seed: int | None = None, **params: Any
    ) -> None:
        super().__init__(learner, seed, **params)
        if self.model._engine.target:
            raise ValueError("a learner with a target scores no anomalies; use another")

    def learn_one(self, x: _Row, w: float = 1.0) -> None:
        self.model._engine.learn_row(x, ABSENT, None if w == 1 else w)

    def score_one(self, x: _Row) -> float:
        return _or_zero(self._answer(x)["anomaly"])


class Clusterer(_Estimator, base.Clusterer):
    """Gives the id of a row's cluster, state or topic; 0 until there is one."""

    _defaults = (("goal", "cluster"),)

    def learn_one(self, x: _Row, w: float = 1.0) -> None:
        self.model._engine.learn_row(x, ABSENT, None if w == 1 else w)

    def predict_one(self, x: _Row) -> int:
        return int(_or_zero(self.model._engine.predict_next(x)))


def _or_zero(answer: float) -> float:
    return 0.0 if math.isnan(answer) else answer
