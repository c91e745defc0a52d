"""The figures of docs/lifelong.md."""

from statistics import fmean

from bench.forest.model import Forest, report
from bench.harness import (
    Table,
    generated,
    public,
    run_parts,
)

SEEDS = range(3)


def compare(title: str, train: Table, test: Table, seeds: range, *rivals: list[str]) -> None:
    def score(seed: int, flags: list[str]) -> float:
        return Forest(train, "--goal=classify", "--seed", seed, *flags).accuracy(test)

    report(title, ([score(seed, flags) for flags in rivals] for seed in seeds))


def unlabelled() -> None:
    off, on = ["--unlabelled=false"], ["--unlabelled=true"]

    def errors(seed: int) -> list[float]:
        train = generated("xor", 5020, seed).labelled_every(251)
        test = generated("xor", 1000, 100 + seed)
        return [100 - Forest(train, *flags).accuracy(test) for flags in (off, on)]

    report("xor, 20 labels: error off, on", map(errors, range(20)))
    sets = {"letter": 4000, "satellite": 2000, "weather": 3632, "outdoor": 1000}
    for name, rows in (sets | {"elec2": 9063}).items():
        # Outdoor's classes come in runs of ten, so the step must not divide that.
        train, test = public(name)[:-rows].labelled_every(21), public(name)[-rows:]
        compare(f"{name}, 5% labelled: off, on", train, test, range(6), off, on)


def shift() -> None:
    def blend(change: int, rows: int, seed: int) -> list[float]:
        stream = generated("sensor", 8000, seed)
        fresh, test = stream[change:][:rows], stream[change + 500 :][:1500]
        forest = Forest(stream[change - 2000 : change])
        old, new = forest.accuracy(test), Forest(fresh).accuracy(test)
        return [old, new, forest.teach(fresh).accuracy(test)]

    def adapt(seed: int) -> list[float]:
        stream = generated("sensor", 8000, seed)
        forest, test = Forest(stream[:3000], "--adapt"), stream[7000:]
        before, after = forest.accuracy(stream[3000:4000]), forest.accuracy(test)
        forest.teach(stream[4000:6000].labelled_every(0))
        return [before, after, forest.accuracy(test)]

    for name, change in {"shift": 4000, "no shift": 2000}.items():
        for rows in [100, 500]:
            trials = (blend(change, rows, seed) for seed in SEEDS)
            report(f"{name}, {rows} new rows: old model, new model, continued", trials)
    report("no labels: before, after, adapted", map(adapt, SEEDS))


def tasks() -> None:
    def task(name: str, rows: int, seed: int) -> Table:
        return generated(name, rows, seed).in_task(name)

    def errors(seed: int) -> list[float]:
        xor, xor_test = task("xor", 100, seed), task("xor", 1000, 200 + seed)
        xnor, xnor_test = task("xnor", 100, 100 + seed), task("xnor", 1000, 300 + seed)
        noise = xnor.relabelled(xnor.shuffled(seed).labels())
        scores = [Forest(xnor, "--task", "task").accuracy(xnor_test)]
        forest = Forest(xor, "--task", "task")
        alone = forest.accuracy(xor_test)
        scores += [forest.teach(xnor).accuracy(xnor_test), alone]
        scores += [forest.accuracy(xor_test)]
        scores += [Forest(xor, "--task", "task").teach(noise).accuracy(xor_test)]
        return [100 - score for score in scores]

    title = "error of XNOR alone, after XOR; XOR alone, after XNOR, after noise"
    report(title, map(errors, range(30)))


def returning() -> None:
    def scores(seed: int) -> list[float]:
        hits = Forest(generated("recurring", 9000, seed)).hits
        return [100 * fmean(hits[start:][:300]) for start in (0, 6000)]

    report("first 300 rows: cold, on return", map(scores, SEEDS))


def dictionaries() -> None:
    runs, images = generated("patterns", 3000, 1), public("fashion14")
    series = ["--groups", "series=t0..t39:sequence"]
    compare("patterns: plain, patches", runs[:1000], runs[1000:], SEEDS, [], series)
    grid = ["--groups", "image=p0..p195:14x14"]
    compare("fashion14: plain, patches", images[:1000], images[5000:], SEEDS, [], grid)
    for rows in [300, 1500]:
        trials = []
        for seed in SEEDS:
            needle = generated("needle", rows + 1500, seed)
            pair = [Forest(needle[:rows], f"--posteriors={v}") for v in (False, True)]
            far = [forest.accuracy(needle[rows:]) for forest in pair]
            trials.append(far + [100 * forest.running["accuracy"] for forest in pair])
        report(f"needle, {rows} rows: held out off, on; running off, on", trials)


def oblique() -> None:
    """Test-then-train on at most the first 10,000 rows of each set."""
    names = """banana_test bank digits elec2 fashion14 golub_leukemia interchanging_rbf
        keystroke letter mammographic mice_protein mocap6 orders_messy outdoor satellite
        shuttle soybean transient_chessboard weather"""
    for name in names.split():
        table = public(name)[:10_000]
        if name == "orders_messy":
            table = Table(table.header[:-1], [row[:-1] for row in table.rows])
        forests = (
            Forest(table, "--goal", "classify", "--oblique", way) for way in ("off", "learned")
        )
        report(f"{name}: axis, oblique", [[100 * fmean(f.hits) for f in forests]])


def modalities() -> None:
    train, test = public("letter")[:4000], public("letter")[-4000:]
    halves = [train.header[:8], train.header[8:16]]
    groups = ";".join(f"g{i}={','.join(half)}" for i, half in enumerate(halves))
    grouped, plain = Forest(train, "--groups", groups), Forest(train)
    for half in halves:
        forests = [Forest(train.only(half)), grouped, plain]
        scores = [forest.accuracy(test.only(half)) for forest in forests]
        report(f"only {half[0]}...: trained on it alone, grouped, not", [scores])


def main(names: list[str]) -> None:
    run_parts(names, unlabelled, shift, tasks, returning, dictionaries, oblique, modalities)
