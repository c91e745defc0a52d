"""A forest that keeps the record of its latest lesson."""

from collections.abc import Iterable
from statistics import fmean

from bench.harness import Model, Table


class Forest(Model):
    def __init__(self, table: Table, *flags: object) -> None:
        super().__init__()
        self.teach(table, "--target", table.header[-1], *flags)

    def teach(self, table: Table, *flags: object) -> "Forest":
        pairs = zip(self.follow(table, *flags), table.labels(), strict=True)
        self.hits = [guess == label for guess, label in pairs]
        return self

    def accuracy(self, table: Table) -> float:
        return 100 * self.scores(rows=table)["accuracy"]


def report(title: str, trials: Iterable[Iterable[float]]) -> list[float]:
    """Prints and returns each figure's mean over the trials."""
    means = [fmean(figure) for figure in zip(*trials, strict=True)]
    print(f"{title}: {', '.join(f'{mean:.2f}' for mean in means)}", flush=True)
    return means
