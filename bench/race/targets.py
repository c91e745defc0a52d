"""What accrete aims for against each peer, judged from the results."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean, geometric_mean

from bench.race import learners
from bench.race.learners import BATCH_FOREST, DEFAULT, FAST, PROCESS, SVGPS, Learner
from bench.race.plan import DELAYS
from bench.race.tables import (
    NOT_RUN,
    Missing,
    Standings,
    by_name,
    catching_up,
    markdown,
    scaling,
    times,
)

Verdict = tuple[str, bool]  # what was measured, and whether it meets the target
Target = tuple[str, str, Callable[[], Verdict]]


def faster(s: Standings, who: Learner, rival: Learner, factor: float) -> Verdict:
    ratios = s.speedups(who, rival, [case for case in s.heat.cases if rival.can_enter(case)])
    mean = geometric_mean(ratios)
    return f"{times(mean)}, from {times(min(ratios))} to {times(max(ratios))}", mean >= factor


def best_ranked(s: Standings, delay: int) -> Verdict:
    if not s.classifying(delay):
        raise Missing
    ours = s.mean_rank(DEFAULT, delay)
    theirs, name = min((s.mean_rank(peer, delay), peer.name) for peer in learners.STREAM_PEERS)
    return f"{ours:.2f}; the best peer, {name}, has {theirs:.2f}", ours < theirs


def always_better(s: Standings, rival: Learner) -> Verdict:
    lost = [case.title for case in s.heat.cases if s.lead(case, DEFAULT, rival) <= 0]
    count = f"better on {len(s.heat.cases) - len(lost)} of {len(s.heat.cases)}"
    return count + (f"; not on {'; '.join(lost)}" if lost else ""), not lost


def better_on_average(s: Standings, who: Learner, rival: Learner) -> Verdict:
    lead = fmean(s.lead(case, who, rival) for case in s.classifying())
    return f"{lead:+.1f} points", lead > 0


def each(figures: dict[str, float], form: Callable[[float], str]) -> str:
    return ", ".join(f"{name} {form(value)}" for name, value in figures.items())


def batch_time(s: Standings) -> Verdict:
    sets = by_name(s.heat.cases).items()
    shares = {n: geometric_mean(s.speedups(BATCH_FOREST, DEFAULT, cases)) for n, cases in sets}
    return each(shares, times), max(shares.values()) <= 2


def batch_accuracy(s: Standings) -> Verdict:
    sets = by_name(s.heat.cases).items()
    leads = {n: fmean(s.lead(case, DEFAULT, BATCH_FOREST) for case in cases) for n, cases in sets}
    return each(leads, "{:+.2f}".format), min(leads.values()) >= -0.5


def sooner(s: Standings) -> Verdict:
    """Takes the quicker of SVGP's two optimisers on each set."""
    cells, ratios = [], []
    for case in s.heat.cases:
        seconds, there = min(catching_up(s, case, who) for who in SVGPS)
        ratios.append(seconds / s.result(case, PROCESS).cpu)
        cells.append(f"{case.name} {'' if there else 'over '}{times(ratios[-1])}")
    return ", ".join(cells), min(ratios) >= 3


def scales(s: Standings) -> Verdict:
    gains = {case.name: scaling(s, case)[0] for case in s.heat.cases}
    return each(gains, times), min(gains.values()) >= 1.6


def identical(s: Standings) -> Verdict:
    same = sum(scaling(s, case)[1] for case in s.heat.cases)
    return f"on {same} of {len(s.heat.cases)} streams", same == len(s.heat.cases)


def targets(heats: dict[str, Standings]) -> Iterator[Target]:
    s, batch, cores = heats["streams"], heats["batch"], heats["cores"]
    for peer in learners.ARF_100, learners.SRP_100:
        yield s.label(peer), "20× its speed", partial(faster, s, DEFAULT, peer, 20)
    for delay in DELAYS:
        yield "All stream peers", f"best mean rank, delay {delay}", partial(best_ranked, s, delay)
    peer = learners.RIVER_ARF
    yield s.label(peer), "30× its speed", partial(faster, s, DEFAULT, peer, 30)
    yield s.label(peer), "better on every stream", partial(always_better, s, peer)
    peer = learners.ARF_10
    yield s.label(peer), "fast preset: 10× its speed", partial(faster, s, FAST, peer, 10)
    yield s.label(peer), "fast preset: better on average", partial(better_on_average, s, FAST, peer)
    yield batch.label(BATCH_FOREST), "one pass within 2× its time", partial(batch_time, batch)
    yield batch.label(BATCH_FOREST), "at most 0.5 points behind", partial(batch_accuracy, batch)
    name = heats["svgp"].label(SVGPS[0]).replace(SVGPS[0].name, "GPyTorch SVGP")
    yield name, "3× as soon to the same log loss", partial(sooner, heats["svgp"])
    yield "accrete on one core", "1.6× as fast on two", partial(scales, cores)
    yield "accrete on one core", "identical predictions", partial(identical, cores)


def table(heats: dict[str, Standings]) -> str:
    def row(against: str, aim: str, judge: Callable[[], Verdict]) -> list[str]:
        try:
            measured, met = judge()
        except Missing:
            return [against, aim, "", NOT_RUN]
        return [against, aim, measured, "met" if met else "**missed**"]

    return markdown(["Against", "Target", "Measured", ""], (row(*t) for t in targets(heats)), 4)
