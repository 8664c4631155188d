"""One or two coordinates a row, to draw a user's data by."""

from dataclasses import dataclass

import numpy as np

from kentropy.arrays import Floats
from kentropy.tables import uses
from kentropy.tables.objects.dataset import Dataset
from kentropy.threads import spans

_FITTED_ROWS = 5000
_TRIAL_DIRECTIONS, _ITERATIONS = 12, 8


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


def _leading_pair(sample: Floats) -> tuple[Floats, Floats]:
    """The two widest directions and their sums of squares, by subspace iteration.

    Importing scikit-learn's would take longer than the rest of the command.
    """
    basis = np.random.default_rng(0).normal(size=(sample.shape[1], _TRIAL_DIRECTIONS))
    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(sample.T @ (sample @ basis))[0]
    scores = sample @ basis
    squares, turns = np.linalg.eigh(scores.T @ scores)
    directions = basis @ turns[:, :-3:-1]
    # Each axis points at the row that is farthest along it.
    scores = sample @ directions
    return squares[:-3:-1].clip(0), directions * np.copysign(1, scores[np.abs(scores).argmax(axis=0), [0, 1]])


def _principal_components(points: Floats) -> View:
    sample = np.array(points[:: -(-len(points) // _FITTED_ROWS)], dtype=float)
    centre = sample.mean(axis=0)
    sample -= centre
    sample /= np.abs(sample).max() or 1
    squares, directions = _leading_pair(sample)
    projected = np.concatenate(
        [(points[span] - centre) @ directions for span in spans(len(points), _FITTED_ROWS)]
    )
    shares = squares / (np.sum(sample**2) or 1)
    labels = [
        f"principal component {axis + 1} ({share:.0%} of variance)" for axis, share in enumerate(shares)
    ]
    return View(list(zip(labels, projected.T, strict=True)))
