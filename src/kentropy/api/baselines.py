"""The baselines behind the signature that all methods share. Each chooses among the distinct rows.

Those that need SciPy import it when they are called, since that takes longer than most selections.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from kentropy.api.inputs import resolve
from kentropy.api.selection import Selection
from kentropy.baselines.dpp import from_kernel
from kentropy.baselines.limits import check_table
from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.euclidean import EuclideanSpace
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import serial_blas
from kentropy.runtime.validation import check_count, check_rows, check_weights
from kentropy.scoring.scales import with_comparison_scale
from kentropy.solvers.candidates import find_candidates
from kentropy.solvers.effort import read_effort
from kentropy.solvers.medoids import medoids, rows_seen


@dataclass(frozen=True)
class _Task:
    """Choose `n` rows of `space`, whose rows are distinct and more than `n`."""

    space: Space
    masses: Floats
    n: int
    kernel: Kernel
    rng: np.random.Generator


def random(X: Any, n: int, *, kernel: Kernel | None = None, seed: int = 0) -> Selection:
    """Rows drawn at random, passing over copies of those already drawn. Equal weights."""

    def choose(task: _Task) -> Indices:
        # A spare copy has no mass of its own, and so comes last.
        with np.errstate(divide="ignore"):
            waits = task.rng.exponential(size=len(task.masses)) / task.masses
        return np.argpartition(waits, task.n)[: task.n]

    return _equally_weighted(choose, X, n, kernel, seed)


def farthest_point(X: Any, n: int, *, kernel: Kernel | None = None, seed: int = 0) -> Selection:
    """A random row, then each time the row farthest from those chosen. Equal weights."""
    return _equally_weighted(lambda task: task.rng.integers(len(task.space), size=1), X, n, kernel, seed)


def dpp(X: Any, n: int, *, kernel: Kernel | None = None, seed: int = 0) -> Selection:
    """A sample of the k-DPP with L = K; farthest points follow if K's rank is below n. Equal weights."""
    return _equally_weighted(
        lambda task: from_kernel.sample_rows(task.space, task.n, task.kernel, task.rng), X, n, kernel, seed
    )


def dpp_greedy(X: Any, n: int, *, kernel: Kernel | None = None, seed: int = 0) -> Selection:
    """Greedy maximisation of det K_Y; farthest points follow if K's rank is below n. Equal weights."""
    return _equally_weighted(
        lambda task: from_kernel.greedy_rows(task.space, task.n, task.kernel), X, n, kernel, seed
    )


def k_medoids(X: Any, n: int, *, kernel: Kernel | None = None, seed: int = 0) -> Selection:
    """Rows with a low mean distance to the data, each weighted by the share of the data nearest to it."""

    def choose(task: _Task) -> tuple[Indices, Floats]:
        check_table("k-medoids", task.n, rows_seen(len(task.space), task.n))
        rows = medoids(task.space, task.masses, task.n, task.kernel.length, task.rng)
        owners = task.space.nearest(task.space.take(rows))[0]
        return rows, np.bincount(owners, task.masses, task.n).astype(float)

    return _weighted(choose, X, n, kernel, seed)


@serial_blas()
def herding(X: Any, n: int, *, kernel: Kernel | None = None, seed: int = 0) -> Selection:
    """Refined kernel herding, with the weights that minimise the MMD."""
    from kentropy.baselines.herding import herd

    return _weighted(
        lambda task: herd(task.space, task.masses, task.n, task.kernel, task.rng), X, n, kernel, seed
    )


def support_points(X: Any, n: int, *, kernel: Kernel | None = None, seed: int = 0) -> Selection:
    """Rows swapped until none lowers the energy distance to the data. Equal weights."""
    from kentropy.baselines.support_points import support_rows

    return _equally_weighted(
        lambda task: support_rows(task.space, task.masses, task.n, task.rng), X, n, kernel, seed
    )


def kde(X: Any, n: int, *, kernel: Kernel | None = None, seed: int = 0) -> Selection:
    """The rows and weights of `kde_coreset`, with one cross-validated bandwidth. Needs coordinates."""
    return _weighted(partial(_smoothed, "cv", seed), X, n, kernel, seed)


