"""A distribution on the rows of a space, and its scores in nats."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats
from kentropy.runtime.validation import check_weights
from kentropy.scoring.typicality import line_positions, log_typicality, mutual_log_typicality

# What an exact score may cost, in nanoseconds of one core as counted by Space.pair_cost: in a command's
# summary, and where it was asked for.
MOMENT, SECONDS = 1e8, 1e10
# Up to this many rows, an estimate would save little.
_FEW_ROWS = 8000


@dataclass(frozen=True)
class Distribution:
    """Positive weights, with sum 1, on the rows of a space."""

    space: Space
    weights: Floats

    @classmethod
    def on(cls, space: Space, weights: Any = None, name: str = "weights") -> Self:
        """Validate the weights, and leave out the rows that have none."""
        checked = check_weights(weights, len(space), name)
        if checked.all():
            return cls(space, checked)
        return cls(space.take(np.flatnonzero(checked)), checked[checked > 0])

    def log_typicality(self, targets: Space, kernel: Kernel) -> Floats:
        return log_typicality(targets, self.space, self.weights, kernel)

    def mean(self, values: Floats) -> float:
        # Pairwise summation, which unlike BLAS does not change with the thread count.
        return float(np.sum(self.weights * values))

    def entropy(self, kernel: Kernel) -> float:
        return 0.0 - self.mean(self.log_typicality(self.space, kernel))

    def cross_entropy(self, other: Self, kernel: Kernel) -> float:
        """C_K(self, other), with the leading 1 folded into the last term so that nothing cancels."""
        log_q, log_p = mutual_log_typicality(self.space, self.weights, other.space, other.weights, kernel)
        log_ratio = log_p - other.log_typicality(other.space, kernel)
        return 0.0 - self.mean(log_q) - other.mean(np.expm1(log_ratio))

    def entropy_is_affordable(self, kernel: Kernel, work: float = SECONDS) -> bool:
        return pairs_are_affordable(self.space, work) or line_positions(self.space, kernel) is not None


def pairs_are_affordable(space: Space, work: float) -> bool:
    """Whether to go through every pair of rows, rather than estimate."""
    return len(space) <= _FEW_ROWS or len(space) ** 2 / 2 * space.pair_cost() <= work
