"""log τ to full relative precision, from τ = exp(-10^6) to τ = 1 - 10^-15. Every score is built on it."""

import numpy as np

from kentropy.arrays import Floats
from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.line import log_typicality_on_line
from kentropy.threads import parallel_map

_NEAR_ONE, _NEAR_UNDERFLOW = 0.9, 1e-280
# Up to this many atoms, one pass over K serves both directions, and its partial sums stay small.
_MOST_SHARED_ATOMS = 1024


def line_positions(space: Space, kernel: Kernel) -> Floats | None:
    """The positions, where the kernel is Laplace on a line."""
    return space.line() if kernel.power == 1 else None


def log_typicality(targets: Space, sources: Space, weights: Floats, kernel: Kernel) -> Floats:
    """log Σ_j weights_j K(x, y_j) for each target x. Weights sum to 1."""
    if not weights.all():
        sources, weights = sources.take(np.flatnonzero(weights)), weights[weights > 0]
    positions = line_positions(targets, kernel)
    others = positions if targets is sources else line_positions(sources, kernel)
    if positions is not None and others is not None:
        return log_typicality_on_line(positions, others, weights, kernel.length)

    typical = (
        sources.self_sums(weights, kernel) if targets is sources else targets.sums(sources, weights, kernel)
    )
    return _logs(typical, targets, sources, weights, kernel)


def mutual_log_typicality(
    rows: Space, masses: Floats, atoms: Space, weights: Floats, kernel: Kernel
) -> tuple[Floats, Floats]:
    """That of the rows under the atoms, and of the atoms under the rows. No mass or weight is 0."""
    on_line = line_positions(atoms, kernel) is not None
    if on_line or len(atoms) > min(len(rows), _MOST_SHARED_ATOMS):
        return log_typicality(rows, atoms, weights, kernel), log_typicality(atoms, rows, masses, kernel)

    def add_rows(span: slice) -> tuple[Floats, Floats]:
        return rows.take(span).sums_both_ways(masses[span], atoms, weights, kernel, False)

    # Short pieces gather little rounding.
    pieces = rows.row_spans(max(len(atoms), 64))
    at_rows, at_atoms = zip(*parallel_map(add_rows, pieces, "Scoring"), strict=True)
    return (
        _logs(np.concatenate(at_rows), rows, atoms, weights, kernel),
        _logs(np.sum(at_atoms, axis=0), atoms, rows, masses, kernel),
    )


def _logs(typical: Floats, targets: Space, sources: Space, weights: Floats, kernel: Kernel) -> Floats:
    """Sums near 1 or near underflow have lost digits, and are made again."""
    logs = np.log(np.maximum(typical, _NEAR_UNDERFLOW))
    if len(high := np.flatnonzero(typical > _NEAR_ONE)):
        logs[high] = np.log1p(-targets.take(high).sums(sources, weights, kernel, complement=True))
    if len(low := np.flatnonzero(typical < _NEAR_UNDERFLOW)):
        logs[low] = _log_sums(targets.take(low), sources, weights, kernel)
    return logs


def _log_sums(targets: Space, sources: Space, weights: Floats, kernel: Kernel) -> Floats:
    from scipy.special import logsumexp

    def add_rows(span: slice) -> Floats:
        return logsumexp(np.log(weights) - kernel.exponents(targets.take(span).distances(sources)), axis=1)

    return np.concatenate(parallel_map(add_rows, targets.row_spans(len(sources))))
