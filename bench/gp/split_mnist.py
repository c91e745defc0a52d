"""Teaches the digits two at a time, with one ten-way output and no task label."""

import time
from pathlib import Path

import numpy as np

from bench import mnist
from bench.harness import Failure, Model


def accuracy(batches: list[Path], test: Path, *flags: object) -> float:
    model = Model()
    recipe = ["--learner", "gp", "--target", "digit", "--goal", "classify"]
    # Each file is smaller than --batch, and so is learned as one.
    sizes = ["--inducing", 300, "--batch", 10000, "--max-memory", "1GiB"]
    for batch in batches:
        model.learn(batch, *recipe, *sizes, *flags)
    return model.scores(test)["accuracy"]


def main(memories: list[str]) -> None:
    if not all(size.isdecimal() for size in memories):
        raise Failure("name the rows of memory to try, as in: split-mnist 600 6000 0")
    pairs = mnist.in_pairs(mnist.images("train"))
    batches = [mnist.as_table(half).saved() for pair in pairs for half in np.array_split(pair, 2)]
    test = mnist.as_table(mnist.images("t10k")).saved()
    for replay in [int(size) for size in memories] or [600, 6000, 0]:
        for sampling in ["leverage", "random"] if replay else ["none"]:
            flags, start = ("--replay", replay, "--sampling", sampling), time.time()
            score = accuracy(batches, test, *flags)
            print(*flags, f"{score:.4f} in {time.time() - start:.0f} s", flush=True)
