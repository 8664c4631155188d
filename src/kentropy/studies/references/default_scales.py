"""What the default scales are, and why diversity needs one of its own."""

import numpy as np
from scipy.spatial.distance import pdist

from kentropy.api.baselines import farthest_point
from kentropy.api.coreset import coreset
from kentropy.api.diverse import diverse
from kentropy.api.selection import Selection
from kentropy.datasets.generators import mixture
from kentropy.kernels.euclidean import Laplace
from kentropy.studies.references import Measurements


def measure() -> Measurements:
    rows = mixture(np.random.default_rng(0), 600, 2)[0]
    for select in (diverse, coreset):
        yield "seed_effect", np.ptp([select(rows, 8, seed=seed).kernel.length for seed in (0, 1)])
        for degenerate, n in ((rows, 1), (np.ones((5, 2)), 2), (rows[:1], 1)):
            yield "degenerate_scale", select(degenerate, n).kernel.length
    half_median = np.median(pdist(rows)) / 2
    with_copies = np.vstack([rows, np.repeat(rows[:1], 400, axis=0)])
    for n in (2, 8):
        yield (
            "prototypes_over_median",
            coreset(with_copies, n, purpose="prototypes").kernel.length / half_median / 2,
        )
    spreads = 1 + np.arange(1000) % 2
    classes = np.random.default_rng(0).normal(size=(1000, 30)) * spreads[:, None]
    for name, kernel in (("half_median", Laplace(np.median(pdist(classes)) / 2)), ("default", None)):
        found = coreset(classes, 50, kernel=kernel)
        yield f"spread_class_at_{name}", found.weights @ (spreads[found.indices] == 2)
    yield "comparison_over_half_median", Selection.of(rows, [0, 1]).kernel.length / half_median

    spacing = farthest_point(rows, 64, kernel=None, seed=0)
    yield "closest_pair_at_half_median", _closest(diverse(rows, 64, kernel=Laplace(half_median)), spacing)
    narrow = diverse(rows, 64, kernel=Laplace(spacing.closest_pair / 16))
    yield "closest_pair_at_sixteenth", _closest(narrow, spacing)
    farthest_redundancy = Selection.of(rows, spacing.indices, kernel=narrow.kernel).redundancy
    yield "redundancy_at_sixteenth", narrow.redundancy / farthest_redundancy
    yield "effective_count_at_sixteenth", np.exp(narrow.entropy)
    chosen = diverse(rows, 64)
    yield "closest_pair_at_default", _closest(chosen, spacing)
    yield "diverse_scale_64_over_8", chosen.kernel.length / diverse(rows, 8).kernel.length
    yield "log_redundancy_at_100_scales", np.log(Selection.of([0, 100], [0, 1], kernel=Laplace(1)).redundancy)


def _closest(selection: Selection, spacing: Selection) -> float:
    return selection.closest_pair / spacing.closest_pair
