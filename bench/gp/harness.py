"""Runs the accrete binary on arrays, in a temporary folder."""

import csv
import io
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("ACCRETE_DATA", ROOT.parent / "shared" / "data"))
BINARY = os.environ.get("ACCRETE", "accrete")


@dataclass
class Rows:
    """A table of numbers, whose last column is the target."""

    names: Sequence[str]
    cells: Array

    def __getitem__(self, rows: slice | NDArray[np.intp] | NDArray[np.bool]) -> "Rows":
        return Rows(self.names, self.cells[rows])

    def text(self) -> str:
        lines = (",".join(map(repr, row)) for row in self.cells.tolist())
        return "\n".join([",".join(self.names), *lines, ""])


def parse(text: str) -> Rows:
    names, *lines = csv.reader(io.StringIO(text))
    return Rows(names, np.array([[float(c or "nan") for c in row] for row in lines]))


def public(name: str) -> Rows:
    return parse((DATA / f"{name}.csv").read_text())


def accrete(*args: object, stdin: str = "") -> str:
    command = [BINARY, *map(str, args)]
    done = subprocess.run(
        command, input=stdin, text=True, capture_output=True, check=False
    )
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)}: {done.stderr}")
    return done.stdout


@dataclass
class Model:
    path: Path
    flags: Sequence[object]

    def learn(self, rows: Rows, *flags: object) -> str:
        recipe = ["--learner", "gp", "--target", rows.names[-1], *self.flags]
        return accrete(
            "learn", "--model", self.path, *recipe, *flags, stdin=rows.text()
        )

    def predict(self, rows: Rows) -> Array:
        """Returns the columns prediction, sd, lower and upper."""
        return parse(accrete("predict", "--model", self.path, stdin=rows.text())).cells

    def score(self, rows: Rows, metric: str) -> float:
        result = accrete("eval", "--model", self.path, "--json", stdin=rows.text())
        return float(json.loads(result)["metrics"][metric])

    def table(self, name: str) -> dict[str, float]:
        """Returns the second column of one of the model's tables, by its first."""
        text = accrete("inspect", self.path, "--table", name)
        _, *lines = csv.reader(io.StringIO(text))
        return {row[0]: float(row[1]) for row in lines}


@contextmanager
def model(*flags: object) -> Iterator[Model]:
    with tempfile.TemporaryDirectory() as folder:
        yield Model(Path(folder) / "m.acc", flags)