def kde_in_sample(X: Any, n: int, *, kernel: Kernel | None = None, seed: int = 0) -> Selection:
    """As `kde`, with the bandwidth fitted in sample. It is narrower, so the rows spread out more."""
    return _weighted(partial(_smoothed, "fit", seed), X, n, kernel, seed)


def _smoothed(bandwidth: str, seed: int, task: _Task) -> tuple[Indices, Floats]:
    from kentropy.baselines.kde.coreset import kde_coreset

    if not isinstance(task.space, EuclideanSpace):
        raise InputError(
            f"a KDE needs dense points with coordinates, not {type(task.kernel).__name__} objects"
        )
    fit = kde_coreset(task.space.points, task.n, bandwidth=bandwidth, sample_weight=task.masses, seed=seed)
    return fit.indices, fit.weights


def run_users_function(
    function: Callable[..., Any], name: str, X: Any, n: int, kernel: Kernel | None, seed: int
) -> Selection:
    """Call a method that the user wrote, and check what it returns."""
    X, space, kernel = _open(X, kernel)
    n = check_count(n, len(space))
    # Other methods go on to use the same array.
    result = function(X.copy() if isinstance(X, np.ndarray) else X, n, kernel=kernel, seed=seed)
    if isinstance(result, Selection):
        result = result.indices, result.weights
    is_pair = isinstance(result, tuple) and len(result) == 2 and np.ndim(result[0]) > 0
    indices, weights = result if is_pair else (result, None)
    try:
        rows = check_rows(indices, len(space), "indices")
        if not 1 <= len(rows) <= n or len(np.unique(rows)) < len(rows):
            raise InputError(
                f"{len(rows)} row numbers, {len(np.unique(rows))} of them different, for n = {n}"
            )
        return Selection(space, kernel, rows, check_weights(weights, len(rows)))
    except InputError as error:
        # The method has a bug. An InputError would pass for its declining the input.
        raise ValueError(f"method {name!r} returned a bad selection: {error}") from None


def _open(X: Any, kernel: Kernel | None) -> tuple[Any, Space, Kernel]:
    X, kernel = resolve(X, kernel)
    space = kernel.space(X)
    return X, space, with_comparison_scale(kernel, space)


def _task(X: Any, n: int, kernel: Kernel | None, seed: int, exactly: bool) -> tuple[Space, Indices, _Task]:
    rng = np.random.default_rng(read_effort("auto", seed, None).seed)
    _, space, kernel = _open(X, kernel)
    given = None if exactly else check_weights(None, len(space))
    candidates = find_candidates(space, n, None, None, None, masses=given)
    masses = np.bincount(candidates.stand_ins, minlength=len(candidates.rows)) / len(space)
    return space, candidates.rows, _Task(candidates.of(space), masses, candidates.n, kernel, rng)


@serial_blas(scipy=False)
def _equally_weighted(
    choose: Callable[[_Task], Indices], X: Any, n: int, kernel: Kernel | None, seed: int
) -> Selection:
    """Where `choose` stops short of n rows, farthest points make up the rest."""
    space, rows, task = _task(X, n, kernel, seed, exactly=True)
    if task.n < len(rows):
        chosen = choose(task)
        if len(chosen) < task.n:
            nearest = task.space.nearest(task.space.take(chosen))[1]
            nearest[chosen] = -1.0
            chosen = np.concatenate([chosen, task.space.farthest_points(nearest, task.n - len(chosen))[0]])
        rows = rows[np.sort(chosen)]
    return Selection(space, task.kernel, rows)


@serial_blas(scipy=False)
def _weighted(
    choose: Callable[[_Task], tuple[Indices, Floats]], X: Any, n: int, kernel: Kernel | None, seed: int
) -> Selection:
    space, rows, task = _task(X, n, kernel, seed, exactly=False)
    if task.n == len(rows):
        return Selection(space, task.kernel, rows, task.masses)
    chosen, weights = choose(task)
    order = np.argsort(chosen)
    return Selection(space, task.kernel, rows[chosen[order]], weights[order])
