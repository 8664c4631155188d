"""What the checks of a comparison share, in either of its formats."""

from typing import Any

import numpy as np

from kentropy.audit.cells import Near
from kentropy.audit.scores import Choice, Data, equal, euclidean
from kentropy.runtime.arrays import Floats

_RIDGE = 0.1


def read_selection(indices: str, masses: str) -> tuple[list[int], list[float]]:
    rows = [int(text) for text in indices.split()]
    return rows, [float(text) for text in masses.split()] or equal(len(rows)).tolist()


def unlike(data: Data, distances: Floats, scale: float | None) -> Floats:
    """1 − K, or with no scale the distances themselves."""
    return distances if scale is None else -np.expm1(-data.exponents(distances, scale))


def accuracy(choice: Choice, held_out: Data, labels: Any, truth: Any, scale: float) -> Near:
    """Of weighted kernel ridge classification. A tied vote may go either way."""
    data, rows = choice.data, choice.rows
    classes, masses = np.unique(labels[rows]), len(rows) * choice.weights[:, None]
    within = np.exp(-data.exponents(choice.distances[rows], scale))
    fitted = np.linalg.solve(
        masses * within + _RIDGE * np.eye(len(rows)), masses * (labels[rows, None] == classes)
    )
    votes = np.exp(-data.exponents(euclidean(held_out.values, data.values[rows]), scale)) @ fitted
    tied = (
        votes >= votes.max(axis=1, keepdims=True) - 1e-9 * np.abs(votes).max(axis=1, keepdims=True) - 1e-300
    )
    return Near(np.mean(classes[votes.argmax(axis=1)] == truth), 1e-9, np.mean(tied.sum(axis=1) > 1))
