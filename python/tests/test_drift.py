import numpy as np
import pandas as pd
import pytest

from accrete import InputWarning, Model


def test_a_column_that_goes_blank_is_named() -> None:
    rows = pd.DataFrame(
        np.random.default_rng(0).normal(size=(400, 3)), columns=["a", "b", "y"]
    )
    model = Model(target="y", preset="fast").learn(rows[:300])
    broken = rows[300:].assign(a=np.nan)
    with pytest.warns(InputWarning, match='"a" blank since row 1;'):
        model.predict(broken)
    with pytest.warns(InputWarning, match='"a" blank since row 1;'):
        model.evaluate(broken)
    assert model.inspect()["changes"] == []
    with pytest.warns(InputWarning, match='"a" blank since row 301;'):
        model.learn(broken)
    assert [change["column"] for change in model.inspect()["changes"]] == ["a"]
    assert list(model.table("events")["event"]) == ["blank"]
