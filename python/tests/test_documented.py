"""Uses the documented names that no other test does. Programs rely on them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import accrete
import accrete.sklearn
from accrete import Model


def test_keywords_reach_the_model() -> None:
    settings = {"task": "t", "numeric": ["n"], "date_order": "dmy", "max_memory": 2**26}
    assert settings.items() <= Model(target="y", **settings).inspect()["spec"].items()
    assert Model("hmm", sequence="s").inspect()["spec"]["sequence"] == "s"


def test_states_come_with_probabilities() -> None:
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"x": np.repeat([0, 9, 0, 9], 64) + random.normal(size=256)})
    model = Model("hmm")
    model.learn(rows)
    answers = model.predict(rows)
    assert np.allclose(answers.filter(like="p_").sum(axis=1), 1)
    one = model.predict({"x": 9.0})
    assert one[f"p_{one['prediction']}"] > 0.9


def test_the_catalog() -> None:
    network = accrete.learners()["mlp"]
    assert isinstance(network, accrete.Learner)
    assert "classify" in network.goals
    assert isinstance(network.merge_params[0], accrete.Parameter)
    assert "width" in [p.name for p in network.merge_params]


@pytest.mark.filterwarnings("ignore::accrete.InputWarning")
def test_a_forced_merge(table: pd.DataFrame, tmp_path: Path) -> None:
    Model(target="y").learn(table[:200]).save(tmp_path / "m.acc")
    a = Model.load(tmp_path / "m.acc").learn(table[200:300])
    b = Model.load(tmp_path / "m.acc").learn(table[300:])
    assert a.merge(b, force=True).inspect()["rows"] == 600


def test_a_strategy() -> None:
    model = Model("gp", target="y", goal="regress")
    model.learn([{"x": x, "y": -((x - 0.3) ** 2)} for x in np.linspace(0, 1, 20)])
    (point,) = model.suggest({"x": (0, 1)}, strategy="ucb")
    assert point["x"] == pytest.approx(0.3, abs=0.1)
    with pytest.raises(ValueError, match="strategy"):
        model.suggest({"x": (0, 1)}, strategy="luck")


def test_match_and_shift(table: pd.DataFrame) -> None:
    sites = [[[0.0], [5.0]], [[1.0], [6.0]]]
    matching = accrete.match(sites, noise=1, mass=0.1)
    assert isinstance(matching, accrete.Matching)
    assert matching.sites.tolist() == [2, 2]
    assert len(accrete.match(sites, noise=1, mass=1e6).means) == 4
    assert len(accrete.match(sites, noise=1, width=4).means) == 4
    found = accrete.shift(table[:50], table[50:100], permutations=19, numeric="x2")
    assert found["permutations"] == 19


def test_the_transformer_names_its_outputs(table: pd.DataFrame) -> None:
    rows = table[["x2", "x10"]]
    fitted = accrete.sklearn.Transformer().fit(rows)
    assert fitted.get_feature_names_out()[-1] == "anomaly"
    assert len(fitted.get_feature_names_out()) == fitted.transform(rows).shape[1]
