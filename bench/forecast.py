"""Forecasts beside AutoETS, LightGBM on lags and the seasonal naive forecast."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.arrays import Array
from bench.harness import Failure, Model, Table, data_file, install, run_parts, scratch, timed

SETS = {"chicago": (7, 14), "texas_sales": (12, 6), "electricity": (48, 48)}  # season, steps
ORIGINS, ETS_SEASONS, EXAMPLES, TIMED_SERIES = 8, 30, 30_000, 20
FLAGS = ("--time", "date", "--sequence", "series", "--target", "y")
STATSFORECAST = (
    "statsforecast adagio coreforecast formulaic fsspec fugue interface_meta patsy statsmodels "
    "triad utilsforecast wrapt"
)


@dataclass(frozen=True)
class Panel:
    """Series with the same dates. A forecast from an origin sees the steps before it."""

    dates: Any
    y: Array  # by step, then series
    season: int
    steps: int

    def origins(self) -> range:
        return range(len(self.y) - ORIGINS * self.steps, len(self.y), self.steps)

    def errors(self, forecast: Callable[[int], Array]) -> Array:
        """Returns each series' mean absolute error."""
        misses = [forecast(at) - self.y[at : at + self.steps] for at in self.origins()]
        return np.asarray(np.abs(misses).mean((0, 1)))

    def csv(self, start: int, stop: int) -> str:
        rows = (
            f"{date},{series},{value}\n"
            for date, values in zip(self.dates[start:stop], self.y[start:stop], strict=True)
            for series, value in enumerate(values)
        )
        return "date,series,y\n" + "".join(rows)

    def naive(self, origin: int) -> Array:
        return np.resize(self.y[origin - self.season : origin], (self.steps, self.y.shape[1]))

    def ets(self, origin: int) -> Array:
        past = self.y[max(0, origin - ETS_SEASONS * self.season) : origin]
        return np.transpose([auto_ets(series, self.season, self.steps) for series in past.T])

    def lags(self, origin: int, ahead: int) -> tuple[Array, Array]:
        """Returns each series' features for one step, and the level that they are shares of."""
        m, date = self.season, self.dates[origin + ahead]
        level = self.y[origin - m : origin].mean(0) + 1e-9
        same_place = origin + ahead % m - m
        steps = np.r_[origin - np.array([1, 2, 3, m + 1]), same_place - m * np.array([0, 1, 2, 6])]
        calendar = np.tile([ahead, date.hour, date.weekday(), date.dayofyear], (len(level), 1))
        return np.hstack([(self.y[steps.clip(0)] / level).T, calendar]), level

    def lightgbm(self, origin: int) -> Array:
        from lightgbm import LGBMRegressor

        random, features, targets = np.random.default_rng(0), [], []
        for _ in range(EXAMPLES // self.y.shape[1]):
            at = int(random.integers(3 * self.season, origin - self.steps + 1))
            ahead = int(random.integers(self.steps))
            x, level = self.lags(at, ahead)
            features.append(x)
            targets.append(self.y[at + ahead] / level)
        trees = LGBMRegressor(objective="l1", n_estimators=200, n_jobs=1, verbose=-1)
        trees.fit(np.vstack(features), np.hstack(targets))
        asked = (self.lags(origin, ahead) for ahead in range(self.steps))
        return np.array([level * trees.predict(x) for x, level in asked])


def auto_ets(series: Array, season: int, steps: int) -> Array:
    from statsforecast.models import AutoETS

    return np.asarray(AutoETS(season_length=season).forecast(series, steps)["mean"])


class Follower:
    """One model, which learns the rows up to each origin in turn."""

    def __init__(self, panel: Panel) -> None:
        self.panel, self.model, self.learned = panel, Model(), 0
        self.covered: list[float] = []

    def forecast(self, origin: int) -> Array:
        p = self.panel
        self.model.learn(*FLAGS, "--ahead", p.steps, rows=p.csv(self.learned, origin))
        self.learned = origin
        answer = Table.parse(timed("forecast", "--model", self.model.path)[0])
        middle, lower, upper = (
            np.array(answer.column(name), dtype=float).reshape(-1, p.steps).T
            for name in ("prediction", "lower", "upper")
        )
        truth = p.y[origin : origin + p.steps]
        self.covered.append(float(np.mean((lower <= truth) & (truth <= upper))))
        return middle


def accuracy() -> None:
    import pandas as pd

    ratios = []
    for name, (season, steps) in SETS.items():
        rows = pd.read_csv(data_file(f"series/{name}.csv"), parse_dates=["date"])
        wide = rows.pivot(index="date", columns="series", values="y")
        panel = Panel(wide.index, wide.to_numpy(float), season, steps)
        follower, naive = Follower(panel), panel.errors(panel.naive)
        ours, ets, trees = (
            float(np.mean(panel.errors(forecast) / naive))
            for forecast in (follower.forecast, panel.ets, panel.lightgbm)
        )
        ratios.append(ours / min(1, ets, trees))
        print(
            f"{name}: {ours:.3f} against ETS {ets:.3f} and LightGBM {trees:.3f},",
            f"{ratios[-1]:.3f} of the best; {np.mean(follower.covered):.1%} covered",
            flush=True,
        )
    mean = float(np.exp(np.log(ratios).mean()))
    print(f"geometric mean {mean:.3f}")
    if mean > 0.98 or max(ratios) > 1.08:
        raise Failure("the target is a mean of at most 0.98, and no set above 1.08")


def speed() -> None:
    """AutoETS fits each series apart, so its time is scaled up from a few."""
    random, size, steps = np.random.default_rng(0), 1000, np.arange(1000)
    weekly = 1 + random.uniform(-0.3, 0.3, (7, size))[steps % 7]
    level = np.exp(random.uniform(0, 7, size) + random.normal(0, 0.01, (size, size)).cumsum(0))
    y = (level * weekly * random.lognormal(0, 0.1, (size, size))).round(3)
    path, model = scratch(".csv"), Model()
    path.write_text(Panel(np.datetime64("2022-01-01") + steps, y, 7, 14).csv(0, size))
    ours = model.learn(path, *FLAGS, "--ahead", 14).seconds
    ours += timed("forecast", "--model", model.path)[1]
    auto_ets(y[:50, 0], 7, 14)  # so that importing it is not timed
    start = time.process_time()
    for series in y.T[:TIMED_SERIES]:
        auto_ets(series, 7, 14)
    theirs = (time.process_time() - start) * size / TIMED_SERIES
    print(f"{size} series of {size} steps: {ours:.0f} CPU s against {theirs:.0f} for AutoETS")
    if ours > theirs:
        raise Failure("the target is less time than AutoETS")


def main(words: list[str]) -> None:
    install("lightgbm", "pandas", "tqdm")
    install("--no-deps", *STATSFORECAST.split())
    run_parts(words, accuracy, speed)
