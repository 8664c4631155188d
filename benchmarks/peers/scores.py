"""Scores and weights in NumPy and SciPy."""

from collections.abc import Callable
from functools import partial

import numpy as np

Between = Callable[[np.ndarray, np.ndarray], np.ndarray]


def distances(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    block = x @ (-2 * y.T)
    block += (x * x).sum(axis=1)[:, None]
    block += (y * y).sum(axis=1)
    return np.sqrt(np.maximum(block, 0, out=block), out=block)


def similarities(x: np.ndarray, y: np.ndarray, scale: float) -> np.ndarray:
    block = distances(x, y)
    block *= -1 / scale
    return np.exp(block, out=block)


def _own_means(points: np.ndarray, between: Between, size: int = 512) -> np.ndarray:
    """Each pair of blocks is computed once, for both."""
    totals = np.zeros(len(points))
    for i in range(0, len(points), size):
        for j in range(i, len(points), size):
            block = between(points[i : i + size], points[j : j + size])
            totals[i : i + size] += block.sum(axis=1)
            totals[j : j + size] += block.sum(axis=0) if j > i else 0
    return totals / len(points)


def blocked_entropy(points: np.ndarray, scale: float, size: int = 512) -> float:
    return -np.log(_own_means(points, partial(similarities, scale=scale), size)).mean()


def blocked_discrepancy(points: np.ndarray, atoms: np.ndarray, between: Between) -> float:
    """The squared MMD from similarities, and minus the energy distance from distances."""
    return (
        _own_means(points, between).mean() - 2 * between(points, atoms).mean() + between(atoms, atoms).mean()
    )


def blocked_quantisation(points: np.ndarray, atoms: np.ndarray) -> float:
    blocks = np.array_split(points, len(points) // 256)
    return np.concatenate([distances(block, atoms).min(axis=1) for block in blocks]).mean()


def blocked_typicality(points: np.ndarray, atoms: np.ndarray, scale: float) -> np.ndarray:
    blocks = np.array_split(points, len(points) // 256)
    return np.concatenate([similarities(block, atoms, scale).mean(axis=1) for block in blocks])


def blocked_cross_entropy(points: np.ndarray, atoms: np.ndarray, scale: float) -> float:
    logs, own = 0.0, np.zeros(len(atoms))
    for rows in np.array_split(points, len(points) // 256):
        block = similarities(rows, atoms, scale)
        logs, own = logs + np.log(block.mean(axis=1)).sum(), own + block.sum(axis=0)
    return 1 - (logs + np.mean(own / similarities(atoms, atoms, scale).mean(axis=1))) / len(points)


def slsqp_weights(points: np.ndarray, rows: np.ndarray, scale: float) -> float:
    """SciPy's SLSQP with the exact gradient."""
    from scipy.optimize import minimize

    across = similarities(points, points[rows], scale)
    inner, own = across[rows], across.mean(axis=0)

    def value_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        typical, at_atoms = across @ weights, inner @ weights
        gradient = (
            inner @ (weights * own / at_atoms**2) - own / at_atoms - (1 / typical) @ across / len(points)
        )
        return 1 - np.log(typical).mean() - weights @ (own / at_atoms), gradient

    total = {"type": "eq", "fun": lambda weights: weights.sum() - 1, "jac": np.ones_like}
    settings = {
        "bounds": [(0, 1)] * len(rows),
        "constraints": total,
        "options": {"ftol": 1e-14, "maxiter": 999},
    }
    return minimize(
        value_and_gradient, np.full(len(rows), 1 / len(rows)), jac=True, method="SLSQP", **settings
    ).fun


def random_pairs(rows: np.ndarray, kernel: Callable[[np.ndarray], np.ndarray]) -> float:
    """The lowest D_K of 10,000 random pairs of sparse distributions on at most 256 of the rows."""
    random = np.random.default_rng(0)
    matrix = kernel(random.permutation(rows)[:256])
    p, q = random.dirichlet(np.full(len(matrix), 0.1), (2, 10_000))
    ratios = (p @ matrix) / (q @ matrix)
    return float((p * np.log(ratios) + q * (1 - ratios)).sum(axis=1).min())
