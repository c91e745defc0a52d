"""Trains ten PyTorch networks apart, merges them, and loads the result into PyTorch.

Each site has its own share of the digits that scikit-learn bundles, and sees some
digits far more than others. Needs torch and scikit-learn.
"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

import accrete

SITES, DIGITS, HIDDEN = 10, 10, 50


def network(hidden: int) -> Any:
    layers = (
        torch.nn.Linear(64, hidden),
        torch.nn.ReLU(),
        torch.nn.Linear(hidden, DIGITS),
    )
    return torch.nn.Sequential(*layers)


def train(X: NDArray[Any], y: NDArray[Any], seed: int) -> Any:
    torch.manual_seed(seed)
    net, inputs, labels = network(HIDDEN), torch.tensor(X), torch.tensor(y)
    optimiser = torch.optim.Adam(net.parameters(), lr=0.01, weight_decay=1e-4)
    for _ in range(150):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(net(inputs), labels).backward()
        optimiser.step()
    return net


def predict(net: Any, X: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(net(torch.tensor(X)).argmax(dim=1))


def deal(y: NDArray[Any]) -> list[NDArray[Any]]:
    """Returns each site's rows, with uneven shares of each digit."""
    random = np.random.default_rng(0)
    shares = random.dirichlet([0.5] * SITES, size=DIGITS)
    homes = np.array([random.choice(SITES, p=shares[digit]) for digit in y])
    return [np.flatnonzero(homes == site) for site in range(SITES)]


def to_torch(model: accrete.Model) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        model.export(Path(folder, "net.npz"))
        with np.load(Path(folder, "net.npz")) as arrays:
            state = {name: torch.tensor(arrays[name]) for name in arrays}
    net = network(hidden=len(state["0.bias"]))
    net.load_state_dict(state)
    return net


def main() -> None:
    X, y = load_digits(return_X_y=True)
    X = (X / 16).astype(np.float32)
    X, X_test, y, y_test = train_test_split(X, y, random_state=0)

    nets, models = [], []
    for seed, rows in enumerate(deal(y)):
        net = train(X[rows], y[rows], seed)
        counts = np.bincount(y[rows], minlength=DIGITS)
        nets.append(net)
        models.append(
            accrete.Model("mlp", weights=net.state_dict(), class_counts=counts)
        )

    merged = accrete.Model.merge(*models)
    net = to_torch(merged)

    averaged, states = network(HIDDEN), [site.state_dict() for site in nets]
    averaged.load_state_dict({k: sum(s[k] for s in states) / SITES for k in states[0]})
    alone = [np.mean(predict(site, X_test) == y_test) for site in nets]
    answers = predict(net, X_test)
    agreement = np.mean(answers == merged.predict(X_test)["prediction"])
    print(
        f"sites alone:       {np.mean(alone):.1%} on average, {max(alone):.1%} at best"
    )
    print(f"weights averaged:  {np.mean(predict(averaged, X_test) == y_test):.1%}")
    print(f"merged:            {np.mean(answers == y_test):.1%}", end=", ")
    print(f"with {net[0].out_features} of the sites' {SITES * HIDDEN} neurons")
    print(f"PyTorch and accrete agree on {agreement:.1%} of the rows")


if __name__ == "__main__":
    main()
