"""Diverse subsets beside farthest-point sampling, whose quality is the median over five starting rows."""

from collections.abc import Iterator
from functools import partial

import fpsample
import numpy as np

import kentropy as ke
from benchmarks.harness import Row, peak_mb, save_points, timed
from benchmarks.inputs import CASES, describe, half_median, selection_inputs
from benchmarks.peers.spread import skmatter


def _compare(name: str, points: np.ndarray, n: int, plotted: dict) -> Iterator[Row]:
    single = points.astype(np.float32)
    samples = [fpsample.fps_sampling(single, n, start_idx=start).astype(int) for start in range(5)]
    # Its tree-based samplers stop at 8 dimensions.
    heights = (3, 5, 7) if points.shape[1] <= 8 else ()
    samplers = [fpsample.fps_sampling, *(partial(fpsample.bucket_fps_kdline_sampling, h=h) for h in heights)]
    their_seconds = min(timed(partial(sampler, single, n, start_idx=0), 15).seconds for sampler in samplers)
    for method in "search", "fast":
        call = partial(ke.diverse, points, n, method=method)
        ours, seconds = timed(call, 15)
        theirs = [ke.Selection.of(points[rows], range(n), kernel=ours.kernel) for rows in samples]
        redundancy = np.median([peer.redundancy for peer in theirs])
        ratio, gap = (
            ours.redundancy / redundancy,
            ours.closest_pair / np.median([peer.closest_pair for peer in theirs]),
        )
        margins = []
        for kernel in (ke.Laplace(half_median(points) * factor) for factor in (0.1, 1, 10)):
            best = max(ke.entropy(points[rows], kernel=kernel) for rows in samples)
            margins.append(call(kernel=kernel).entropy - best)
        quality = (
            f"redundancy {ratio:.2f} and closest pair {gap:.3f} of the peer's; "
            f"H_K at three given scales {min(margins):+.1e} or more"
        )
        met = gap >= 1 and min(margins) >= 0 and ratio <= (0.5 if method == "search" and name in CASES else 1)
        target = {"search": 0.1, "fast": 2}[method] if name in ("medium", "large") else None
        plotted[f"kentropy {method}"] = seconds, ratio
        yield Row(
            f"diverse, {method}",
            "Python",
            describe(name, points, n),
            seconds,
            peak_mb(call),
            None,
            "fpsample",
            their_seconds,
            target,
            quality,
            met,
        )
    plotted["fpsample"] = their_seconds, 1.0
    if name in CASES:
        rows, seconds = timed(partial(skmatter, points, n))
        plotted["skmatter FPS"] = (
            seconds,
            ke.Selection.of(points, rows, kernel=ours.kernel).redundancy / redundancy,
        )


def run() -> Iterator[Row]:
    plotted: dict[str, dict] = {}
    for name, (points, n) in selection_inputs().items():
        yield from _compare(name, points, n, plotted.setdefault(name, {}))
    save_points("diversity", plotted)
