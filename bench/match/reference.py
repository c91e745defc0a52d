"""Write SciPy's answers to some assignment problems, for the Go tests."""

import json

import numpy as np
from scipy.optimize import linear_sum_assignment

from bench.harness import ROOT

SHAPES = [(1, 9), (12, 12), (15, 40), (30, 31)]


def write() -> None:
    """Draw costs with many ties and with few. Whole numbers keep totals exact."""
    random = np.random.default_rng(0)
    cases = []
    for shape in SHAPES:
        for bound in 4, 1000:
            costs = random.integers(-bound, bound, shape)
            least = int(costs[linear_sum_assignment(costs)].sum())
            case = {"least": least, "costs": costs.tolist()}
            cases.append(json.dumps(case, separators=(",", ":")))
    path = ROOT / "internal/assign/testdata/scipy.json"
    path.write_text("[\n" + ",\n".join(cases) + "\n]\n")
