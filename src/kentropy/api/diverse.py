"""The public entry to diverse selection."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kentropy.api.inputs import resolve
from kentropy.api.selection import Selection
from kentropy.kernels.base import KernelLike
from kentropy.runtime.validation import check_per_row
from kentropy.solvers.candidates import find_candidates
from kentropy.solvers.diversity.farthest import diversity_scale, farthest_sample, shortcut_sample
from kentropy.solvers.diversity.quality import settled_by_quality
from kentropy.solvers.diversity.search import search
from kentropy.solvers.effort import read_effort
from kentropy.solvers.problems import DiversityProblem, Solution


def diverse(
    X: Any,
    n: int,
    *,
    kernel: KernelLike = None,
    method: str = "auto",
    keep: Any = None,
    seed: int = 0,
    time_limit: float | None = None,
    groups: Any = None,
    quotas: str | Mapping[Any, int] | None = None,
    quality: Any = None,
) -> Selection:
    """Exactly `n` rows, equally weighted, that maximise H_K = log n - mean(log Σ_j K(x_i, x_j)).

    Args:
        X: an `(M,)` or `(M, d)` array, or whatever the kernel compares.
        n: how many rows. Copies of a row are used only when the distinct rows run out.
        kernel: Laplace by default. Without a scale it gets one that suits `n`.
        method: "exact", "search", "fast", or "auto", which is exact where that is quick and else search.
        keep: rows that must be chosen. They count toward `n`.
        seed: the same seed gives the same rows at any thread count.
        time_limit: seconds after which the best rows so far are returned.
        groups: a label for each row.
        quotas: "proportional" (the default), "equal", or a mapping from label to count.
        quality: a number for each row, whose mean over the chosen rows is added to H_K.
    """
    effort = read_effort(method, seed, time_limit)
    X, kernel = resolve(X, kernel)
    everything = kernel.space(X)
    if quality is not None:
        quality = check_per_row(quality, len(everything), "quality")
    found = find_candidates(everything, n, keep, groups, quotas, quality=quality)
    space = found.of(everything)
    quality = np.zeros(len(space)) if quality is None else quality[found.rows]
    has_quality = bool((quality != quality[0]).any())

    unconstrained = len(found.keep) == 0 and len(found.quotas) == 1 and not has_quality
    shortcut = shortcut_sample(space, found.n) if unconstrained else None
    first_rows = np.concatenate([found.keep, found.even_copies])
    start = shortcut or farthest_sample(space, first_rows, found.groups, found.quotas)
    default_scale = kernel.scale is None
    if default_scale:
        kernel = kernel.with_scale(diversity_scale(space, start, kernel.power, has_quality))
    problem = settled_by_quality(
        DiversityProblem(space, kernel, found.n, found.keep, found.groups, found.quotas, quality)
    )
    if len(problem.keep) > len(found.keep) or len(problem.quotas) > len(found.quotas):
        start = farthest_sample(space, problem.keep, problem.groups, problem.quotas)
    if found.n in (len(space), len(problem.keep)):
        solution = Solution(np.sort(start.rows), exhaustive=True, gap=0.0)
    elif shortcut and default_scale and method == "fast":
        solution = Solution(np.sort(start.rows))
    elif method in ("search", "fast"):
        solution = search(problem, start, effort, default_scale)
    else:
        from kentropy.solvers.diversity.exact import prove

        solution = prove(
            problem,
            lambda: search(problem, start, effort, default_scale),
            automatic=method == "auto",
            time_limit=time_limit,
        )
    return Selection(
        everything,
        kernel,
        found.rows[solution.rows],
        exhaustive=solution.exhaustive,
        gap=solution.gap,
        has_default_scale=default_scale,
    )
