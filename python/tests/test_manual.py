"""The blocks of Python in the README and the manual run as they are written."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from accrete import Model

ROOT = Path(__file__).parents[2]

# PyTorch is too large to install for a test. A server's clients have their own tests.
NOT_RUN = re.compile(r"\b(torch|tritonclient|RemoteModel)\b")


def blocks(page: Path) -> list[str]:
    found = re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text(encoding="utf-8"))
    return [block for block in found if not NOT_RUN.search(block)]


PAGES = [page for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if blocks(page)]


def network(seed: int) -> SimpleNamespace:
    """Stands in for one of PyTorch's."""
    normal = np.random.default_rng(seed).normal
    weights = {"0.weight": normal(size=(4, 3)), "2.weight": normal(size=(2, 4))}
    return SimpleNamespace(state_dict=weights.copy)


def test_the_pages_are_found() -> None:
    assert {"README.md", "python.md"} <= {page.name for page in PAGES}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(
    page: Path, table: pd.DataFrame, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    names = {"x2": "age", "colour": "plan", "y": "churned"}
    table[list(names)].rename(columns=names).to_csv("monday.csv", index=False)
    Model(target="churned").save("m.acc")
    variables = {"nets": [network(1), network(2)]}
    for block in blocks(page):
        exec(block, variables)  # noqa: S102
