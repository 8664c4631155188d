"""The steps that reduce the shards to pools, solve the grid's cells on those, and score them on every row."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kentropy.api.coreset import coreset
from kentropy.api.diverse import diverse
from kentropy.api.pooling import Pooling
from kentropy.api.sharded import ShardedSelection, judging
from kentropy.pipeline.sharded.running import Step, announce, load
from kentropy.pipeline.sharded.surveying import Learnt
from kentropy.pipeline.solved import kept_path
from kentropy.runtime.errors import InputError
from kentropy.scoring.distribution import Distribution
from kentropy.shards.rows import Rows
from kentropy.store.provenance import signed
from kentropy.store.selections import Cell, Record

# The sample that D_K of a diverse set is estimated from. A coreset's pool comes with one.
_JUDGE = "judge"
# A shard of up to this many pieces is read once for all the pools.
_HELD_PIECES = 16


class Answer(NamedTuple):
    """A solved cell, which has no `picks` if it was refused. `key` is the same whatever its label."""

    key: str
    record: Record
    picks: Rows | None


def reduce_shards(step: Step) -> None:
    (learnt,) = step.given["learnt"]
    reducers = {pool: found for pool in _pools(step) if (found := _reducer(step, learnt, pool)) is not None}
    for shard in step.shards():
        paths = {pool: _part_path(step, learnt, pool, shard) for pool in reducers}
        missing = [pool for pool in reducers if not paths[pool].exists()]
        announce("parts", learnt.whole.source.shards[shard], not missing)
        read = partial(learnt.whole.rows_of, shard)
        pieces = _reading_once(read) if len(missing) > 1 else read
        for pool in missing:
            step.keep(paths[pool], reducers[pool].of_shard(pieces()))


def _reading_once(read: Callable[[], Iterable[Rows]]) -> Callable[[], Iterable[Rows]]:
    held = list(islice(read(), _HELD_PIECES + 1))
    return read if len(held) > _HELD_PIECES else lambda: held


def _pools(step: Step) -> list[str]:
    pools = list(step.task["pools"])
    return pools + [_JUDGE] * any(pool.startswith("diverse") for pool in pools)


def _reducer(step: Step, learnt: Learnt, pool: str) -> Any:
    """None if there are too few rows. A pool depends on neither the scale nor a method's options."""
    if pool == _JUDGE:
        return judging(learnt.whole)
    cell = Cell(*step.task["pools"][pool][0])
    if cell.n > len(learnt.whole):
        return None
    return Pooling(_job(step, cell), learnt.whole, cell.n, seed=cell.seed).reducer


def _job(step: Step, cell: Cell) -> Any:
    return {"diverse": diverse, "coreset": coreset}[step.task["methods"][cell.method]["use"]]


def _part_path(step: Step, learnt: Learnt, pool: str, shard: int) -> Path:
    return kept_path("reduce_shards", step.dataset, learnt.key) / pool / str(shard)


def solve_pool(step: Step) -> dict[Cell, Answer]:
    (learnt,), pool = step.given["learnt"], step.wildcards["pool"]
    whole = learnt.whole

    @cache
    def merged(name: str) -> tuple[Any, Any]:
        reducer = _reducer(step, learnt, name)

        def part(shard: int) -> Any:
            path = _part_path(step, learnt, name, shard)
            return step.kept(path, lambda: reducer.of_shard(whole.rows_of(shard)))

        return reducer, reducer.merged(map(part, range(len(whole.sizes))))

    def solve(cell: Cell, options: Mapping[str, Any], key: str) -> Answer:
        scale = cell.grid_scale * (learnt.default_scale if cell.scale_unit == "relative" else 1)
        kernel, job = whole.kernel.with_scale(scale), _job(step, cell)
        # As for any data set, a purpose chooses its own scale, and the grid's only scores the rows.
        scaled = whole if "purpose" in options else replace(whole, kernel=kernel)
        if options.get("method") == "exact":
            return Answer(key, {"scale": scale, "refused": "method exact needs every row in memory"}, None)
        # A shard that cannot be read is no reason to refuse a cell, so the merge comes first.
        parts = [merged(pool)[1]] if cell.n <= len(whole) else []
        try:
            found = Pooling(job, scaled, cell.n, seed=cell.seed, **options).finish(parts)
        except InputError as error:
            return Answer(key, {"scale": scale, "refused": str(error)}, None)
        judge = merged(pool if job is coreset else _JUDGE)
        scored = ShardedSelection(whole, found.picks, kernel, found.weights, judge=judge)
        return Answer(key, {"scale": scale, **_scores(scored)}, found.picks)

    answers = {}
    for cell in (Cell(*fields) for fields in step.task["pools"][pool]):
        spec = step.task["methods"][cell.method]
        key = signed(spec["options"], cell._replace(method=spec["use"]))["task_hash"][:32]
        path = kept_path("solve_pool", step.dataset, learnt.key) / key
        answers[cell] = step.kept(path, partial(solve, cell, spec["options"], key))
    return answers


def _scores(selection: ShardedSelection) -> Record:
    divergence, error = selection.divergence_estimate()
    return {
        "indices": selection.indices.tolist(),
        "weights": selection.weights.tolist(),
        "entropy": float(selection.entropy),
        "redundancy": float(selection.redundancy),
        "divergence_estimate": float(divergence),
        "divergence_error": float(error),
    }


class Scored(NamedTuple):
    """A shard's measured rows and, by the key of each answer, its C_K from those times their number."""

    rows: int
    totals: dict[str, float]


def score_shards(step: Step) -> list[Scored]:
    (learnt,) = step.given["learnt"]
    kernel = learnt.whole.kernel
    chosen = {
        key: (
            Distribution.on(kernel.space(picks.objects), np.array(record["weights"])),
            kernel.with_scale(record["scale"]),
        )
        for pool in step.given["solved"]
        for key, record, picks in pool.values()
        if picks is not None
    }

    def score(shard: int) -> Scored:
        path = kept_path("score_shards", step.dataset, learnt.key) / str(shard)
        known = load(path) if path.exists() else Scored(0, {})
        count, totals = 0, {key: 0.0 for key in chosen if key not in known.totals}
        announce("scores", learnt.whole.source.shards[shard], not totals)
        if not totals:
            return known
        for rows in learnt.whole.rows_of(shard):
            data = Distribution.on(kernel.space(rows.objects), rows.masses)
            count += len(rows)
            for key in totals:
                totals[key] += len(rows) * float(data.cross_entropy(*chosen[key]))
        step.keep(path, scored := Scored(count, known.totals | totals))
        return scored

    return [*map(score, step.shards())]
