import datetime
import pickle
from typing import Any

import pandas as pd
import pytest

from accrete import Model


def day(number: int, label: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "at": pd.Timestamp(2025, 3, number) + pd.to_timedelta(range(24), "h"),
            "user_id": [100 * number + hour for hour in range(24)],
            "size": [hour / 7 for hour in range(24)],
            "y": [label, "kept"] * 12,
        }
    )


@pytest.mark.parametrize(
    "naming",
    [
        {"rows": day(1, "secret")},
        {"numbers": (None, 24)},
        {"until": datetime.date(2025, 3, 1)},
        {"where": {"user_id": range(100, 124)}},
    ],
)
def test_forgetting_a_day_removes_its_class(naming: dict[str, Any]) -> None:
    model = Model(target="y", preset="fast").learn(day(1, "secret")).learn(day(2, "b"))
    assert model.forget(**naming, dry_run=True)["removed"] == 24
    assert b"secret" in pickle.dumps(model)
    assert model.forget(**naming)["kept"] == 24
    assert b"secret" not in pickle.dumps(model)
    assert model.classes == ["b", "kept"]


@pytest.mark.parametrize(
    "naming", [{}, {"numbers": (0, 5)}, {"where": {"user_id": None}}, {"since": ""}]
)
def test_forgetting_needs_rows_that_can_be_found(naming: dict[str, Any]) -> None:
    with pytest.raises(ValueError, match=r"give|count"):
        Model(target="y").learn(day(1, "a")).forget(**naming)
