"""River's learners, with their defaults and the preprocessing that its docs call for."""

from typing import Any

from river import compose, dummy, ensemble, forest, preprocessing, tree

from bench.race.case import Case, Step
from bench.race.results import Result
from bench.race.worker import Clock


def classifier(method: str, case: Case) -> Any:
    nominal = [name for name in case.table.header[:-1] if name in case.levels] or None
    # SRP's default tree, which must be spelled out to be told of categories.
    member = tree.HoeffdingTreeClassifier(grace_period=50, delta=0.01, nominal_attributes=nominal)
    return {
        "arf": forest.ARFClassifier(nominal_attributes=nominal, seed=case.seed),
        "srp": ensemble.SRPClassifier(member, seed=case.seed),
        "mondrian": compose.Pipeline(
            preprocessing.MinMaxScaler(),
            forest.AMFClassifier(dirichlet=1 / len(case.classes), seed=case.seed),
        ),
        "tree": tree.HoeffdingTreeClassifier(nominal_attributes=nominal),
        "repeat": dummy.NoChangeClassifier(),
    }[method]


def regressor(method: str, case: Case) -> Any:
    """The Hoeffding trees have linear models in their leaves, which need scaled inputs."""
    scaler = preprocessing.MinMaxScaler if method == "mondrian" else preprocessing.StandardScaler
    learner = {
        "arf": forest.ARFRegressor(seed=case.seed),
        "srp": ensemble.SRPRegressor(seed=case.seed),
        "mondrian": forest.AMFRegressor(seed=case.seed),
        "tree": tree.HoeffdingTreeRegressor(),
    }[method]
    return compose.Pipeline(scaler(), learner)


def inputs(case: Case, row: list[str], one_hot: bool) -> dict[str, float | str]:
    x: dict[str, float | str] = {}
    for name, cell in zip(case.table.header[:-1], row, strict=False):
        if name not in case.levels:
            x[name] = float(cell)
        elif one_hot:
            x |= {f"{name}={level}": float(cell == level) for level in case.levels[name]}
        else:
            x[name] = cell
    return x


def enter(method: str, case: Case) -> Result:
    model = classifier(method, case) if case.classes else regressor(method, case)
    xs = [inputs(case, row, one_hot=method == "mondrian") for row in case.table.rows]
    ys = [label if case.classes else float(label) for label in case.table.labels()]
    guesses = []

    def take(steps: list[Step]) -> None:
        for learn, row in steps:
            if learn:
                model.learn_one(xs[row], ys[row])
            else:
                guesses.append(model.predict_one(xs[row]))

    steps, clock = case.timed_steps(), Clock()
    take(steps)
    result = clock.stop()
    take(case.final_steps())
    result.guesses = ["" if guess is None else str(guess) for guess in guesses]
    return result
