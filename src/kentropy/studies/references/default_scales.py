"""What the default scales are, and why each job needs one of its own."""

import numpy as np
from scipy.spatial.distance import pdist

from kentropy.api.baselines import farthest_point
from kentropy.api.coreset import coreset
from kentropy.api.diverse import diverse
from kentropy.api.selection import Selection
from kentropy.kernels.euclidean import Laplace
from kentropy.studies.references.inputs import plain_mixture, two_classes
from kentropy.studies.witnesses import Measurements, witness_of


def measure() -> Measurements:
    rows = plain_mixture()
    median = np.median(pdist(rows))
    with_copies = np.vstack([rows, np.repeat(rows[:1], 400, axis=0)])
    scales = {
        "prototypes_over_median": coreset(with_copies, 8, purpose="prototypes").kernel.length,
        "comparison_over_median": Selection.of(rows, [0, 1]).kernel.length,
    }
    for name, scale in scales.items():
        yield name, scale / median, {"scale": scale}
    classes = two_classes()
    for name, kernel in (("half_median", Laplace(np.median(pdist(classes)) / 2)), ("default", None)):
        found = coreset(classes, 50, kernel=kernel)
        yield f"spread_class_at_{name}", found.weights @ (found.indices % 2), witness_of(found)

    spacing = farthest_point(rows, 64, kernel=None, seed=0)
    narrow = Laplace(spacing.closest_pair / 16)
    for name, kernel in (("half_median", Laplace(median / 2)), ("default", None), ("sixteenth", narrow)):
        chosen = diverse(rows, 64, kernel=kernel)
        witness = witness_of(chosen) | {"farthest": spacing.indices}
        yield f"closest_pair_at_{name}", chosen.closest_pair / spacing.closest_pair, witness
        if kernel is narrow:
            farthest = Selection.of(rows, spacing.indices, kernel=narrow)
            yield "redundancy_at_sixteenth", chosen.redundancy / farthest.redundancy, witness
            yield "effective_count_at_sixteenth", np.exp(chosen.entropy), witness
    yield "log_redundancy_at_100_scales", np.log(Selection.of([0, 100], [0, 1], kernel=Laplace(1)).redundancy)
