"""The learners and their parameters, as the engine describes them."""

import functools
from dataclasses import dataclass
from typing import Any

from accrete import _native


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """A keyword of one learner."""

    name: str
    default: int | float | bool | str | None
    doc: str


@dataclass(frozen=True, kw_only=True)
class Learner:
    """An algorithm. Print one to read its help.

    `params` are keywords of `Model`, and `merge_params` of `Model.merge`.
    """

    name: str
    doc: str
    goals: tuple[str, ...]
    has_target: bool
    params: tuple[Parameter, ...]
    merge_params: tuple[Parameter, ...]

    def __str__(self) -> str:
        lines = [f"{self.name}: {self.doc}", f"  goals: {', '.join(self.goals)}"]
        lines += [f"  {p.name}: {p.doc}" for p in self.params]
        lines += [f"  {p.name} (to merge): {p.doc}" for p in self.merge_params]
        return "\n".join(lines)


@functools.cache
def _kinds() -> dict[str, dict[str, Any]]:
    return {kind["name"]: kind for kind in _native.call("catalog").value}


def learners() -> dict[str, Learner]:
    """Returns every learner by name, the defaults first."""
    return {
        name: Learner(
            name=name,
            doc=kind["doc"],
            goals=tuple(kind["goals"]),
            has_target=kind["has_target"],
            params=_parameters(*kind["params"], kind["importer"]),
            merge_params=_parameters(*kind["merge_params"]),
        )
        for name, kind in _kinds().items()
    }


def _parameters(*entries: dict[str, Any] | None) -> tuple[Parameter, ...]:
    return tuple(Parameter(**entry) for entry in entries if entry)


def default_learner(has_target: bool, goal: str | None) -> str:
    for name, kind in _kinds().items():
        if goal in kind["goals"] or (not goal and kind["has_target"] == has_target):
            return name
    return next(iter(_kinds()))  # which will say what is wrong with the goal


def forecaster() -> str:
    return next(name for name, kind in _kinds().items() if kind["forecasts"])


def has_target(learner: str) -> bool:
    return bool(_kinds().get(learner, {}).get("has_target"))


def importer(learner: str) -> str:
    """Returns the keyword by which the learner starts from another tool's file."""
    return str((_kinds().get(learner, {}).get("importer") or {}).get("name", ""))
