"""Compare the CPU time of accrete match and k-means as sites are added.

The exit status is 1 unless match is the faster at 1,000 sites, and its time per
site there is at most 1.25 times that at 250.
"""

import statistics
import sys
from pathlib import Path

from harness import built, k_means, match_pooled, plant

ROUNDS = 3
LINEAR_SLACK = 1.25


def measure(binary: Path, sites: int) -> tuple[float, float]:
    """Alternate the two, so that both meet the same load, and return medians."""
    data = plant(0, sites)
    rounds = [(match_pooled(binary, data), k_means(data)) for _ in range(ROUNDS)]
    ours, theirs = (
        statistics.median(result.seconds for result in results)
        for results in zip(*rounds, strict=True)
    )
    print(
        f"{sites} sites, {len(data.rows)} rows, {len(rounds[0][0].means)} components "
        f"of {len(data.truth)}: match {ours:.2f} s, k-means {theirs:.2f} s"
    )
    return ours, theirs


def main() -> None:
    """Time each size, and check the targets."""
    with built() as binary:
        times = {sites: measure(binary, sites) for sites in (250, 500, 1000)}
    ours, theirs = times[1000]
    growth = ours / times[250][0]
    print(f"{theirs / ours:.1f} times as fast; 4 times the sites take {growth:.1f}")
    sys.exit(ours >= theirs or growth > 4 * LINEAR_SLACK)


if __name__ == "__main__":
    main()
