"""The tables of the heats on streams. Every comparison is over streams that both finished."""

from collections.abc import Callable
from functools import partial
from statistics import fmean, geometric_mean
from typing import NamedTuple

from bench.race.case import Case
from bench.race.learners import DEFAULT, FAST, Learner
from bench.race.results import Result
from bench.race.tables import Standings, markdown, times

RETURN_ROWS = 300


class Measure(NamedTuple):
    of: Callable[[Case, Result], float | None]  # None, if the learner gives no such thing
    best: Callable[[list[float]], float]
    form: Callable[[float], str]


RIGHT = Measure(lambda case, result: case.score(result.guesses), max, "{:.1f}".format)
ERROR = Measure(RIGHT.of, min, lambda error: f"{error:#.4g}".rstrip("."))
LOG_LOSS = Measure(
    lambda case, result: case.log_loss(result.chances) if result.chances else None,
    min,
    "{:.3f}".format,
)


def quality(s: Standings, cases: list[Case], measure: Measure) -> str:
    """A row for each case, with the best in bold, and so any that round to the same."""

    def row(case: Case) -> list[str]:
        guesses, chances = ([], []) if case.held_out else case.priors()
        results = [Result(guesses, 0, 0, chances=chances), Result(case.repeats(), 0, 0)]
        results += [s.results.get((case.key, who.name), Result([], 0, 0)) for who in field]
        scores = [measure.of(case, result) if result.guesses else None for result in results]
        best = measure.form(measure.best([score for score in scores if score is not None]))
        absent = ["", "", *(s.absence(case, who) for who in field)]
        cells = (a if v is None else measure.form(v) for v, a in zip(scores, absent, strict=True))
        return [case.name, *(f"**{cell}**" if cell == best else cell for cell in cells)]

    if not cases:
        return ""
    field = [who for who in s.heat.learners if any(who.can_enter(case) for case in cases)]
    columns = zip(["", "Prior", "Repeat", *(w.name for w in field)], *map(row, cases), strict=True)
    header, *rows = zip(*(column for column in columns if any(column[1:])), strict=True)
    return markdown(header, rows)


def duel(s: Standings, peer: Learner, classify: bool, measure: Measure) -> str:
    """Says how often accrete did better, and by how much on average. A tie is no win."""
    cases = s.finished_by(DEFAULT, peer, classify=classify)
    scores = ([measure.of(case, s.result(case, who)) for who in (DEFAULT, peer)] for case in cases)
    pairs = [(ours, theirs) for ours, theirs in scores if ours is not None and theirs is not None]
    if not pairs:
        return ""
    if measure is RIGHT:
        wins, mean = sum(a > b for a, b in pairs), f"{fmean(a - b for a, b in pairs):+.1f} points"
    else:
        wins, mean = sum(a < b for a, b in pairs), times(geometric_mean(a / b for a, b in pairs))
    return f"better on {wins} of {len(pairs)}; {mean}"


def peers(s: Standings) -> list[Learner]:
    return [who for who in s.heat.learners if who.library != "accrete"]


def duels(s: Standings) -> str:
    measures = (True, RIGHT), (True, LOG_LOSS), (False, ERROR)
    rows = ([who.name, *(duel(s, who, *measure) for measure in measures)] for who in peers(s))
    return markdown(["Against", "Per cent right", "Log loss", "Mean absolute error"], rows)


def speedup(s: Standings, ours: Learner, peer: Learner, classify: bool) -> str:
    cases = s.finished_by(ours, peer, classify=classify)
    ratios = [s.result(case, peer).cpu / s.result(case, ours).cpu for case in cases]
    return times(geometric_mean(ratios)) if ratios else ""


def cost(s: Standings) -> str:
    def row(who: Learner) -> list[str]:
        ratios = (speedup(s, ours, who, classify) for classify, ours in columns.values())
        peak = max((result.peak for result in s.of(who)), default=0)
        return [who.name, *ratios, f"{peak:,.0f}" if peak else ""]

    columns = {
        f"{preset}, {goal}": (goal == "classes", ours)
        for goal in ("classes", "numbers")
        for preset, ours in {"Default": DEFAULT, "Fast": FAST}.items()
    }
    return markdown(["Against", *columns, "Its peak MiB"], map(row, s.heat.learners))


def returning(s: Standings) -> str:
    def score(case: Case, third: int, who: Learner) -> str:
        start = third * case.taught // 3
        part = slice(start, start + min(RETURN_ROWS, case.taught // 3))
        return RIGHT.form(case.score(s.result(case, who).guesses, part))

    for case in s.heat.cases:
        if case.name == "recurring" and not case.delay:
            rows = s.rows(*(partial(score, case, third) for third in range(3)))
            return markdown(["", "First concept", "Second concept", "First again"], rows)
    return ""
