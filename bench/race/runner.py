"""Runs heats, keeping each result at once so that a long run can be resumed."""

import sys

from bench.harness import Failure, Model, generated
from bench.race import learners
from bench.race.case import Case
from bench.race.learners import Learner
from bench.race.plan import Heat
from bench.race.results import Store


def check_delays(entrants: list[Learner]) -> None:
    """Repeating the last label must give the same through every loop that feeds a learner."""
    libraries = {learner.library for learner in entrants}
    case = Case("classes", generated("classes", 800, 1).shuffled(1), "classify", 1, delay=100)
    expected = case.repeats()
    for repeater in learners.REPEATERS:
        heard = slice(case.delay + 1, None)
        if repeater.library in libraries and repeater.enter(case).guesses[heard] != expected[heard]:
            raise Failure(f"{repeater.library} does not get its labels {case.delay} rows late")
    model = Model()
    learners.taught(model, case)
    theirs, ours = case.score(expected, slice(None)), 100 * model.running["repeat_accuracy"]
    if abs(theirs - ours) > 1e-9:
        raise Failure(f"repeating the last label scores {ours}% in accrete, {theirs}% in the race")


def is_done(store: Store, case: Case, learner: Learner) -> bool:
    kept = store.get(case, learner.name)
    return kept is not None and kept.version == learners.version(learner.library)


def called(word: str, names: list[str]) -> list[str]:
    """Prefers whole words, so that MOA ARF 10 is not also MOA ARF 100."""
    found = [name for name in names if name.lower().startswith(word.lower())]
    if not found:
        raise Failure(f"no learner's name starts with {word}: choose from {', '.join(names)}")
    return [name for name in found if name[len(word) :][:1] in ("", " ")] or found


def run_heats(heats: list[Heat], store: Store, only: list[str], resume: bool) -> None:
    entries = [entry for heat in heats for entry in heat.entries()]
    names = list(dict.fromkeys(learner.name for _, learner in entries))
    chosen = {name for word in only or [""] for name in called(word, names)}
    entries = [(case, who) for case, who in entries if who.name in chosen]
    entries = [entry for entry in entries if not (resume and is_done(store, *entry))]
    if entries:
        check_delays([learner for _, learner in entries])
    for number, (case, learner) in enumerate(entries, 1):
        result = learner.enter(case)
        store.put(case, learner.name, result)
        progress = f"{number}/{len(entries)} {case.title}: {learner.name}, {result.cpu:.2f} s"
        print(progress, file=sys.stderr)
