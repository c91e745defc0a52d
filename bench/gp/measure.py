"""Measures the figures of docs/gp.md and docs/suggest.md through the binary.

Name the cases to run, or none for all. ACCRETE names the binary.
"""

import math
import resource
import sys
from collections.abc import Callable

import numpy as np

from harness import Array, Rows, accrete, model, parse, public

REGRESS = ("--goal", "regress")


def held_out(train: Rows, test: Rows, metric: str, *flags: object) -> float:
    with model(*flags) as m:
        m.learn(train)
        return m.score(test, metric)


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
        ("--batch", 1000, "--inducing", 300),
    ):
        print(*flags, f"RMSE {held_out(train, test, 'rmse', *flags):.3f}")


def five_folds(name: str) -> None:
    rows = public(name)
    folds = np.arange(len(rows.cells)) % 5
    for batches in (10, None):
        losses = []
        for fold in range(5):
            train = rows[folds != fold]
            train = train[
                np.argsort(train.cells[:, rows.names.index("age")], kind="stable")
            ]
            batch = math.ceil(len(train.cells) / batches) if batches else 1
            losses.append(
                held_out(train, rows[folds == fold], "log_loss", "--batch", batch)
            )
        print(f"--batch {batch} log loss {np.mean(losses):.4f}")


def wave(n: int, seed: int, noise: float = 0.3) -> Rows:
    random = np.random.default_rng(seed)
    x = random.uniform(-3, 3, (n, 2))
    y = np.sin(2 * x[:, 0]) + np.cos(x[:, 1]) + noise * random.normal(size=n)
    return Rows(["a", "b", "y"], np.column_stack([x, y]))


def covered(train: Rows, test: Rows) -> str:
    with model(*REGRESS) as m:
        m.learn(train)
        mean, _, lower, upper = m.predict(test).T
    y = test.cells[:, -1]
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
    with model(*REGRESS, "--inducing", 200) as m:
        m.learn(train)
        prior, scales = m.table("prior"), list(m.table("lengthscales").values())
        mean, sd, _, _ = m.predict(test).T
    x, at = train.cells[:, :-1] / scales, test.cells[:, :-1] / scales
    signal, noise = prior["signal_sd"] ** 2, prior["noise_sd"] ** 2
    cross = signal * matern52(x, at)
    weights = np.linalg.solve(signal * matern52(x, x) + noise * np.eye(len(x)), cross)
    exact_mean = prior["mean"] + (train.cells[:, -1] - prior["mean"]) @ weights
    exact_sd = np.sqrt(signal + noise - (weights * cross).sum(axis=0))
    print(f"largest difference in mean {np.abs(mean - exact_mean).max():.1e}")
    print(f"largest difference in sd {np.abs(sd - exact_sd).max():.1e}")


def degenerate() -> None:
    constant = wave(1000, 1)
    constant.cells[:, -1] = 7
    copies = constant[np.zeros(1000, dtype=np.intp)]
    for name, rows in ("copies", copies), ("constant", constant), ("one", copies[:1]):
        with model(*REGRESS) as m:
            m.learn(rows)
            print(name, "of 7: prediction and sd", *m.predict(rows[:1])[0, :2])


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def flat() -> None:
    for batch in (1000, 1):
        with model(*REGRESS, "--batch", batch) as m:
            seconds, sizes = [], []
            for part in range(10):
                start = processor_seconds()
                m.learn(wave(10000, part))
                seconds.append(f"{processor_seconds() - start:.2f}")
                sizes.append(m.path.stat().st_size)
            print("--batch", batch, "CPU seconds per 10,000 rows:", *seconds)
            print("bytes:", *sizes, f"RMSE {m.score(wave(5000, 99, 0), 'rmse'):.4f}")


def forgetting() -> None:
    runs = public("magnetometer_runs")
    rows, late = Rows(runs.names[2:], runs.cells[:, 2:]), runs.cells[:, 0] >= 6
    for batch in (1000, 1):
        for factor in (1, 0.99998, 0.9999) if batch > 1 else (1, 0.9999, 0.999):
            with model("--batch", batch, "--forgetting", factor) as m:
                m.learn(rows[~late])
                journal = m.path.with_suffix(".csv")
                m.learn(rows[late], "--predictions", journal)
                errors = parse(journal.read_text()).cells[:, 0] - rows.cells[late, -1]
            rmse = np.mean(errors**2) ** 0.5
            print(f"--batch {batch} --forgetting {factor} RMSE {rmse:.3f}")


def branin_regret(strategy: str, seed: int) -> float:
    least = 0.397887
    best = math.inf
    with model(*REGRESS, "--seed", seed) as m:
        for _ in range(40):
            search = ("--bounds", "a=-5:10,b=0:15", "--minimize", "--seed", seed)
            text = accrete(
                "suggest", "--model", m.path, *search, "--strategy", strategy
            )
            a, b = parse(text).cells[0]
            valley = b - 5.1 / (4 * math.pi**2) * a * a + 5 / math.pi * a - 6
            y = valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(a) + 10
            m.learn(Rows(["a", "b", "y"], np.array([[a, b, y]])))
            best = min(best, y)
    return best - least


def branin() -> None:
    for strategy in ("ei", "ucb", "thompson"):
        regrets = [branin_regret(strategy, seed) for seed in range(10)]
        print(strategy, f"regret: median {np.median(regrets):.5f}", end=", ")
        print(f"worst {max(regrets):.5f}")


CASES: dict[str, Callable[[], None]] = {
    "banana": banana,
    "magnetometer": magnetometer,
    "mammographic": lambda: five_folds("mammographic"),
    "bank": lambda: five_folds("bank"),
    "coverage": coverage,
    "exact": exact,
    "degenerate": degenerate,
    "flat": flat,
    "forgetting": forgetting,
    "branin": branin,
}

if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        began = processor_seconds()
        print(f"# {case}")
        CASES[case]()
        print(f"({processor_seconds() - began:.1f} s of CPU)", flush=True)
