"""Forecasts."""

import pickle

import numpy as np
import pandas as pd
import pytest

import accrete


def sales(days: int) -> pd.DataFrame:
    dates = pd.date_range("2025-01-01", periods=days)
    sale = np.random.default_rng(0).random(days) < 0.3
    weekly = 10.0 + dates.day_of_week + 20 * sale
    shops = [{"shop": "007", "y": weekly}, {"shop": "b", "y": 1000 * weekly}]
    return pd.concat(pd.DataFrame({"date": dates, "sale": sale, **s}) for s in shops)


def test_forecast() -> None:
    rows = sales(280)
    past, future = rows[rows.date < "2025-10-01"], rows[rows.date >= "2025-10-01"]
    model = accrete.Model(target="y", time="date", sequence="shop", ahead=7)
    model = pickle.loads(pickle.dumps(model.learn(past.sort_values("date"))))

    got = model.forecast(future.drop(columns="y"), quantiles=[0.9])
    assert " ".join(got.columns) == "shop date step prediction sd lower upper q0.9"
    got = got.merge(future, on=["shop", "date"])
    assert list(got.step) == 2 * [1, 2, 3, 4, 5, 6, 7]
    np.testing.assert_allclose(got.prediction, got.y, rtol=0.1)

    with pytest.warns(accrete.InputWarning, match="no value of sale"):
        assert len(model.forecast(steps=3)["prediction"]) == 6
    assert len(model.inspect()["forecast"]["ahead"]) == 7


def test_only_a_model_with_steps_ahead_forecasts() -> None:
    with pytest.raises(ValueError, match="ahead="):
        accrete.Model(target="y").forecast()
    with pytest.raises(ValueError, match="time="):
        accrete.Model(target="y", ahead=3)
