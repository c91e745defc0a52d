"""The Go benchmarks that the docs quote. They want a quiet machine."""

import os
import subprocess

from bench.harness import DATA, ROOT, Failure, run_parts

SOAK = "-tags", "soak", "-benchtime", "1x", "-timeout", "2h"


def benchmark(package: str, pattern: str, *flags: str) -> None:
    command = ["go", "test", package, "-run", "^$", "-bench", pattern, *flags]
    environment = os.environ | {"ACCRETE_DATA": str(DATA)}
    if subprocess.call(command, cwd=ROOT, env=environment):
        raise Failure(f"{' '.join(command)} failed")


def forest() -> None:
    benchmark("./forest", "Learn", "-benchtime", "40000x")
    benchmark("./forest", "Predict")


def parsing() -> None:
    benchmark("./tableio", "CSV", "-cpu", "1")


def mixture() -> None:
    benchmark("./mixture", "SteadyStream")


def shift() -> None:
    benchmark("./shift", "Power|Autocorrelated", "-benchtime", "1x")
    benchmark("./shift", "BenchmarkTest")


def exponential() -> None:
    benchmark("./internal/linalg", "BestCPUTime/Exp")


def server() -> None:
    benchmark("./internal/server", "Learning|Predicting|Memory|Bulk", *SOAK)


def nodes() -> None:
    benchmark("./internal/server", "TwoNodes|Upkeep", *SOAK)


def scale() -> None:
    benchmark("./internal/server", "Waiting|ManyModels", *SOAK)


def main(names: list[str]) -> None:
    run_parts(names, forest, parsing, mixture, shift, exponential, server, nodes, scale)
