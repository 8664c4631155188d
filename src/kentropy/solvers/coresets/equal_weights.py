"""Exactly N rows of equal weight, by annealed swaps on the quadratic model of D_K.

With fixed weights the model is Σ A_ij − 2N Σ b_i over the chosen rows. A candidate's *potential* is the sum
of its A to them, less N b, and prices any swap. Nothing here costs more than N times the candidates.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kentropy.progress import track
from kentropy.runtime import simd
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import jit
from kentropy.runtime.threads import parallel_map, serial_blas, spans
from kentropy.scoring.distribution import Distribution
from kentropy.scoring.scales import median_distance
from kentropy.solvers.coresets import tuning
from kentropy.solvers.coresets.annealing import build_model
from kentropy.solvers.coresets.drawing import drawn
from kentropy.solvers.coresets.objective import column_leaders
from kentropy.solvers.coresets.quadratic import Model
from kentropy.solvers.coresets.regions import by_regions
from kentropy.solvers.coresets.search import find_support, plan_for
from kentropy.solvers.effort import Effort
from kentropy.solvers.pools import lowest_in_cells
from kentropy.solvers.problems import CoresetProblem, Solution


class _Pool(NamedTuple):
    """Rows that may be swapped, in float32 and padded to whole vectors."""

    gram: Floats  # A
    costs: Floats  # each row's potential, plus half its own A
    groups: Floats
    barred: Floats  # infinite for chosen rows and padding
    chosen: Indices


def search_equal(problem: CoresetProblem, effort: Effort) -> Indices:
    """Sorted rows. Here copies of a row are rows like any other, and `n` may be the number of rows."""
    if problem.n in (len(problem.space), len(problem.keep)):
        return problem.keep if problem.n == len(problem.keep) else np.arange(problem.n)
    width = problem.kernel.length / median_distance(problem.space)
    if (
        width >= 2
        and 2 * problem.n > len(problem.space)
        and not len(problem.keep)
        and np.ptp(problem.masses) == 0
    ):
        # The rows left out then err in the opposite direction, in proportion, and are fewer to choose.
        spare = np.bincount(problem.groups, minlength=len(problem.quotas)) - problem.quotas
        left_out = search_equal(replace(problem, n=int(spare.sum()), quotas=spare), effort)
        return np.delete(np.arange(len(problem.space)), left_out)
    if problem.n > tuning.MOST_EQUAL_AT_ONCE:
        return by_regions(problem, effort, _search_region, tuning.MOST_EQUAL_AT_ONCE).rows
    random, rows = np.random.default_rng(effort.seed), None
    effort = replace(effort, fast=effort.fast or problem.n > tuning.EQUAL_MANY_ATOMS)
    with effort.while_time_lasts(), serial_blas(scipy=False):
        _, candidates, model = build_model(problem, plan_for(problem, effort), random)
        rows = candidates[_anneal(problem, model, np.searchsorted(candidates, problem.keep), random, effort)]
        if any(width < scale and problem.n <= atoms for scale, atoms in tuning.EQUAL_RIVALLED):
            rows = _better_of(problem, rows, find_support(problem, effort).rows)
    return drawn(problem, effort).rows if rows is None else rows


def _search_region(problem: CoresetProblem, effort: Effort) -> Solution:
    return Solution(search_equal(problem, effort), np.ones(problem.n))


def _better_of(problem: CoresetProblem, *rivals: Indices) -> Indices:
    data = Distribution.on(problem.space, problem.masses)
    chosen = (Distribution.on(problem.space.take(rival)) for rival in rivals)
    return rivals[np.argmin([data.cross_entropy(one, problem.kernel) for one in chosen])]


def _anneal(
    problem: CoresetProblem, model: Model, kept: Indices, random: np.random.Generator, effort: Effort
) -> Indices:
    """Candidates of the model: the `kept` ones, and enough more to fill each group's quota."""
    waits = random.random(len(model.space))
    waits[kept] = np.inf
    free = lowest_in_cells(waits, model.groups, problem.open_quotas())
    potential = model.sums(np.concatenate([kept, free])) - problem.n * model.target
    rounds = tuning.EQUAL_FAST_ROUNDS if effort.fast else tuning.EQUAL_ROUNDS
    with effort.while_time_lasts(), track("Searching", rounds * len(free)) as advance:
        for turn, heat in enumerate(tuning.EQUAL_HEAT * np.geomspace(1, 0.3, rounds)):
            random.shuffle(free)
            for span in spans(len(free), tuning.EQUAL_BLOCK_ROWS):
                if turn and effort.out_of_time():
                    break
                block, taken = free[span], np.concatenate([kept, free])
                others = _replacements(model, potential, block, taken, random)
                found = _improve(model, potential, block, others, heat, random)
                come, gone = np.setdiff1d(found, block), np.setdiff1d(block, found)
                if len(come):
                    after = potential + model.sums(come) - model.sums(gone)
                    if np.sum((potential + after)[come] - (potential + after)[gone]) < 0:
                        free[span], potential = found, after
                advance(len(block))
    return np.sort(np.concatenate([kept, free]))


