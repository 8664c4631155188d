"""Distances from differences of coordinates, so that nothing cancels.

Columns of a block are packed in panels of shape (dimensions, lanes). Four rows meet one panel in registers.
"""

from typing import Any, NamedTuple

import numpy as np

from kentropy.kernels.copying import PIECE_ENTRIES
from kentropy.kernels.profile import similarity
from kentropy.runtime import simd
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import INNER, jit
from kentropy.runtime.threads import parallel_map, spans

_INLINE: dict[str, Any] = INNER | {"forceinline": True}


class Norm(NamedTuple):
    """√(softening² + Σ Δ²) − softening over the first `euclidean` coordinates, plus Σ |Δ| over the rest."""

    euclidean: int
    softening: float = 0.0


def lanes_for(points: Floats) -> int:
    return simd.VECTOR_BYTES // points.itemsize


def packed(points: Floats) -> Floats:
    """The points in panels."""
    lanes, dimensions = lanes_for(points), points.shape[1]
    size = -(-len(points) // lanes) * dimensions * lanes
    spare = np.empty(size + lanes, points.dtype)
    # A vector that straddles two cache lines costs two loads.
    start = -spare.__array_interface__["data"][0] % simd.VECTOR_BYTES // spare.itemsize
    panels = spare[start : start + size].reshape(-1, dimensions, lanes)
    if size <= 4 * PIECE_ENTRIES:
        _pack(points, panels)
    else:
        pieces = spans(len(panels), 2 * PIECE_ENTRIES // (dimensions * lanes))
        parallel_map(lambda span: _pack(points[span.start * lanes : span.stop * lanes], panels[span]), pieces)
    return panels


def _pack(points: Floats, panels: Floats) -> None:
    """Fill `panels`; spare lanes repeat the last point."""
    _, dimensions, lanes = panels.shape
    whole, left = divmod(len(points), lanes)
    panels[:whole] = points[: whole * lanes].reshape(whole, lanes, dimensions).transpose(0, 2, 1)
    if left:
        panels[whole] = points[-1, :, None]
        panels[whole, :, :left] = points[-left:].T


@jit(**_INLINE)
def _four_rows(first: int, end: int) -> Any:
    """Row numbers from `first`, of which those from `end` on repeat the last."""
    last = end - 1
    return (
        np.uintp(first),
        np.uintp(min(first + 1, last)),
        np.uintp(min(first + 2, last)),
        np.uintp(min(first + 3, last)),
    )


@jit(**_INLINE)
def _squares(rows: Floats, four: Any, panels: Floats, panel: int, axes: int, start: Any) -> Any:
    """`start` plus the squared distances from four rows to one panel, over the first `axes` coordinates."""
    lanes, dimensions = simd.lanes(panels), panels.shape[1]
    i0, i1, i2, i3 = four
    s0 = s1 = s2 = s3 = start
    for axis in range(axes):
        column = simd.load(panels, (panel * dimensions + axis) * lanes)
        d0, d1 = column - rows[i0, axis], column - rows[i1, axis]
        d2, d3 = column - rows[i2, axis], column - rows[i3, axis]
        s0, s1 = simd.fma(d0, d0, s0), simd.fma(d1, d1, s1)
        s2, s3 = simd.fma(d2, d2, s2), simd.fma(d3, d3, s3)
    return s0, s1, s2, s3


@jit(**_INLINE)
def _distances(rows: Floats, first: int, panels: Floats, panel: int, norm: Norm) -> Any:
    """From the four rows that begin at `first` to one panel."""
    lanes, dimensions = simd.lanes(panels), panels.shape[1]
    four, softening = _four_rows(first, len(rows)), simd.splat(panels, norm.softening)
    i0, i1, i2, i3 = four
    s0, s1, s2, s3 = _squares(rows, four, panels, panel, norm.euclidean, softening * softening)
    d0, d1 = simd.sqrt(s0) - softening, simd.sqrt(s1) - softening
    d2, d3 = simd.sqrt(s2) - softening, simd.sqrt(s3) - softening
    for step in range(dimensions - norm.euclidean):
        axis = np.uintp(norm.euclidean + step)
        column = simd.load(panels, (panel * dimensions + norm.euclidean + step) * lanes)
        d0, d1 = d0 + simd.absolute(column - rows[i0, axis]), d1 + simd.absolute(column - rows[i1, axis])
        d2, d3 = d2 + simd.absolute(column - rows[i2, axis]), d3 + simd.absolute(column - rows[i3, axis])
    return d0, d1, d2, d3


@jit(**_INLINE)
def _cached_panels(dimensions: int) -> int:
    """How many panels to hold in cache while the rows pass by."""
    return 32 if dimensions <= 64 else 2048 // dimensions or 1


@jit(allocates=False)
def distance_block(rows: Floats, panels: Floats, norm: Norm, unit: float, block: Floats) -> None:
    """Fill `block` with `unit` times the distances."""
    lanes, columns, step = simd.lanes(panels), block.shape[1], _cached_panels(panels.shape[1])
    for start in range(0, len(panels), step):
        for first in range(0, len(rows), 4):
            for panel in range(start, min(start + step, len(panels))):
                distances = _distances(rows, first, panels, panel, norm)
                for offset in range(4):
                    row, distance = min(first + offset, len(rows) - 1), distances[offset] * unit
                    if (panel + 1) * lanes <= columns:
                        simd.store(block, row * columns + panel * lanes, distance)
                    else:
                        simd.store_first(block, row * columns + panel * lanes, distance, columns % lanes)


def weighted_sums(
    rows: Floats,
    row_weights: Floats,
    panels: Floats,
    weights: Floats,
    norm: Norm,
    profile: tuple[float, int, bool],
) -> tuple[Floats, Floats]:
    """`K @ weights` and, unless `row_weights` is empty, `row_weights @ K`. `weights` is padded with zeros."""
    by_row, by_column = np.zeros(len(rows) + 3), np.zeros(len(weights), weights.dtype)
    _add_sums(rows, row_weights, panels, weights, norm, profile, by_row, by_column)
    return by_row[: len(rows)], by_column


@jit(allocates=False)
def _add_sums(
    rows: Floats,
    row_weights: Floats,
    panels: Floats,
    weights: Floats,
    norm: Norm,
    profile: tuple[float, int, bool],
    by_row: Floats,
    by_column: Floats,
) -> None:
    lanes, step = simd.lanes(panels), _cached_panels(panels.shape[1])
    rate, power, complement = profile
    both_ways = len(row_weights) > 0
    for start in range(0, len(panels), step):
        for first in range(0, len(rows), 4):
            t0 = t1 = t2 = t3 = simd.splat(panels, 0.0)
            for panel in range(start, min(start + step, len(panels))):
                d0, d1, d2, d3 = _distances(rows, first, panels, panel, norm)
                k0 = similarity(d0, rate, power, complement)
                k1 = similarity(d1, rate, power, complement)
                k2 = similarity(d2, rate, power, complement)
                k3 = similarity(d3, rate, power, complement)
                weight = simd.load(weights, panel * lanes)
                t0, t1 = simd.fma(k0, weight, t0), simd.fma(k1, weight, t1)
                t2, t3 = simd.fma(k2, weight, t2), simd.fma(k3, weight, t3)
                if both_ways:
                    back = simd.fma(k0, row_weights[first], k1 * row_weights[first + 1])
                    back = simd.fma(k2, row_weights[first + 2], simd.fma(k3, row_weights[first + 3], back))
                    simd.store(by_column, panel * lanes, simd.load(by_column, panel * lanes) + back)
            by_row[first] += simd.total(t0)
            by_row[first + 1] += simd.total(t1)
            by_row[first + 2] += simd.total(t2)
            by_row[first + 3] += simd.total(t3)


def spread_out(points: Floats, panels: Floats, nearest: Floats, picks: Indices, radii: Floats) -> None:
    """Farthest-point sampling, from `nearest`: each row's squared distance to the rows already chosen.

    A panel catches up with the picks only when its stale maximum is the largest, four picks at a time.
    Rows that may not be picked have a negative `nearest`.
    """
    centres = np.empty((len(picks), points.shape[1]), points.dtype)
    seen, ceilings = np.zeros(len(panels), np.intp), np.full(len(panels), np.inf)
    _pick_farthest(points, panels, nearest, picks, radii, centres, seen, ceilings)


@jit(allocates=False)
def _pick_farthest(
    points: Floats,
    panels: Floats,
    nearest: Floats,
    picks: Indices,
    radii: Floats,
    centres: Floats,
    seen: Indices,
    ceilings: Floats,
) -> None:
    lanes, zero = simd.lanes(panels), simd.splat(panels, 0.0)
    for count in range(len(picks)):
        best, best_panel = -1.0, 0
        for panel in range(len(panels)):
            if ceilings[panel] > best:
                closest = simd.load(nearest, panel * lanes)
                for first in range(seen[panel], count, 4):
                    four = _four_rows(first, count)
                    s0, s1, s2, s3 = _squares(centres, four, panels, panel, panels.shape[1], zero)
                    closest = simd.minimum(closest, simd.minimum(simd.minimum(s0, s1), simd.minimum(s2, s3)))
                simd.store(nearest, panel * lanes, closest)
                seen[panel], ceilings[panel] = count, simd.largest(closest)
                if ceilings[panel] > best:
                    best, best_panel = ceilings[panel], panel
        row = best_panel * lanes
        while nearest[row] < best:
            row += 1
        picks[count], radii[count], nearest[row] = row, np.sqrt(best), -1.0
        for axis in range(points.shape[1]):
            centres[count, axis] = points[row, axis]
