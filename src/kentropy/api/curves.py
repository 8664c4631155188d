"""Score against N, to choose N by."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from kentropy.api.coreset import coreset
from kentropy.api.diverse import diverse
from kentropy.api.inputs import resolve
from kentropy.api.purposes import setting_for
from kentropy.api.selection import Selection
from kentropy.kernels.base import KernelLike
from kentropy.progress import track
from kentropy.runtime.errors import InputError
from kentropy.runtime.validation import check_count


class CurvePoint(NamedTuple):
    """`score` is D_K for a coreset, and the effective count for a diverse set. An exact one has no error."""

    n: int
    picked: int
    score: float
    standard_error: float


def score_curve(
    X: Any,
    sizes: Iterable[int],
    *,
    job: str = "coreset",
    kernel: KernelLike = None,
    method: str = "search",
    seed: int = 0,
    sample_weight: Any = None,
) -> list[CurvePoint]:
    """Select afresh at each size and score the result, so as to choose N where the curve flattens.

    Each point has `n`, `picked`, `score` and `standard_error`. The score is D_K for the `job` "coreset", and
    the effective count for "diverse". All are at one scale: the kernel's, or else the default.
    """
    if job not in ("coreset", "diverse"):
        raise InputError(f"job must be coreset or diverse, not {job!r}")
    if job == "diverse" and sample_weight is not None:
        raise InputError("sample weights belong to the job coreset, not to diverse")
    X, kernel = setting_for(X, kernel, sample_weight)[:2] if job == "coreset" else resolve(X, kernel)
    rows = len(kernel.space(X))
    counts = [check_count(size, rows, "each size") for size in sizes]
    whole = Selection.of(X, [0], kernel=kernel, sample_weight=sample_weight)
    data_entropy = cache(lambda: whole.data.entropy(whole.kernel))

    def score(n: int) -> CurvePoint:
        if job == "diverse":
            return CurvePoint(
                n, n, diverse(X, n, kernel=kernel, method=method, seed=seed).effective_count, 0.0
            )
        found = coreset(X, n, kernel=whole.kernel, method=method, seed=seed, sample_weight=sample_weight)
        if found.gap == 0 or not whole.data.entropy_is_affordable(whole.kernel):
            return CurvePoint(n, len(found.indices), *found.divergence_estimate())
        return CurvePoint(n, len(found.indices), found.cross_entropy - data_entropy(), 0.0)

    points = {}
    with track("Selecting at each size", sum(counts)) as advance:
        # The largest first, so that one past a limit is refused at once.
        for n in sorted(counts, reverse=True):
            points[n] = score(n)
            advance(n)
    return [points[n] for n in counts]
