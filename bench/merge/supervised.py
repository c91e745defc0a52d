"""Compares merged forests and Gaussian processes with one model of all the rows."""

import shutil

from bench.harness import (
    Model,
    Table,
    merge,
    public,
    run_parts,
)


def learn(table: Table, *flags: object) -> Model:
    return Model().learn("--target", table.header[-1], *flags, rows=table)


def running(model: Model, table: Table) -> dict[str, float]:
    """Scores a copy that predicts each row and then learns it."""
    copy = Model()
    shutil.copy(model.path, copy.path)
    pairs = zip(copy.follow(table), table.labels(), strict=True)
    return {"accuracy": sum(guess == label for guess, label in pairs) / len(table.rows)}


def show(scores: dict[str, float]) -> str:
    if "accuracy" in scores:
        return f"{100 * scores['accuracy']:.1f}%"
    return f"RMSE {scores['rmse']:.3g}, coverage {scores['coverage']:.2f}"


def models(train: Table, parts: list[Table], *flags: object) -> dict[str, Model]:
    one, sites = learn(train, *flags), [learn(part, *flags) for part in parts]
    return {
        "one model": one,
        "one, row-free": one.row_free(),
        "last site": sites[-1],
        "merged": merge(sites),
        "merged row-free": merge(site.row_free() for site in sites),
    }


def compare(title: str, train: Table, parts: list[Table], test: Table, *flags: object) -> None:
    print(title)
    for name, model in models(train, parts, *flags).items():
        cost = f"{model.seconds:.2f} s, {model.path.stat().st_size / 1e6:.2f} MB"
        print(f"  {name}: {show(model.scores(rows=test))} ({cost})", flush=True)


def forest_classes() -> None:
    train, test = public("letter")[:-4000], public("letter")[-4000:]
    compare("letter, classes split over 3", train, train.by_class(3), test)
    compare("letter, dealt over 4", train, train.dealt(4), test)
    compare("letter, dealt over 100", train, train.dealt(100), test)


def forest_others() -> None:
    for name, held_out in (
        ("satellite", 2000),
        ("soybean", 183),
        ("digits", 500),
        ("bank", 1000),
    ):
        train, test = public(name)[:-held_out], public(name)[-held_out:]
        compare(f"{name}, dealt over 4", train, train.dealt(4), test)


def forest_numbers() -> None:
    rows = public("fried")
    compare("fried, dealt over 4", rows[:16000], rows[:16000].dealt(4), rows[-4000:])
    test, *parts = public("bike_hourly").dealt(5)
    train, _ = public("bike_hourly").fold(0)
    compare("bike_hourly, dealt over 4", train, parts, test)


def forest_drift() -> None:
    """Scores the 500 rows after each of four merges, learning them as they come."""
    for name in "elec2", "interchanging_rbf":
        rows, totals = public(name), dict[str, float]()
        for end in 5300, 10600, 15900, 21200:
            for label, model in models(rows[:end], rows[:end].dealt(4)).items():
                coming = rows[end : end + 500]
                for way, scores in (
                    ("next", running(model, coming)),
                    ("far", model.scores(rows=coming)),
                ):
                    key = f"{label}, {way}"
                    totals[key] = totals.get(key, 0) + scores["accuracy"] / 4
        print(f"{name}, dealt over 4")
        for key, accuracy in totals.items():
            print(f"  {key}: {100 * accuracy:.1f}%", flush=True)


def gp_classes() -> None:
    flags = "--learner", "gp", "--inducing", 100, "--goal", "classify", "--batch", 100
    train = public("banana_train")
    compare("banana, in halves", train, train.cut(2), public("banana_test"), *flags)
    train, test = public("satellite")[:-2000], public("satellite")[-2000:]
    compare("satellite, classes split over 3", train, train.by_class(3), test, *flags)
    compare("satellite, dealt over 4", train, train.dealt(4), test, *flags)


def gp_numbers() -> None:
    flags = "--learner", "gp", "--inducing", 100, "--batch", 1000
    train, test = public("magnetometer_train"), public("magnetometer_test")
    compare("magnetometer, in quarters", train, train.cut(4), test, *flags)
    train, test = public("fried")[:16000], public("fried")[-4000:]
    compare("fried, dealt over 4", train, train.dealt(4), test, *flags)
    compare("fried, dealt over 100", train, train.dealt(100), test, *flags)


def main(names: list[str]) -> None:
    run_parts(
        names, forest_classes, forest_others, forest_numbers, forest_drift, gp_classes, gp_numbers
    )
