"""The scale at which a quality score competes with H_K, and the choices that quality alone decides."""

import math
from bisect import bisect_left
from dataclasses import replace

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.solvers.diversity.farthest import Spread, neighbourhoods
from kentropy.solvers.problems import DiversityProblem

# All the other rows of a farthest-point sample together count as this many copies of one of its rows.
_BACKGROUND = 0.25


def quality_scale(space: Space, spread: Spread, kept: int, kernel: Kernel) -> float:
    """The widest scale, up to half the sample's closest pair, at which far rows add up to `_BACKGROUND`.

    At a narrower one a near-copy costs nothing, and at a wider one it is lost among the far rows.
    """
    distances = neighbourhoods(space, spread, kept)
    scales, apart = spread.radius * np.geomspace(1 / 2, 1 / 32, 65), distances[distances > 0]

    def is_narrow_enough(scale: float) -> bool:
        return np.exp(-kernel.with_scale(scale).exponents(apart)).sum() <= _BACKGROUND * len(distances)

    return float(scales[bisect_left(scales[:-1].tolist(), True, key=is_narrow_enough)])


def settled_by_quality(problem: DiversityProblem) -> DiversityProblem:
    """A problem with the same optimum, whose qualities are too close to drown H_K in rounding.

    One swap moves Σ log d_i by less than `reach`. A row that beats a rival in its group by more is therefore
    never left out in its favour. Rows that must be picked become kept, and those that cannot be join a
    further group with no quota. Each group's best remaining quality becomes 0.
    """
    if not problem.quality.any():
        return problem
    reach = math.log(problem.n) + problem.n * math.log(2)
    free = np.delete(np.arange(len(problem.groups)), problem.keep)
    free = free[np.lexsort((-problem.quality[free], problem.groups[free]))]
    starts = np.searchsorted(problem.groups[free], np.arange(1, len(problem.quotas)))
    keep, quality, hopeless = (
        [problem.keep],
        np.zeros(len(problem.groups)),
        np.zeros(len(problem.groups), bool),
    )
    for rows, need in zip(np.split(free, starts), problem.open_quotas(), strict=True):
        if not 0 < need < len(rows):
            continue
        ranked = problem.quality[rows]
        with np.errstate(over="ignore"):
            certain, hopeless[rows] = ranked - ranked[need] > reach, ranked[need - 1] - ranked > reach
        keep.append(rows[certain])
        if len(contested := rows[~certain & ~hopeless[rows]]):
            quality[contested] = problem.quality[contested] - problem.quality[contested[0]]
    problem = replace(problem, keep=np.sort(np.concatenate(keep)), quality=quality)
    if not hopeless.any():
        return problem
    groups = np.where(hopeless, len(problem.quotas), problem.groups)
    return replace(problem, groups=groups, quotas=np.append(problem.quotas, 0))
