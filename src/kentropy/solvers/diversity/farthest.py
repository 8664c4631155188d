"""Farthest-point sampling, which starts every diversity search and sets its default scale."""

from typing import NamedTuple

import numpy as np

from kentropy.kernels.base import Space
from kentropy.kernels.fingerprints import FingerprintSpace
from kentropy.runtime.arrays import Floats, Indices
from kentropy.scoring.scales import median_distance
from kentropy.solvers.diversity import tuning
from kentropy.solvers.diversity.fingerprints import far_apart
from kentropy.solvers.diversity.sampling import LazySample, extend
from kentropy.solvers.effort import UNHURRIED, Effort

# At the default scale the closest pair has K = exp(-16), so the closest pairs dominate the redundancy.
_SEPARATION = 16
# Keeps the redundancy well clear of underflow.
_MOST_NARROWING = 16


class Spread(NamedTuple):
    """The kept rows and then the picks, and the least positive distance from a pick to a row before it."""

    rows: Indices
    radius: float
    finished: bool = True  # False if time ran out


def farthest_sample(
    space: Space, keep: Indices, groups: Indices, quotas: Indices, effort: Effort = UNHURRIED
) -> Spread:
    """Add the row farthest from those so far until each group has its quota. It uses no seed.

    If time runs out, the rest are drawn from the rows that may be far, and the radius is that reached so far.
    """
    guess = median_distance(space.take(slice(0, len(space), max(1, len(space) // 16))))
    quick = space.coarse(guess)
    spread = _sample(quick, space, keep, groups, quotas, effort)
    if space.coarse(spread.radius / _SEPARATION) is quick:
        return spread
    finer = _sample(space, space, keep, groups, quotas, effort)
    return finer if finer.finished else spread


def shortcut_sample(space: Space, count: int) -> Spread | None:
    """For fingerprints, rows at least as far apart as a fast search would find."""
    if count == 1 or not isinstance(space, FingerprintSpace):
        return None
    rows = far_apart(space.words, space.rows, space.planes, count)
    return Spread(rows, space.take(rows).closest_pair())


def _sample(
    quick: Space, space: Space, keep: Indices, groups: Indices, quotas: Indices, effort: Effort
) -> Spread:
    needed = quotas - np.bincount(groups[keep], minlength=len(quotas))
    # Each group that fills up costs some further passes over the rows.
    passes, finished = quotas.sum() + 64 * (np.count_nonzero(needed) - 1), True
    if not needed.any():
        rows, radii = keep, np.full(len(keep), np.inf)
    elif len(space) * passes * quick.pair_cost() > tuning.BRIEF_WORK:
        sample = LazySample(quick, keep, groups, needed)
        rows, radii = sample.complete(effort)
        finished = not sample.needed.any()
    else:
        nearest = quick.nearest(quick.take(keep))[1] if len(keep) else np.full(len(space), np.inf)
        nearest[keep] = -1.0
        rows, radii = extend(quick, nearest, groups, needed)
        rows, radii = np.append(keep, rows), np.append(np.full(len(keep), np.inf), radii)

    last = int(np.where(radii > 0, radii, np.inf).argmin())
    gaps = space.take(rows[last : last + 1]).distances(space.take(rows))
    gaps = gaps[(gaps > 0) & (gaps < np.inf)]
    radius = float(gaps.min()) if len(gaps) else median_distance(space.take(slice(0, 1024)))
    return Spread(rows, radius, finished)


def neighbourhoods(space: Space, spread: Spread, kept: int) -> Floats:
    """From a few of the picks, a row each, the distances to the rest of the sample in rising order."""
    picks = spread.rows[kept:] if kept < len(spread.rows) else spread.rows
    block = space.take(picks[:: -(-len(picks) // 32)]).distances(space.take(spread.rows))
    return np.sort(block, axis=1)[:, 1:]


def diversity_scale(space: Space, spread: Spread, kept: int, power: int) -> float:
    """A sixteenth of the sample's closest pair r, or less where distances concentrate.

    In many dimensions a row has many neighbours barely farther than r. The scale then follows the margin by
    which the fourth-nearest neighbour exceeds r, so that the closest pairs still stand out.
    """
    length = radius = spread.radius
    if len(spread.rows) > 4:
        block = neighbourhoods(space, spread, kept)
        fourth = np.sort(block[:, 3])[len(block) // 2]
        length = float(np.clip(3 * (fourth - radius), radius / _MOST_NARROWING, radius))
    length /= _SEPARATION
    # A Gaussian gets the width at which it falls as steeply at the closest pair.
    return length if power == 1 else float(np.sqrt(length) * np.sqrt(radius))
