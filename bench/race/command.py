"""Races accrete against its peers, and writes the tables of docs/benchmarks.md."""

import argparse
import os
import sys
from pathlib import Path

from bench.harness import CACHE, Failure, scratch
from bench.race import page
from bench.race.plan import HEATS, LIMIT, ON_PAGE, Heat, Plan, Smoke
from bench.race.results import Store
from bench.race.runner import run_heats

LEAST_ROWS = 300


def options(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run race", description=__doc__)
    add, cores = parser.add_argument, len(os.sched_getaffinity(0))
    add("heats", nargs="*", metavar="HEAT", help=f"{', '.join(HEATS)} (default: the first three)")
    add("--all-peers", action="store_true", help="enter every peer on every stream")
    add("--limit", type=float, default=LIMIT, metavar="S", help="stop a peer after S CPU seconds")
    add("--workers", type=int, default=min(2, cores), metavar="N", help="run N learners at once")
    add("--rows", type=int, metavar="N", help="cut streams to N rows; the tables are only printed")
    add("--seed", type=int, default=1, metavar="N", help="for generators and learners")
    add("--output", type=Path, default=page.PATH, metavar="FILE", help="write the page to FILE")
    kept = parser.add_mutually_exclusive_group().add_argument
    kept("--resume", action="store_true", help="carry on from the results that were kept")
    kept("--again", action="store_true", help="discard the results that were kept")
    kept("--tables", action="store_true", help="run nothing; only write the tables")
    args = parser.parse_args(words)
    if unknown := set(args.heats) - set(HEATS):
        parser.error(f"no heat is called {min(unknown)}: choose from {', '.join(HEATS)}")
    if args.rows is not None and args.rows < LEAST_ROWS:
        parser.error(f"--rows must be at least {LEAST_ROWS}, since labels come 100 rows late")
    if args.seed < 0:
        parser.error("--seed must not be negative")
    if not args.limit > 0:
        parser.error("--limit must be above 0")
    if not 1 <= args.workers <= cores:
        parser.error(f"--workers must be from 1 to {cores}, the number of cores")
    return args


def start_afresh(heats: list[Heat], store: Store, again: bool) -> None:
    """Neither mixes two races nor loses a long one without being told to."""
    paths = [store.path(case, who.name) for heat in heats for case, who in heat.entries()]
    if not again and any(path.exists() for path in paths):
        raise Failure("an earlier race has kept results: give --resume, or --again to discard them")
    for path in paths:
        path.unlink(missing_ok=True)


def main(words: list[str]) -> None:
    args = options(words)
    plan, store = Plan(args.rows, args.seed, args.limit, args.all_peers), Store(CACHE / "results")
    heats = {name: plan.heat(name) for name in args.heats or ON_PAGE}
    if not (args.resume or args.tables):
        start_afresh(list(heats.values()), store, args.again)
    try:
        if not args.tables:
            run_heats(list(heats.values()), store, args.workers)
    finally:  # a race that was cut short still has something to show
        parts = {name: page.part(name, plan, heat, store) for name, heat in heats.items()}
        for name in [name for name in parts if args.rows or name not in ON_PAGE]:
            print(f"# {name}\n\n{parts.pop(name)}\n")
        if parts:
            args.output.write_text(page.filled(page.PATH.read_text(), parts))
            print(f"Wrote {args.output}", file=sys.stderr)


def smoke() -> None:
    """Takes tiny cases all the way to a page, and keeps nothing."""
    plan, store, cores = Smoke(LEAST_ROWS, 1), Store(scratch()), len(os.sched_getaffinity(0))
    names = ["tuned", "retention", "batch", "svgp", *["cores"] * (cores > 1)]
    heats = {name: plan.heat(name) for name in names}
    run_heats(list(heats.values()), store, workers=1)
    parts = {name: page.part(name, plan, heat, store) for name, heat in heats.items()}
    page.filled(page.PATH.read_text(), dict.fromkeys(ON_PAGE, parts["tuned"]))
    print(parts["tuned"], parts["retention"], sep="\n\n")
    if gaps := [name for name in names if "not run" in parts[name]]:
        raise Failure(f"the table of {gaps[0]} lacks results that were measured")
