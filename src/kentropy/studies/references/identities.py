"""The scores against their definitions, in easy and in numerically hard cases."""

from itertools import combinations

import numpy as np
from scipy import stats
from scipy.spatial.distance import cdist

from kentropy.api.coreset import coreset
from kentropy.api.diverse import diverse
from kentropy.api.scores import cross_entropy, divergence, entropy, typicality
from kentropy.datasets.generators import worked_example
from kentropy.kernels.euclidean import Laplace
from kentropy.kernels.precomputed import Precomputed
from kentropy.runtime.arrays import Floats, Indices
from kentropy.studies.check_inputs import SUPPORT, WEIGHTS, plane
from kentropy.studies.references.inputs import COPIED, TRIANGLE, TRIANGLE_SCALE, P, Q
from kentropy.studies.witnesses import Measurements, witness_of


def measure() -> Measurements:
    for part in (_definitions, _diversity, _coreset, _numerical_range, _matrices):
        yield from part()


def _definitions() -> Measurements:
    rows, kernel = TRIANGLE, Laplace(TRIANGLE_SCALE)
    under_p, under_q = (typicality(rows, rows, kernel=kernel, y_weights=weights) for weights in (P, Q))
    regret = divergence(rows, rows, kernel=kernel, x_weights=P, y_weights=Q)
    yield "triangle_typicality", under_q[0]
    yield "triangle_entropy", entropy(rows, kernel=kernel, weights=P)
    yield "triangle_cross_entropy", cross_entropy(rows, rows, kernel=kernel, x_weights=P, y_weights=Q)
    yield "triangle_divergence", regret
    yield "triangle_tangent_term", abs(regret - P @ np.log(under_p / under_q))


def every_redundancy(rows: Floats, n: int, scale: float) -> tuple[Indices, Floats]:
    """Every subset in the order of its row numbers, and its mean log soft neighbour count."""
    matrix, subsets = np.exp(-cdist(rows, rows) / scale), np.array(list(combinations(range(len(rows)), n)))
    return subsets, np.log(matrix[subsets[:, :, None], subsets[:, None]].sum(axis=2)).mean(axis=1)


def _diversity() -> Measurements:
    rows, kernel = plane(), Laplace(0.7)
    chosen = diverse(rows, 5, kernel=kernel, method="exact")
    least_redundancy = every_redundancy(rows, 5, 0.7)[1].min()
    yield "redundancy_over_enumeration", chosen.redundancy - least_redundancy, witness_of(chosen)

    wide = Laplace(100.0)
    best = max(combinations(range(6), 4), key=lambda subset: entropy(COPIED[list(subset)], kernel=wide))
    yield "copies_in_formula_optimum", 4 - len(np.unique(COPIED[list(best)], axis=0))
    picked = diverse(COPIED, 4, kernel=wide)
    yield "copies_picked_of_4", 4 - len(np.unique(COPIED[picked.indices], axis=0)), witness_of(picked)


def _coreset() -> Measurements:
    rows = plane()
    chosen = coreset(rows, 4, kernel=Laplace(0.7), method="exact")
    block, weights = np.exp(-cdist(rows, rows[chosen.indices]) / 0.7), chosen.weights
    under_q = block @ weights
    ratios = block.mean(axis=0) / under_q[chosen.indices]
    # On the simplex, the slope of C_K must be the same in every weight that is positive.
    pull = block[chosen.indices] @ (weights * ratios / under_q[chosen.indices])
    slopes = (pull - ratios - (block / under_q[:, None]).mean(axis=0))[weights > 0]
    yield "kkt_residual", np.abs(slopes - weights @ slopes).max(), witness_of(chosen)
    distances = cdist(rows, rows)
    least_cost = distances[np.array(list(combinations(range(len(rows)), 4)))].min(axis=1).mean(axis=1).min()
    medoids = coreset(rows, 4, kernel=Laplace(1e-6), method="exact")
    cost = distances[medoids.indices].min(axis=0).mean()
    yield "cost_over_k_medoids", cost - least_cost, witness_of(medoids)
    identity = Precomputed(np.eye(len(rows)))
    ordinary = cross_entropy(np.arange(len(rows)), chosen.indices, kernel=identity, y_weights=weights)
    yield "ordinary_cross_entropy", ordinary, witness_of(chosen)


def _numerical_range() -> Measurements:
    sample = worked_example()
    for name, scale in (("tiny", 1e-5), ("moderate", 0.3), ("huge", 1e12)):
        value = divergence(sample, SUPPORT, kernel=Laplace(scale), y_weights=WEIGHTS)
        yield f"divergence_{name}", value
        yield f"scaled_divergence_{name}", scale * value
        yield f"entropy_{name}", entropy(sample, kernel=Laplace(scale))
    yield "scipy_energy_distance_squared", stats.energy_distance(sample, SUPPORT, v_weights=WEIGHTS) ** 2
    yield "outlier_divergence", divergence([[0, 0], [1e6, 0]], [[0, 0]], kernel=Laplace(1.0))
    yield "offset_similarity", Laplace(0.001)([[50000.000] * 64], [[50000.000] * 63 + [50000.001]])[0, 0]


def _matrices() -> Measurements:
    both, p, q = np.arange(2), [0.7, 0.3], [0.4, 0.6]
    identity, overlapping = Precomputed(np.eye(2)), Precomputed([[1, 0.2], [0.2, 1]])
    yield "identity_divergence", divergence(both, both, kernel=identity, x_weights=p, y_weights=q)
    yield "identity_effective_count", np.exp(entropy(both, kernel=identity, weights=p))
    yield "overlapping_effective_count", np.exp(entropy(both, kernel=overlapping, weights=p))
