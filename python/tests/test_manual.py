"""The blocks of Python in the README and the manual run as they are written."""

import os
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from accrete import Model

ROOT = Path(__file__).parents[2]

# PyTorch is too large to install for a test. A server's clients have their own tests.
NOT_RUN = re.compile(r"\b(torch|tritonclient|RemoteModel)\b")


def blocks(page: Path, language: str = "python") -> list[str]:
    text = page.read_text(encoding="utf-8")
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)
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


def test_the_recipe_beats_its_peers(
    program: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    page = ROOT / "docs/recipes/river-lightgbm.md"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    subprocess.run(["bash", "-euc", "".join(blocks(page, "sh"))], check=True)
    found = {}
    exec("".join(blocks(page)), found)  # noqa: S102
    assert found["losses"]["accrete"] < found["losses"]["LightGBM"]
    assert found["accuracies"]["accrete"] > found["accuracies"]["River"]
    assert found["models"]["accrete"].model_.inspect()["rows"] == 3000
