"""What solvers are given and what they return. They see only the `candidates`, in the order of X."""

from dataclasses import dataclass

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats, Indices

# Objectives this close, relatively, are tied; the subset whose sorted row numbers come first then wins.
TIE_TOLERANCE = 1e-10


@dataclass(frozen=True)
class Problem:
    """Choose `n` of the rows of `space`: all of `keep`, and `quotas[g]` in all from each group g.

    Without groups there is one, so `groups` is all zeros and `quotas` is `[n]`. Quotas sum to `n`, and can
    be met. `n` is at most the number of rows.
    """

    space: Space
    kernel: Kernel
    n: int
    keep: Indices
    groups: Indices
    quotas: Indices

    def open_quotas(self) -> Indices:
        """How many rows each group still needs after the kept ones."""
        return self.quotas - np.bincount(self.groups[self.keep], minlength=len(self.quotas))


@dataclass(frozen=True)
class DiversityProblem(Problem):
    """Minimise the mean over the chosen rows of `log d_i - quality_i`. `quality` is all zeros by default."""

    quality: Floats


@dataclass(frozen=True)
class CoresetProblem(Problem):
    """Minimise C_K(p, q) over supports and weights, p being `masses`: non-negative, with sum 1."""

    masses: Floats


@dataclass(frozen=True)
class Solution:
    """Sorted rows of the problem's space and, for a coreset, their weights, which may be zero.

    `exhaustive` says that every subset was scored or validly excluded. `gap` is a proved bound on the
    distance from the optimum over all rows and all weights, or None.
    """

    rows: Indices
    weights: Floats | None = None
    exhaustive: bool = False
    gap: float | None = None
