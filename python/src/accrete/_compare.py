"""Comparisons that need no model: of two samples, and of several sites' parameters."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from accrete import _cells, _native, _rows, _settings, _wire
from accrete._settings import Columns


def shift(
    a: Any,
    b: Any,
    *,
    permutations: int = 199,
    sample: int = 500,
    seed: int = 0,
    ignore: Columns = (),
    categorical: Columns = (),
    numeric: Columns = (),
    text: Columns = (),
) -> dict[str, Any]:
    """Tests whether two sets of rows come from one distribution.

    Returns the object that `accrete shift --json` prints: `p_value`, `statistic`, and
    `columns`, most moved first. At most `sample` rows of each are used, and the p-value
    rests on `permutations` random splits. The other keywords are those of `Model`.
    """
    first, second = _rows.read(a)[0], _rows.read(b)[0]
    options = {
        "permutations": _settings.whole("permutations", permutations),
        "maxRows": _settings.whole("sample", sample),
        "seed": _settings.seed(seed),
    }
    reply = _native.call(
        "shift",
        *first.parts(),
        *second.parts(),
        rows=[first.spec(), second.spec()],
        spec=_settings.uses(ignore, categorical, numeric, text),
        shift=options,
    )
    return dict(reply.value)


@dataclass(frozen=True, eq=False, kw_only=True)
class Matching:
    """The components that the rows of several sites form.

    Attributes:
        means: The mean of each component's rows.
        sites: How many sites hold each component.
        assignments: For each site, the component of each of its rows.
        signs: Likewise, -1 where a component holds the row's negative, and else 1.
    """

    means: NDArray[np.float64]
    sites: NDArray[np.int64]
    assignments: list[NDArray[np.int64]]
    signs: list[NDArray[np.int64]]


def match(
    sites: Iterable[ArrayLike],
    *,
    noise: ArrayLike | None = None,
    mass: float = 1.0,
    width: int | None = None,
    either_sign: bool = False,
    seed: int = 0,
) -> Matching:
    """Works out which rows of different sites are the same thing.

    Args:
        sites: For each site, a row of parameters for each part of its model. Frames
            are lined up by the names of their columns.
        noise: The standard deviation of a row about its component: one, or one for
            each column. By default it is learned.
        mass: A larger one makes new components more likely.
        width: The number of components to aim for.
        either_sign: Whether a row and its negative are the same thing.
        seed: Seeds the random choices.
    """
    arrays = _aligned(list(sites))
    options = {
        "prior": {"noise": None if noise is None else np.ravel(noise)},
        "mass": mass,
        "width": _settings.whole("width", width or 0),
        "eitherSign": bool(either_sign),
        "seed": _settings.seed(seed),
    }
    tables = [
        _wire.pack(len(rows), [_cells.column("", values) for values in rows.T])
        for rows in arrays
    ]
    components = _native.call("match", *tables, match=options).value or []
    assignments = [np.zeros(len(rows), np.int64) for rows in arrays]
    signs = [np.ones(len(rows), np.int64) for rows in arrays]
    for number, component in enumerate(components):
        for member in component["Members"]:
            site, row = int(member["Site"]), member["Atom"]
            assignments[site][row] = number
            signs[site][row] = -1 if member["Flipped"] else 1
    means = np.array([c["Mean"] for c in components], dtype=float)
    holders = np.array([len(c["Members"]) for c in components], dtype=np.int64)
    return Matching(means=means, sites=holders, assignments=assignments, signs=signs)


def _aligned(sites: list[Any]) -> list[NDArray[Any]]:
    columns = next((list(s.columns) for s in sites if _rows.is_frame(s)), [])
    arrays = []
    for number, site in enumerate(sites):
        if _rows.is_frame(site):
            if set(site.columns) != set(columns):
                raise ValueError(f"site {number} has other columns; give all the same")
            site = site[columns].to_numpy()
        array = np.asarray(site)
        if array.ndim != 2:
            raise ValueError(
                f"site {number} has shape {array.shape}; give rows by columns"
            )
        arrays.append(array if array.dtype == np.float32 else array.astype(float))
    return arrays
