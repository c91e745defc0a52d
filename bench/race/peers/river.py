"""River's learners, with their defaults and the preprocessing that its docs call for."""

from typing import Any

from river import dummy, ensemble, forest, preprocessing, tree

from bench.race.case import Case, Step
from bench.race.clock import Clock
from bench.race.results import Result


def classifier(method: str, case: Case) -> Any:
    nominal = [name for name in case.table.header[:-1] if name in case.levels] or None
    # SRP's default tree, which must be spelled out to be told of categories.
    member = tree.HoeffdingTreeClassifier(grace_period=50, delta=0.01, nominal_attributes=nominal)
    return {
        "arf": forest.ARFClassifier(nominal_attributes=nominal, seed=case.seed),
        "srp": ensemble.SRPClassifier(member, seed=case.seed),
        "mondrian": forest.AMFClassifier(dirichlet=1 / len(case.classes), seed=case.seed),
        "tree": tree.HoeffdingTreeClassifier(nominal_attributes=nominal),
        "repeat": dummy.NoChangeClassifier(),
    }[method]


def regressor(method: str, case: Case) -> Any:
    """The Hoeffding trees have linear models in their leaves, which need scaled inputs."""
    learner: Any = {
        "arf": forest.ARFRegressor(seed=case.seed),
        "srp": ensemble.SRPRegressor(seed=case.seed),
        "mondrian": forest.AMFRegressor(seed=case.seed),
        "tree": tree.HoeffdingTreeRegressor(),
    }[method]
    return learner if method == "mondrian" else preprocessing.StandardScaler() | learner


def plain(case: Case) -> list[dict[str, Any]]:
    names = case.table.header[:-1]
    pairs = (zip(names, row, strict=False) for row in case.table.rows)
    return [{n: cell if n in case.levels else float(cell) for n, cell in row} for row in pairs]


def in_unit_cube(case: Case) -> list[dict[str, Any]]:
    """The Mondrian forest is given the true ranges: River's online scaler can ruin it."""
    xs = plain(case)
    for name in case.table.header[:-1]:
        values = [x.pop(name) for x in xs]
        low, high = min(values), max(values)
        for x, value in zip(xs, values, strict=True):
            if name in case.levels:
                x |= {f"{name}={level}": float(value == level) for level in case.levels[name]}
            else:
                x[name] = (value - low) / (high - low or 1)
    return xs


def enter(method: str, case: Case) -> Result:
    model = classifier(method, case) if case.classes else regressor(method, case)
    xs = in_unit_cube(case) if method == "mondrian" else plain(case)
    ys = [label if case.classes else float(label) for label in case.table.labels()]
    guesses: list[object] = []
    chances: list[float] = []
    votes = bool(case.classes) and method != "repeat"

    def take(steps: list[Step]) -> None:
        for learn, row in steps:
            if row % 100 == 0:
                clock.check()
            if learn:
                model.learn_one(xs[row], ys[row])
            elif votes:
                shares = model.predict_proba_one(xs[row])
                guesses.append(max(shares, key=shares.get, default=None))
                chances.append(shares.get(ys[row], 0))
            else:
                guesses.append(model.predict_one(xs[row]))

    steps, clock = case.timed_steps(), Clock(case.limit)
    take(steps)
    result = clock.stop()
    take(case.final_steps())
    result.guesses = ["" if guess is None else str(guess) for guess in guesses]
    result.chances = chances
    return result
