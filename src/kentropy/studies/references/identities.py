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
from kentropy.studies.references import Measurements


def measure() -> Measurements:
    for part in (_definitions, _diversity, _coreset, _numerical_range, _matrices):
        yield from part()


def _definitions() -> Measurements:
    rows, kernel = plane(), Laplace(0.7)
    p, q = np.random.default_rng(0).dirichlet(np.ones(len(rows)), 2)
    matrix, defined = kernel(rows), np.exp(-cdist(rows, rows) / 0.7)
    under_p, under_q = defined @ p, defined @ q
    entropy_p, tangent = -p @ np.log(under_p), 1 - p @ np.log(under_q) - q @ (under_p / under_q)
    pair = {"kernel": kernel, "x_weights": p, "y_weights": q}
    yield "kernel_error", np.abs(matrix - defined).max()
    yield "kernel_asymmetry", np.abs(matrix - matrix.T).max()
    yield "kernel_diagonal_error", np.abs(matrix.diagonal() - 1).max()
    yield "kernel_entries_outside_0_1", int(np.sum((matrix < 0) | (matrix > 1)))
    yield "typicality_error", np.abs(typicality(rows, rows, kernel=kernel, y_weights=q) - under_q).max()
    yield "entropy_error", entropy(rows, kernel=kernel, weights=p) - entropy_p
    yield "cross_entropy_error", cross_entropy(rows, rows, **pair) - tangent
    yield "divergence_error", divergence(rows, rows, **pair) - (tangent - entropy_p)
    yield "self_divergence", divergence(rows, rows, kernel=kernel, x_weights=p, y_weights=p)
    yield "tangent_term_size", abs(divergence(rows, rows, **pair) - p @ np.log(under_p / under_q))


def every_redundancy(rows: Floats, n: int, scale: float) -> tuple[Indices, Floats]:
    """Every subset in the order of its row numbers, and its mean log soft neighbour count."""
    matrix, subsets = np.exp(-cdist(rows, rows) / scale), np.array(list(combinations(range(len(rows)), n)))
    return subsets, np.log(matrix[subsets[:, :, None], subsets[:, None]].sum(axis=2)).mean(axis=1)


def _diversity() -> Measurements:
    rows, kernel = plane(), Laplace(0.7)
    chosen = diverse(rows, 5, kernel=kernel, method="exact")
    least_redundancy = every_redundancy(rows, 5, 0.7)[1].min()
    yield "diverse_rows", len(set(chosen.indices))
    yield "diverse_weight_error", np.abs(chosen.weights - 1 / 5).max()
    yield "redundancy_over_enumeration", chosen.redundancy - least_redundancy
    yield "entropy_plus_redundancy", chosen.entropy + chosen.redundancy
    yield "subset_shannon_entropy", stats.entropy(chosen.weights)

    # Row 0 is extreme and has a copy in row 1.
    copied, wide = np.array([[-4, 0], [-4, 0], [1, 0.3], [1, -0.3], [1.2, 0], [0.9, 0]]), Laplace(100.0)
    best = max(combinations(range(6), 4), key=lambda subset: entropy(copied[list(subset)], kernel=wide))
    yield "copies_in_formula_optimum", 4 - len(np.unique(copied[list(best)], axis=0))
    for n in (4, 6):
        picked = copied[diverse(copied, n, kernel=wide).indices]
        yield f"copies_picked_of_{n}", len(picked) - len(np.unique(picked, axis=0))


def _coreset() -> Measurements:
    rows = plane()
    chosen = coreset(rows, 4, kernel=Laplace(0.7), method="exact")
    block, weights = np.exp(-cdist(rows, rows[chosen.indices]) / 0.7), chosen.weights
    under_q = block @ weights
    ratios = block.mean(axis=0) / under_q[chosen.indices]
    yield "coreset_rows", len(chosen.indices)
    yield "coreset_weight_sum", weights.sum()
    yield "coreset_least_weight", weights.min()
    yield "block_cross_entropy_error", chosen.cross_entropy - (1 - np.log(under_q).mean() - weights @ ratios)
    # On the simplex, the slope of C_K must be the same in every weight that is positive.
    pull = block[chosen.indices] @ (weights * ratios / under_q[chosen.indices])
    yield "kkt_residual", np.ptp((pull - ratios - (block / under_q[:, None]).mean(axis=0))[weights > 0])
    distances = cdist(rows, rows)
    least_cost = distances[np.array(list(combinations(range(len(rows)), 4)))].min(axis=1).mean(axis=1).min()
    medoids = coreset(rows, 4, kernel=Laplace(1e-6), method="exact").indices
    yield "cost_over_k_medoids", distances[medoids].min(axis=0).mean() - least_cost
    identity = Precomputed(np.eye(len(rows)))
    ordinary = cross_entropy(np.arange(len(rows)), chosen.indices, kernel=identity, y_weights=weights)
    yield "ordinary_cross_entropy", ordinary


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
    yield "identity_entropy_error", entropy(both, kernel=identity, weights=p) - stats.entropy(p)
    regret = divergence(both, both, kernel=identity, x_weights=p, y_weights=q)
    yield "identity_divergence_error", regret - stats.entropy(p, q)
    yield "identity_effective_count", np.exp(entropy(both, kernel=identity, weights=p))
    yield "overlapping_effective_count", np.exp(entropy(both, kernel=overlapping, weights=p))
