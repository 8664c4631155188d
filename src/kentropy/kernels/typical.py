"""log τ to full relative precision, from τ = exp(-10^6) to τ = 1 - 10^-15. Every score is built on it."""

import numpy as np

from kentropy.arrays import Floats
from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.line import log_typicality_on_line
from kentropy.threads import parallel_map

_NEAR_ONE, _NEAR_UNDERFLOW = 0.9, 1e-280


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