def _replacements(
    model: Model, potential: Floats, block: Indices, taken: Indices, random: np.random.Generator
) -> Indices:
    """The candidates that would best replace each row of the block, and some at random."""
    own = model.emphasis**2 / 2
    relief = (own - potential)[block].astype(np.float32)

    def rate(span: slice) -> tuple[Indices, Floats]:
        changes = relief[:, None] - model.gram(block, span)
        if model.groups.any():
            changes[model.groups[block, None] != model.groups[span]] = np.inf
        return column_leaders(changes)

    rated = parallel_map(rate, spans(len(model.space), (1 << 17) // len(block)))
    replaced, changes = (np.concatenate(part) for part in zip(*rated, strict=True))
    changes += potential + own
    changes[taken] = np.inf
    best = lowest_in_cells(changes, replaced, np.full(len(block), tuning.EQUAL_BEST_ROWS // len(block)))
    allowed = np.flatnonzero(changes < np.inf)
    return np.union1d(
        best, random.choice(allowed, min(tuning.EQUAL_RANDOM_ROWS, len(allowed)), replace=False)
    )


def _improve(
    model: Model, potential: Floats, block: Indices, others: Indices, heat: float, random: np.random.Generator
) -> Indices:
    rows = np.concatenate([block, others])
    columns = np.resize(rows, -(-len(rows) // 32) * 32)
    costs = (potential - potential[rows].mean())[columns] + model.emphasis[columns] ** 2 / 2
    barred = np.full(len(columns), np.inf, np.float32)
    barred[len(block) : len(rows)] = 0.0
    groups = model.groups[columns].astype(np.float32)
    pool = _Pool(model.gram(rows, columns), costs.astype(np.float32), groups, barred, np.arange(len(block)))
    _sweep(pool, np.zeros(2 * len(columns), np.float32), np.zeros(2))
    # How far a row's ninth-best replacement typically falls short of its best.
    ranked = np.sort(pool.costs - pool.gram[pool.chosen[:16]], axis=1)
    heats = (
        heat
        * np.median(ranked[:, 9] - ranked[:, 1])
        * np.append(np.linspace(1, 0.2, tuning.EQUAL_SWEEPS), [0, 0])
    )
    _sweep(pool, random.gumbel(size=4 * len(columns)).astype(np.float32), heats)
    return rows[pool.chosen]


@jit
def _sweep(pool: _Pool, noise: Floats, heats: Floats) -> None:
    """At each heat, swap each chosen row for that of its group with the best gain plus heat times noise."""
    gram, costs, groups, barred, chosen = pool
    size, lanes = len(costs), simd.lanes(costs)
    gains = np.empty(size, np.float32)
    for turn in range(len(heats) * len(chosen)):
        slot, heat = turn % len(chosen), heats[turn // len(chosen)]
        old, offset = chosen[slot], turn * 7919 % (len(noise) - size)
        barred[old] = 0.0
        best = simd.splat(gains, -np.inf)
        for start in range(0, size, lanes):
            gain = simd.load(gram, old * size + start) - simd.load(costs, start) - simd.load(barred, start)
            gain = simd.fma(simd.load(noise, offset + start), heat, gain)
            foreign = simd.load(groups, start) - groups[old]
            gain = simd.if_less(foreign * foreign, 0.5, gain, -np.inf)
            simd.store(gains, start, gain)
            best = simd.maximum(gain, best)
        top, new = simd.largest(best), old
        if gains[old] < top:
            new = 0
            while gains[new] != top:
                new += 1
            for start in range(0, size, lanes):
                change = simd.load(gram, new * size + start) - simd.load(gram, old * size + start)
                simd.store(costs, start, simd.load(costs, start) + change)
        chosen[slot], barred[new] = new, np.inf
