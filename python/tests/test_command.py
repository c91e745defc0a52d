"""Python and the command line agree, and open each other's files."""

import io
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import accrete
import accrete.river
from accrete import Model

Command = Callable[..., str]


def parse(text: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(text))


def assert_same(ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    pd.testing.assert_frame_equal(
        ours[theirs.columns], theirs, check_exact=True, check_dtype=False
    )


def rows_for(learner: accrete.Learner, table: pd.DataFrame) -> pd.DataFrame:
    """Returns more rows than one table of a file holds."""
    if learner.name == "topics":
        random = np.random.default_rng(0)
        themes = ["star moon orbit comet planet", "army sword battle siege general"]
        texts = [" ".join(random.choice(themes[i % 2].split(), 9)) for i in range(1100)]
        return pd.DataFrame({"text": texts})
    rows = pd.concat([table] * 3, ignore_index=True)
    if learner.has_target:
        return rows
    # Two regimes, or any two programs would agree on one cluster.
    return rows.drop(columns="y").assign(x2=rows.x2 + 20 * (rows.index // 100 % 2))


# The forecaster needs times, and answers only for later ones.
@pytest.mark.parametrize("name", sorted(accrete.learners().keys() - {"forecast"}))
def test_every_learner_agrees(
    name: str, table: pd.DataFrame, command: Command, tmp_path: Path
) -> None:
    learner = accrete.learners()[name]
    rows = rows_for(learner, table)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    settings = {"learner": name, "seed": 7, "batch": 50} | (
        {"target": "y"} if learner.has_target else {}
    )
    flags = [f"--{key}={value}" for key, value in settings.items()]
    command("learn", "rows.csv", "--model=theirs.acc", *flags)
    theirs = parse(command("predict", "rows.csv", "--model=theirs.acc"))
    assert theirs.iloc[:, 0].nunique() > 1

    model = Model(**settings).learn(rows)
    assert_same(model.predict(rows), theirs)
    assert_same(Model.load(tmp_path / "theirs.acc").predict(rows), theirs)
    model.save(tmp_path / "ours.acc")
    assert_same(parse(command("predict", "rows.csv", "--model=ours.acc")), theirs)
    assert model.inspect() == json.loads(command("inspect", "ours.acc", "--json"))


def test_a_path_gives_the_same_bytes(
    table: pd.DataFrame, command: Command, tmp_path: Path
) -> None:
    path = tmp_path / "rows.csv"
    table.to_csv(path, index=False)
    command("learn", path, "--target=y", "--model=theirs.acc")
    model = Model(target="y").learn(path)
    model.save(tmp_path / "ours.acc")
    assert (tmp_path / "ours.acc").read_bytes() == (
        tmp_path / "theirs.acc"
    ).read_bytes()
    scores = json.loads(command("eval", path, "--model=theirs.acc", "--json"))
    assert model.evaluate(path) == model.evaluate(table) == scores["metrics"]


def test_predictions_before_learning_agree(
    table: pd.DataFrame, command: Command, tmp_path: Path
) -> None:
    table.to_csv(tmp_path / "rows.csv", index=False)
    log = tmp_path / "log.jsonl"
    flags = ["--predictions", log, "--output-format=jsonl"]
    command("learn", "rows.csv", "--target=y", *flags)
    theirs = [json.loads(line) for line in log.read_text().splitlines()]

    bulk = Model(target="y").predict_then_learn(table)
    assert bulk.p_up[1:].tolist() == [row["p_up"] for row in theirs[1:]]

    one_by_one, labels = accrete.river.Classifier(), []
    for x in table.to_dict("records"):
        y = x.pop("y")
        labels.append(one_by_one.predict_one(x))
        one_by_one.learn_one(x, y)
    assert labels == [row["prediction"] for row in theirs]


def test_single_precision_agrees(command: Command, tmp_path: Path) -> None:
    rows = np.random.default_rng(0).normal(size=(100, 3)).astype(np.float32)
    np.save(tmp_path / "rows.npy", rows)
    command("learn", "rows.npy", "--learner=gp", "--target=2", "--model=m.acc")
    ours = Model("gp", target=2).learn(rows).predict(rows)
    assert_same(
        pd.DataFrame(ours), parse(command("predict", "rows.npy", "--model=m.acc"))
    )


@pytest.mark.filterwarnings("ignore:.*sampled")
def test_shift_agrees(table: pd.DataFrame, command: Command, tmp_path: Path) -> None:
    a, b = table[:200], table[200:].assign(colour="red")
    a.to_csv(tmp_path / "a", index=False)
    b.to_csv(tmp_path / "b", index=False)
    ours = accrete.shift(a, b, sample=100, seed=3, ignore="y")
    flags = ["--sample=100", "--seed=3", "--ignore=y", "--json"]
    assert ours == json.loads(command("shift", "a", "b", *flags))
    assert ours["p_value"] < 0.05
    assert ours["columns"][0]["column"] == "colour"


def test_match_agrees(command: Command, tmp_path: Path) -> None:
    random = np.random.default_rng(0)
    truth = 10 * random.normal(size=(6, 4))
    held = [random.permutation(6)[:4] for _ in range(5)]
    sites = [truth[rows] + random.normal(0, 0.1, (4, 4)) for rows in held]
    for i, site in enumerate(sites):
        np.save(tmp_path / f"{i}.npy", site)
    theirs = parse(command("match", *(f"{i}.npy" for i in range(5))))

    frames = [pd.DataFrame(site) for site in sites]
    frames[1] = frames[1].iloc[:, ::-1]
    for ours in accrete.match(sites), accrete.match(frames):
        np.testing.assert_array_equal(ours.means, theirs.iloc[:, 2:])
        np.testing.assert_array_equal(ours.sites, theirs.sites)
        for rows, components in zip(held, ours.assignments, strict=True):
            np.testing.assert_allclose(ours.means[components], truth[rows], atol=0.5)

    mirrored = accrete.match([truth, -truth], either_sign=True, noise=0.1)
    assert (mirrored.signs[0] == -mirrored.signs[1]).all()


def test_the_versions_agree(command: Command) -> None:
    assert command("--version") == f"accrete version v{accrete.__version__}\n"


def test_help_comes_from_the_catalog(command: Command) -> None:
    usage = command("learn", "--help")
    for learner in accrete.learners().values():
        for param in learner.params:
            assert "--" + param.name.replace("_", "-") in usage
            assert f"{param.name}: {param.doc}" in str(learner)
