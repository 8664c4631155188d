"""Improves a support under a quadratic model: shortlists candidates, and sets up the jitted sweeps."""

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import parallel_map, spans
from kentropy.solvers.coresets import tuning
from kentropy.solvers.coresets.quadratic import RIDGE, Model, Optimum
from kentropy.solvers.coresets.swaps import State, sweep
from kentropy.solvers.pools import lowest_in_cells
from kentropy.solvers.problems import CoresetProblem


class Swapper:
    """A support lists the kept rows first. Each slot belongs to one group throughout."""

    def __init__(self, problem: CoresetProblem, model: Model, random: np.random.Generator) -> None:
        self.model, self.random, self.kept, self.open = (
            model,
            random,
            len(problem.keep),
            problem.open_quotas(),
        )
        open_slots = random.permutation(np.repeat(np.arange(len(self.open)), self.open))
        self.slot_groups = np.concatenate([problem.groups[problem.keep], open_slots])

    def shortlist(self, support: Indices, optimum: Optimum, size: int) -> Indices:
        """The best replacements for each atom, and the best additions."""
        model, release = self.model, 1 / np.diag(optimum.inverse)

        def rate(span: slice) -> Floats:
            regression, novelty, residual = model.regress(model.gram(support, span), span, optimum)
            slots = self.kept + regression[self.kept : -1].argmax(axis=0)
            share, novelty = regression[slots, np.arange(len(slots))], np.maximum(novelty, 1e-6)
            pull = residual + share * (optimum.weights * release)[slots]
            instead = pull * np.abs(pull) / (novelty + share**2 * release[slots])
            return np.array([slots, -instead, -residual / np.sqrt(novelty)])

        pieces = spans(len(model.space), max(256, (1 << 17) // len(support)))
        slots, instead, added = np.concatenate(parallel_map(rate, pieces), axis=1)
        cells = slots.astype(np.intp)
        instead[model.groups != self.slot_groups[cells]] = np.inf
        instead[support] = added[support] = np.inf
        each = max(2, (size - len(support)) // (len(support) - self.kept))
        additions = max(1, round(tuning.ADDITIONS_SHARE * each))
        nearby = lowest_in_cells(instead, cells, np.full(len(support), each - additions))
        return np.union1d(nearby, lowest_in_cells(added, model.groups, self.open * additions))

    def improve(
        self, support: Indices, optimum: Optimum, others: Indices, heat: float, sweeps: int
    ) -> Indices:
        """A full support from `support` and `others`. Empty slots fill greedily."""
        n, pool = len(self.slot_groups), np.concatenate([support, others])
        columns = np.resize(pool, -(-len(pool) // 32) * 32)
        gram = self.model.gram(pool, columns)
        gram[np.diag_indices(len(pool))] *= 1 + RIDGE
        chosen = np.where(np.arange(n) < len(support), np.arange(n), -1)
        if len(support) < n:
            self._sweep(
                gram, columns, chosen, optimum, np.arange(len(support), n), np.zeros(n - len(support))
            )
            # Only a matrix that is far from positive definite can leave a slot empty.
            for slot in np.flatnonzero(chosen < 0):
                chosen[slot] = np.setdiff1d(
                    np.flatnonzero(self.model.groups[pool] == self.slot_groups[slot]), chosen
                )[0]
            optimum = self.model.solve(pool[chosen])
        movable = np.arange(self.kept, n)
        slots = self.random.permuted(np.tile(movable, (sweeps + 2, 1)), axis=1).ravel()
        heats = np.zeros(len(slots))
        heats[: sweeps * len(movable)] = np.linspace(1, 0.2, sweeps * len(movable))
        self._sweep(gram, columns, chosen, optimum, slots, heats * heat)
        return pool[chosen]

    def _sweep(
        self,
        gram: Floats,
        columns: Indices,
        chosen: Indices,
        optimum: Optimum,
        slots: Indices,
        heats: Floats,
    ) -> None:
        """Sweep from a state computed afresh, since float32 updates drift."""
        variables, present = len(chosen) + 1, chosen[chosen >= 0]
        regression, novelty, residual = self.model.regress(gram[present].astype(float), columns, optimum)
        barred = np.zeros(len(columns), np.float32)
        barred[present] = barred[len(gram) :] = np.inf
        inverse, weights = np.zeros((variables, variables)), np.zeros(variables)
        padded, live = (
            np.zeros((variables, len(columns)), np.float32),
            np.flatnonzero(np.append(chosen, 0) >= 0),
        )
        inverse[np.ix_(live, live)], weights[live], padded[live] = (
            optimum.inverse,
            optimum.weights,
            regression,
        )
        state = State(
            chosen, inverse, weights, padded, novelty.astype(np.float32), residual.astype(np.float32), barred
        )
        if heats.any():
            heats = heats * _spread_of_gains(state, self.kept)
        noise = self.random.gumbel(size=4 * len(columns)).astype(np.float32)
        sweep(
            gram,
            self.model.groups[columns].astype(np.float32),
            self.slot_groups,
            slots,
            state,
            noise,
            heats,
        )


def _spread_of_gains(state: State, kept: int) -> float:
    """How far an atom's ninth-best replacement typically falls short of its best, or of itself."""
    slots = np.arange(kept, len(state.chosen))[:: max(1, len(state.chosen) // 16), None]
    release, shares = 1 / state.inverse[slots, slots], state.regression[slots[:, 0]]
    pulls = np.maximum(state.residual + shares * state.weights[slots] * release, 0)
    gains = np.sort(pulls**2 / np.maximum(state.novelty + shares**2 * release, 1e-7), axis=1)
    return float(np.median(gains[:, -1] - gains[:, -9]))
