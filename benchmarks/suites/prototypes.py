"""Prototypes beside k-medoids and k-means, by the accuracy of classifiers that are trained on the picks."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

import kentropy as ke
from benchmarks.harness import Row, timed
from benchmarks.peers.coresets import faster_pam, k_means
from benchmarks.real_tables import fashion

_RESAMPLES = 20


def _compare(name: str, points: np.ndarray, labels: np.ndarray, rows: int, n: int) -> Row:
    results = np.empty((_RESAMPLES, 3, 2))
    for seed in range(_RESAMPLES):
        pool, test = np.split(
            np.random.default_rng(100 + seed).permutation(len(points))[: rows + 2000], [rows]
        )
        given = points[pool]
        calls = [lambda given=given: (ke.coreset(given, n, purpose="prototypes").indices,)]
        for place, call in enumerate([*calls, faster_pam(given, n, 0), k_means(given, n, 0)]):
            (picks, *_), seconds = timed(call, 1, warm=not seed)
            models = KNeighborsClassifier(1), LogisticRegression(C=10, max_iter=300)
            # Otherwise their threads would still be spinning while the next call is timed.
            with threadpool_limits(1):
                scores = [
                    one.fit(given[picks], labels[pool][picks]).score(points[test], labels[test])
                    for one in models
                ]
            results[seed, place] = 100 * np.mean(scores), seconds
    leads = results[:, :1, 0] - results[:, 1:, 0]
    lead, reach = leads.mean(axis=0), 2.09 * leads.std(axis=0, ddof=1) / np.sqrt(_RESAMPLES)
    quality = (
        f"accuracy {results[:, 0, 0].mean():.1f}%: {lead[0]:+.1f} ± {reach[0]:.1f} points on FasterPAM, "
        f"{lead[1]:+.1f} ± {reach[1]:.1f} on k-means"
    )
    seconds = np.median(results[:, :, 1], axis=0)
    return Row(
        "prototypes",
        "Python",
        f"{name}: {rows:,} × {points.shape[1]}, N = {n}",
        seconds[0],
        baseline="kmedoids FasterPAM",
        baseline_seconds=seconds[1],
        target=5 if rows >= 4096 else None,
        quality=quality,
        quality_met=bool((lead + reach > 0).all()),
    )


def run() -> Iterator[Row]:
    warnings.simplefilter("ignore", UserWarning)
    digits = load_digits()
    for name, (points, labels), rows in (
        ("digits", (digits.data / 16, digits.target), 1200),
        ("Fashion-MNIST components", fashion(50), 4096),
        ("Fashion-MNIST pixels", fashion(), 4096),
    ):
        for n in 30, 100:
            yield _compare(name, points, labels, rows, n)
