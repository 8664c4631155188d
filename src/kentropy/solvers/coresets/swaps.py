"""Annealed swaps on a quadratic model of D_K, each priced with all weights refitted.

The model is wᵀAw - 2bᵀw on Σw = 1. With the constraint as one more variable, the last, its optimum on a
support solves a linear system. The state is that system's inverse and each candidate's regression on the
support, from which the gain of any swap follows in a few operations.
"""

from typing import NamedTuple

import numpy as np

from kentropy.runtime import simd
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import jit


class State(NamedTuple):
    """An empty slot has zeros throughout. Candidates are float32, padded to whole vectors."""

    chosen: Indices  # the candidate in each slot, or -1
    inverse: Floats  # (slots + 1, slots + 1)
    weights: Floats  # (slots + 1,)
    regression: Floats  # (slots + 1, candidates)
    novelty: Floats  # the part of A_cc that the support does not explain
    residual: Floats  # b - Aw
    barred: Floats  # infinite for chosen candidates and padding


@jit
def sweep(
    gram: Floats,
    groups: Floats,
    slot_groups: Indices,
    slots: Indices,
    state: State,
    noise: Floats,
    heats: Floats,
) -> None:
    """Give each of `slots` in turn its group's candidate of best gain plus `heats` times `noise`."""
    chosen, inverse, weights, regression, novelty, residual, barred = state
    size, lanes = len(novelty), simd.lanes(novelty)
    gains, fresh = np.empty(size, np.float32), np.empty(size, np.float32)
    for turn in range(len(slots)):
        slot, heat = slots[turn], heats[turn]
        old, offset = chosen[slot], turn * 7919 % (len(noise) - size)
        release = 0.0 if old < 0 else 1 / inverse[slot, slot]
        freed = weights[slot] * release
        best = simd.splat(gains, -np.inf)
        for start in range(0, size, lanes):
            share = simd.load(regression, slot * size + start)
            pull = simd.fma(share, freed, simd.load(residual, start))
            room = simd.maximum(simd.fma(share * share, release, simd.load(novelty, start)), 1e-7)
            # A candidate that would get a negative weight is ranked below all that would not.
            gain = simd.if_less(pull, 0.0, pull, pull * pull / room)
            gain = simd.fma(simd.load(noise, offset + start), heat, gain) - simd.load(barred, start)
            foreign = simd.load(groups, start) - slot_groups[slot]
            gain = simd.if_less(foreign * foreign, 0.5, gain, -np.inf)
            simd.store(gains, start, gain)
            best = simd.maximum(gain, best)
        top = simd.largest(best)
        staying = max(freed, 0.0) * weights[slot] * (1 + 1e-4) + heat * noise[offset + old]
        if top == -np.inf or (old >= 0 and top <= staying):
            continue
        new = 0
        while gains[new] != top:
            new += 1
        _replace(gram, slot, new, release, state, fresh)


@jit(no_cpython_wrapper=True)
def _replace(gram: Floats, slot: int, new: int, release: float, state: State, fresh: Floats) -> None:
    """Remove the slot's candidate and add `new`: two rank-one updates, made in one pass."""
    chosen, inverse, weights, regression, novelty, residual, barred = state
    size, lanes, variables = len(novelty), simd.lanes(novelty), len(weights)
    column, leaving, entering, similar = np.empty((4, variables))
    share, freed = regression[slot, new], weights[slot] * release
    room = max(novelty[new] + share * share * release, 1e-7)
    weight = (residual[new] + share * freed) / room
    handed_over = 0.0
    for k in range(variables):
        column[k], leaving[k] = inverse[slot, k], inverse[slot, k] * release
        entering[k] = regression[k, new] - leaving[k] * share
        similar[k] = 1.0 if k == variables - 1 else 0.0 if chosen[k] < 0 else gram[new, chosen[k]]
        handed_over += similar[k] * leaving[k]
    similar[slot] -= handed_over
    entering[slot] = -1.0
    for k in range(variables):
        weights[k] -= column[k] * freed + entering[k] * weight
        gone, come = leaving[k], entering[k] / room
        for other in range(variables):
            inverse[k, other] += come * entering[other] - gone * column[other]

    for start in range(0, size, lanes):
        simd.store(fresh, start, simd.load(gram, new * size + start))
    for k in range(variables):
        for start in range(0, size, lanes):
            simd.store(
                fresh,
                start,
                simd.fma(simd.load(regression, k * size + start), -similar[k], simd.load(fresh, start)),
            )
    for k in range(variables):
        if k != slot:
            gone, come = -leaving[k], -entering[k] / room
            for start in range(0, size, lanes):
                row = simd.fma(
                    simd.load(regression, slot * size + start), gone, simd.load(regression, k * size + start)
                )
                simd.store(regression, k * size + start, simd.fma(simd.load(fresh, start), come, row))
    for start in range(0, size, lanes):
        before, after = simd.load(regression, slot * size + start), simd.load(fresh, start)
        simd.store(residual, start, simd.load(residual, start) + before * freed - after * weight)
        simd.store(
            novelty, start, simd.load(novelty, start) + before * before * release - after * after * (1 / room)
        )
        simd.store(regression, slot * size + start, after * (1 / room))
    if chosen[slot] >= 0:
        barred[chosen[slot]] = 0.0
    chosen[slot], barred[new] = new, np.inf
