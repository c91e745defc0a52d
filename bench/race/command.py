"""Races accrete against its peers, and writes the tables of docs/benchmarks.md.

The tables show every result that this machine has kept for the same rows and seed.
"""

import argparse
import os
from pathlib import Path

from bench.harness import CACHE, ROOT, Failure, scratch
from bench.race import page
from bench.race.plan import HEATS, Plan, Smoke
from bench.race.results import Store
from bench.race.runner import run_heats

PAGE = ROOT / "docs/benchmarks.md"
LEAST_ROWS = 300


def options(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run race", description=__doc__)
    add = parser.add_argument
    add("heats", nargs="*", metavar="HEAT", help=f"{', '.join(HEATS)} (default: all)")
    add("--rows", type=int, metavar="N", help="limit streams and retention to N rows")
    add("--seed", type=int, default=1, metavar="N", help="for generators and learners")
    add("--resume", action="store_true", help="keep the results of the same versions")
    add("--only", action="append", default=[], metavar="NAME", help="run learners that start so")
    add("--tables", action="store_true", help="run nothing; only write the tables")
    add("--output", type=Path, default=PAGE, metavar="FILE", help="write the page to FILE")
    args = parser.parse_args(words)
    if unknown := set(args.heats) - set(HEATS):
        parser.error(f"no heat is called {min(unknown)}: choose from {', '.join(HEATS)}")
    if args.rows is not None and args.rows < LEAST_ROWS:
        parser.error(f"--rows must be at least {LEAST_ROWS}, since labels come 100 rows late")
    if args.seed < 0:
        parser.error("--seed must not be negative")
    return args


def main(words: list[str]) -> None:
    args = options(words)
    plan, store = Plan(args.rows, args.seed), Store(CACHE / "results")
    if not args.tables:
        run_heats([plan.heat(name) for name in args.heats or HEATS], store, args.only, args.resume)
    args.output.write_text(page.filled(PAGE.read_text(), page.parts(plan, store)))
    print(f"Wrote {args.output}")


def smoke() -> None:
    """Takes tiny cases all the way to a page, and keeps nothing."""
    plan, store = Smoke(LEAST_ROWS, 1), Store(scratch())
    names = [name for name in HEATS if name != "cores" or len(os.sched_getaffinity(0)) > 1]
    run_heats([plan.heat(name) for name in names], store, [], resume=False)
    parts = page.parts(plan, store)
    page.filled(PAGE.read_text(), parts)
    print(parts["returning"], parts["retention"], sep="\n\n")
    if gaps := [name for name in names if "not run" in parts.get(name, "")]:
        raise Failure(f"the table of {gaps[0]} lacks results that were measured")
