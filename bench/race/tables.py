"""The race's tables, as Markdown."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from statistics import fmean, geometric_mean

from bench.race.case import Case
from bench.race.learners import DEFAULT, FAST, ONE_CORE, PROCESS, SVGPS, TWO_CORES, Learner
from bench.race.plan import Heat
from bench.race.results import Result, Store

NOT_RUN = "not run"
RETURN_ROWS = 300


class Missing(Exception):
    """A figure needs a result that has not been measured."""


def shown(figure: Callable[[], str]) -> str:
    try:
        return figure()
    except Missing:
        return NOT_RUN


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> str:
    """Columns after the first few are aligned as numbers."""
    rule = "|" + "---|" * left + "--:|" * (len(header) - left)
    head, *body = (f"| {' | '.join(row)} |" for row in [header, *rows])
    return "\n".join([head, rule, *body])


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.3g}×"


def figure(case: Case, score: float) -> str:
    return f"{score:.1f}" if case.classes else f"{score:.2f}"


@dataclass
class Standings:
    """The stored results of a heat."""

    heat: Heat
    store: Store

    def __post_init__(self) -> None:
        entries = self.heat.entries()
        found = {(case.key, who.name): self.store.get(case, who.name) for case, who in entries}
        self.results = {key: result for key, result in found.items() if result}

    def result(self, case: Case, who: Learner) -> Result:
        if (case.key, who.name) not in self.results:
            raise Missing
        return self.results[case.key, who.name]

    def of(self, who: Learner) -> list[Result]:
        return [result for (_, name), result in self.results.items() if name == who.name]

    def score(self, case: Case, who: Learner) -> float:
        return case.score(self.result(case, who).guesses)

    def lead(self, case: Case, who: Learner, rival: Learner) -> float:
        """Is positive if the first did better."""
        return (self.score(case, who) - self.score(case, rival)) * (1 if case.classes else -1)

    def speedups(self, who: Learner, rival: Learner, cases: list[Case]) -> list[float]:
        return [self.result(case, rival).cpu / self.result(case, who).cpu for case in cases]

    def classifying(self, delay: int | None = None) -> list[Case]:
        return [case for case in self.heat.cases if case.classes and delay in (None, case.delay)]

    def mean_rank(self, who: Learner, delay: int) -> float:
        """Ranks the default preset and the peers. A tie counts half."""
        rivals = [other for other in self.heat.learners if other not in (who, FAST)]
        cases = self.classifying(delay)
        leads = [self.lead(case, who, rival) for case in cases for rival in rivals]
        return 1 + sum((lead < 0) + (lead == 0) / 2 for lead in leads) / len(cases)

    def label(self, who: Learner) -> str:
        """Marks a peer with any figure from another run than accrete's."""
        ours = {result.run for result in self.of(self.heat.learners[0])}
        apart = who.library != "accrete" and any(r.run not in ours for r in self.of(who))
        return f"{who.name} †" if apart else who.name

    def rows(self, *columns: Callable[[Learner], str]) -> list[list[str]]:
        def row(who: Learner) -> list[str]:
            return [self.label(who), *(shown(partial(column, who)) for column in columns)]

        return [row(who) for who in self.heat.learners]


def quality(s: Standings, cases: list[Case]) -> str:
    """A row for each case, with the best in bold."""

    def row(case: Case) -> list[str]:
        scores = {who: s.score(case, who) for who in field if (case.key, who.name) in s.results}
        repeat = case.score(case.repeats())
        best = (max if case.classes else min)([repeat, *scores.values()])
        cells = {v: figure(case, v) for v in [repeat, *scores.values()]}
        cells[best] = f"**{cells[best]}**"
        others = (cells[scores[who]] if who in scores else NOT_RUN for who in field)
        name = case.name if cases[0].classes else case.title
        return [name, f"{case.taught:,}", cells[repeat], *others]

    field = [who for who in s.heat.learners if any(who.can_enter(case) for case in cases)]
    return markdown(["", "Rows", "Repeat", *map(s.label, field)], map(row, cases))


def overall(s: Standings) -> str:
    cases = s.classifying()
    delays = sorted({case.delay for case in cases})

    def rank(delay: int, who: Learner) -> str:
        return "" if who == FAST else f"{s.mean_rank(who, delay):.2f}"

    def mean(delay: int, who: Learner) -> str:
        return f"{fmean(s.score(case, who) for case in s.classifying(delay)):.1f}"

    header = [f"Mean {what}, delay {delay}" for what in ("rank", "% right") for delay in delays]
    columns = [partial(column, delay) for column in (rank, mean) for delay in delays]
    return markdown(["", *header], s.rows(*columns))


def cost(s: Standings, cases: list[Case]) -> str:
    def results(who: Learner) -> list[Result]:
        return [s.result(case, who) for case in cases]

    def rate(who: Learner) -> str:
        return f"{geometric_mean(c.taught / s.result(c, who).cpu for c in cases):,.0f}"

    rows = s.rows(
        lambda who: f"{sum(result.cpu for result in results(who)):.2f}",
        lambda who: f"{sum(result.wall for result in results(who)):.2f}",
        lambda who: f"{max(result.peak for result in results(who)):,.0f}",
        rate,
        lambda who: times(geometric_mean(s.speedups(DEFAULT, who, cases))),
        lambda who: times(geometric_mean(s.speedups(FAST, who, cases))),
    )
    header = ["", "CPU s", "Wall s", "Peak MiB", "Rows per CPU s", "Default's speed", "Fast's"]
    able = (all(map(who.can_enter, cases)) for who in s.heat.learners)
    return markdown(header, compress(rows, able))


def returning(s: Standings) -> str:
    case = next(case for case in s.heat.cases if case.name == "recurring" and not case.delay)
    starts = (third * case.taught // 3 for third in range(3))
    parts = [slice(start, start + min(RETURN_ROWS, case.taught // 3)) for start in starts]

    def score(part: slice, who: Learner) -> str:
        return figure(case, case.score(s.result(case, who).guesses, part))

    repeat = ["Repeat", *(figure(case, case.score(case.repeats(), part)) for part in parts)]
    rows = s.rows(*(partial(score, part) for part in parts))
    return markdown(["", "First concept", "Second concept", "First again"], [repeat, *rows])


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


def runs(heats: Iterable[Standings]) -> str:
    """Says which run measured each library."""
    loads: dict[tuple[str, str, str], list[float]] = {}
    for s in heats:
        for who in s.heat.learners:
            for result in s.of(who):
                loads.setdefault((result.run, who.library, result.version), []).append(result.load)
    rows = ([*key, str(len(seen)), f"{fmean(seen):.1f}"] for key, seen in sorted(loads.items()))
    return markdown(["Run started, UTC", "Library", "Version", "Results", "Mean load"], rows, 3)
