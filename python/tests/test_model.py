import copy
import html
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import accrete
from accrete import InputWarning, Model


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learner": "oak"}, "choose from forest"),
        ({"learner": "gp", "preset": "fast"}, 'no parameter "preset"'),
        ({"learner": "gp", "inducing": -1}, "from 0 to 4096"),
        ({"goal": "guess"}, 'no goal "guess"'),
        ({"seed": -1}, "seed is -1"),
        ({"batch": 1.5}, "batch is 1.5"),
        ({"delay": 3}, "leave out delay="),
        ({"classes": [0, 1]}, "imported weights"),
    ],
)
def test_bad_settings(settings: dict[str, Any], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        Model(**settings)


def test_settings_arrive() -> None:
    model = Model("mlp", hidden=(8, 4), passes=np.int64(2), seed=2**63, ignore=[3])
    spec = model.inspect()["spec"]
    assert (spec["seed"], spec["ignore"]) == (2**63, ["3"])
    assert (spec["params"]["hidden"], spec["params"]["passes"]) == ("8,4", 2)


def test_labels_are_given_once(table: pd.DataFrame) -> None:
    with pytest.raises(ValueError, match="already"):
        Model(target="y").learn(table, table.y)
    with pytest.raises(ValueError, match="a label for each row"):
        Model("forest").learn(table, 1)
    with pytest.raises(ValueError, match="has no target"):
        Model().learn({"x": 1}, 1)
    with pytest.raises(ValueError, match='no column is named "target"'):
        Model("forest").learn({"x": 1})


def test_a_column_of_weights_is_like_sample_weight() -> None:
    x = np.linspace(0, 1, 200)
    y, w = (x * 7 % 1 < x / 2) * 1, 1 + np.arange(200) % 5
    by_column = Model("gp", row_weight="w").learn({"x": x, "w": 1000 * w}, y)
    by_array = Model("gp").learn({"x": x}, y, sample_weight=w)
    p = by_column.predict({"x": x})["p_1"]
    assert np.array_equal(p, by_array.predict({"x": x})["p_1"])

    accuracy = pytest.approx(np.average((p > 0.5) == y, weights=w))
    assert by_column.evaluate({"x": x, "w": w}, y)["accuracy"] == accuracy
    assert by_array.evaluate({"x": x}, y, sample_weight=w)["accuracy"] == accuracy
    table = by_array.thresholds({"x": x, "cost": w}, y, row_weight="cost")
    recall = table["recall"][table["threshold"] == 0.2]
    assert recall == pytest.approx([np.average(p >= 0.2, weights=w * y)])


def test_weights_count() -> None:
    rows, y, weights = [{"x": 0.0}] * 200, [0.0, 1.0] * 100, [1, 9] * 100
    bulk, single = Model("gp", goal="regress"), Model("gp", goal="regress")
    bulk.learn(rows, y, sample_weight=weights)
    for row, label, weight in zip(rows, y, weights, strict=True):
        single.learn(row, label, sample_weight=weight)
    assert bulk.predict(rows[0]) == single.predict(rows[0])
    assert bulk.predict(rows[0])["prediction"] == pytest.approx(0.9, abs=0.05)


def test_queries(table: pd.DataFrame) -> None:
    model, row = Model(target="x2").learn(table), {"y": "up"}
    wide, narrow = model.predict(row), model.predict(row, level=0.5)
    assert wide["lower"] < narrow["lower"] < narrow["upper"] < wide["upper"]
    why = model.predict(row, explain=True)
    assert why["why_columns"].startswith("y ")
    effects = sum(value for name, value in why.items() if name.startswith("effect_"))
    assert why["baseline"] + effects == pytest.approx(why["prediction"])
    assert model.inspect()["far"]["mae"] > 0
    with pytest.raises(ValueError, match="far or next"):
        model.predict(row, horizon="soon")


def test_a_copy_goes_its_own_way(table: pd.DataFrame) -> None:
    model = Model(target="y").learn(table[:200])
    twin = copy.copy(model).learn(table[200:])
    assert model.inspect()["rows"] == 200
    assert twin.predict(table).equals(model.learn(table[200:]).predict(table))


def test_bad_files(table: pd.DataFrame, tmp_path: Path) -> None:
    path = tmp_path / "m.acc"
    with pytest.raises(FileNotFoundError):
        Model.load(path)
    with pytest.raises(IsADirectoryError):
        Model.load(tmp_path)
    model = Model(target="y").learn(table)
    with pytest.raises(FileNotFoundError):
        model.save(tmp_path / "absent" / "m.acc")
    model.save(path)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(ValueError, match=r"m\.acc: the model file is damaged"):
        Model.load(path)


def test_merge(table: pd.DataFrame) -> None:
    north = Model(target="y").learn(table[:200])
    south = Model(target="y").learn(table[200:]).without_rows()
    assert south.inspect()["row_free"]
    both = Model.merge(north, south, names=["north", "south"])
    assert both.table("sites")["site"].tolist() == ["north", "south"]
    assert both.evaluate(table)["accuracy"] > 0.9
    with pytest.warns(InputWarning):
        assert north.merge(north).inspect()["rows"] == 200


def test_impute() -> None:
    random = np.random.default_rng(0)
    size = random.normal(size=600)
    whole = pd.DataFrame(
        {
            "at": pd.date_range("2025-01-01", periods=600, tz="UTC"),
            "big": size > 0,
            "size": size,
            "twice": 2 * size + random.normal(0, 0.01, 600),
            7: 3 * size + random.normal(0, 0.01, 600),
        }
    )
    model = Model().learn(whole)
    gappy = whole[:5].astype({"big": "boolean"})
    gappy.loc[1, "twice"], gappy.loc[3, "big"] = np.nan, pd.NA
    filled = model.impute(gappy)
    pd.testing.assert_frame_equal(filled, whole[:5], atol=0.1, check_dtype=False)
    assert gappy.twice.isna().sum() == 1
    assert model.impute(gappy.to_dict("records")) == filled.to_dict("records")
    assert model.impute(gappy.loc[1].to_dict()) == filled.loc[1].to_dict()
    polars = model.impute(pl.from_pandas(gappy.rename(columns=str)))
    assert polars["twice"].to_list() == filled.twice.tolist()
    assert model.impute({"size": 1.0})["twice"] == pytest.approx(2, abs=0.2)

    array = whole[["size", "twice", 7]].to_numpy()
    filled = Model().learn(array).impute([[1, np.nan, 3]])
    np.testing.assert_allclose(filled, [[1, 2, 3]], atol=0.1)


def test_impute_keeps_durations_and_ordered_categories() -> None:
    size = np.random.default_rng(0).integers(0, 3, 600)
    grades = pd.CategoricalDtype(["small", "medium", "large", "huge"], ordered=True)
    whole = pd.DataFrame(
        {
            "size": size.astype("f4"),
            "wait": pd.to_timedelta(100 + 60 * size, "s").as_unit("ms"),
            "grade": pd.Categorical.from_codes(size, dtype=grades),
            "name": pd.array(np.array(["a", "b", "c"])[size], "string"),
        }
    )
    model = Model().learn(whole)
    gappy = whole[:4].copy()
    for i in range(4):
        gappy.iloc[i, i] = None
    arrow = pa.Table.from_pandas(gappy)
    polars = pl.from_pandas(gappy).cast({"grade": pl.Enum(list(grades.categories))})
    assert model.impute(arrow).schema == arrow.schema
    assert model.impute(polars).schema == polars.schema
    assert model.impute(gappy).dtypes.equals(whole.dtypes)
    for filled in (
        model.impute(gappy),
        model.impute(arrow).to_pandas(),
        model.impute(polars).to_pandas(),
        pd.DataFrame(model.impute(gappy.to_dict("records"))),
    ):
        assert abs(filled.wait - whole.wait[:4]).max(skipna=False).total_seconds() < 20
        assert filled.wait[0] == whole.wait[0]
        assert list(filled.grade) == list(whole.grade[:4])
    assert model.impute(arrow).to_pandas().grade.dtype == grades


def test_outputs_replace_only_their_own_kind(
    table: pd.DataFrame, tmp_path: Path
) -> None:
    model = Model("mlp", target="y").learn(table)
    data, saved = tmp_path / "data.npz", tmp_path / "m.acc"
    np.savez(data, x=[1])
    for _ in range(2):
        model.save(saved)
        model.export(tmp_path / "net.npz")
        assert model.report(tmp_path / "m.html").startswith("<!doctype html>")
    for write, path in (model.save, data), (model.export, data), (model.report, saved):
        with pytest.raises(ValueError, match="would overwrite"):
            write(path)
    assert np.load(data)["x"] == [1]


def test_a_folder_with_a_blank_row(tmp_path: Path) -> None:
    (tmp_path / "site=a").mkdir()
    (tmp_path / "site=a" / "0.csv").write_text("x,y\n1,p\n,\n2,q\n")
    with pytest.warns(UserWarning, match="only separators"):
        model = Model(target="y").learn(tmp_path)
    assert {c["name"] for c in model.inspect()["columns"]} == {"x", "y", "site"}
    assert len(model.predict(tmp_path)["prediction"]) == 3
    (tmp_path / "numbers.csv").write_text("x,y\n1,0.5\n,\n2,1.5\n,\n")
    answers = Model(target="y").predict_then_learn(tmp_path / "numbers.csv")
    assert np.isfinite(answers["prediction"]).tolist() == [False, False, True, False]


def test_suggest() -> None:
    model = Model("gp", goal="regress")
    bounds = {"x": (-1, 1), 2: range(1, 4), "arm": [False, True]}
    for _ in range(20):
        (point,) = model.suggest(bounds, minimize=True)
        assert [type(value) for value in point.values()] == [float, int, bool]
        model.learn(point, (point["x"] - 0.3) ** 2)
    points = model.suggest(
        {"x": (-1, 1)}, given={2: 1, "arm": True}, minimize=True, count=2
    )
    assert len(points) == 2
    assert points[0]["x"] == pytest.approx(0.3, abs=0.15)
    with pytest.raises(ValueError, match="give a tuple"):
        model.suggest({"x": 3})


def test_suggest_by_logarithm_around_pending_trials() -> None:
    model = Model("gp", goal="regress")
    bounds = {"rate": (1e-8, 1, "log"), "units": (range(1, 1025), "log")}
    points = model.suggest(bounds, count=8)
    assert sum(point["rate"] < 1e-4 for point in points) == 4
    assert {type(point["units"]) for point in points} == {int}
    assert model.suggest(bounds, pending=points[:3]) == points[3:4]


def test_report(tmp_path: Path) -> None:
    hostile = '"><script>alert(1)</script>'
    model = Model(target=hostile).learn([{"x": 1, hostile: hostile}] * 9)
    page = model.report(tmp_path / "m.html")
    assert (tmp_path / "m.html").read_text(encoding="utf-8") == page
    assert "<script>alert" not in page
    cell = model._repr_html_()
    assert cell.count("<") == 2
    assert html.unescape(cell.split('srcdoc="')[1].split('"')[0]) == model.report()


def test_networks_come_and_go(tmp_path: Path) -> None:
    random = np.random.default_rng(0)
    weights = {
        "0.weight": random.normal(size=(5, 3)),
        "0.bias": random.normal(size=5),
        "2.weight": random.normal(size=(2, 5)),
        "2.bias": random.normal(size=2),
    }
    X = random.normal(size=(50, 3))
    hidden = np.maximum(X @ weights["0.weight"].T + weights["0.bias"], 0)
    logits = hidden @ weights["2.weight"].T + weights["2.bias"]
    model = Model("mlp", weights=weights, classes=["NA", 1])
    want = [["NA", 1][best] for best in logits.argmax(axis=1)]
    assert model.predict(X)["prediction"].tolist() == want

    model.export(tmp_path / "net.npz")
    with np.load(tmp_path / "net.npz") as exported:
        for name, tensor in weights.items():
            np.testing.assert_allclose(exported[name], tensor)
    named = Model("mlp", weights=tmp_path / "net.npz", inputs=["c", "b", "a"])
    frame = pd.DataFrame(X, columns=["c", "b", "a"])
    assert named.predict(frame).prediction.tolist() == logits.argmax(axis=1).tolist()


@pytest.mark.parametrize(
    ("sites", "message"),
    [
        ([[[1.0, np.nan]]], "NaN"),
        ([[[1.0]], [[1.0, 2.0]]], "same columns"),
        ([[1.0]], "rows by columns"),
    ],
)
def test_bad_sites(sites: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        accrete.match(sites)


def test_another_unit_is_refused_until_accepted() -> None:
    random = np.random.default_rng(1)
    dollars = pd.DataFrame(
        {"spend": random.uniform(50, 150, 200), "y": random.choice(["a", "b"], 200)}
    )
    cents = dollars.assign(spend=100 * dollars.spend)
    model = Model(target="y").learn(dollars)
    for call in model.learn, model.predict, model.evaluate:
        with pytest.raises(ValueError, match=r"about 100 times.*accept="):
            call(cents)
    with pytest.warns(InputWarning, match="taken as it is"):
        model.learn(cents, accept="spend")
    assert model.inspect()["rows"] == 400


def test_ambiguous_dates_are_refused_until_settled() -> None:
    model = Model(target="y").learn({"day": ["2024-01-20"], "y": ["a"]})
    with pytest.raises(ValueError, match="date_order="):
        model.predict({"day": "03/11/2025"})
    assert model.predict({"day": "03/11/2025"}, date_order="dmy")["prediction"] == "a"


def test_a_closing_row_of_totals_is_not_learned() -> None:
    frame = pd.DataFrame({"shop": ["a", "b", "c", "Total"], "y": [1.5, 2, 4, 7.5]})
    with pytest.warns(InputWarning, match="totals"):
        assert Model(target="y").learn(frame).inspect()["rows"] == 3
