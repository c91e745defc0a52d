"""Check that accrete match recovers planted atoms, and handles the edge cases.

The exit status is 1 if any case misses its target.
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from bench.arrays import Array, Ints
from bench.harness import (
    SCRATCH,
    Failure,
    no_arguments,
)
from bench.match.planted import k_means, match_pooled, plant, run_match

SEEDS = 10
ROUNDING = 1 + 1e-9


def hausdorff(a: Array, b: Array) -> float:
    """Return the greatest distance from a row of either to the other's nearest."""
    distances = cdist(a, b)
    return float(max(distances.min(axis=0).max(), distances.min(axis=1).max()))


def same_groups(a: Ints, b: Ints) -> bool:
    """Tell whether two labellings differ only in their names."""
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


def recovers(sites: int, noise: float) -> bool:
    """Print the mean distances. Every seed must meet the targets on its own."""
    exact, distances = 0, []
    for seed in range(SEEDS):
        data = plant(seed, sites, noise=noise)
        found = match_pooled(data).means
        exact += len(found) == len(data.truth)
        estimates = found, data.true_means(), k_means(data).means
        distances.append([hausdorff(data.truth, means) for means in estimates])
    ours, ideal, theirs = np.array(distances).T
    print(
        f"{sites} sites, noise {noise}: exact count in {exact} of {SEEDS}; Hausdorff "
        f"{ours.mean():.3f}, true assignment {ideal.mean():.3f} (worst ratio "
        f"{(ours / ideal).max():.4f}), k-means {theirs.mean():.3f}"
    )
    close = (ours <= 1.05 * ideal) & (ours <= ROUNDING * theirs)
    return exact == SEEDS and bool(close.all())


def match_arrays(sites: list[Array]) -> Array:
    """Match from an npy file for each site."""
    paths = [SCRATCH / f"site{i}.npy" for i in range(len(sites))]
    for path, rows in zip(paths, sites, strict=True):
        np.save(path, rows)
    return run_match(*paths).means


def edge_cases() -> Iterator[tuple[str, bool]]:
    """Yield the name of each case, and whether its answer is right."""
    data = plant(0, 20)
    atoms = data.truth
    yield "one site", np.array_equal(match_arrays([atoms]), atoms)
    copies = [atoms, atoms[::-1], atoms]
    yield "identical sites", np.array_equal(match_arrays(copies), atoms)

    sites = [data.rows[data.sites == site] for site in range(20)]
    plain = match_arrays(sites)
    with_empty = match_arrays([atoms[:0], *sites])
    yield "an empty site", np.array_equal(with_empty, plain)
    padded = match_arrays([np.insert(rows, 3, 0.1, axis=1) for rows in sites])
    yield "a constant column", np.array_equal(padded, np.insert(plain, 3, 0.1, axis=1))

    for count in 2, 10:
        # One atom in count + 1 is held nowhere; over 2,000 should remain.
        data = plant(0, count, atoms=2050 * (count + 1) // count)
        found = match_pooled(data)
        name = f"{len(data.truth)} atoms at {count} sites ({found.seconds:.1f} s)"
        yield name, same_groups(found.labels, data.labels)


def main(words: list[str]) -> None:
    """Run every case, whatever the earlier ones gave."""
    no_arguments(words)
    met = [recovers(sites, noise) for noise in (1, 2.5) for sites in (20, 100)]
    for name, right in edge_cases():
        print(f"{name}: {'right' if right else 'WRONG'}")
        met.append(right)
    if not all(met):
        raise Failure("match missed a target")
