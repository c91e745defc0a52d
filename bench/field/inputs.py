"""A table as the peers take it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

TEXT_SPACES = 5  # a column with more than this many in a mean cell is text


@dataclass
class Inputs:
    """A table's columns by kind, and its labels as numbers."""

    numbers: Any
    categories: Any
    texts: list[Any]
    labels: Any
    classify: bool

    @staticmethod
    def read(path: Path, classify: bool) -> "Inputs":
        table = pd.read_csv(path)
        labels = table.pop(table.columns[-1])
        numbers, categories, texts = table.iloc[:, :0].copy(), table.iloc[:, :0].copy(), []
        for name in table:
            column, filled = table[name], table[name].dropna().astype(str)
            if pd.api.types.is_numeric_dtype(column):
                numbers[name] = column.astype(float)
            elif filled.str.match(r"\d{4}-\d{2}-\d{2}").all():
                when = pd.to_datetime(column)
                numbers[name] = (when - when.min()).dt.total_seconds()
                for part in ["hour", "weekday", "dayofyear"]:
                    numbers[f"{name} {part}"] = getattr(when.dt, part)
            elif filled.str.count(" ").mean() > TEXT_SPACES:
                texts.append(column.fillna(""))
            else:
                categories[name] = column.fillna("").astype(str).astype("category")
        coded = pd.factorize(labels)[0] if classify else labels.to_numpy(float)
        return Inputs(numbers, categories, texts, coded, classify)

    def words(self, known: int, most: int) -> list[Any]:
        counter = TfidfVectorizer(max_features=most, sublinear_tf=True)
        return [counter.fit(text[:known]).transform(text) for text in self.texts]

    def for_trees(self, known: int, most_words: int) -> Any:
        words = [pd.DataFrame(w.toarray(), dtype="f") for w in self.words(known, most_words)]
        frame = pd.concat([self.numbers, self.categories, *words], axis=1)
        frame.columns = [f"x{j}" for j in range(frame.shape[1])]
        return frame

    def outcomes(self, model: Any, x: Any, rows: slice) -> list[float]:
        """Returns the probabilities that a model gives some rows' classes, or its errors."""
        truth = self.labels[rows]
        if not self.classify:
            return list(model.predict(x[rows]) - truth)
        right = truth[:, None] == np.asarray(model.classes_, int)
        return list((model.predict_proba(x[rows]) * right).sum(axis=1))
