"""Lower bounds on what each candidate adds to a partial selection. docs/proofs.md proves them.

A subset's value is the sum over its rows i of `costs[i] + log1p(sum of pairs[i, j] over its rows j)`.
`pairs` has a zero diagonal, but need not be positive, symmetric or positive definite.
"""

import math
from typing import NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import INNER, jit

# The part of its own bound that a candidate passes to its partners. Any is valid; this one prunes well.
_PASSED_ON = 1 / 3


class Terms(NamedTuple):
    """`incoming` is `pairs` transposed, and `least[i]` is at most any `pairs[i, j]` with j a candidate."""

    pairs: Floats
    incoming: Floats
    least: Floats
    costs: Floats
    groups: Indices


@jit(allocates=False)
def subset_value(pairs: Floats, costs: Floats, rows: Indices) -> float:
    total = 0.0
    for row in rows:
        crowding = 0.0
        for other in rows:
            crowding += pairs[row, other]
        total += costs[row] + math.log1p(crowding)
    return total


@jit(**INNER)
def linear_bounds(
    terms: Terms,
    chosen: Indices,
    candidates: Indices,
    picks: int,
    own: Floats,
    floors: Floats,
    scratch: Floats,
) -> None:
    """Fill `own[t]`, whose sum over any `picks` candidates t bounds the value of that completion.

    `floors[t]` becomes the least soft neighbour count that t can have.
    """
    pairs, incoming, count = terms.pairs, terms.incoming, len(candidates)
    excess, crowding, logs = scratch[0], scratch[1], scratch[2]
    fixed = 0.0
    for place in range(count):
        excess[place] = logs[place] = 0.0
        crowding[place] = (picks - 1) * terms.least[candidates[place]]
    for position, row in enumerate(chosen):
        present = 0.0
        for other in chosen:
            present += pairs[row, other]
        fixed += terms.costs[row]
        for place in range(count):
            candidate = np.uintp(candidates[place])
            # A product of factors 1 + x, kept as its excess over 1 so that tiny x survive.
            factor = present + picks * pairs[row, candidate]
            excess[place] += factor + factor * excess[place]
            crowding[place] += incoming[row, candidate]
        if position % 8 == 7:  # Before the product overflows or comes too near 0.
            for place in range(count):
                logs[place] += math.log1p(excess[place])
                excess[place] = 0.0
    for place in range(count):
        candidate = candidates[place]
        shared = (fixed + logs[place] + math.log1p(excess[place])) / picks
        own[candidate] = terms.costs[candidate] + shared + math.log1p(crowding[place])
        floors[candidate] = 1.0 + crowding[place]


@jit(**INNER)
def partner_bounds(
    terms: Terms,
    candidates: Indices,
    picks: int,
    own: Floats,
    floors: Floats,
    bounds: Floats,
    scratch: Floats,
) -> None:
    """Fill `bounds`, in the order of `candidates`, with `own` tightened by each one's cheapest partners."""
    count, partners = len(candidates), picks - 1
    least, floor, offers = scratch[0], scratch[1], scratch[2]
    for place in range(count):
        least[place], floor[place] = terms.least[candidates[place]], floors[candidates[place]]
    for rank in range(partners):
        for place in range(count):
            scratch[3 + rank, place] = np.inf
    for position, partner in enumerate(candidates):
        passed = _PASSED_ON * own[partner] / partners
        for place in range(count):
            offers[place] = terms.incoming[np.uintp(partner), np.uintp(candidates[place])]
        for place in range(count):
            rise = offers[place] - least[place]
            offers[place] = passed + rise / (floor[place] + 0.5 * partners * rise)
        offers[position] = np.inf
        # An insertion sort of each candidate's cheapest offers, without branches so that it vectorises.
        for rank in range(min(partners, position + 1)):
            for place in range(count):
                held, offer = scratch[3 + rank, place], offers[place]
                scratch[3 + rank, place] = held if held < offer else offer
                offers[place] = offer if held < offer else held
    for place in range(count):
        bounds[place] = (1 - _PASSED_ON) * own[candidates[place]]
    for rank in range(partners):
        for place in range(count):
            bounds[place] += scratch[3 + rank, place]
