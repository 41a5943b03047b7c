"""Scores of a classifier's answers, shared by the three methods."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import TypedDict


class Scores(TypedDict):
    """``confusion[i][j]`` counts true class i called j, in the order of ``classes``.

    A class with no true example has no recall, and is left out of the balanced accuracy.
    """

    count: int
    accuracy: float
    balanced_accuracy: float
    classes: list[str]
    recall: dict[str, float | None]
    confusion: list[list[int]]


def score(truth: ArrayLike, predicted: ArrayLike, classes: Sequence[str]) -> Scores:
    """Pool at least one answer. Both arrays hold indexes into ``classes``, or booleans for two classes."""
    size = len(classes)
    cells = np.asarray(truth, np.int64) * size + np.asarray(predicted, np.int64)
    confusion = np.bincount(cells.ravel(), minlength=size * size).reshape(size, size)
    recalls = [float(row[index] / row.sum()) if row.any() else None for index, row in enumerate(confusion)]
    return Scores(
        count=int(confusion.sum()),
        accuracy=float(confusion.trace() / confusion.sum()),
        balanced_accuracy=float(np.mean([recall for recall in recalls if recall is not None])),
        classes=list(classes),
        recall=dict(zip(classes, recalls, strict=True)),
        confusion=confusion.tolist(),
    )
