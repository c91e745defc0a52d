"""The heats of the race: which learners meet on which cases."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bench import mnist
from bench.harness import Table, generated, public
from bench.race import learners
from bench.race.case import Case
from bench.race.learners import DEFAULT, FAST, STREAM_PEERS, Learner

HEATS = ("streams", "retention", "batch", "svgp", "cores")
DELAYS = (0, 100)
GENERATED_ROWS = 50_000
FILES = {
    "classify": "elec2 weather outdoor keystroke interchanging_rbf transient_chessboard",
    "regress": "bike_hourly fried",
}
GENERATORS = {"classify": "sea agrawal hyperplane recurring sensor", "regress": "friedman"}


@dataclass
class Heat:
    learners: list[Learner]
    cases: list[Case]

    def entries(self) -> Iterator[tuple[Case, Learner]]:
        """Goes case by case, so that rivals meet much the same load."""
        for case in self.cases:
            yield from ((case, learner) for learner in self.learners if learner.can_enter(case))


@dataclass
class Plan:
    limit: int | None  # of rows in a stream
    seed: int

    def heat(self, name: str) -> Heat:
        heat: Heat = getattr(self, name)
        return heat

    def generate(self, name: str) -> Table:
        """A generator spaces its changes by its length, so a limit cuts none off."""
        return generated(name, min(self.limit or GENERATED_ROWS, GENERATED_ROWS), self.seed)

    def tables(self, goal: str) -> dict[str, Table]:
        files = {name: public(name)[: self.limit] for name in FILES[goal].split()}
        return files | {name: self.generate(name) for name in GENERATORS[goal].split()}

    def split(self, name: str, train: Table, test: Table, seed: int) -> Case:
        table = Table(train.header, train.rows + test.rows)
        return Case(name, table, "classify", seed, held_out=len(test.rows))

    @cached_property
    def streams(self) -> Heat:
        tables = [(goal, *named) for goal in FILES for named in self.tables(goal).items()]
        cases = [
            Case(name, table, goal, self.seed, delay)
            for delay in DELAYS
            for goal, name, table in tables
        ]
        return Heat([DEFAULT, FAST, *STREAM_PEERS], cases)

    @cached_property
    def retention(self) -> Heat:
        """A limit thins the rows evenly, so that every class still has its turn."""
        letter, images = public("letter_by_class"), np.vstack(mnist.in_pairs(mnist.images("train")))
        letters = letter[:-4000][thinning(16_000, self.limit)]
        few = self.limit and self.limit // 5  # an image costs as much as many rows
        digits = mnist.as_table(images[thinning(len(images), few)])
        test = mnist.as_table(mnist.images("t10k")[:few])
        cases = [
            self.split("classes", *self.generate("classes").fold(4), self.seed),
            self.split("letter_by_class", letters, letter[-4000:][: self.limit], self.seed),
            self.split("split-MNIST", digits, test, self.seed),
        ]
        return Heat([DEFAULT, FAST, *STREAM_PEERS], cases)

    @cached_property
    def batch(self) -> Heat:
        cases = [
            Case(name, public(name), "classify", self.seed + i, held_out=rows)
            for name, rows in {"letter": 4000, "satellite": 2000, "shuttle": 14_500}.items()
            for i in range(3)
        ]
        return Heat([DEFAULT, learners.BATCH_FOREST], cases)

    @cached_property
    def svgp(self) -> Heat:
        """The protocols are those of docs/gp.md, with the first of the five folds."""
        cases = []
        for name in "banana", "mammographic", "bank", "magnetometer":
            if name in ("banana", "magnetometer"):
                train, test = public(f"{name}_train"), public(f"{name}_test")
                batch = 100 if name == "banana" else 1000
            else:
                train, test = public(name).fold(0)
                train, batch = train.sorted_by("age"), math.ceil(len(train.rows) / 10)
            case = self.split(name, train, test, self.seed)
            case.batch, case.goal = batch, "regress" if name == "magnetometer" else "classify"
            cases.append(case)
        return Heat([learners.PROCESS, *learners.SVGPS], cases)

    @cached_property
    def cores(self) -> Heat:
        tables = {name: public(name) for name in ("elec2", "letter")}
        tables["hyperplane"] = generated("hyperplane", GENERATED_ROWS, self.seed)
        cases = [Case(name, table, "classify", self.seed) for name, table in tables.items()]
        return Heat([learners.ONE_CORE, learners.TWO_CORES], cases)


class Smoke(Plan):
    """Every kind of case, tiny and generated, without the peers that are slow to install."""

    def heat(self, name: str) -> Heat:
        python = [DEFAULT, FAST, *(peer for peer in STREAM_PEERS if peer.library != "moa")]
        loans, fifths = self.generate("agrawal"), self.generate("classes").fold(4)
        classes = self.split("classes", *fifths, self.seed)
        returning = Case("recurring", self.generate("recurring"), "classify", self.seed)
        numbers = Case("friedman", self.generate("friedman"), "regress", self.seed, DELAYS[-1])
        return {
            "streams": Heat([DEFAULT, FAST, learners.RIVER_ARF, python[-1]], [returning, numbers]),
            "retention": Heat(python, [self.split("agrawal", *loans.fold(4), self.seed)]),
            "batch": Heat([DEFAULT, learners.BATCH_FOREST], [classes]),
            "svgp": Heat([learners.PROCESS], [classes]),
            "cores": Heat([learners.ONE_CORE, learners.TWO_CORES], [returning]),
        }[name]


def thinning(rows: int, limit: int | None) -> slice:
    return slice(None, None, math.ceil(rows / (limit or rows)))
