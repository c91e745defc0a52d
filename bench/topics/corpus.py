"""The books, split for training and testing, and the score of a set of topics."""

import itertools
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bench.arrays import Array
from bench.harness import (
    ROOT,
    data_file,
)

Labels = list[list[str]]

STOP_WORDS = set((ROOT / "topics/stopwords.txt").read_text().split())


def words(text: str) -> list[str]:
    return [w for w in re.findall(r"[^\W\d_]{3,}", text.lower()) if w not in STOP_WORDS]


def split_books(folder: Path) -> tuple[list[Path], list[list[str]]]:
    """Write each book's first four fifths to the folder; return the others' words."""
    files, held_out = [], []
    for book in sorted(data_file("gutenberg").glob("*.txt")):
        lines = book.read_text().splitlines(keepends=True)
        cut = len(lines) * 4 // 5
        files.append(folder / book.name)
        files[-1].write_text("".join(lines[:cut]))
        held_out.append(words("".join(lines[cut:])))
    return files, held_out


@dataclass
class Vocabulary:
    """The embedded words that were used 20 times and in three books."""

    words: list[str]
    vectors: Array  # centred, and of length 1
    counts: Array  # by book and word

    @staticmethod
    def read(books: list[Path], embeddings: Path) -> "Vocabulary":
        lines = (line.split() for line in embeddings.read_text().splitlines())
        table = {line[0]: line[1:] for line in lines}
        used = [Counter(words(book.read_text())) for book in books]
        counts = np.array([[book[w] for w in table] for book in used], float)
        kept = (counts.sum(0) >= 20) & ((counts > 0).sum(0) >= 3)
        vectors = np.array(list(table.values()), float)[kept]
        vectors -= vectors.mean(0)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return Vocabulary(list(itertools.compress(table, kept)), vectors, counts[:, kept])

    def label(self, centres: Array) -> Labels:
        """Name each topic by the commonest 10 of its 50 nearest words."""
        return [self.commonest(np.argsort(-row)[:50], 10) for row in centres @ self.vectors.T]

    def label_as_accrete(self, centres: Array, training: "Judge") -> Labels:
        """Keep to each topic's own words, and to 10 of 30 that go together."""
        nearness = centres @ self.vectors.T
        owner = (nearness - (centres**2).sum(1, keepdims=True) / 2).argmax(0)
        labels = []
        for topic, order in enumerate(np.argsort(-nearness)):
            own = order[owner[order] == topic]
            label = self.commonest(own[: max(50, len(own) // 2)], 30)
            scores = np.array([[training.cautious(a, b) for b in label] for a in label])
            while len(label) > 10:
                odd = scores.sum(0).argmin()
                scores = np.delete(np.delete(scores, odd, 0), odd, 1)
                del label[odd]
            labels.append(label)
        return labels

    def commonest(self, core: NDArray[np.intp], count: int) -> list[str]:
        order = np.argsort(-self.counts[:, core].sum(0))
        return [self.words[w] for w in core[order][:count]]


class Judge:
    """Scores labels by how often their words share a 10-word window of text."""

    def __init__(self, texts: list[list[str]]) -> None:
        windows = [t[i : i + 10] for t in texts for i in range(0, len(t), 10)]
        self.total = len(windows)
        self.places: defaultdict[str, set[int]] = defaultdict(set)
        for i, window in enumerate(windows):
            for word in window:
                self.places[word].add(i)

    def pair(self, a: str, b: str) -> tuple[float, float]:
        first, second = self.places[a], self.places[b]
        joint = len(first & second) / self.total + 1e-12
        chance = max(len(first), 1) * max(len(second), 1) / self.total**2
        uci = np.log(joint / chance)
        return uci, uci / -np.log(joint)

    def cautious(self, a: str, b: str) -> float:
        """Return NPMI, drawn towards -1 for words that seldom met."""
        met = len(self.places[a] & self.places[b])
        return 0 if a == b else (met * self.pair(a, b)[1] - 4) / (met + 4)

    def score(self, labels: Labels) -> tuple[float, float, float]:
        """Return UCI, NPMI and the share of the labels' words that are distinct."""
        topics = [
            np.mean([self.pair(*p) for p in itertools.combinations(label, 2)], axis=0)
            for label in labels
            if len(label) > 1
        ]
        uci, npmi = np.mean(topics, axis=0)
        every = [word for label in labels for word in label]
        return uci, npmi, len(set(every)) / len(every)
