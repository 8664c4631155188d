"""Joins regions that were searched apart at a wide scale, so that each cancels the errors of the rest.

The data is read once, for its mean similarity to a pool of rows. From then on the gradient of the squared MMD
is known throughout the pool. Blocks of neighbouring atoms take turns to swap against it, with the rest held.
"""

from dataclasses import dataclass, replace

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.matrix import tabulated_if_costly
from kentropy.progress import track
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import parallel_map, serial_blas, spans
from kentropy.solvers.coresets import tuning
from kentropy.solvers.coresets.annealing import sample_rows
from kentropy.solvers.coresets.balance import balanced
from kentropy.solvers.coresets.quadratic import Model
from kentropy.solvers.coresets.regions import Region, regions
from kentropy.solvers.coresets.swapper import Swapper
from kentropy.solvers.effort import Effort
from kentropy.solvers.problems import CoresetProblem, Solution


@serial_blas(scipy=False)
def join(problem: CoresetProblem, start: Solution, needs: Floats, effort: Effort) -> Solution:
    """As many rows as `start`, with positive weights and a lower MMD. The pool is drawn by the `needs`."""
    assert start.weights is not None
    plan, random = tuning.JOIN_FAST if effort.fast else tuning.JOIN, np.random.default_rng(effort.seed)
    if effort.fast and problem.n * len(needs) > tuning.FASTEST_PAIRS:
        plan = tuning.JOIN_FASTEST
    passes = plan.passes if problem.n > len(problem.keep) else 0
    pooled = sample_rows(problem, np.arange(len(needs)), needs, plan.pool_per_atom * problem.n, random)
    rows = np.union1d(start.rows, pooled) if passes else start.rows
    weights, target = np.zeros((2, len(rows)))
    weights[np.searchsorted(rows, start.rows)] = np.maximum(start.weights, 1e-6 / problem.n)
    weights /= weights.sum()

    with effort.while_time_lasts(), track("Joining regions", passes + 2) as advance:
        data = problem.space.coarse(problem.kernel.length)
        pool = _Pool(problem, rows, tabulated_if_costly(data.take(rows)), target, weights)
        # The atoms come first, so that a time limit may still leave them better weights.
        for part, rounds in (weights > 0, 1), (weights == 0, 0):
            target[part] = _mean_apartness(data.take(rows[part]), data, problem.masses, problem.kernel)
            pool.balance(rounds, effort)
        advance(2)
        swapping = effort.share(tuning.JOIN_TIME_SHARE)
        for turn in range(passes):
            if swapping.out_of_time():
                break
            pool.balance(1 if turn else 0, effort)
            pool.swap(tuning.JOIN_BLOCK_ATOMS[turn], random, swapping)
            advance(1)
        pool.balance(plan.last_rounds, effort)
    return Solution(rows[weights > 0], weights[weights > 0])


def _mean_apartness(rows: Space, data: Space, masses: Floats, kernel: Kernel) -> Floats:
    """Each row's mean of 1 − K to the data, by pieces of the data that stay in cache."""

    def add_piece(span: slice) -> Floats:
        return rows.sums(data.take(span), masses[span], kernel, complement=True)

    pieces, total = spans(len(data) if len(rows) else 0, 1024), np.zeros(len(rows))
    for batch in spans(len(pieces), 64):
        total += np.sum(parallel_map(add_piece, pieces[batch]), axis=0)
    return total


@dataclass(frozen=True)
class _Stretched(Model):
    """A is 1 − stretch · (1 − K). That has the same best weights as K, and float32 resolves it better."""

    stretch: float

    def gram(self, rows: Indices, columns: Indices | slice) -> Floats:
        distances = self.space.take(rows).distances(self.space.take(columns))
        block = self.kernel.similarities(distances, complement=True)
        block *= -self.stretch
        block += 1
        return block.astype(np.float32, copy=False)


class _Pool:
    """Some `rows` of a problem, each with its mean of 1 − K to the data. The atoms are those with weight."""

    def __init__(
        self, problem: CoresetProblem, rows: Indices, space: Space, target: Floats, weights: Floats
    ) -> None:
        self.problem = replace(
            problem,
            space=space,
            keep=np.searchsorted(rows, problem.keep),
            groups=problem.groups[rows],
            masses=weights,
        )
        self.space, self.kernel, self.target, self.weights = space, problem.kernel, target, weights

    def balance(self, rounds: int, effort: Effort) -> None:
        if rounds:
            atoms = np.flatnonzero(self.weights)
            self.weights[atoms] = balanced(
                self.space.take(atoms), self.kernel, self.target[atoms], self.weights[atoms], rounds, effort
            )

    def swap(self, block_atoms: int, random: np.random.Generator, effort: Effort) -> None:
        """Give each block one turn. Blocks that moved at once would all cancel the same error."""
        is_atom = self.weights > 0
        held = replace(self.problem, keep=np.flatnonzero(is_atom))
        blocks = regions(held, block_atoms, needs=is_atom / self.problem.n)
        slope = self.target - self._apartness(self.weights)
        for place in random.permutation(len(blocks)):
            if effort.out_of_time():
                break
            rows, change = blocks[place].rows, np.zeros(len(slope))
            change[rows] = self._better_weights(blocks[place], slope[rows], random) - self.weights[rows]
            if change.any():
                after = slope - self._apartness(change)
                if change @ (slope + after - 2 * self.weights @ slope) < 0:
                    slope = after
                    self.weights += change

    def _apartness(self, weights: Floats) -> Floats:
        sources = np.flatnonzero(weights)
        return self.space.sums(self.space.take(sources), weights[sources], self.kernel, complement=True)

    def _better_weights(self, block: Region, slope: Floats, random: np.random.Generator) -> Floats:
        """For the block's rows: the same mass, on as many atoms. `slope` is half the gradient there."""
        part, weights = block.of(self.problem), self.weights[block.rows]
        if part.n in (len(part.keep), len(part.space)):
            return weights
        mass, atoms = weights.sum(), np.flatnonzero(weights)
        own = part.space.sums(part.space.take(atoms), weights[atoms] / mass, self.kernel, complement=True)
        stretch = tuning.JOIN_CONTRAST / max(own @ weights / mass, 1e-30)
        stretch = max(1.0, min(stretch, tuning.JOIN_MOST_STRETCH / max(own.max(), 1e-30)))
        target = 1 - stretch * (own + (slope - slope.mean()) / mass)
        model = _Stretched(
            part.space, self.kernel, part.groups, np.ones(len(own), np.float32), target, stretch
        )

        swapper, movable = Swapper(part, model, random), np.setdiff1d(atoms, part.keep)
        support = np.concatenate([part.keep, movable])
        slots = len(part.keep) + np.argsort(swapper.slot_groups[len(part.keep) :], kind="stable")
        support[slots] = movable[np.argsort(part.groups[movable], kind="stable")]
        before, others = model.solve(support), np.flatnonzero(weights == 0)
        found = swapper.improve(support, before, others, tuning.JOIN_HEAT, tuning.JOIN_SWEEPS)
        found, best = min((support, before), (found, model.solve(found)), key=lambda pair: pair[1].value)
        better = np.zeros(len(weights))
        better[found] = mass * best.positive_weights()
        return better
