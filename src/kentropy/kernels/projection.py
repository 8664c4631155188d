"""Coordinates for drawing objects that have only distances."""

import numpy as np

from kentropy.kernels.base import Space
from kentropy.runtime.arrays import Floats
from kentropy.runtime.threads import serial_blas

_LANDMARKS = 256


@serial_blas()
def plane_coordinates(space: Space) -> Floats:
    """Landmark multidimensional scaling to two dimensions (de Silva and Tenenbaum, 2004)."""
    count = min(len(space), _LANDMARKS if space.pair_cost() < 100 else 32)
    landmarks = space.take(np.sort(np.random.default_rng(0).choice(len(space), count, replace=False)))
    between = landmarks.distances(landmarks)
    # Unrelated objects are drawn twice as far apart as the farthest related ones.
    reach = 2 * np.max(between, where=np.isfinite(between), initial=0.0) or 1.0

    def squares(block: Floats) -> Floats:
        return np.square(np.where(np.isfinite(block), block / reach, 1.0))

    inner = squares(between)
    means = inner.mean(axis=0)
    values, vectors = np.linalg.eigh((means + means[:, None] - means.mean() - inner) / 2)
    axes = np.zeros((count, 2))
    for axis, (value, vector) in enumerate(zip(values[:-3:-1], vectors.T[:-3:-1], strict=True)):
        if value > 1e-12:
            axes[:, axis] = vector * np.sign(vector[np.abs(vector).argmax()]) * reach / (2 * np.sqrt(value))
    blocks = (space.take(span).distances(landmarks) for span in space.row_spans(count))
    return np.vstack([(means - squares(block)) @ axes for block in blocks])
