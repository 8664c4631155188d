"""DPPs whose L is a kernel's K, on any number of objects."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from kentropy.baselines.limits import check_table
from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import serial_blas
from kentropy.solvers.problems import TIE_TOLERANCE

if TYPE_CHECKING:
    from kentropy.baselines.dpp.process import DPP

# Up to this many rows K is decomposed whole.
EXACT_ROWS = 2048
# What is left of K(x, x) = 1 when x lies in the span of the rows chosen so far, to within rounding.
_SPANNED = 1e-12


@serial_blas()
def sample_rows(space: Space, n: int, kernel: Kernel, rng: np.random.Generator) -> Indices:
    """A k-DPP sample of `n` rows, or of as many as the rank of K allows.

    Above `EXACT_ROWS`, L is a Nyström approximation of K, of rank 2n + 128, on randomly pivoted rows.
    """
    from kentropy.baselines.dpp.process import DPP

    if len(space) <= EXACT_ROWS:
        process = _decomposed(kernel.block(space, space).astype(float).tobytes(), len(space))
    else:
        process = DPP.from_features(_pivoted_cholesky(space, min(2 * n + 128, len(space)), kernel, rng)[1].T)
    return process.sample(min(n, process.rank), rng)


@lru_cache(maxsize=1)
def _decomposed(similarities: bytes, count: int) -> "DPP":
    """A sweep over N and seeds asks for the same K many times running."""
    from kentropy.baselines.dpp.process import DPP

    return DPP(np.frombuffer(similarities).reshape(count, count))


def greedy_rows(space: Space, n: int, kernel: Kernel) -> Indices:
    """The rows that each most increase det K_Y: `n`, or as many as the rank of K allows."""
    return _pivoted_cholesky(space, n, kernel, None)[0]


def _pivoted_cholesky(
    space: Space, rank: int, kernel: Kernel, rng: np.random.Generator | None
) -> tuple[Indices, Floats]:
    """Pivots, and F with FᵀF ≈ K. A pivot is the largest residual or, given `rng`, drawn by residual."""
    check_table("a DPP", rank, len(space))
    factor, pivots = np.empty((rank, len(space))), np.empty(rank, dtype=np.intp)
    # Tracks 1 − residual, which tells distant rows apart long after their residuals have rounded to 1.
    explained = np.zeros(len(space))
    for step in range(rank):
        if explained.min() > 1 - _SPANNED:
            return pivots[:step], factor[:step]
        if rng is None:
            least = explained.min()
            pivot = int(np.argmax(explained <= least + TIE_TOLERANCE * min(least, 1 - least)))
        else:
            cumulative = np.where(explained > 1 - _SPANNED, 0.0, 1 - explained).cumsum()
            pivot = int(cumulative.searchsorted(rng.random() * cumulative[-1], side="right"))
        column = kernel.similarities(space.take(slice(pivot, pivot + 1)).distances(space))[0]
        factor[step] = (column - factor[:step, pivot] @ factor[:step]) / np.sqrt(1 - explained[pivot])
        explained += factor[step] ** 2
        pivots[step], explained[pivot] = pivot, 1.0
    return pivots, factor
