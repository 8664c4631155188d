"""A chosen subset and its scores."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kentropy.api.files import Origin, is_stored
from kentropy.api.inputs import resolve
from kentropy.kernels.base import Kernel, KernelLike, Space
from kentropy.kernels.gaussian_profile import GaussianProfile
from kentropy.kernels.summary import SummarySpace
from kentropy.runtime.arrays import Floats, Indices, origins
from kentropy.runtime.errors import InputError
from kentropy.runtime.validation import check_rows, check_weights
from kentropy.scoring import estimates
from kentropy.scoring.coverage import coverage_radius
from kentropy.scoring.distribution import MOMENT, SECONDS, Distribution
from kentropy.scoring.estimates import Estimate
from kentropy.scoring.scales import comparison_scale, with_comparison_scale


class Assignment(NamedTuple):
    """For each row of X, the position in X of the chosen row that stands for it, and how far away that is."""

    pick: Indices
    distance: Floats


class Selection:
    """The result of `diverse` or `coreset`: rows of X, with weights.

    Scores are float64, computed on first use from a private copy of the data. A selection of `units` also has
    `labels`, the chosen units' labels, and `units`, the `Selection` among the units, which has their weights.

    Attributes:
        indices: positions in X as given.
        weights: one for each index, with sum 1.
        kernel: the kernel, with the scale that was used.
        exhaustive: every subset was scored or validly excluded. A coreset's weights are then a KKT point.
        gap: a proved bound on how far the objective is from the optimum over all rows and weights, or None.
    """

    def __init__(
        self,
        space: Space,
        kernel: Kernel,
        indices: Indices,
        weights: Floats | None = None,
        *,
        masses: Floats | None = None,
        exhaustive: bool = False,
        gap: float | None = None,
        has_default_scale: bool = False,
    ) -> None:
        self.indices = indices
        self.weights = np.full(len(indices), 1 / len(indices)) if weights is None else weights
        self.kernel, self.exhaustive, self.gap = kernel, exhaustive, gap
        self.space, self._masses = space, masses
        self.atoms, self._weights = self.space.take(indices), self.weights.copy()
        self.has_default_scale = has_default_scale
        # Where X is files: their names in order, and the number of rows in each.
        self.files: dict[str, int] = {}

    @classmethod
    def of(
        cls,
        X: Any,
        indices: Any,
        weights: Any = None,
        kernel: KernelLike = None,
        sample_weight: Any = None,
    ) -> "Selection":
        """Any rows of X, to be scored. Weights are equal unless given."""
        if is_stored(X, kernel):
            from kentropy.api.stored import score_stored

            return score_stored(X, indices, weights, kernel, sample_weight)
        X, kernel = resolve(X, kernel, sample_weight)
        space = kernel.space(X)
        rows = check_rows(indices, len(space), "indices")
        if len(rows) == 0:
            raise InputError("indices is empty: a selection needs at least one row")
        masses = check_weights(sample_weight, len(space), "sample_weight")
        kernel = with_comparison_scale(kernel, space, masses)
        return cls(space, kernel, rows, check_weights(weights, len(rows)), masses=masses)

    def reweighted(self, weights: Any) -> "Selection":
        """The same rows with other weights."""
        checked = check_weights(weights, len(self.indices))
        return Selection(self.space, self.kernel, self.indices, checked, masses=self._masses)

    def assign(self) -> Assignment:
        """Each row's nearest chosen row, by the kernel's distance. A chosen row stands for itself."""
        places, distances = self.space.nearest(self.atoms)
        picks = self.indices[places]
        picks[self.indices] = self.indices
        return Assignment(picks, distances)

    @property
    def origins(self) -> list[Origin]:
        """Where X is files, each chosen row's `file` and its `row` there."""
        if not self.files:
            raise InputError("X was not files, so its rows have no other numbers than `indices`")
        names, (which, rows) = list(self.files), origins(list(self.files.values()), self.indices)
        return [Origin(names[place], row) for place, row in zip(which, rows.tolist(), strict=True)]

    @property
    def rest(self) -> Indices:
        """The positions in X that were not chosen."""
        return np.delete(np.arange(len(self.space)), self.indices)

    @cached_property
    def entropy(self) -> float:
        """H_K of the weighted selection."""
        return self.chosen.entropy(self.kernel)

    @cached_property
    def redundancy(self) -> float:
        """The weights' Shannon entropy less H_K: with equal weights, the mean log soft neighbour count."""
        chosen = self.chosen
        return chosen.mean(np.log1p(self.kernel.to_others(chosen.space, chosen.weights) / chosen.weights))

    @cached_property
    def effective_count(self) -> float:
        """exp H_K. A job's default scale makes that N or 1 by design, so the comparison scale is used."""
        chosen, kernel = self._comparable
        return float(np.exp(self.entropy if chosen is self.chosen else chosen.entropy(kernel)))

    def effective_count_estimate(self, work: float = SECONDS) -> Estimate:
        """The effective count and its standard error, which is 0 if `work` nanoseconds give it exactly."""
        chosen, kernel = self._comparable
        if chosen.entropy_is_affordable(kernel, work):
            return Estimate(self.effective_count)
        return estimates.entropy(chosen, kernel, work).exp()

    @cached_property
    def _comparable(self) -> tuple[Distribution, Kernel]:
        if not self.has_default_scale:
            return self.chosen, self.kernel
        space = self.space.values() if isinstance(self.space, SummarySpace) else self.space
        chosen = Distribution.on(space.take(self.indices), self._weights)
        kernel = self.kernel.kernel if isinstance(self.kernel, GaussianProfile) else self.kernel
        return chosen, kernel.with_scale(comparison_scale(space, self._masses))

    @cached_property
    def cross_entropy(self) -> float:
        """C_K from the data to the selection."""
        return self.data.cross_entropy(self.chosen, self.kernel)

    @cached_property
    def divergence(self) -> float:
        """D_K from the data to the selection. Its constant, H_K of the data, takes time quadratic in M."""
        return 0.0 if self._is_the_data() else self.cross_entropy - self.data.entropy(self.kernel)

    def divergence_estimate(self, work: float = SECONDS) -> Estimate:
        """D_K and its standard error, which is 0 if `work` nanoseconds of one core give it exactly."""
        if self.data.entropy_is_affordable(self.kernel, work):
            return Estimate(self.divergence)
        return estimates.divergence(self.data, self.chosen, self.kernel)

    def data_entropy_estimate(self) -> Estimate:
        """H_K of all of X and its standard error: the mean of -log τ, over a sample if the rows are many."""
        return estimates.entropy(self.data, self.kernel)

    def cross_entropy_estimate(self) -> Estimate:
        """C_K and its standard error, which is 0 where the exact value takes no more than seconds."""
        if estimates.cross_entropy_is_affordable(len(self.space), self.atoms, self.kernel):
            return Estimate(self.cross_entropy)
        parts = self.divergence_estimate(MOMENT), estimates.entropy(self.data, self.kernel, MOMENT)
        return Estimate(sum(part.value for part in parts), math.hypot(*(part.error for part in parts)))

    @cached_property
    def closest_pair(self) -> float:
        """The least distance between two chosen rows; infinite for one row."""
        return self.atoms.closest_pair()

    @cached_property
    def coverage_radius(self) -> float:
        """The greatest distance from a row of the data to its nearest chosen row."""
        return coverage_radius(self.data.space, self.atoms)

    @cached_property
    def data(self) -> Distribution:
        return Distribution.on(self.space, self._masses)

    @cached_property
    def chosen(self) -> Distribution:
        return Distribution.on(self.atoms, self._weights)

    def _is_the_data(self) -> bool:
        """Whether q = p, where rounding would otherwise give D_K a meaningless sign."""
        first = self.space.first_copies()
        p = np.bincount(first, check_weights(self._masses, len(first)), len(first))
        return np.allclose(np.bincount(first[self.indices], self._weights, len(first)), p, rtol=1e-13, atol=0)

    def __repr__(self) -> str:
        return (
            f"Selection({len(self.indices)} of {len(self.space)} rows, kernel={self.kernel!r}, "
            f"exhaustive={self.exhaustive}, gap={self.gap})"
        )
