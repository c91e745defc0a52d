"""What programs and pickles rely on. Lines are added to the list, never taken out."""

import inspect
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import accrete
import accrete.river
import accrete.sklearn
from accrete import Model
from accrete._labels import Labels


def outline(name: str, thing: Any) -> Iterator[str]:
    """Yields a line for a name, and for each of its arguments and members."""
    yield name
    if inspect.isclass(thing):
        owners = [c for c in thing.__mro__ if c.__module__.startswith("accrete")]
        for member in {member for owner in owners for member in vars(owner)}:
            value = getattr(thing, member)
            ours = getattr(value, "__module__", "accrete").startswith("accrete")
            if member == "__init__" or (ours and not member.startswith("_")):
                yield from outline(f"{name}.{member}", value)
    elif inspect.isroutine(thing):
        for place, p in enumerate(inspect.signature(thing).parameters.values()):
            where = f"{place}: " if p.kind == p.POSITIONAL_OR_KEYWORD else ""
            if p.name != "self":
                yield f"{name}({where}{p.replace(annotation=p.empty)})"


def offered() -> set[str]:
    return {
        line
        for module in (accrete, accrete.river, accrete.sklearn)
        for name in module.__all__
        for line in outline(f"{module.__name__}.{name}", getattr(module, name))
    }


def test_nothing_released_disappears() -> None:
    released = Path(__file__).with_name("released.txt").read_text().splitlines()
    assert released
    assert not set(released) - offered()


def test_pickles_name_nothing_private() -> None:
    estimator = accrete.sklearn.Regressor().fit([[1], [2]], [1, 2])
    things = [estimator, accrete.river.Classifier(), accrete.learners()]
    assert b"accrete._" not in pickle.dumps(things)


def test_the_first_releases_pickled_state_opens(tmp_path: Path) -> None:
    Model(target="y").learn([{"y": "1"}]).save(tmp_path / "m.acc")
    model = Model.__new__(Model)
    model.__setstate__({"_engine": ((tmp_path / "m.acc").read_bytes(), {"1": (1,)})})
    assert model.classes == [(1,)]


def test_the_labels_section_has_a_version() -> None:
    assert Labels.parse('{"version": 1, "labels": {"1": "1"}}').by_name == {"1": "1"}
    with pytest.raises(ValueError, match="newer release"):
        Labels.parse('{"version": 2}')
    with pytest.raises(ValueError, match="damaged"):
        Labels.parse("[]")


if __name__ == "__main__":
    print(*sorted(offered()), sep="\n")
