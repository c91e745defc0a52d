"""Installs the Python package from the checkout, and measures it."""

import subprocess
import sys

from bench.harness import ROOT, Failure, chosen, data_file, install


def main(names: list[str]) -> None:
    parts = chosen(names, ["river", "row", "frame", "threads"])
    data_file("elec2.csv")
    install("pandas")
    install("--force-reinstall", "--no-deps", str(ROOT))
    if subprocess.call([sys.executable, "-m", "bench.python.speed", *parts], cwd=ROOT):
        raise Failure("the Python package's benchmark failed")
