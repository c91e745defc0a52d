"""Results are kept as they come, a file for each learner on each case."""

import hashlib
import json
import os
import platform
import re
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from bench.race.case import Case

THIS_RUN = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S")


@dataclass
class Result:
    guesses: list[str]  # none, if it was stopped at the limit
    cpu: float  # seconds
    wall: float
    peak: float = 0  # MiB
    chances: list[float] = field(default_factory=list)  # given to the true classes
    losses: list[list[float]] = field(default_factory=list)  # CPU seconds, and log loss then
    version: str = ""
    run: str = THIS_RUN


def hardware() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    processor = found[1] if found else platform.machine()
    return f"{os.cpu_count()} cores ({processor}) with {memory:.0f} GiB, under Linux"


class Store:
    """Holds one machine's results, even if machines share the folder."""

    def __init__(self, folder: Path) -> None:
        machine = hashlib.sha256(f"{platform.node()} {hardware()}".encode())
        self.folder = folder / machine.hexdigest()[:12]

    def path(self, case: Case, learner: str) -> Path:
        return self.folder / case.key / f"{learner}.json"

    def get(self, case: Case, learner: str) -> Result | None:
        path = self.path(case, learner)
        return Result(**json.loads(path.read_text())) if path.exists() else None

    def put(self, case: Case, learner: str, result: Result) -> None:
        path = self.path(case, learner)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(asdict(result)))
        draft.replace(path)
