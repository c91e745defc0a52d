from datetime import timedelta

import pandas as pd
import pytest

from accrete import Model


@pytest.mark.parametrize("delay", ["36h", timedelta(days=1.5), pd.Timedelta("36h")])
def test_labels_wait_across_daylight_saving(delay: str | timedelta) -> None:
    at = pd.date_range("2025-03-27", periods=6, freq="D", tz="Europe/Berlin")
    rows = pd.DataFrame({"at": at, "shop": "a", "y": "up"})
    model = Model(target="y", time="at", sequence="shop", delay=delay).learn(rows)
    summary = model.inspect()
    assert (summary["pending"], summary["entities"]) == (2, 1)
    assert pd.Timestamp(summary["until"]) == at[-1]


def test_a_column_says_when_labels_became_known() -> None:
    rows = {"at": [1, 2, 3], "told": [9, 2, 9], "y": ["a", "b", "a"]}
    model = Model(target="y", time="at", label_time="told").learn(rows)
    assert model.inspect()["pending"] == 2
    assert list(model.predict({"at": [4]})["prediction"]) == ["b"]
