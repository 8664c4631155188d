"""Coresets on the line: proofs, their reach in ten seconds, and the search on long columns."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

import kentropy as ke
from benchmarks.harness import Row, timed
from benchmarks.inputs import clusters

REACH_SECONDS = 10.0
# Multiples of σ. The widest is about that of a summary.
WIDTHS = {"σ/4": 0.25, "σ": 1.0, "9σ": 9.0}
REACH_ROWS = (1000, 1400, 2000, 2800, 4000, 5600)


def run() -> Iterator[Row]:
    for method in ("exact", "search"):
        ke.coreset(clusters(100, 1), 5, kernel=ke.Laplace(1.0), method=method)
    yield from _proof_rows()
    yield from _search_rows()
    for n, width in ((20, "σ/4"), (20, "σ"), (20, "9σ"), (100, "σ")):
        yield _reach_row(n, width)


def _coreset(points: np.ndarray, n: int, width: str, **options: object) -> tuple[ke.Selection, float]:
    kernel = ke.Laplace(WIDTHS[width] * points[:, 0].std())
    return timed(partial(ke.coreset, points, n, kernel=kernel, **options), repeats=1, warm=False)


def _proof_rows() -> Iterator[Row]:
    for (rows, n), width in product(((200, 10), (1000, 20)), WIDTHS):
        samples = np.random.default_rng(0).normal(size=(rows, 1)), clusters(rows, 1)
        proofs = [_coreset(points, n, width, method="exact") for points in samples]
        gap = max(selection.gap / selection.divergence for selection, _ in proofs)
        yield Row(
            "exact coreset on the line",
            "Python",
            f"M = {rows}, N = {n}, ℓ = {width}, the slower of Gaussian and clusters",
            max(seconds for _, seconds in proofs),
            baseline="the time aimed for",
            baseline_seconds=10.0,
            target=1.0,
            quality=f"rows and weights proved to {gap:.1g} of D_K",
            quality_met=gap <= 1e-6,
        )


def _search_rows() -> Iterator[Row]:
    points = clusters(1_000_000, 1)
    for width in ("σ/4", "9σ"):
        ours, seconds = _coreset(points, 100, width)
        # A second column of zeros keeps the distances, and hides the line.
        general, general_seconds = _coreset(np.pad(points, ((0, 0), (0, 1))), 100, width)
        theirs = ke.Selection.of(points, general.indices, general.weights, ours.kernel)
        yield Row(
            "coreset search on the line",
            "Python",
            f"M = 1,000,000, N = 100, clusters, ℓ = {width}",
            seconds,
            baseline="the search for any kernel",
            baseline_seconds=general_seconds,
            quality=f"D_K is {ours.divergence / theirs.divergence:.3f} of its",
            quality_met=ours.divergence <= theirs.divergence,
        )


def _reach_row(n: int, width: str) -> Row:
    """Grow M until a proof fails, or takes so long that the next would."""
    finding, seconds = f"failed at M = {REACH_ROWS[0]:,}", REACH_SECONDS
    for rows in REACH_ROWS:
        selection, taken = _coreset(clusters(rows, 1), n, width, method="exact", time_limit=REACH_SECONDS)
        if not selection.exhaustive:
            break
        finding, seconds = f"M = {rows:,}" + (", the largest tried" if rows == REACH_ROWS[-1] else ""), taken
        if taken > 0.6 * REACH_SECONDS:
            break
    case = f"N = {n}, clusters, ℓ = {width}"
    return Row("exact coreset on the line: reach in 10 s", "Python", case, seconds, quality=finding)
