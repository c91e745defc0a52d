"""The command behind bench/run."""

import importlib
import os
import sys
from typing import NamedTuple

from bench.harness import BINARY, Failure, run


class Suite(NamedTuple):
    module: str  # its main takes the rest of the command line
    arguments: str
    page: str  # under docs, with its figures


SUITES = {
    "race": Suite("race.command", "[HEAT...] [--help]", "benchmarks"),
    "field": Suite("field.race", "[field|packaged|TABLE...]", "tables"),
    "speed": Suite("speed", "[PART...] [--help]", "benchmarks"),
    "forest": Suite("forest.quality", "[PART...]", "forest"),
    "lifelong": Suite("forest.lifelong", "[PART...]", "lifelong"),
    "tasks": Suite("forest.tasks", "[CASE...]", "lifelong"),
    "scarce": Suite("forest.scarce", "[PART...]", "lifelong"),
    "growth": Suite("forest.growth", "[GENERATOR ROWS [FLAG...]]", "lifelong"),
    "endurance": Suite("forest.endurance", "[GENERATOR ROWS [FLAG...]]", "benchmarks"),
    "forget": Suite("forget", "[PART...]", "forget"),
    "time": Suite("clock", "[PART...]", "time"),
    "sparse": Suite("sparse", "[PART...]", "benchmarks"),
    "forecast": Suite("forecast", "[PART...]", "forecast"),
    "gp": Suite("gp.measure", "[PART...]", "gp"),
    "suggest": Suite("gp.suggest", "[PART...]", "suggest"),
    "split-mnist": Suite("gp.split_mnist", "[MEMORY...]", "gp"),
    "features": Suite("features.recover", "[PART...]", "features"),
    "features-impute": Suite("features.impute", "[TABLE...]", "features"),
    "features-anomalies": Suite("features.anomalies", "[PART...]", "features"),
    "features-speed": Suite("features.speed", "[PART...]", "features"),
    "features-merge": Suite("merge.latent", "[PART...]", "features"),
    "merge": Suite("merge.supervised", "[PART...]", "forest"),
    "merge-rowfree": Suite("merge.rowfree", "[TABLE...]", "merge"),
    "match": Suite("match.recover", "", "match"),
    "match-speed": Suite("match.speed", "", "match"),
    "mixture": Suite("mixture", "[--alone] [FLAG...]", "mixture"),
    "mixture-merge": Suite("merge.clusters", "[TABLE...]", "mixture"),
    "topics": Suite("topics.books", "[--sweeps N] [--seed N]", "topics"),
    "hmm": Suite("hmm", "[PART...]", "hmm"),
    "mlp": Suite("mlp", "[HIDDEN even|skewed] [--seed N]", "mlp"),
    "mlp-merge": Suite("merge.networks", "[TABLE...]", "mlp"),
    "shift": Suite("shift.speed", "", "shift"),
    "shift-categories": Suite("shift.categories", "", "shift"),
    "drift": Suite("drift", "[PART...]", "drift"),
    "linalg": Suite("linalg", "[-tags purego]", "arithmetic"),
    "python": Suite("python.wheel", "[PART...]", "python"),
    "go": Suite("go", "[PART...]", "benchmarks"),
}
FIXTURES = ("match.reference", "shift.reference")


def usage() -> str:
    suites = (f"  {f'{n} {s.arguments}':<40}docs/{s.page}.md" for n, s in SUITES.items())
    return f"""Usage:
  bench/run                   run every suite, which takes hours
  bench/run SUITE [ARG...]    run one
  bench/run --smoke           check on tiny cases that the benchmarks work
  bench/run --fixtures        rewrite SciPy's answers that the Go tests read

Suites, and where their figures are:
{os.linesep.join(suites)}

ACCRETE_DATA names the folder of public data. ACCRETE names a binary to measure instead
of building one. ACCRETE_BENCH names the cache of peers and results."""


def start(module: str, *words: str) -> None:
    importlib.import_module(f"bench.{module}").main(list(words))


def everything() -> None:
    """Carries on past a suite that fails, or misses its target."""
    failed = []
    for name, suite in SUITES.items():
        print(f"\n== {name}", flush=True)
        try:
            start(suite.module)
        except Failure as failure:
            print(failure, file=sys.stderr)
            failed.append(name)
    if failed:
        raise Failure(f"failed: {', '.join(failed)}")


def smoke() -> None:
    for suite in SUITES.values():
        importlib.import_module(f"bench.{suite.module}")
    start("gp.measure", "exact", "degenerate")
    importlib.import_module("bench.sparse").smoke()
    importlib.import_module("bench.race.command").smoke()


def main(words: list[str]) -> int:
    if words in (["-h"], ["--help"]):
        print(usage())
        return 0
    if words not in ([], ["--smoke"], ["--fixtures"]) and words[0] not in SUITES:
        print(f"bench/run: no suite is called {' '.join(words)}\n\n{usage()}", file=sys.stderr)
        return 2
    if "ACCRETE" not in os.environ:
        run("go", "build", "-trimpath", "-buildvcs=false", "-o", BINARY, "./cmd/accrete")
    match words:
        case []:
            everything()
        case ["--smoke"]:
            smoke()
        case ["--fixtures"]:
            for module in FIXTURES:
                importlib.import_module(f"bench.{module}").write()
        case [name, *arguments]:
            start(SUITES[name].module, *arguments)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except Failure as failure:
        sys.exit(f"bench/run: {failure}")
    except KeyboardInterrupt:
        sys.exit("bench/run: interrupted; a race carries on if given --resume")
