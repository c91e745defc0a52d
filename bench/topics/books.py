"""Merge the topics of 40 books, a site each, beside pooled baselines."""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from bench.arrays import Array
from bench.harness import (
    SCRATCH,
    Model,
    accrete,
    data_file,
    merge,
)
from bench.topics import gibbs
from bench.topics.corpus import Judge, Labels, Vocabulary, split_books, words

SITE_TOPICS = 25


def kmeans(points: Array, weights: Array | None, topics: int, seed: int) -> Array:
    model = KMeans(min(topics, len(points)), n_init=10, random_state=seed)
    return np.asarray(model.fit(points, sample_weight=weights).cluster_centers_)


@dataclass
class Bench:
    books: list[Path]
    judge: Judge
    sweeps: int
    seed: int

    def report(self, name: str, labels: Labels, seconds: float) -> None:
        uci, npmi, distinct = self.judge.score(labels)
        print(
            f"{name:44} {len(labels):6} {uci:7.2f} {npmi:7.3f} {distinct:9.0%} {seconds:7.1f}",
            flush=True,
        )

    def report_model(self, name: str, model: Model, seconds: float) -> int:
        labels = [label.split() for label in model.table("components").column("words")]
        self.report(name, labels, seconds)
        return len(labels)

    def learn(self, books: list[Path], flags: list[str]) -> Model:
        return Model().learn(*books, "--learner", "topics", "--seed", self.seed, *flags)

    def product(self, flags: list[str]) -> tuple[Model, int]:
        """Run accrete, and return its pooled model and the topics in its merged one."""
        pooled = self.learn(self.books, flags)
        self.report_model("accrete, pooled", pooled, pooled.seconds)
        sites = [self.learn([book], flags) for book in self.books]
        bare = [site.row_free() for site in sites]
        whole, row_free = merge(sites), merge(bare)
        seconds = sum(model.seconds for model in [*sites, whole])
        topics = self.report_model("accrete, merged", whole, seconds)
        seconds = sum(model.seconds for model in [*sites, *bare, row_free])
        self.report_model("accrete, merged without rows", row_free, seconds)
        return pooled, topics

    def baselines(self, embeddings: Path, topics: int) -> None:
        v, seed = Vocabulary.read(self.books, embeddings), self.seed
        training = Judge([words(book.read_text()) for book in self.books])

        def of_sites() -> Array:
            local = [
                kmeans(v.vectors[row > 0], row[row > 0], SITE_TOPICS, seed) for row in v.counts
            ]
            return kmeans(np.vstack(local), None, topics, seed)

        methods: dict[str, Callable[[], Array]] = {
            "k-means of the sites' topics": of_sites,
            "k-means of all words": lambda: kmeans(v.vectors, v.counts.sum(0), topics, seed),
            "Gibbs": lambda: gibbs.fit(v.vectors, v.counts, topics, self.sweeps, seed),
        }
        for name, method in methods.items():
            start = time.process_time()
            centres = method()
            seconds = time.process_time() - start
            self.report(name, v.label(centres), seconds)
            labels = v.label_as_accrete(centres, training)
            self.report("  labelled as accrete does", labels, seconds)


def heading(title: str) -> None:
    print(f"\n{title:44} topics     UCI    NPMI  distinct   CPU s")


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("bench/run topics", description=__doc__)
    parser.add_argument("--sweeps", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args(arguments)
    with threadpool_limits(1):
        books, held_out = split_books(SCRATCH)
        bench = Bench(books, Judge(held_out), args.sweeps, args.seed)

        heading("GloVe")
        glove = data_file("glove50_subset.txt")
        bench.baselines(glove, bench.product(["--embeddings", str(glove)])[1])

        heading("Each model builds its own embeddings")
        pooled, topics = bench.product([])
        built = SCRATCH / "built.txt"
        accrete("export", pooled.path, "--output", built)
        bench.baselines(built, topics)

        heading("Embeddings built from all books, and shared")
        bench.product(["--embeddings", str(built)])
