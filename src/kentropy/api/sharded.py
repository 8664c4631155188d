"""A selection from data that is not in memory, whose scores come from samples or from another pass."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np

from kentropy.api.selection import Assignment, Selection
from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.molecules import Tanimoto
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.validation import check_rows, check_weights
from kentropy.scoring.distribution import SECONDS, Distribution
from kentropy.scoring.estimates import Estimate, cross_entropy_is_affordable
from kentropy.scoring.scales import with_comparison_scale
from kentropy.shards.listing import refuse_beyond_memory
from kentropy.shards.rows import Rows
from kentropy.shards.sampling import JUDGE, Draw, Sampling
from kentropy.shards.whole import Whole

# An estimate uses as many of the judge's rows as these nanoseconds pay for, within these limits. It is made
# again without each fold of them.
_ESTIMATE_WORK, _ESTIMATE_ROWS, _FOLDS = 2e8, (1 << 12, 1 << 14), 8


def judging(whole: Whole) -> Sampling:
    """The pass that draws a judge and no pool."""
    return Sampling.of(whole, np.zeros(len(whole.group_names), np.intp), 0)


class ShardedSelection(Selection):
    """`picks` are the chosen rows. `judge` is a finished draw, if there was one."""

    def __init__(
        self,
        whole: Whole,
        picks: Rows,
        kernel: Kernel,
        weights: Floats | None = None,
        has_default_scale: bool = False,
        judge: tuple[Sampling, Draw] | None = None,
    ) -> None:
        self.whole, self.picks, self.indices = whole, picks, picks.positions
        self.kernel, self.exhaustive, self.gap = kernel, False, None
        self.weights = check_weights(None, len(picks)) if weights is None else weights
        self.atoms, self._weights = whole.kernel.space(picks.objects), self.weights.copy()
        self.has_default_scale, self._judge, self._plain_kernel = has_default_scale, judge, kernel
        self.files = (
            {} if whole.source.is_array else dict(zip(whole.source.names, whole.sizes.tolist(), strict=True))
        )

    @classmethod
    def given(cls, whole: Whole, indices: Any, weights: Any = None) -> Self:
        rows = check_rows(indices, len(whole), "indices")
        if len(rows) == 0:
            raise InputError("indices is empty: a selection needs at least one row")
        distinct, places = np.unique(rows, return_inverse=True)
        kernel = with_comparison_scale(
            whole.kernel, whole.kernel.space(whole.sample.objects), whole.sample.masses
        )
        return cls(whole, whole.rows_at(distinct).take(places), kernel, check_weights(weights, len(rows)))

    def reweighted(self, weights: Any) -> "ShardedSelection":
        checked = check_weights(weights, len(self.indices))
        other = ShardedSelection(self.whole, self.picks, self._plain_kernel, checked, judge=self._judge)
        other.kernel = self.kernel
        return other

    def on_sample(self) -> tuple[Rows, Selection]:
        """Weighted rows that stand for the data and include the picks, and the picks as rows of those."""
        sample = (
            self.whole.sample if self._judge is None else self._judge[0].calibrated(self._judge[1], JUDGE)
        )
        rows = sample.including(self.picks.take(np.unique(self.indices, return_index=True)[1]))
        return rows, self.among(rows)

    def among(self, rows: Rows) -> Selection:
        return Selection(
            self.whole.kernel.space(rows.objects),
            self._plain_kernel,
            np.searchsorted(rows.positions, self.indices),
            self._weights,
            masses=rows.masses / rows.masses.sum(),
            has_default_scale=self.has_default_scale,
        )

    def judged(self) -> tuple[Sampling, Draw]:
        """Makes a pass, unless the selection did."""
        if self._judge is None:
            sampling = judging(self.whole)
            draw = sampling.merged(sampling.of_shard(pieces) for _, pieces in self.whole.by_shard("Sampling"))
            assert draw is not None
            self._judge = sampling, draw
        return self._judge

    @cached_property
    def effective_count(self) -> float:
        return self._in_sample().effective_count

    def effective_count_estimate(self, work: float = SECONDS) -> Estimate:
        return self._in_sample().effective_count_estimate(work)

    def _in_sample(self) -> Selection:
        distinct = self.picks.take(np.unique(self.indices, return_index=True)[1])
        return self.among(self.whole.sample.including(distinct))

    def cross_entropy_estimate(self) -> Estimate:
        if cross_entropy_is_affordable(len(self.whole), self.atoms, self.kernel):
            return Estimate(self.cross_entropy)
        return self._estimate(lambda data: data.cross_entropy(self.chosen, self.kernel))

    def divergence_estimate(self, work: float = SECONDS) -> Estimate:
        return self._estimate(
            lambda data: data.cross_entropy(self.chosen, self.kernel) - data.entropy(self.kernel)
        )

    def data_entropy_estimate(self) -> Estimate:
        return self._estimate(lambda data: data.entropy(self.kernel))

    def _estimate(self, score: Callable[[Distribution], float]) -> Estimate:
        """By the jackknife, which also removes the bias that a sample's own coarseness gives a score."""
        sampling, draw = self.judged()
        chances = draw.chances[:, JUDGE]
        size = np.clip(np.sqrt(_ESTIMATE_WORK / self.atoms.pair_cost()), *_ESTIMATE_ROWS)
        width = min(1.0, size / np.count_nonzero(draw.luck[:, JUDGE] < chances))

        def within(*windows: tuple[float, float]) -> float:
            rows = sampling.calibrated(draw, JUDGE, windows)
            return score(Distribution.on(self.whole.kernel.space(rows.objects), rows.masses))

        full, edges = within((0, width)), np.linspace(0, width, _FOLDS + 1)
        if (chances == 1).all() or not np.isfinite(full):
            return Estimate(full)
        without = np.array([within((0, edges[fold]), (edges[fold + 1], width)) for fold in range(_FOLDS)])
        unbiased = full + (_FOLDS - 1) * (full - without.mean())
        return Estimate(float(unbiased), float(np.sqrt((_FOLDS - 1) * without.var())))

    @cached_property
    def cross_entropy(self) -> float:
        """C_K is linear in the data, so each piece adds its share."""
        total = mass = 0.0
        for rows, space in self._pieces("Scoring"):
            if share := rows.masses.sum():
                total += share * Distribution.on(space, rows.masses).cross_entropy(self.chosen, self.kernel)
                mass += share
        return float(total / mass)

    @cached_property
    def coverage_radius(self) -> float:
        reaches = (space.nearest(self.atoms)[1][rows.masses > 0] for rows, space in self._pieces("Scoring"))
        return float(max(reach.max(initial=0.0) for reach in reaches))

    def assignments(self) -> Iterator[tuple[Indices, Assignment]]:
        """The positions of each piece's measured rows, and their picks."""
        for rows, space in self._pieces("Assigning"):
            places, distances = space.nearest(self.atoms)
            picks = np.where(np.isin(rows.positions, self.indices), rows.positions, self.indices[places])
            yield rows.positions, Assignment(picks, distances)

    def assign(self) -> Assignment:
        whole = Assignment(np.full(len(self.whole), -1, np.intp), np.full(len(self.whole), np.nan))
        for positions, own in self.assignments():
            whole.pick[positions], whole.distance[positions] = own
        return whole

    @property
    def rest(self) -> Indices:
        return np.delete(np.arange(len(self.whole)), self.indices)

    @cached_property
    def divergence(self) -> float:
        return self._in_memory.divergence

    @cached_property
    def data(self) -> Distribution:
        return self._in_memory.data

    @cached_property
    def space(self) -> Space:  # type: ignore[override]
        return self._in_memory.space

    @cached_property
    def _in_memory(self) -> Selection:
        molecules = isinstance(self.whole.kernel, Tanimoto)
        refuse_beyond_memory(self.whole.source.shards, "the exact D_K, unlike its estimate,", molecules)
        return self.among(Rows.joined(list(self.whole.every_piece("Reading"))))

    def _pieces(self, label: str) -> Iterator[tuple[Rows, Space]]:
        return ((rows, self.whole.kernel.space(rows.objects)) for rows in self.whole.every_piece(label))

    def __repr__(self) -> str:
        return f"Selection({len(self.indices)} of {len(self.whole)} rows, kernel={self.kernel!r})"
