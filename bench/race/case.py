"""A case fixes the rows, and the order in which every learner predicts and learns them."""

import hashlib
import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from bench.harness import Table

Step = tuple[bool, int]  # whether to learn or else to predict, and which row
LEAST_CHANCE = 0.001  # in a log loss, since forests that vote give some classes none at all


@dataclass
class Case:
    name: str
    table: Table
    goal: str  # classify or regress
    seed: int
    delay: int = 0
    held_out: int = 0  # rows at the end that are only predicted; 0 for a stream
    batch: int = 1  # for the Gaussian process
    limit: float = math.inf  # CPU seconds, after which a peer is stopped

    @cached_property
    def key(self) -> str:
        """Differs if anything differs that a learner is given."""
        given = f"{self.goal} {self.seed} {self.delay} {self.held_out} {self.batch} {self.table}"
        return f"{self.name}-{hashlib.sha256(given.encode()).hexdigest()[:12]}"

    @property
    def title(self) -> str:
        return f"{self.name}, {self.delay} late" if self.delay else self.name

    @property
    def taught(self) -> int:
        return len(self.table.rows) - self.held_out

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        """Lists the values of each column that is not a quantity."""
        *inputs, target = self.table.header
        names = [name for name in inputs if not all(map(is_number, set(self.table.column(name))))]
        names += [target] if self.goal == "classify" else []
        return {name: list(dict.fromkeys(self.table.column(name))) for name in names}

    @property
    def classes(self) -> list[str]:
        return self.levels.get(self.table.header[-1], [])

    def timed_steps(self) -> list[Step]:
        """In a stream, row i's label arrives just after row i + delay is predicted."""
        if self.held_out:
            return [(True, row) for row in range(self.taught)]
        steps = ([(False, row), (True, row - self.delay)] for row in range(self.taught))
        return [(learn, row) for pair in steps for learn, row in pair if row >= 0]

    def final_steps(self) -> list[Step]:
        return [(False, row) for row in range(self.taught, len(self.table.rows))]

    def repeats(self) -> list[str]:
        """Returns the predictions of repeating the last label that has arrived."""
        labels = self.table.labels()
        if self.held_out:
            return [labels[self.taught - 1]] * self.held_out
        return ([""] * (self.delay + 1) + labels)[: len(labels)]

    def priors(self) -> tuple[list[str], list[float]]:
        """Predicts the commonest class or the mean so far, with each true class's chance."""
        labels, counts, total = self.table.labels(), Counter[str](), 0.0
        guesses, chances, known = [], [], 0
        for learn, row in self.timed_steps():
            if learn:
                counts[labels[row]] += 1
                total, known = total + (0 if self.classes else float(labels[row])), known + 1
            elif self.classes:
                guesses.append(counts.most_common(1)[0][0] if known else "")
                chances.append((counts[labels[row]] + 1) / (known + len(self.classes)))
            else:
                guesses.append(str(total / max(known, 1)))
        return guesses, chances

    def log_loss(self, chances: list[float]) -> float:
        """Takes the probability that was given to each true class of a stream."""
        return fmean(-math.log(max(p, LEAST_CHANCE)) for p in chances[self.delay + 1 :])

    def score(self, guesses: list[str], part: slice | None = None) -> float:
        """Returns the per cent right, or the mean absolute error.

        A stream is scored from the first row that any label precedes.
        """
        labels = self.table.labels()[-self.held_out :]
        part = part or slice(0 if self.held_out else self.delay + 1, None)
        pairs = list(zip(guesses, labels, strict=True))[part]
        if self.goal == "classify":
            return 100 * fmean(guess == label for guess, label in pairs)
        return fmean(abs(float(guess) - float(label)) for guess, label in pairs)


def is_number(cell: str) -> bool:
    try:
        float(cell or 0)
    except ValueError:
        return False
    return True
