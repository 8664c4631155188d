"""Scores and weights, beside blocked NumPy and SciPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import kentropy as ke
from benchmarks.harness import Row, peak_mb, python, timed
from benchmarks.inputs import clusters, half_median
from benchmarks.peers.scores import blocked_cross_entropy, blocked_entropy, blocked_typicality, slsqp_weights


def run() -> Iterator[Row]:
    for rows, dimensions, target in (2000, 3, 2), (20_000, 10, 4), (10_000, 384, 2):
        points, case = clusters(rows, dimensions, 7), f"{rows:,} × {dimensions}"
        kernel = ke.Laplace(half_median(points))
        ours = timed(partial(ke.entropy, points, kernel=kernel))
        sizes = 256, 512, 1024, 2048
        theirs = min(
            (timed(partial(blocked_entropy, points, kernel.scale, size), 2, 0.5, False) for size in sizes),
            key=lambda timing: timing.seconds,
        )
        code = f"import numpy as np, kentropy as ke; ke.entropy(np.random.rand({rows}, {dimensions}))"
        warm = python(["-c", code])
        yield Row(
            "entropy",
            "Python",
            case,
            ours.seconds,
            warm.peak_mb,
            None,
            "blocked NumPy, symmetric, best block size",
            theirs.seconds,
            target,
            f"agree to {abs(ours.result / theirs.result - 1):.0e}; MB is the whole process",
            warm.peak_mb < 300 or dimensions > 10,
        )

    for rows, n in (2000, 50), (200_000, 500):
        points = clusters(rows, 6, 7)
        kernel, atoms, case = ke.Laplace(half_median(points)), points[:n], f"{rows:,} × 6 against {n}"
        for score, baseline in (ke.typicality, blocked_typicality), (ke.cross_entropy, blocked_cross_entropy):
            call = partial(score, points, atoms, kernel=kernel)
            ours, theirs = timed(call), timed(partial(baseline, points, atoms, kernel.scale))
            agreement = f"agree to {np.max(np.abs(ours.result / theirs.result - 1)):.0e}"
            yield Row(
                score.__name__,
                "Python",
                case,
                ours.seconds,
                peak_mb(call),
                None,
                "blocked NumPy",
                theirs.seconds,
                2,
                agreement,
            )

    for rows in 1_000_000, 10_000_000:
        line = np.random.default_rng(0).standard_t(3, rows)
        call = partial(ke.divergence, line, line[:100], kernel=ke.Laplace(0.5))
        seconds = timed(call, 1, warm=rows < 10**7).seconds
        yield Row(
            "divergence on the line",
            "Python",
            f"{rows:,} points",
            seconds,
            peak_mb(call),
            quality="exact",
            quality_met=seconds < 10,
        )

    for rows, dimensions, n in (2000, 3, 16), (50_000, 12, 200):
        points = clusters(rows, dimensions, 7)
        kernel, support = ke.Laplace(half_median(points)), np.arange(n)
        call = partial(ke.fit_weights, points, support, kernel=kernel)
        ours, theirs = (
            timed(call),
            timed(partial(slsqp_weights, points, support, kernel.scale), 3, warm=False),
        )
        yield Row(
            "fit_weights",
            "Python",
            f"{rows:,} × {dimensions}, N = {n}",
            ours.seconds,
            peak_mb(call),
            None,
            "SciPy SLSQP",
            theirs.seconds,
            2,
            f"C_K {ours.result.cross_entropy:.7f} against {theirs.result:.7f}",
        )
