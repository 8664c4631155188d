"""Disagreement over a pool of tokens."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import kentropy as ke
from benchmarks.harness import Row, peak_mb, timed
from benchmarks.inputs import probabilities
from benchmarks.peers.committees import numpy_jsd, numpy_votes, scipy_jsd


def run() -> Iterator[Row]:
    for tokens, zero_share in ((2_000, 0.0), (200_000, 0.0), (200_000, 0.6)):
        P, large = probabilities(tokens, zero_share), tokens > 2_000
        for ours, theirs, baseline, target in (
            (ke.jensen_shannon, scipy_jsd, "vectorised SciPy entr", 3 if large else 2),
            (ke.jensen_shannon, numpy_jsd, "NumPy log2 and einsum, unchecked", 2),
            (ke.vote_entropy, numpy_votes, "NumPy argmax and bincount, unchecked", 2),
        ):
            own, other = timed(partial(ours, P)), timed(partial(theirs, P))
            difference = np.abs(own.result - other.result).max()
            yield Row(
                ours.__name__,
                "Python",
                f"{tokens:,} tokens × 10 members × 15 labels" + ", most zero" * bool(zero_share),
                own.seconds,
                peak_mb(partial(ours, P)),
                None,
                baseline,
                other.seconds,
                target,
                f"agree to {difference:.0e}; the baseline takes {peak_mb(partial(theirs, P)):.0f} MB",
                bool(difference < 1e-12),
            )
