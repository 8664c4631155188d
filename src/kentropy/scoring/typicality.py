"""log τ to full relative precision, from τ = exp(-10^6) to τ = 1 - 10^-15. Every score is built on it."""

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats
from kentropy.runtime.threads import parallel_map
from kentropy.scoring.line import log_typicality_on_line

_NEAR_ONE, _NEAR_UNDERFLOW = 0.9, 1e-280
# Up to this many atoms, one pass over K serves both directions, and its partial sums stay small.
_MOST_SHARED_ATOMS = 1024
# Up to this many pairs, summing twice costs less than looking ahead.
_FEW_PAIRS = 50_000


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

    wide = _is_wide(targets, sources, kernel)
    if targets is sources:
        return _logs(sources.self_sums(weights, kernel, wide), wide, targets, sources, weights, kernel)
    return _logs(targets.sums(sources, weights, kernel, wide), wide, targets, sources, weights, kernel)


def mutual_log_typicality(
    rows: Space, masses: Floats, atoms: Space, weights: Floats, kernel: Kernel
) -> tuple[Floats, Floats]:
    """That of the rows under the atoms, and of the atoms under the rows. No mass or weight is 0."""
    on_line = line_positions(atoms, kernel) is not None
    if on_line or len(atoms) > min(len(rows), _MOST_SHARED_ATOMS):
        return log_typicality(rows, atoms, weights, kernel), log_typicality(atoms, rows, masses, kernel)

    wide = _is_wide(rows, atoms, kernel)

    def add_rows(span: slice) -> tuple[Floats, Floats]:
        return rows.take(span).sums_both_ways(masses[span], atoms, weights, kernel, wide)

    # Short pieces gather little rounding.
    pieces = rows.row_spans(max(len(atoms), 64))
    at_rows, at_atoms = zip(*parallel_map(add_rows, pieces, "Scoring"), strict=True)
    return (
        _logs(np.concatenate(at_rows), wide, rows, atoms, weights, kernel),
        _logs(np.sum(at_atoms, axis=0), wide, atoms, rows, masses, kernel),
    )


def _is_wide(targets: Space, sources: Space, kernel: Kernel) -> bool:
    """Whether a few rows suggest that τ is near 1, so that 1 − K is the better thing to sum first."""
    if len(targets) * len(sources) <= _FEW_PAIRS:
        return False
    one, other = (space.take(slice(0, None, -(-len(space) // 4))) for space in (targets, sources))
    return bool(kernel.exponents(one.distances(other)).mean() < 0.2)


def _logs(
    sums: Floats, wide: bool, targets: Space, sources: Space, weights: Floats, kernel: Kernel
) -> Floats:
    """From sums of K or, if `wide`, of 1 − K. Those that have lost digits are made again in another way."""
    if wide:
        logs = np.log1p(-np.minimum(sums, 0.5))
        if len(far := np.flatnonzero(sums > 0.5)):
            targets = targets.take(far)
            logs[far] = _logs(
                targets.sums(sources, weights, kernel), False, targets, sources, weights, kernel
            )
        return logs
    logs = np.log(np.maximum(sums, _NEAR_UNDERFLOW))
    if len(high := np.flatnonzero(sums > _NEAR_ONE)):
        logs[high] = np.log1p(-targets.take(high).sums(sources, weights, kernel, complement=True))
    if len(low := np.flatnonzero(sums < _NEAR_UNDERFLOW)):
        logs[low] = _log_sums(targets.take(low), sources, weights, kernel)
    return logs


def _log_sums(targets: Space, sources: Space, weights: Floats, kernel: Kernel) -> Floats:
    from scipy.special import logsumexp

    def add_rows(span: slice) -> Floats:
        return logsumexp(np.log(weights) - kernel.exponents(targets.take(span).distances(sources)), axis=1)

    return np.concatenate(parallel_map(add_rows, targets.row_spans(len(sources))))
