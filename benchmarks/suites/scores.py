"""Scores and weights, beside blocked NumPy and SciPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import minimize

import kentropy as ke
from benchmarks.harness import Row, peak_mb, python, timed
from benchmarks.inputs import clusters, half_median
from kentropy import measures


def _similarities(x: np.ndarray, y: np.ndarray, scale: float) -> np.ndarray:
    block = x @ (-2 * y.T)
    block += (x * x).sum(axis=1)[:, None]
    block += (y * y).sum(axis=1)
    np.sqrt(np.maximum(block, 0, out=block), out=block)
    block *= -1 / scale
    return np.exp(block, out=block)


def blocked_entropy(points: np.ndarray, scale: float, size: int) -> float:
    """Each pair of blocks is computed once, for both."""
    typical = np.zeros(len(points))
    for i in range(0, len(points), size):
        for j in range(i, len(points), size):
            block = _similarities(points[i : i + size], points[j : j + size], scale)
            typical[i : i + size] += block.sum(axis=1)
            typical[j : j + size] += block.sum(axis=0) if j > i else 0
    return -np.log(typical / len(points)).mean()


def blocked_typicality(points: np.ndarray, atoms: np.ndarray, scale: float) -> np.ndarray:
    blocks = np.array_split(points, len(points) // 256)
    return np.concatenate([_similarities(block, atoms, scale).mean(axis=1) for block in blocks])


def blocked_cross_entropy(points: np.ndarray, atoms: np.ndarray, scale: float) -> float:
    logs, own = 0.0, np.zeros(len(atoms))
    for rows in np.array_split(points, len(points) // 256):
        block = _similarities(rows, atoms, scale)
        logs, own = logs + np.log(block.mean(axis=1)).sum(), own + block.sum(axis=0)
    return 1 - (logs + np.mean(own / _similarities(atoms, atoms, scale).mean(axis=1))) / len(points)


def slsqp_weights(points: np.ndarray, rows: np.ndarray, scale: float) -> float:
    """SciPy's SLSQP with the exact gradient."""
    across = _similarities(points, points[rows], scale)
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
        cold, warm = python(["-c", code], cold=True), python(["-c", code])
        yield Row(
            "entropy",
            "Python",
            case,
            ours.seconds,
            warm.peak_mb,
            cold.seconds,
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

    points = clusters(20_000, 6, 7)
    for measure in measures.mmd, measures.energy_distance, measures.quantisation_error:
        call = partial(measure, points, points[:100], kernel=ke.Laplace(5))
        yield Row(measure.__name__, "Python", "20,000 × 6 against 100", timed(call, 3).seconds, peak_mb(call))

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
