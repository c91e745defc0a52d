"""A heat's results, and the tables of the heats that are not on streams, as Markdown."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from bench.race.case import Case
from bench.race.learners import ONE_CORE, PROCESS, SVGPS, TWO_CORES, Learner
from bench.race.plan import Heat
from bench.race.results import Result, Store

NOT_RUN = "not run"


class Missing(Exception):
    """A figure needs a result that there is not, and carries the reason."""


def shown(figure: Callable[[], str]) -> str:
    try:
        return figure()
    except Missing as reason:
        return str(reason)


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> str:
    """Columns after the first few are aligned as numbers."""
    rule = "|" + "---|" * left + "--:|" * (len(header) - left)
    head, *body = (f"| {' | '.join(row)} |" for row in [header, *rows])
    return "\n".join([head, rule, *body])


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.3g}×"


@dataclass
class Standings:
    """The stored results of a heat."""

    heat: Heat
    store: Store

    def __post_init__(self) -> None:
        entries = self.heat.entries()
        found = {(case.key, who.name): self.store.get(case, who.name) for case, who in entries}
        self.results = {key: result for key, result in found.items() if result}

    def absence(self, case: Case, who: Learner) -> str:
        """Says why a learner has no score, or else nothing."""
        if (case.key, who.name) not in self.results:
            return NOT_RUN
        return "" if self.results[case.key, who.name].guesses else f"over {case.limit:g} s"

    def result(self, case: Case, who: Learner) -> Result:
        if reason := self.absence(case, who):
            raise Missing(reason)
        return self.results[case.key, who.name]

    def finished_by(self, *learners: Learner, classify: bool) -> list[Case]:
        cases = (case for case in self.heat.cases if bool(case.classes) == classify)
        return [case for case in cases if not any(self.absence(case, who) for who in learners)]

    def of(self, who: Learner) -> list[Result]:
        return [result for (_, name), result in self.results.items() if name == who.name]

    def score(self, case: Case, who: Learner) -> float:
        return case.score(self.result(case, who).guesses)

    def rows(self, *columns: Callable[[Learner], str]) -> list[list[str]]:
        def row(who: Learner) -> list[str]:
            return [who.name, *(shown(partial(column, who)) for column in columns)]

        return [row(who) for who in self.heat.learners]


def by_name(cases: list[Case]) -> dict[str, list[Case]]:
    return {case.name: [c for c in cases if c.name == case.name] for case in cases}


def batch(s: Standings) -> str:
    def columns(cases: list[Case]) -> list[Callable[[Learner], str]]:
        return [
            lambda who: f"{fmean(s.score(case, who) for case in cases):.2f}",
            lambda who: f"{fmean(s.result(case, who).cpu for case in cases):.2f}",
            lambda who: f"{fmean(s.result(case, who).wall for case in cases):.2f}",
            lambda who: f"{max(s.result(case, who).peak for case in cases):.0f}",
        ]

    sets = by_name(s.heat.cases).items()
    rows = [[name, *row] for name, cases in sets for row in s.rows(*columns(cases))]
    return markdown(["", "", "% right", "CPU s", "Wall s", "Peak MiB"], rows, left=2)


def catching_up(s: Standings, case: Case, who: Learner) -> tuple[float, bool]:
    """Returns the CPU seconds to accrete's log loss, or else all that were spent."""
    result, goal = s.result(case, who), s.result(case, PROCESS).losses[-1][1]
    return next(((cpu, True) for cpu, loss in result.losses if loss <= goal), (result.cpu, False))


def svgp(s: Standings) -> str:
    def reached(case: Case, who: Learner) -> str:
        seconds, there = catching_up(s, case, who)
        ratio = f" ({times(seconds / s.result(case, PROCESS).cpu)})" if who in SVGPS else ""
        return f"{'' if there else 'over '}{seconds:.2f}{ratio}"

    def columns(case: Case) -> list[Callable[[Learner], str]]:
        return [
            partial(reached, case),
            lambda who: f"{min(loss for _, loss in s.result(case, who).losses):.4f}",
            lambda who: f"{s.result(case, who).cpu:.2f}",
            lambda who: f"{s.result(case, who).wall:.2f}",
            lambda who: f"{s.result(case, who).peak:.0f}",
        ]

    header = ["", "", "CPU s to accrete's loss", "Least loss", "CPU s in all", "Wall s", "Peak MiB"]
    rows = [[case.name, *row] for case in s.heat.cases for row in s.rows(*columns(case))]
    return markdown(header, rows, left=2)


def scaling(s: Standings, case: Case) -> tuple[float, bool]:
    """Returns what a second core gains in wall time, and whether the predictions agree."""
    one, two = s.result(case, ONE_CORE), s.result(case, TWO_CORES)
    return one.wall / two.wall, one.guesses == two.guesses


def cores(s: Standings) -> str:
    def cost_on(case: Case, who: Learner) -> str:
        result = s.result(case, who)
        return f"{result.wall:.2f}, {result.cpu:.2f}, {result.peak:.0f}"

    def row(case: Case) -> list[str]:
        costs = (shown(partial(cost_on, case, who)) for who in s.heat.learners)
        gain = shown(lambda: times(scaling(s, case)[0]))
        same = shown(lambda: "identical" if scaling(s, case)[1] else "different")
        return [case.name, f"{case.taught:,}", *costs, gain, same]

    header = ["", "Rows", "One core: wall s, CPU s, peak MiB", "Two cores", "Gain", "Predictions"]
    return markdown(header, map(row, s.heat.cases))
