"""Gives a diversity problem its start and its default scale, and sends it to the solver that suits it."""

from dataclasses import replace
from functools import partial

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.gaussian_profile import GaussianProfile, has_root_distance
from kentropy.kernels.joined import JoinedSpace, joined
from kentropy.runtime.arrays import Indices, Mask
from kentropy.runtime.threads import spans
from kentropy.solvers.diversity.deadlines import has_time_for, until_deadline
from kentropy.solvers.diversity.farthest import diversity_scale, farthest_sample, shortcut_sample
from kentropy.solvers.diversity.quality import quality_scale, settled_by_quality
from kentropy.solvers.diversity.search import search
from kentropy.solvers.effort import Effort
from kentropy.solvers.problems import DiversityProblem, Solution


def solve(
    problem: DiversityProblem, even_copies: Indices, method: str, effort: Effort
) -> tuple[Solution, Kernel]:
    """The rows, and the kernel with its scale. `even_copies` is that of the candidates."""
    space, kernel, kept, groups = problem.space, problem.kernel, len(problem.keep), len(problem.quotas)
    has_quality = bool((problem.quality != problem.quality[0]).any())
    unconstrained = kept == 0 and groups == 1 and not has_quality
    if method == "exact" and not has_quality and kept < problem.n < len(space):
        from kentropy.solvers.diversity.exact import check_reach

        check_reach(problem, effort)
    # The shortcut cannot be interrupted.
    has_time = has_time_for(4 * len(space) * problem.n * space.pair_cost(), effort)
    shortcut = shortcut_sample(space, problem.n) if unconstrained and has_time else None
    first_rows = np.concatenate([problem.keep, even_copies])
    start = shortcut or farthest_sample(space, first_rows, problem.groups, problem.quotas, effort)
    default_scale = kernel.scale is None
    if default_scale and has_quality:
        kernel = GaussianProfile(kernel) if has_root_distance(kernel) else kernel
        kernel = kernel.with_scale(quality_scale(space, start, kept, kernel))
    elif default_scale:
        kernel = kernel.with_scale(diversity_scale(space, start, kept, kernel.power))
    problem = settled_by_quality(replace(problem, kernel=kernel))
    if len(problem.keep) > kept or len(problem.quotas) > groups:
        start = farthest_sample(space, problem.keep, problem.groups, problem.quotas, effort)
    if problem.n in (len(space), len(problem.keep)):
        return Solution(np.sort(start.rows), exhaustive=True, gap=0.0), kernel
    if shortcut and default_scale and method == "fast":
        return Solution(np.sort(start.rows)), kernel
    if method in ("search", "fast"):
        return search(problem, start, effort, default_scale), kernel
    from kentropy.solvers.diversity.exact import prove

    searched = partial(search, problem, start, effort, default_scale)
    return prove(problem, searched, automatic=method == "auto", effort=effort), kernel


def beside(problem: DiversityProblem, others: Space, effort: Effort) -> DiversityProblem:
    """The problem with `others` as further kept rows, after its own and in a group of their own.

    A copy of one of them joins that group, and so is not picked, unless its own group would run short.
    """
    size, count, their_group = len(problem.space), len(others), len(problem.quotas)
    space = joined(problem.space, others)
    is_copy = _copies(space, problem.space, others, effort)
    is_copy[problem.keep] = False
    has_enough = np.bincount(problem.groups[~is_copy], minlength=their_group) >= problem.quotas
    groups = np.where(is_copy & has_enough[problem.groups], their_group, problem.groups)
    return DiversityProblem(
        space,
        problem.kernel,
        problem.n + count,
        np.append(problem.keep, size + np.arange(count)),
        np.append(groups, np.full(count, their_group)),
        np.append(problem.quotas, count),
        np.pad(problem.quality, (0, count), "edge"),
    )


def _copies(both: Space, rows: Space, others: Space, effort: Effort) -> Mask:
    """Which rows are copies of `others`, as far as there is time to tell."""
    if not isinstance(both, JoinedSpace):
        firsts = both.first_copies()
        return np.isin(firsts[: len(rows)], firsts[len(rows) :])
    is_copy = np.zeros(len(rows), bool)
    with until_deadline(len(rows) * len(others) * rows.pair_cost(), effort):
        for span in spans(len(others), 2048):
            is_copy |= rows.nearest(others.take(span))[1] == 0
    return is_copy
