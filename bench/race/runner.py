"""Runs heats, keeping each result at once so that a long run can be resumed."""

import multiprocessing
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing.queues import SimpleQueue

from bench.harness import BINARY, Failure, Model, generated
from bench.race import learners
from bench.race.case import Case
from bench.race.learners import Learner
from bench.race.plan import Heat
from bench.race.results import THIS_RUN, Result, Store

Entry = tuple[Case, Learner]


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
    """A peer that was stopped has another turn only if the limit has been raised."""
    kept = store.get(case, learner.name)
    if kept is None or kept.version != learners.version(learner.library):
        return False
    return bool(kept.guesses) or kept.cpu > case.limit


def attempt(case: Case, learner: Learner) -> Result | Failure:
    try:
        return learner.enter(case)
    except Failure as failure:
        return failure


def take_core(cores: "SimpleQueue[int]") -> None:
    os.sched_setaffinity(0, [cores.get()])


def outcomes(entries: list[Entry], workers: int) -> Iterator[tuple[Entry, Result | Failure]]:
    """Starts the entries in order. Each worker is a process with a core of its own."""
    if workers == 1:
        yield from ((entry, attempt(*entry)) for entry in entries)
        return
    context = multiprocessing.get_context("spawn")  # so that each has its own scratch folder
    cores = context.SimpleQueue()
    for core in sorted(os.sched_getaffinity(0)):
        cores.put(core)
    os.environ["ACCRETE"] = str(BINARY)
    pool = ProcessPoolExecutor(workers, context, take_core, (cores,))
    try:
        started = {pool.submit(attempt, *entry): entry for entry in entries}
        yield from ((started.pop(future), future.result()) for future in as_completed(started))
    finally:
        pool.shutdown(cancel_futures=True)


def run_heats(heats: list[Heat], store: Store, workers: int) -> None:
    """Runs what the store lacks, and carries on past a learner that fails."""
    entries = [entry for heat in heats for entry in heat.entries() if not is_done(store, *entry)]
    stamps = {who.library: learners.version(who.library) for _, who in entries}
    if entries:
        check_delays([who for _, who in entries])
    if any(who.cores > 1 for _, who in entries):
        workers = 1
    failed = 0
    for number, ((case, who), outcome) in enumerate(outcomes(entries, workers), 1):
        if isinstance(outcome, Failure):
            news, failed = f"failed: {outcome}", failed + 1
        else:
            outcome.version, outcome.run = stamps[who.library], THIS_RUN
            store.put(case, who.name, outcome)
            news = f"{outcome.cpu:.2f} s" + ("" if outcome.guesses else ", stopped at the limit")
        print(f"{number}/{len(entries)} {case.title}: {who.name}, {news}", file=sys.stderr)
    if failed:
        raise Failure(f"{failed} of {len(entries)} entries failed; --resume tries them again")
