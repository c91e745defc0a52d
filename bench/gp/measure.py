"""The figures of docs/gp.md."""

import math
import time

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bench.arrays import Array, numbers, written
from bench.harness import (
    Model,
    Table,
    public,
    run_parts,
)

REGRESS = ("--goal", "regress")


def learn(model: Model, rows: Table, *flags: object) -> Model:
    """Keeps to 100 inducing points, unless the flags say otherwise."""
    recipe = "--learner", "gp", "--inducing", 100, "--target", rows.header[-1]
    return model.learn(*recipe, *flags, rows=rows)


def held_out(train: Table, test: Table, metric: str, *flags: object) -> float:
    return learn(Model(), train, *flags).scores(rows=test)[metric]


def banana() -> None:
    train, test = public("banana_train"), public("banana_test")
    for flags in (
        ("--batch", 100),
        ("--batch", 1),
        ("--batch", 100, "--replay", 40),
        ("--batch", 100, "--replay", 40, "--sampling", "random"),
        ("--batch", 100, "--sampling", "none"),
    ):
        print(*flags, f"accuracy {held_out(train, test, 'accuracy', *flags):.4f}")


def magnetometer() -> None:
    train, test = public("magnetometer_train"), public("magnetometer_test")
    for flags in (
        ("--batch", 1000),
        ("--batch", 1),
        ("--batch", 1000, "--inducing", 0),
        ("--batch", 1000, "--inducing", 400),
    ):
        scores = learn(Model(), train, *flags).scores(rows=test)
        print(*flags, f"RMSE {scores['rmse']:.3f}, {scores['coverage']:.3f} covered")


def five_folds(name: str) -> None:
    rows = public(name)
    for batches in (10, None):
        losses = []
        for fold in range(5):
            train, test = rows.fold(fold)
            batch = math.ceil(len(train.rows) / batches) if batches else 1
            losses.append(held_out(train.sorted_by("age"), test, "log_loss", "--batch", batch))
        print(f"--batch {batch} log loss {np.mean(losses):.4f}")


def mammographic() -> None:
    five_folds("mammographic")


def bank() -> None:
    five_folds("bank")


def growth() -> None:
    for name in "small/concrete", "field/protein", "fried", "small/phoneme":
        train, test = public(name).shuffled(0)[:2500].fold(0)
        metric = "log_loss" if name == "small/phoneme" else "rmse"
        for inducing in 100, 0:
            model = learn(Model(), train, "--inducing", inducing)
            points, score = len(model.table("inducing").rows), model.scores(rows=test)[metric]
            print(f"{name} --inducing {inducing}: {metric} {score:.3f}", end=", ")
            print(f"{points} points, {model.seconds:.1f} s", flush=True)


def peer() -> None:
    """Fits scikit-learn's exact GP, with the same kernel, to the concrete of `growth`."""
    train, test = map(numbers, public("small/concrete").shuffled(0).fold(0))
    kernel = ConstantKernel() * Matern(np.ones(train.shape[1] - 1), nu=2.5) + WhiteKernel()
    model = make_pipeline(StandardScaler(), GaussianProcessRegressor(kernel, normalize_y=True))
    start = time.process_time()
    model.fit(train[:, :-1], train[:, -1])
    seconds, errors = time.process_time() - start, model.predict(test[:, :-1]) - test[:, -1]
    print(f"RMSE {np.mean(errors**2) ** 0.5:.3f}, {seconds:.1f} s")


def wide() -> None:
    random = np.random.default_rng(0)
    x = random.normal(size=(1300, 1000))
    y = x[:, :5] @ [2, -1.5, 1, 1, 0.5] + 0.5 * random.normal(size=len(x))
    rows = written(np.column_stack([x, y]), 5)
    print(f"RMSE {held_out(rows[:1000], rows[1000:], 'rmse'):.2f}; the mean's {y.std():.2f}")


