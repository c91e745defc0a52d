"""Compare the CPU time of accrete match and k-means as sites are added.

The exit status is 1 unless match is the faster at 1,000 sites, and its time per
site there is at most 1.25 times that at 250.
"""

import statistics

from bench.harness import (
    Failure,
    no_arguments,
)
from bench.match.planted import k_means, match_pooled, plant

ROUNDS = 3
LINEAR_SLACK = 1.25


def measure(sites: int) -> tuple[float, float]:
    """Alternate the two, so that both meet the same load, and return medians."""
    data = plant(0, sites)
    rounds = [(match_pooled(data), k_means(data)) for _ in range(ROUNDS)]
    ours, theirs = (
        statistics.median(result.seconds for result in results)
        for results in zip(*rounds, strict=True)
    )
    print(
        f"{sites} sites, {len(data.rows)} rows, {len(rounds[0][0].means)} components "
        f"of {len(data.truth)}: match {ours:.2f} s, k-means {theirs:.2f} s"
    )
    return ours, theirs


def main(words: list[str]) -> None:
    """Time each size, and check the targets."""
    no_arguments(words)
    times = {sites: measure(sites) for sites in (250, 500, 1000)}
    ours, theirs = times[1000]
    growth = ours / times[250][0]
    print(f"{theirs / ours:.1f} times as fast; 4 times the sites take {growth:.1f}")
    if ours >= theirs or growth > 4 * LINEAR_SLACK:
        raise Failure("match missed a target of speed")
