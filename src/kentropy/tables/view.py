"""One or two coordinates a row, to draw a user's data by."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats, Mask
from kentropy.runtime.threads import spans
from kentropy.tables import uses
from kentropy.tables.encode import Encoding
from kentropy.tables.objects.dataset import Dataset

_FITTED_ROWS = 5000
_TRIAL_DIRECTIONS, _ITERATIONS = 12, 8


@dataclass(frozen=True)
class View:
    """A label and the values for each axis. Dates are datetime64."""

    axes: list[tuple[str, np.ndarray]]


def plane_view(data: Dataset) -> View:
    """One or two columns of quantities, or one position, in their own units; anything else projected."""
    points = data.coordinates()
    if data.encoding is None:
        return View(
            [(f"coordinate {axis + 1} (follows the distances)", points[:, axis]) for axis in range(2)]
        )
    points = points[:, : max(1, data.encoding.edges[-1])]
    measured, edges = data.encoding.measured, data.encoding.edges
    if len(measured) <= 2 and all(isinstance(use, uses.Quantity) and use.width <= 3 for use in measured):
        axes = [
            axis
            for use, start, stop in zip(measured, edges, edges[1:], strict=False)
            if isinstance(use, uses.Quantity)
            for axis in use.restore(points[:, start:stop])
        ]
        if 0 < len(axes) <= 2:
            return View(axes)
    if points.shape[1] == 1:
        return View([(", ".join(use.name for use in data.encoding.measured), points[:, 0])])
    return _principal_components(points)


class ColumnView(NamedTuple):
    """A column's values in its own units, or each row's place in `labels`; and its marked blanks, if any."""

    name: str
    values: np.ndarray
    labels: list[str] | None
    blank: Mask | None


def column_view(points: Floats, encoding: Encoding, coordinate: int) -> ColumnView:
    """The column that a coordinate belongs to, read back from the encoded rows."""
    edges, column = encoding.edges, encoding.columns[coordinate]
    use, own = encoding.measured[column], points[:, edges[column] : edges[column + 1]]
    blank = points[:, edges[-1] + encoding.marked.index(column)] > 0 if column in encoding.marked else None
    if isinstance(use, uses.Labels):
        # Every label's corner is equally far from the origin, so the nearest has the largest product.
        corners = use.corners()
        codes = np.concatenate([(own[span] @ corners.T).argmax(axis=1) for span in spans(len(own), 4096)])
        return ColumnView(use.name, codes, [*use.labels, "(blank)"][: len(corners)], blank)
    assert isinstance(use, uses.Quantity)
    entry = coordinate - edges[column] if coordinate < edges[-1] else 0
    restored = use.restore(own)
    return ColumnView(*restored[min(entry, len(restored) - 1)], None, blank)


def comparable_values(points: Floats, encoding: Encoding, coordinate: int) -> Floats:
    """A coordinate's values in an order that a reader knows: by angle on a circle or on the globe."""
    use = encoding.measured[encoding.columns[coordinate]]
    is_curved = use.kind in (uses.POSITION, uses.CIRCULAR) and coordinate < encoding.edges[-1]
    return column_view(points, encoding, coordinate).values if is_curved else points[:, coordinate]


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
