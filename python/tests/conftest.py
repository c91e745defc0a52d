import subprocess
import sys
import sysconfig
import textwrap
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import accrete


@pytest.fixture
def table() -> pd.DataFrame:
    """Rows whose columns are in the order of their names, as a dict's are read."""
    random = np.random.default_rng(0)
    rows = 400
    frame = pd.DataFrame(
        {
            "colour": random.choice(["red", "green", "blue"], rows),
            "open": random.random(rows) < 0.5,
            "x2": random.normal(size=rows),
            "x10": random.normal(size=rows),
        }
    )
    frame["y"] = np.where(frame.x2 + (frame.colour == "red") > 0.3, "up", "down")
    frame.loc[5::17, "x10"] = np.nan
    return frame


@pytest.fixture(scope="session")
def program() -> Path:
    """The command that the wheel installed, which `pip --target` puts beside it."""
    beside = Path(accrete.__file__).parents[1] / "bin" / "accrete"
    return beside if beside.exists() else Path(sysconfig.get_path("scripts"), "accrete")


@pytest.fixture
def command(program: Path, tmp_path: Path) -> Callable[..., str]:
    """Runs the command in the test's folder."""

    def run(*words: object) -> str:
        line = [program, *map(str, words)]
        return subprocess.check_output(line, cwd=tmp_path, text=True)

    return run


@pytest.fixture
def script(tmp_path: Path) -> Callable[[str], str]:
    """Runs code in a process of its own. The timeout only keeps a hang from lasting."""

    def run(code: str) -> str:
        path = tmp_path / "script.py"
        path.write_text(textwrap.dedent(code))
        return subprocess.check_output([sys.executable, path], text=True, timeout=120)

    return run
