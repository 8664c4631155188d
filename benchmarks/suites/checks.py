"""The pullback kernel, the search for a violation of concavity, and the typical-set test."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.metrics import roc_auc_score

import kentropy as ke
from benchmarks.harness import Row, peak_mb, timed
from benchmarks.inputs import CASES, clusters, half_median
from benchmarks.peers.scores import random_pairs
from benchmarks.peers.tables import isolation_forest


def run() -> Iterator[Row]:
    for part in (_pullback, _properness, _typical_set):
        yield from part()


def _pullback() -> Iterator[Row]:
    for case in ("small", "medium"):
        size, dimension, n = CASES[case]
        rows = clusters(size, dimension)
        kernel, image = ke.Laplace(half_median(rows)), np.sinh(rows)
        call = partial(ke.coreset, image, n, kernel=ke.Pullback(kernel, np.arcsinh))
        ours = timed(call, repeats=3)
        plain = timed(partial(ke.coreset, rows, n, kernel=kernel), repeats=3, warm=False)
        same = np.array_equal(ours.result.indices, plain.result.indices)
        yield Row(
            "coreset with a pullback kernel",
            "Python",
            case,
            ours.seconds,
            peak_mb(call),
            baseline="the wrapped kernel on the original rows",
            baseline_seconds=plain.seconds,
            quality="the same rows" if same else "other rows",
            quality_met=same,
        )


def _properness() -> Iterator[Row]:
    for size, dimension, family in ((100, 2, ke.Gaussian), (20_000, 100, ke.Laplace)):
        rows = np.random.default_rng(1).normal(size=(size, dimension))
        rows[size // 2] = 0
        kernel = family(half_median(rows[:500]) / 2)
        search = partial(ke.find_concavity_violation, rows, kernel=kernel)
        ours, theirs = timed(search), timed(partial(random_pairs, rows, kernel), repeats=3)
        found = f"{ours.result.divergence:.2g}" if ours.result else "none"
        yield Row(
            "search for a violation of concavity",
            "Python",
            f"{size:,} × {dimension}, {family.__name__}",
            ours.seconds,
            peak_mb(search),
            baseline="10,000 random pairs in NumPy",
            target=2,
            baseline_seconds=theirs.seconds,
            quality=f"lowest D_K {found} against {theirs.result:.2g}",
            quality_met=ours.result is not None,
        )


def _with_outliers(size: int) -> tuple[np.ndarray, np.ndarray]:
    """Clustered rows, in a fiftieth of which two cells come from other rows."""
    rows, random = clusters(size, 10, seed=5), np.random.default_rng(5)
    odd = random.random(size) < 0.02
    rows[odd, :2] = random.permutation(rows)[odd, :2]
    return rows, odd


def _typical_set() -> Iterator[Row]:
    for size in (2_000, 200_000):
        rows, odd = _with_outliers(size)
        theirs = timed(partial(isolation_forest, rows), repeats=3)
        for model in ("mixture", "flow"):

            def test(rows: np.ndarray = rows, model: str = model) -> np.ndarray:
                return ke.TypicalSet.fit(rows, model=model).atypicality(rows)

            ours = timed(test, repeats=3)
            scores = roc_auc_score(odd, ours.result), roc_auc_score(odd, theirs.result)
            yield Row(
                f"typical-set test, {model}",
                "Python",
                f"{size:,} × 10",
                ours.seconds,
                peak_mb(test),
                baseline="scikit-learn IsolationForest",
                baseline_seconds=theirs.seconds,
                target=2,
                quality="AUROC {:.3f} against {:.3f}".format(*scores),
                quality_met=scores[0] >= scores[1],
            )
