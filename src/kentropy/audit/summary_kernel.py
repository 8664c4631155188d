"""The summary kernel's distance, from its definition in docs/kernels.md."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from kentropy.runtime.arrays import Floats

DEFAULT_SCALE = 12.0


def summary_coordinates(points: Floats, columns: Any = None, emphasis: Any = None) -> Floats:
    """Each row's scaled values, and then its scaled ranks."""
    points = np.asarray(points, dtype=float)
    count, width = points.shape
    ranks, mean_difference = np.empty_like(points), 0.0
    levels = (np.arange(255) + 0.5) / 255
    for axis, values in enumerate(points.T):
        # Knot k is the least value that k / 255 of the rows do not exceed.
        knots = np.sort(values)[np.maximum(-(-np.arange(256) * count // 255) - 1, 0)]
        share = np.array([np.mean(values < knot) + np.mean(values == knot) / 2 for knot in knots])
        logits = np.log((share + 0.02) / (1.02 - share)) / (
            1 if columns is None else columns.count(columns[axis])
        )
        logits *= 1 if emphasis is None else emphasis[axis]
        ranks[:, axis] = interpolated(values, knots, logits)
        mean_difference += 2 * np.sum(np.diff(logits) * levels * (1 - levels))
    offsets = points - points[0]
    offsets /= np.abs(offsets).max() or 1
    of_values, of_ranks = (3.6, 0.15) if width > 1 else (0.5, 0.5)
    offsets *= of_values / (np.sqrt(2 * offsets.var(axis=0).sum()) or 1)
    return np.hstack([offsets, ranks * of_ranks / (mean_difference or 1)])


def interpolated(values: Floats, knots: Floats, ranks: Floats) -> Floats:
    distinct, first = np.unique(knots, return_index=True)
    return np.interp(values, distinct, ranks[first])


def summary_distances(first: Floats, second: Floats) -> Floats:
    """Between rows of `summary_coordinates`."""
    width = first.shape[1] // 2
    softening = 7.2 if width > 1 else 0.0
    between_values = np.hypot(cdist(first[:, :width], second[:, :width]), softening) - softening
    return between_values + cdist(first[:, width:], second[:, width:], "cityblock")
