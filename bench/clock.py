"""The figures of docs/time.md."""

import bisect
import itertools
import json
from datetime import datetime, timedelta
from statistics import fmean
from typing import Any, NamedTuple

from bench.field.protocol import summarise
from bench.harness import (
    BINARY,
    Model,
    Table,
    accrete,
    install,
    public,
    run_parts,
    scratch,
    weighed,
)

BLOCKS = 8


class Stream(NamedTuple):
    name: str
    time: str
    entity: str
    delay: str = ""  # only streams of classes have one here


STREAMS = [
    Stream("field/texas_homes", "month", "city"),
    Stream("series/texas_sales", "date", "series"),
    Stream("series/chicago", "date", "series"),
    Stream("field/flights", "departs", "carrier", "3h"),
    Stream("field/flights", "departs", "tailnum", "3h"),
]


def blocks(rows: int) -> list[tuple[int, int]]:
    """Cuts the last 40% of a stream into equal parts."""
    first = rows * 3 // 5
    return list(itertools.pairwise(first + (rows - first) * k // BLOCKS for k in range(BLOCKS + 1)))


def loss(answers: list[float], table: Table, classify: bool) -> float:
    """Scores the last rows. An answer for a class is the probability of yes."""
    pairs = zip(answers, table.labels()[-len(answers) :], strict=True)
    if classify:
        return summarise([p if y == "yes" else 1 - p for p, y in pairs], True)
    return sum(abs(answer - float(y)) for answer, y in pairs) / len(answers)


def forest(table: Table, stream: Stream, first: int, *flags: str) -> tuple[list[float], float]:
    log, delay = scratch(".csv"), ["--delay", stream.delay] if stream.delay else []
    model = Model().learn(
        table.saved(), "--target", table.header[-1], "--time", stream.time, "--predictions", log,
        *delay, *flags,
    )  # fmt: skip
    answers = Table.parse(log.read_text()).column("p_yes" if stream.delay else "prediction")
    return [float(answer) for answer in answers[first:]], model.seconds


def lagged(table: Table, stream: Stream) -> tuple[Any, Any, Any]:
    """Returns the inputs that an analyst would make, the labels, and the times."""
    import pandas as pd

    rows = pd.read_csv(table.saved(), parse_dates=[stream.time])
    at, y = rows.pop(stream.time).dt.as_unit("ns"), rows.pop(table.header[-1])
    y = (y == "yes").astype(float) if stream.delay else y
    who = rows[stream.entity].fillna("")
    for name in rows.select_dtypes("number"):
        rows[f"{name} last"] = rows[name].groupby(who).shift()
        rows[f"{name} change"] = rows[name] - rows[f"{name} last"]
    rows["gap"] = at.groupby(who).diff().dt.total_seconds()
    rows["hour"], rows["weekday"], rows["month"] = at.dt.hour, at.dt.weekday, at.dt.month
    past = pd.DataFrame({"at": at + pd.Timedelta(stream.delay or 0), "who": who})
    for lag in (1, 2, 3, 7, 12, 14):
        past[f"lag {lag}"] = y.groupby(who).shift(lag - 1)
    for span in (7, 28, len(y)):
        past[f"mean {span}"] = y.groupby(who).rolling(span, min_periods=1).mean().droplevel(0)
    asked = pd.DataFrame({"at": at, "who": who})
    known = pd.merge_asof(asked, past, on="at", by="who", allow_exact_matches=False)
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
    return rows.join(known.drop(columns=["at", "who"])), y, at


def lightgbm(table: Table, stream: Stream) -> list[float]:
    import lightgbm as lgb
    import pandas as pd

    x, y, at = lagged(table, stream)
    objective = "binary" if stream.delay else "l2"
    params = {"objective": objective, "verbose": -1, "num_threads": 1}
    answers = []
    for start, end in blocks(len(y)):
        known = at + pd.Timedelta(stream.delay or 0) < at[start]
        answers += list(lgb.train(params, lgb.Dataset(x[known], y[known])).predict(x[start:end]))
    return answers


def histories() -> None:
    install("pandas", "lightgbm")
    print("| Stream | By | LightGBM on lags | Forest | With `--sequence` | CPU |")
    for stream in STREAMS:
        table = public(stream.name)
        first = len(table.rows) * 3 // 5
        plain, before = forest(table, stream, first)
        kept, after = forest(table, stream, first, "--sequence", stream.entity)
        answers = [lightgbm(table, stream), plain, kept]
        losses = " | ".join(f"{loss(a, table, bool(stream.delay)):.4g}" for a in answers)
        print(f"| {stream.name} | {stream.entity} | {losses} | {after / before:.1f} |", flush=True)


def precision(answers: list[str], labels: list[str]) -> str:
    """Returns the average precision of the last rows."""
    pairs = zip(answers, labels[-len(answers) :], strict=True)
    ranked = [y == "1" for _, y in sorted(pairs, key=lambda pair: -float(pair[0] or 0))]
    ranks = [rank for rank, hit in enumerate(ranked, 1) if hit]
    return f"{fmean(hits / rank for hits, rank in enumerate(ranks, 1)):.3f}"


def running(*delay: str) -> None:
    table, log = public("flights_rare"), scratch(".csv")
    flags = ["--target", "y", "--time", "ts", "--predictions", log, "--json", *delay]
    summary = json.loads(accrete("learn", table.saved(), *flags))
    answers = Table.parse(log.read_text()).column("p_1")[len(table.rows) * 3 // 5 :]
    shown = {
        name: summary[name]["average_precision"] for name in ("metrics", "far") if name in summary
    }
    print(f"summary {shown}; last 40% {precision(answers, table.labels())}")


def undelayed() -> None:
    running()


def delayed() -> None:
    running("--delay", "3d")


def withheld() -> None:
    """A model without a clock predicts each block, knowing only rows 3 days older than that."""
    table, model, learned, answers = public("flights_rare"), Model(), 0, []
    times = [datetime.fromisoformat(text) for text in table.column("ts")]
    for start, end in blocks(len(times)):
        known = bisect.bisect_left(times, times[start] - timedelta(days=3))
        model.learn(table[learned:known].saved(), "--target", "y")
        learned = known
        answers += model.predict(table[start:end].labelled_every(0).saved()).column("p_1")
    print(f"last 40% {precision(answers, table.labels())}")


def entities() -> None:
    """Learns a million rows, each of another entity."""
    rows = [[str(i), f"c{i}", str(i % 7), str(i % 7 // 4)] for i in range(1_000_000)]
    path = Table(["step", "who", "x", "y"], rows).saved()
    flags = ["--target", "y", "--time", "step", "--sequence", "who", "--preset", "fast"]
    output, peak = weighed(BINARY, "learn", path, *flags, "--json")
    summary = json.loads(output)
    print(f"{summary['entities']} kept, in a model of {summary['bytes'] / 2**20:.0f} MiB;", end=" ")
    print(f"the process took {peak:.0f} MiB")


def main(words: list[str]) -> None:
    run_parts(words, histories, undelayed, delayed, withheld, entities)
