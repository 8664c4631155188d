"""Coresets beside every peer, with the Laplace kernel at half the median distance."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

import kentropy as ke
from benchmarks.harness import Row, peak_mb, save_points, timed
from benchmarks.inputs import describe, half_median, selection_inputs
from benchmarks.peers import coresets as peers
from kentropy.measures import energy_distance, mmd, quantisation_error


class _Result(NamedTuple):
    name: str
    seconds: float
    rows: np.ndarray
    weights: np.ndarray
    divergence: float
    refitted: float
    mmd: float


def _compare(case: str, points: np.ndarray, n: int, plotted: dict) -> Iterator[Row]:
    kernel = ke.Laplace(half_median(points))
    entropy = ke.entropy(points, kernel=kernel)

    def score(name: str, call: peers.Call, warm: bool) -> _Result:
        (rows, weights), seconds = timed(call, budget=1.5, warm=warm)
        given = ke.cross_entropy(points, points[rows], kernel=kernel, y_weights=weights) - entropy
        refitted = ke.fit_weights(points, np.unique(rows), kernel=kernel).cross_entropy - entropy
        plotted[name] = seconds, 1e3 * given
        distance = mmd(points, points[rows], kernel=kernel, y_weights=weights)
        return _Result(name, seconds, rows, weights, 1e3 * given, 1e3 * refitted, distance)

    def select(method: str) -> peers.Coreset:
        found = ke.coreset(points, n, kernel=kernel, method=method)
        return found.indices, found.weights

    def neutral(result: _Result) -> tuple[float, float]:
        pair = {"X": points, "Y": points[result.rows], "kernel": kernel, "y_weights": result.weights}
        return energy_distance(**pair), quantisation_error(**pair)

    ours = {
        method: score(f"kentropy {method}", partial(select, method), True) for method in ("search", "fast")
    }
    calls = {name: make(points, n, kernel.scale) for name, make in peers.CORESETS.items()}
    theirs = {name: score(name, call, len(points) <= 4096) for name, call in calls.items() if call}
    best, least_mmd = (
        min(theirs.values(), key=lambda peer: peer.refitted),
        min(peer.mmd for peer in theirs.values()),
    )
    for method, peer, target in ("search", best, 5), ("fast", theirs[peers.COMPRESS], 2):
        mine, bar = ours[method], peer.refitted if method == "search" else peer.divergence
        energy, quantisation = np.divide(neutral(mine), neutral(peer))
        quality = (
            f"1000 D_K {mine.divergence:.4g} against {peer.divergence:.4g} ({peer.refitted:.4g} refitted); "
            f"MMD {mine.mmd / least_mmd:.2f} of the best peer's; energy distance {energy:.2f} and "
            f"quantisation error {quantisation:.2f} of this peer's"
        )
        met = mine.divergence < bar and (method == "fast" or mine.mmd <= 1.05 * least_mmd)
        memory = peak_mb(partial(select, method))
        yield Row(
            f"coreset, {method}",
            "Python",
            case,
            mine.seconds,
            memory,
            None,
            peer.name,
            peer.seconds,
            target,
            quality,
            met,
        )


def run() -> Iterator[Row]:
    plotted: dict[str, dict] = {}
    for name, (points, n) in selection_inputs().items():
        yield from _compare(describe(name, points, n), points, n, plotted.setdefault(name, {}))
    save_points("coresets", plotted)

    random, found = np.random.default_rng(11), []
    for _ in range(200):
        shape = random.integers(10, 40), random.choice([1, 2, 3, 10])
        points = random.standard_t(4, shape) + 3 * random.integers(3, size=(shape[0], 1))
        call = partial(
            ke.coreset,
            points,
            random.integers(2, 6),
            kernel=ke.Laplace(half_median(points) * 10 ** random.uniform(-1, 1)),
        )
        search, seconds = timed(partial(call, method="search"), 1, warm=not found)
        found.append((search.cross_entropy <= call(method="exact").cross_entropy + 1e-9, seconds))
    share, seconds = np.mean(found, axis=0)
    yield Row(
        "coreset, search",
        "Python",
        "200 problems, M < 40, N ≤ 5",
        seconds,
        peak_mb(partial(call, method="search")),
        quality=f"the exact optimum in {share:.1%}",
        quality_met=share >= 0.95,
    )