def wave(n: int, seed: int, noise: float = 0.3) -> Table:
    random = np.random.default_rng(seed)
    x = random.uniform(-3, 3, (n, 2))
    y = np.sin(2 * x[:, 0]) + np.cos(x[:, 1]) + noise * random.normal(size=n)
    return written(np.column_stack([x, y]), names="aby")


def covered(train: Table, test: Table) -> str:
    mean, _, lower, upper = numbers(learn(Model(), train, *REGRESS).predict(rows=test)).T
    y = numbers(test)[:, -1]
    share, error = np.mean((lower <= y) & (y <= upper)), np.mean((y - mean) ** 2)
    return f"{share:.3f} covered, RMSE {error**0.5:.3f}"


def coverage() -> None:
    for n in (300, 3000, 30000):
        print(n, "rows of a wave:", covered(wave(n, 1), wave(5000, 2)))
    fried = public("fried")
    print("fried:", covered(fried[:-5000], fried[-5000:]))


def matern52(a: Array, b: Array) -> Array:
    r = np.sqrt(5 * ((a[:, None] - b[None]) ** 2).sum(axis=2))
    return np.asarray((1 + r + r * r / 3) * np.exp(-r))


def exact() -> None:
    train, test = wave(200, 1), wave(500, 2)
    model = learn(Model(), train, *REGRESS, "--inducing", 200)
    prior = {row[0]: float(row[1]) for row in model.table("prior").rows}
    scales = [float(row[1]) for row in model.table("lengthscales").rows]
    mean, sd, _, _ = numbers(model.predict(rows=test)).T
    x, at = numbers(train)[:, :-1] / scales, numbers(test)[:, :-1] / scales
    signal, noise = prior["signal_sd"] ** 2, prior["noise_sd"] ** 2
    cross = signal * matern52(x, at)
    weights = np.linalg.solve(signal * matern52(x, x) + noise * np.eye(len(x)), cross)
    exact_mean = prior["mean"] + (numbers(train)[:, -1] - prior["mean"]) @ weights
    exact_sd = np.sqrt(signal + noise - (weights * cross).sum(axis=0))
    print(f"largest difference in mean {np.abs(mean - exact_mean).max():.1e}")
    print(f"largest difference in sd {np.abs(sd - exact_sd).max():.1e}")


def degenerate() -> None:
    constant = wave(1000, 1).relabelled(["7"] * 1000)
    copies = Table(constant.header, constant.rows[:1] * 1000)
    for name, rows in ("copies", copies), ("constant", constant), ("one", copies[:1]):
        answer = learn(Model(), rows, *REGRESS).predict(rows=rows[:1])
        print(name, "of 7: prediction and sd", *numbers(answer)[0, :2])


def flat() -> None:
    for batch in (1000, 1):
        model, seconds, sizes = Model(), [], []
        for part in range(10):
            learn(model, wave(10000, part), *REGRESS, "--batch", batch)
            seconds.append(f"{model.seconds:.2f}")
            sizes.append(model.path.stat().st_size)
        print("--batch", batch, "CPU seconds per 10,000 rows:", *seconds)
        print("bytes:", *sizes, f"RMSE {model.scores(rows=wave(5000, 99, 0))['rmse']:.4f}")


def forgetting() -> None:
    runs = public("magnetometer_runs")
    early, late = (
        Table(runs.header[2:], [row[2:] for row in runs.rows if (float(row[0]) >= 6) == changed])
        for changed in (False, True)
    )
    for batch in (1000, 1):
        for factor in (1, 0.99998, 0.9999) if batch > 1 else (1, 0.9999, 0.999):
            flags = "--batch", batch, "--forgetting", factor, "--inducing", 100
            model = learn(Model(), early, *flags)
            errors = np.array(model.follow(late), float) - numbers(late)[:, -1]
            print(f"--batch {batch} --forgetting {factor} RMSE {np.mean(errors**2) ** 0.5:.3f}")


def main(names: list[str]) -> None:
    on_data = banana, magnetometer, mammographic, bank, coverage, forgetting, growth, peer
    run_parts(names, *on_data, exact, degenerate, flat, wide)
