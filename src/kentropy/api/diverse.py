"""The public entry to diverse selection."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from kentropy.api.files import also_from_files
from kentropy.api.inputs import resolve
from kentropy.api.selection import Selection
from kentropy.api.units import Units, UnitSelection
from kentropy.kernels.base import Kernel, KernelLike, Space
from kentropy.runtime.ahead import compiling_ahead
from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.runtime.validation import check_per_row
from kentropy.scoring.scales import distinct_rows
from kentropy.solvers.candidates import count_of, find_candidates, read_keep
from kentropy.solvers.diversity.solve import beside, solve
from kentropy.solvers.diversity.thinning import clear_of, thin
from kentropy.solvers.effort import read_effort
from kentropy.solvers.problems import DiversityProblem
from kentropy.solvers.quotas import read_groups


@compiling_ahead("diverse")
@also_from_files
def diverse(
    X: Any,
    n: int | float | None = None,
    *,
    kernel: KernelLike = None,
    method: str = "auto",
    keep: Any = None,
    seed: int = 0,
    time_limit: float | None = None,
    groups: Any = None,
    quotas: str | Mapping[Any, int] | None = None,
    quality: Any = None,
    unlike: Any = None,
    min_distance: float | None = None,
    units: Any = None,
) -> Selection:
    """Pick exactly `n` rows that differ most: those that maximise H_K = log n - mean(log Σ_j K(x_i, x_j)).

    Args:
        X: an `(M,)` or `(M, d)` array, a frame, or whatever the kernel compares. Or files, a folder or a
            memory map, which may be larger than memory: see `Files`.
        n: how many rows, or a share such as 0.2. Copies are used only when the distinct rows run out.
        kernel: Laplace by default. Without a scale it gets one that suits `n`.
        method: "exact", "search", "fast", or "auto", which is exact where that is quick and else search.
        keep: rows that must be chosen. They count toward `n`.
        seed: the same seed gives the same rows at any thread count.
        time_limit: seconds after which the best rows so far are returned.
        groups: a label for each row.
        quotas: "proportional" (the default), "equal", or a mapping from label to count, in which a group that
            is left out gets none. Shares are rounded by largest remainders, and what a small group cannot
            fill goes to the others.
        quality: a number for each row, whose mean over the chosen rows is added to H_K.
        unlike: objects like those of X that count as chosen already, but not toward `n`.
        min_distance: in place of `n`. Rows are taken in order, or by falling quality, unless one that was
            taken in their group, or one of `unlike`, is nearer than this.
        units: a label for each row. Rows with one label are picked together, and `n` counts labels.
    """
    effort = read_effort(method, seed, time_limit)
    _check_goal(n, min_distance, method, quotas, time_limit)
    X, kernel = resolve(X, kernel, dates=units is None)
    everything, others = _spaces(kernel, X, unlike)
    if quality is not None:
        quality = check_per_row(quality, len(everything), "quality")
    blocks = None if units is None else Units(units, everything)
    if blocks is not None:
        n = None if n is None else count_of(n, len(blocks.names), "units")
        keep, groups = blocks.holding(keep), blocks.groups(groups)
        quality = None if quality is None else blocks.mean(quality)
        everything, others = (blocks.space(n), None) if others is None else blocks.spaces(others)

    if min_distance is not None:
        chosen = _thinned(everything, kernel, float(min_distance), keep, groups, quality, others)
    else:
        empty = np.arange(0) if method == "exact" else everything.empties()
        found = find_candidates(everything, n, keep, groups, quotas, quality=quality, last_resorts=empty)
        quality = np.zeros(len(found.rows)) if quality is None else quality[found.rows]
        problem = DiversityProblem(
            found.of(everything), kernel, found.n, found.keep, found.groups, found.quotas, quality
        )
        problem = problem if others is None else beside(problem, others, effort)
        solution, scaled = solve(problem, found.even_copies, method, effort)
        chosen = Selection(
            everything,
            scaled,
            found.rows[solution.rows[: found.n]],
            exhaustive=solution.exhaustive and not len(empty),
            gap=None if len(empty) else solution.gap,
            has_default_scale=kernel.scale is None,
        )
    return chosen if blocks is None else UnitSelection(blocks, chosen, weighted=False)


def _check_goal(n: Any, min_distance: Any, method: str, quotas: Any, time_limit: Any) -> None:
    if (n is None) == (min_distance is None):
        raise InputError("give either n, for how many rows, or min_distance, for how far apart")
    if min_distance is None:
        return
    if not (isinstance(min_distance, Real) and 1e-290 < float(min_distance) < math.inf):
        raise InputError(f"min_distance must be a positive, finite number, not {min_distance!r}")
    if method == "exact" or quotas is not None or time_limit is not None:
        raise InputError(
            "a least distance sets no count and needs no search: drop quotas, time limit and exact"
        )


def _spaces(kernel: Kernel, X: Any, unlike: Any) -> tuple[Space, Space | None]:
    """An empty `unlike`, as in the first round of labelling, is none."""
    if (
        unlike is None
        or getattr(unlike, "shape", (1,))[:1] == (0,)
        or (isinstance(unlike, list) and not unlike)
    ):
        return kernel.space(X), None
    try:
        everything, others = kernel.spaces(X, unlike)
    except InputError as error:
        raise InputError(f"comparing X with Y = unlike: {error}") from None
    return everything, distinct_rows(others, None)


def _thinned(
    space: Space,
    kernel: Kernel,
    distance: float,
    keep: Any,
    groups: Any,
    quality: Floats | None,
    others: Space | None,
) -> Selection:
    kept, (labels, names) = read_keep(keep, len(space)), read_groups(groups, None, len(space))
    order = np.arange(len(space)) if quality is None else np.argsort(-quality, kind="stable")
    if others is not None:
        order = clear_of(space, order, others, distance)
    order = order[np.argsort(labels[order], kind="stable")]
    queues = np.split(order, np.searchsorted(labels[order], np.arange(1, len(names))))
    picks = [thin(space, queue, kept[labels[kept] == group], distance) for group, queue in enumerate(queues)]
    rows = np.sort(np.concatenate(picks))
    if not len(rows):
        raise InputError(
            f"no row is left: every one is nearer than {distance:g} to one that it must be unlike"
        )
    scaled = kernel.with_scale(kernel.scale or distance)
    return Selection(space, scaled, rows, has_default_scale=kernel.scale is None)
