"""Sets out each heat's results, and fills in the marked parts of docs/benchmarks.md."""

import re

from bench.harness import ROOT, Failure
from bench.race import streams, tables
from bench.race.plan import Heat, Plan
from bench.race.results import Store, hardware
from bench.race.tables import Standings

PATH = ROOT / "docs/benchmarks.md"
MARKED = re.compile(r"(<!-- bench/run: ([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)
OWN_TABLES = {"batch": tables.batch, "svgp": tables.svgp, "cores": tables.cores}


def conditions(plan: Plan, s: Standings) -> str:
    starts = sorted({result.run for result in s.results.values()})
    resumed = ", which was interrupted and resumed" if len(starts) > 1 else ""
    return f"Measured with seed {plan.seed} in one run{resumed}, on {hardware()}."


def part(name: str, plan: Plan, heat: Heat, store: Store) -> str:
    s = Standings(heat, store)
    if not s.results:
        return f"Not measured yet: `bench/run race {name}` writes the tables here."
    if name in OWN_TABLES:
        return f"{OWN_TABLES[name](s)}\n\n{conditions(plan, s)}"
    classes = [case for case in heat.cases if case.classes]
    numbers = [case for case in heat.cases if not case.classes]
    followed = [case for case in classes if not case.held_out]
    captioned = {
        "accrete against each peer, on the streams that both finished": streams.duels(s),
        "Per cent right": streams.quality(s, classes, streams.RIGHT),
        "Log loss": streams.quality(s, followed, streams.LOG_LOSS),
        "Mean absolute error": streams.quality(s, numbers, streams.ERROR),
        "Per cent right as `recurring` starts each of its thirds": streams.returning(s),
        "Speed as a multiple of each peer's, and memory": name != "late" and streams.cost(s),
    }
    texts = (f"{caption}:\n\n{table}" for caption, table in captioned.items() if table)
    return "\n\n".join([*texts, conditions(plan, s)])


def filled(page: str, texts: dict[str, str]) -> str:
    """Leaves the parts that have no new text."""
    if unmatched := set(texts) - {match[2] for match in MARKED.finditer(page)}:
        raise Failure(f"the page has no part called {min(unmatched)}")
    return MARKED.sub(lambda m: f"{m[1]}\n{texts[m[2]]}\n\n{m[3]}" if m[2] in texts else m[0], page)
