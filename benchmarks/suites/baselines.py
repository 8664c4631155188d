"""DPP sampling against DPPy, and each other baseline against its own peer."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.harness import Row, peak_mb, timed
from benchmarks.inputs import clusters, half_median
from benchmarks.peers import coresets as peers
from benchmarks.peers.spread import dppy_process
from kentropy import DPP, Laplace, Selection, kde_coreset
from kentropy.measures import mmd, quantisation_error
from kentropy.methods import METHODS

# (M, d, N). FasterPAM holds an M × M matrix, which limits the larger one.
CASES = {"small": (4096, 2, 64), "large": (10_000, 10, 128)}
# Two runs of one local search from different seeds differ by about this much.
_SAME_QUALITY = 1.01


def run() -> Iterator[Row]:
    yield from dpp_rows()
    for case in CASES:
        yield from method_rows(case)
        yield from kde_rows(case)


def dpp_rows() -> Iterator[Row]:
    points, features = clusters(2000, 10), np.random.default_rng(0).normal(size=(100_000, 50))
    matrix = np.exp(-cdist(points, points) / half_median(points))
    yield from _sampling("matrix, M = 2,000, k = 200", partial(DPP, matrix), {"L": matrix}, 200)
    from_features = partial(DPP.from_features, features)
    yield from _sampling(
        "features, M = 100,000, d = k = 50", from_features, {"L_gram_factor": features.T}, 50
    )


def _sampling(case: str, build: Callable[[], DPP], given: dict, k: int) -> Iterator[Row]:
    def our_first() -> DPP:
        process = build()
        process.sample(k)
        return process

    def their_first() -> Any:
        process = dppy_process(**given)
        process.sample_exact_k_dpp(k, random_state=0)
        return process

    (ours, our_seconds), (theirs, their_seconds) = (timed(f, 3, warm=False) for f in (our_first, their_first))
    row = partial(Row, interface="Python", case=case, baseline="DPPy", quality="both exact")
    yield row(
        "k-DPP, first sample",
        seconds=our_seconds,
        peak_mb=peak_mb(our_first),
        baseline_seconds=their_seconds,
        target=1,
    )
    rng = np.random.default_rng(0)
    pairs = [("k-DPP, later samples", lambda: ours.sample(k, rng), lambda: theirs.sample_exact_k_dpp(k))]
    pairs.append(("DPP of free size, later samples", lambda: ours.sample(None, rng), theirs.sample_exact))
    for feature, our_call, their_call in pairs:
        our_seconds, their_seconds = (
            timed(call, 9, 1.0, warm=False).seconds for call in (our_call, their_call)
        )
        yield row(
            feature, seconds=our_seconds, peak_mb=peak_mb(our_call), baseline_seconds=their_seconds, target=3
        )


def _described(case: str) -> str:
    return "M = {:,}, d = {}, N = {}".format(*CASES[case])


def method_rows(case: str) -> Iterator[Row]:
    rows, dimensions, n = CASES[case]
    points = clusters(rows, dimensions)
    kernel = Laplace(half_median(points))

    def ours(name: str) -> tuple[Selection, Row]:
        METHODS[name](points[:200], 4, kernel=kernel)
        call = partial(METHODS[name], points, n, kernel=kernel)
        chosen, seconds = timed(call, budget=1.0, warm=False)
        return chosen, Row(name, "Python", _described(case), seconds, peak_mb(call))

    contests = [
        ("k_medoids", "kmedoids FasterPAM", "mean distance", quantisation_error),
        ("herding", "coreax herding", "MMD", mmd),
    ]
    for name, peer, label, measure in contests:
        chosen, row = ours(name)
        theirs, row.baseline_seconds = timed(
            peers.CORESETS[peer](points, n, kernel.length), 3, 1.0, warm=False
        )
        our_loss, their_loss = (
            measure(points, points[indices], kernel=kernel, y_weights=weights)
            for indices, weights in ((chosen.indices, chosen.weights), theirs)
        )
        row.baseline, row.target, row.quality_met = peer, 2, our_loss <= _SAME_QUALITY * their_loss
        row.quality = f"{label} {our_loss:.4g} against {their_loss:.4g}"
        yield row


def kde_rows(case: str) -> Iterator[Row]:
    rows, dimensions, n = CASES[case]
    points, held_out = np.split(clusters(rows + 4096, dimensions), [rows])

    theirs, their_seconds = timed(partial(peers.snapped_mixture, points, n), 3, 1.0, warm=False)
    their_score = theirs.score_samples(held_out).mean()
    for rule, feature in ("fit", "KDE coreset, in sample"), ("cv", "KDE coreset, cross-validated"):
        call = partial(kde_coreset, points, n, bandwidth=rule)
        fit, seconds = timed(call, 3, 1.0, warm=False)
        score = fit.log_density(held_out).mean()
        row = Row(feature, "Python", _described(case), seconds, peak_mb(call))
        row.quality = f"held-out log-likelihood {score:.3f} against {their_score:.3f}"
        if rule == "fit":
            row.baseline, row.baseline_seconds = "scikit-learn mixture, moved to rows", their_seconds
            row.target, row.quality_met = 2, score >= their_score
        yield row
