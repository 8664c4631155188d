"""A selection from data in pieces: each shard is reduced to a few rows, and the job is solved on those."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from kentropy.api.purposes import Setting, setting_for
from kentropy.api.selection import Selection
from kentropy.api.sharded import ShardedSelection
from kentropy.runtime.errors import InputError
from kentropy.runtime.validation import as_real
from kentropy.shards.rows import Rows
from kentropy.shards.sampling import POOL, Draw, Sampling
from kentropy.shards.spreading import Spreading
from kentropy.shards.whole import Whole
from kentropy.solvers.candidates import count_of, read_keep
from kentropy.solvers.effort import read_effort
from kentropy.solvers.quotas import share_out

# A pool is searched from this many seeds if N times its rows, in nanoseconds a pair, is under this.
_STARTS, _STARTS_WORK = 3, 6e7


class Pooling:
    """The second pass for `job`, which is `diverse` or `coreset`, with that function's arguments.

    The parts that `of_shard` gives are small, and may come from any process. `unlike` is encoded already.
    """

    def __init__(
        self,
        job: Callable[..., Selection],
        whole: Whole,
        n: int | float,
        *,
        keep: Any = None,
        quotas: str | Mapping[Any, int] | None = None,
        unlike: Any = None,
        **options: Any,
    ) -> None:
        effort = read_effort(options.get("method", "auto"), options.get("seed", 0), options.get("time_limit"))
        self.job, self.whole, self.options, self.unlike = job, whole, options, unlike
        self.n, self.is_grouped = count_of(n, len(whole)), whole.source.roles.groups is not None
        if quotas is not None and not self.is_grouped:
            raise InputError("quotas needs groups: a label for each row")
        self.kept = whole.rows_at(read_keep(keep, len(whole)))
        if len(self.kept) > self.n:
            raise InputError(
                f"keep has {len(self.kept)} rows, more than n = {self.n}: kept rows count toward n"
            )
        least = np.bincount(self.kept.groups, minlength=len(whole.group_names))
        self.quotas = share_out(
            self.n, whole.group_names, quotas, least, whole.group_sizes, whole.group_masses
        )
        self.reducer: Any
        if job.__name__ == "coreset":
            # The scale is that of the whole, which a pool that favours far rows would overstate.
            purpose = options.get("purpose", "summary")
            setting = setting_for(whole.sample.objects, whole.kernel, whole.sample.masses, purpose)
            self.kernel, self.is_default = setting.kernel, setting.is_default
            self.reducer = Sampling.of(whole, self.quotas, effort.seed)
        else:
            self.reducer = Spreading(whole.kernel, self.quotas, self._others(), len(whole), whole.width)

    def _others(self) -> Any:
        kept = self.kept.objects
        if self.unlike is None or not len(self.unlike):
            return kept
        others = as_real(self.unlike, "unlike")
        self.whole.kernel.spaces(self.whole.sample.objects[:1], others)
        return np.concatenate([kept, others.reshape(len(others), -1)])

    def of_shard(self, pieces: Iterable[Rows]) -> Rows | Draw | None:
        return self.reducer.of_shard(pieces)

    def run(self) -> ShardedSelection:
        """In this process."""
        return self.finish(self.of_shard(pieces) for _, pieces in self.whole.by_shard("Reducing"))

    def finish(self, parts: Iterable[Rows | Draw | None]) -> ShardedSelection:
        """From every shard's part, in order."""
        merged, is_coreset = self.reducer.merged(parts), isinstance(self.reducer, Sampling)
        pool = (self.reducer.calibrated(merged, POOL) if is_coreset else merged).including(self.kept)
        shared = self.options | {"keep": np.searchsorted(pool.positions, self.kept.positions)}
        n = self.n
        if self.is_grouped:
            # Rows without weight, and molecules that cannot be parsed, were counted but are not there.
            counts = np.minimum(self.quotas, np.bincount(pool.groups, minlength=len(self.quotas)))
            shared |= {
                "groups": pool.groups,
                "quotas": {int(g): int(counts[g]) for g in np.unique(pool.groups)},
            }
            n = int(counts.sum()) if is_coreset and not self.options.get("equal_weights") else n
        if is_coreset:
            space, masses = self.kernel.space(pool.objects), pool.masses / pool.masses.sum()
            n = n if self.options.get("equal_weights") else min(n, len(pool))
            found = self._best_coreset(
                Setting(pool.objects, self.kernel, space, masses, self.is_default), n, shared
            )
        else:
            quality = None if self.whole.source.roles.quality is None else pool.quality
            found = self.job(
                pool.objects, n, kernel=self.whole.kernel, quality=quality, unlike=self.unlike, **shared
            )
        judge = (self.reducer, merged) if is_coreset else None
        chosen = ShardedSelection(
            self.whole, pool.take(found.indices), found.kernel, found.weights, found.has_default_scale, judge
        )
        # A proof about a pool is one about the data only if no row was left out.
        if len(pool) == len(self.whole):
            chosen.exhaustive, chosen.gap = found.exhaustive, found.gap
        return chosen

    def _best_coreset(self, pool: Setting, n: int, options: dict[str, Any]) -> Selection:
        """Beside the passes, a small search costs little. More starts make up for what the pool lacks."""
        size, seed = len(pool.space), options.get("seed", 0)
        is_cheap = size < len(self.whole) and n * size * pool.space.pair_cost() < _STARTS_WORK
        is_hurried = options.get("method") == "fast" or options.get("time_limit") is not None
        if is_hurried or not is_cheap:
            return self.job(pool, n, **options)
        found = (self.job(pool, n, **options | {"seed": _STARTS * seed + start}) for start in range(_STARTS))
        return min(found, key=lambda selection: selection.cross_entropy)
