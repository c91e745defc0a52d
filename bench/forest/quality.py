"""The figures of docs/forest.md."""

from statistics import fmean

from sklearn import datasets, ensemble

from bench.arrays import numbers
from bench.forest.model import Forest, report
from bench.harness import (
    Table,
    public,
    run_parts,
)

SEEDS = range(3)


def streams() -> None:
    for name, delay in [("elec2", 0), ("elec2", 48), ("weather", 0), ("outdoor", 0)]:
        for preset in ["default", "fast"]:
            scores = Forest(public(name), "--delay", delay, "--preset", preset).running
            figures = [100 * scores["accuracy"], 100 * scores["repeat_accuracy"]]
            report(f"{name}, delay {delay}, {preset}: accuracy, repeat", [figures])
    for preset in ["default", "fast"]:
        scores = Forest(public("bike_hourly"), "--preset", preset).running
        figures = [scores["mae"], scores["repeat_mae"], 100 * scores["coverage"]]
        report(f"bike_hourly, {preset}: MAE, repeat, coverage", [figures])
    weather = public("weather")
    scores = Forest(weather.relabelled(weather.shuffled(0).labels())).running
    figures = [100 * scores["accuracy"], 100 * scores["majority_accuracy"]]
    report("weather, labels shuffled: accuracy, majority", [figures])


def held_out() -> None:
    for name, rows in {
        "letter": 4000,
        "letter_by_class": 4000,
        "satellite": 2000,
        "soybean": 183,
        "elec2": 9063,
        "weather": 3632,
        "outdoor": 1000,
    }.items():
        train, test = public(name)[:-rows], public(name)[-rows:]
        scores = [Forest(train, "--seed", seed).accuracy(test) for seed in SEEDS]
        report(f"{name}: mean, least", [[score, min(scores)] for score in scores])


def bundled(name: str) -> Table:
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    header = [f"x{j}" for j in range(x.shape[1])] + ["label"]
    return Table(header, [[*map(str, r), str(c)] for r, c in zip(x, y, strict=True)])


def race(table: Table, rows: int, seed: int) -> list[float]:
    table = table.shuffled(seed)
    train, test = table[:rows], table[rows : rows + 1000]
    inputs = table.header[:-1]
    batch = ensemble.RandomForestClassifier(100, random_state=seed)
    batch.fit(numbers(train, inputs), train.labels())
    ours = Forest(train, "--goal", "classify", "--seed", seed).accuracy(test)
    return [ours, 100 * batch.score(numbers(test, inputs), test.labels())]


def tables() -> None:
    """Shuffled tables: 70% of each up to 1,500 rows, and 150 rows of each."""
    named = {name: bundled(name) for name in ["iris", "wine", "breast_cancer"]}
    shared = "bank digits letter mammographic mice_protein satellite soybean weather"
    named |= {name: public(name) for name in shared.split()}
    gaps = []
    for name, table in named.items():
        most = min(1500, int(0.7 * len(table.rows)))
        for rows in sorted({min(150, most), most}):
            trials = [race(table, rows, seed) for seed in SEEDS]
            ours, batch = report(f"{name}, {rows} rows: ours, batch", trials)
            gaps.append(ours - batch)
    report(f"gap over {len(gaps)} cases: mean, worst", [[fmean(gaps), min(gaps)]])


def main(names: list[str]) -> None:
    run_parts(names, streams, held_out, tables)
