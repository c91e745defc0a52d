"""GPyTorch's sparse variational GP, trained in the two ways that its tutorials show.

It has accrete's kernel and number of inducing points. Unlike accrete it has all the rows
at once, standardised and shuffled, and as many passes as fit in its time.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import gpytorch
import numpy as np
import torch
from gpytorch import kernels, likelihoods, variational

from bench.race.case import Case
from bench.race.clock import Clock
from bench.race.results import Result

INDUCING = 100
BATCH = 1024
LEAST_SECONDS = 8
SECONDS_PER_ROW = 1e-3


class Process(gpytorch.models.ApproximateGP):  # type: ignore[misc]
    def __init__(self, points: torch.Tensor, natural: bool) -> None:
        form = (
            variational.NaturalVariationalDistribution
            if natural
            else variational.CholeskyVariationalDistribution
        )
        super().__init__(variational.VariationalStrategy(self, points, form(len(points)), True))
        self.mean = gpytorch.means.ConstantMean()
        self.kernel = kernels.ScaleKernel(kernels.MaternKernel(2.5, ard_num_dims=points.shape[1]))

    def forward(self, x: torch.Tensor) -> Any:
        return gpytorch.distributions.MultivariateNormal(self.mean(x), self.kernel(x))


class Training:
    def __init__(self, method: str, case: Case) -> None:
        torch.manual_seed(case.seed)
        rows, labels = case.taught, case.table.labels()
        x = np.array([row[:-1] for row in case.table.rows], float)
        y = np.array([case.classes.index(v) for v in labels] if case.classes else labels, float)
        centre = 0 if case.classes else y[:rows].mean()
        self.unit = 1.0 if case.classes else float(y[:rows].std())
        x = (x - x[:rows].mean(axis=0)) / x[:rows].std(axis=0)
        self.x, self.test_x = torch.tensor(x).float().tensor_split([rows])
        self.y, self.test_y = torch.tensor((y - centre) / self.unit).float().tensor_split([rows])

        self.model = Process(self.x[torch.randperm(rows)[:INDUCING]], method == "natural")
        noise = likelihoods.BernoulliLikelihood if case.classes else likelihoods.GaussianLikelihood
        self.likelihood = noise()
        self.bound = gpytorch.mlls.VariationalELBO(self.likelihood, self.model, rows)
        tuned = self.model.hyperparameters() if method == "natural" else self.model.parameters()
        self.optimisers = [torch.optim.Adam([*tuned, *self.likelihood.parameters()], lr=0.01)]
        if method == "natural":
            sites = self.model.variational_parameters()
            self.optimisers.append(gpytorch.optim.NGD(sites, rows, lr=0.1))

    def batches(self) -> Iterator[torch.Tensor]:
        while True:
            yield from torch.randperm(len(self.x)).split(BATCH)

    def step(self, batch: torch.Tensor) -> None:
        for optimiser in self.optimisers:
            optimiser.zero_grad()
        (-self.bound(self.model(self.x[batch]), self.y[batch])).backward()
        for optimiser in self.optimisers:
            optimiser.step()

    def log_loss(self) -> float:
        """Scores the held-out rows, in the target's own units."""
        self.model.eval()
        with torch.no_grad():
            parts = zip(self.test_x.split(BATCH), self.test_y.split(BATCH), strict=True)
            logs = torch.cat([self.likelihood.log_marginal(y, self.model(x)) for x, y in parts])
        self.model.train()
        return float(np.log(self.unit) - logs.mean().item())


def enter(method: str, case: Case) -> Result:
    """Scores after every few per cent more steps, with the clock stopped."""
    rehearsal = Training(method, case)  # torch loads much of itself on first use
    rehearsal.step(next(rehearsal.batches()))
    training, total, steps = Training(method, case), Result([], 0, 0), 0
    batches = training.batches()
    while total.cpu < max(LEAST_SECONDS, SECONDS_PER_ROW * case.taught):
        clock = Clock()
        for batch in itertools.islice(batches, 1 + steps // 20):
            training.step(batch)
            steps += 1
        lap = clock.stop()
        total.cpu, total.wall = total.cpu + lap.cpu, total.wall + lap.wall
        total.losses.append([total.cpu, training.log_loss()])
    return total
