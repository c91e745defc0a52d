"""Merge the topics of 40 books, a site each, beside pooled baselines.

Usage: ACCRETE=./accrete python bench/topics/books.py [--sweeps N] [--seed N]
"""

import argparse
import csv
import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans  # type: ignore[import-untyped]
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

import gibbs
from corpus import DATA, Array, Judge, Labels, Vocabulary, split_books, words

BINARY = os.environ.get("ACCRETE", "accrete")
SITE_TOPICS = 25


def accrete(*arguments: str | Path) -> str:
    return subprocess.check_output([BINARY, *arguments], text=True)


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def kmeans(points: Array, weights: Array | None, topics: int, seed: int) -> Array:
    model = KMeans(min(topics, len(points)), n_init=10, random_state=seed)
    return np.asarray(model.fit(points, sample_weight=weights).cluster_centers_)


@dataclass
class Bench:
    folder: Path
    books: list[Path]
    judge: Judge
    sweeps: int
    seed: int

    def report(self, name: str, labels: Labels, seconds: float) -> None:
        uci, npmi, distinct = self.judge.score(labels)
        print(
            f"{name:44} {len(labels):6} {uci:7.2f} {npmi:7.3f} {distinct:9.0%}"
            f" {seconds:7.1f}",
            flush=True,
        )

    def report_model(self, name: str, model: Path, start: float) -> int:
        seconds = cpu_seconds() - start
        table = accrete("inspect", model, "--table", "components").splitlines()
        labels = [row["words"].split() for row in csv.DictReader(table)]
        self.report(name, labels, seconds)
        return len(labels)

    def learn(self, books: list[Path], name: str, flags: list[str]) -> Path:
        model = self.folder / f"{name}.acc"
        model.unlink(missing_ok=True)
        flags = ["--learner", "topics", "--seed", str(self.seed), *flags]
        accrete("learn", *books, "--model", model, *flags)
        return model

    def merge(self, name: str, sites: list[Path], start: float) -> int:
        merged = self.folder / "merged.acc"
        merged.unlink(missing_ok=True)
        accrete("merge", *sites, "--output", merged)
        return self.report_model(name, merged, start)

    def product(self, flags: list[str]) -> int:
        """Run accrete, and return the number of topics in its merged model."""
        start = cpu_seconds()
        pooled = self.learn(self.books, "pooled", flags)
        self.report_model("accrete, pooled", pooled, start)
        start = cpu_seconds()
        sites = [self.learn([book], book.stem, flags) for book in self.books]
        learning = cpu_seconds() - start
        topics = self.merge("accrete, merged", sites, start)
        start = cpu_seconds() - learning
        bare = [site.with_suffix(".bare.acc") for site in sites]
        for site, output in zip(sites, bare, strict=True):
            output.unlink(missing_ok=True)
            accrete("export", site, "--no-rows", "--output", output)
        self.merge("accrete, merged without rows", bare, start)
        return topics

    def baselines(self, embeddings: Path, topics: int) -> None:
        v, seed = Vocabulary.read(self.books, embeddings), self.seed
        training = Judge([words(book.read_text()) for book in self.books])

        def of_sites() -> Array:
            local = [
                kmeans(v.vectors[row > 0], row[row > 0], SITE_TOPICS, seed)
                for row in v.counts
            ]
            return kmeans(np.vstack(local), None, topics, seed)

        methods: dict[str, Callable[[], Array]] = {
            "k-means of the sites' topics": of_sites,
            "k-means of all words": lambda: kmeans(
                v.vectors, v.counts.sum(0), topics, seed
            ),
            "Gibbs": lambda: gibbs.fit(v.vectors, v.counts, topics, self.sweeps, seed),
        }
        for name, method in methods.items():
            start = cpu_seconds()
            centres = method()
            seconds = cpu_seconds() - start
            self.report(name, v.label(centres), seconds)
            labels = v.label_as_accrete(centres, training)
            self.report("  labelled as accrete does", labels, seconds)


def heading(title: str) -> None:
    print(f"\n{title:44} topics     UCI    NPMI  distinct   CPU s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweeps", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        folder = Path(name)
        books, held_out = split_books(folder)
        bench = Bench(folder, books, Judge(held_out), args.sweeps, args.seed)

        heading("GloVe")
        glove = DATA / "glove50_subset.txt"
        bench.baselines(glove, bench.product(["--embeddings", str(glove)]))

        heading("Each model builds its own embeddings")
        topics = bench.product([])
        built = folder / "built.txt"
        accrete("export", folder / "pooled.acc", "--output", built)
        bench.baselines(built, topics)

        heading("Embeddings built from all books, and shared")
        bench.product(["--embeddings", str(built)])


if __name__ == "__main__":
    main()
