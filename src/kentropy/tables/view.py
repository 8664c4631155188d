"""One or two coordinates a row, to draw a user's data by."""

from dataclasses import dataclass

import numpy as np

from kentropy.arrays import Floats
from kentropy.tables import uses
from kentropy.tables.objects.dataset import Dataset
from kentropy.threads import spans

_FITTED_ROWS = 5000


@dataclass(frozen=True)
class View:
    """A label and the values for each axis. Dates are datetime64."""

    axes: list[tuple[str, np.ndarray]]


def plane_view(data: Dataset) -> View:
    """One or two columns of numbers or dates in their own units; anything else projected."""
    points = data.coordinates()
    if data.encoding is None:
        return View(
            [(f"coordinate {axis + 1} (follows the distances)", points[:, axis]) for axis in range(2)]
        )
    measured = [use for use in data.encoding.measured if isinstance(use, uses.Quantity) and use.width == 1]
    if len(measured) == points.shape[1] <= 2:
        return View(
            [(use.name, _in_own_units(use, values)) for use, values in zip(measured, points.T, strict=True)]
        )
    if points.shape[1] == 1:
        return View([(", ".join(use.name for use in data.encoding.measured), points[:, 0])])
    return _principal_components(points)


def _in_own_units(use: uses.Quantity, values: Floats) -> np.ndarray:
    values = values * use.spread + use.centre
    return np.round(values * 86_400_000).astype("M8[ms]") if use.kind == uses.DATE else values


def _principal_components(points: Floats) -> View:
    from sklearn.utils.extmath import randomized_svd

    sample = np.array(points[:: -(-len(points) // _FITTED_ROWS)], dtype=float)
    centre = sample.mean(axis=0)
    sample -= centre
    sample /= np.abs(sample).max() or 1
    _, sizes, directions = randomized_svd(sample, 2, random_state=0)
    projected = np.concatenate(
        [(points[span] - centre) @ directions.T for span in spans(len(points), _FITTED_ROWS)]
    )
    shares = sizes**2 / (np.sum(sample**2) or 1)
    labels = [
        f"principal component {axis + 1} ({share:.0%} of variance)" for axis, share in enumerate(shares)
    ]
    return View(list(zip(labels, projected.T, strict=True)))
