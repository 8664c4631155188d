"""Searches for two distributions with D_K(p, q) < 0, which shows that H_K is not concave on the data.

Descending on D_K from a random start only finds p = q. So the search looks for upward curvature of H_K: it
takes the top eigenvector of the Hessian at a base distribution, steps along it, and only then descends. The
bases are mostly single rows, around which typicality varies most, and first the hubs: rows nearest to many.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.special import softmax

from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.seeds import seeded
from kentropy.runtime.threads import serial_blas
from kentropy.scoring.scales import nearest_others

# A divergence must be below minus this to count. Its rounding error is some 1e-15.
SIGNIFICANT = 1e-11
# Rows less similar than exp(-this) to the base could only give a violation smaller than that.
_REACH = 30.0
_POOL_ROWS = 128
_WHOLE_POOL_ROWS = 512
_PROBE_ROWS = 512
_STEPS = np.geomspace(1e-10, 0.999, 31)


@dataclass(frozen=True)
class ConcavityViolation:
    """Weights `p` and `q` on the rows `indices` of X for which `divergence`, D_K(p, q), is negative."""

    indices: Indices
    p: Floats
    q: Floats
    divergence: float
    kernel: Kernel


def search_space(space: Space, kernel: Kernel, starts: int, seed: int = 0) -> ConcavityViolation | None:
    """The search itself, on validated objects."""
    distinct = np.unique(space.first_copies())
    space = space.take(distinct)
    with serial_blas():
        for rows, base in _bases(space, kernel, starts, seeded(seed)):
            pool = space.take(rows)
            similarities = np.exp(-kernel.exponents(pool.distances(pool).astype(float)))
            if pair := _violating_pair(similarities, base):
                p, q = _deepen(similarities, *pair)
                order = np.argsort(rows)
                divergence = _divergence(similarities, p, q)
                return ConcavityViolation(distinct[rows[order]], p[order], q[order], divergence, kernel)
    return None


def _bases(
    space: Space, kernel: Kernel, starts: int, random: np.random.Generator
) -> Iterator[tuple[Indices, Floats]]:
    """Pools of rows, each with the distribution on it at which to examine the curvature."""
    hubs = _hubs(space, random)[: (starts + 1) // 2]
    others = random.permutation(np.setdiff1d(np.arange(len(space)), hubs))
    for start, centre in enumerate([*hubs, *others[: starts - len(hubs)]]):
        exponents = kernel.exponents(space.distances(space.take(np.array([centre])))[:, 0])
        exponents[centre] = -1.0
        reachable = np.flatnonzero(exponents < _REACH)
        rows = reachable[np.argsort(exponents[reachable], kind="stable")]
        size = _WHOLE_POOL_ROWS if start < 2 else _POOL_ROWS
        if len(rows) > size and start % 2:
            rows = np.append(centre, random.choice(rows[1:], size - 1, replace=False))
        rows = rows[:size]
        if len(rows) > 1:
            yield rows, np.eye(1, len(rows))[0]
            if start % 4 == 3:
                yield rows, random.dirichlet(np.full(len(rows), 0.5))


def _hubs(space: Space, random: np.random.Generator) -> Indices:
    """All rows, from the one that is the nearest neighbour of the most rows in a sample."""
    probes = random.permutation(len(space))[:_PROBE_ROWS]
    neighbours = nearest_others(space, probes)[0]
    return np.argsort(-np.bincount(neighbours, minlength=len(space)), kind="stable")


def _violating_pair(similarities: Floats, base: Floats) -> tuple[Floats, Floats] | None:
    """The pair near `base`, along the direction in which H_K curves up most, with the lowest divergence."""
    # In units of each row's own typicality the Hessian's diagonal is about -2, however far the row.
    roots = np.sqrt(similarities @ base)
    ratios = similarities * roots / roots[:, None]
    used = np.flatnonzero(base)
    reflected = ratios[used] * (np.sqrt(base[used]) / roots[used])[:, None]
    hessian = reflected.T @ reflected - ratios - ratios.T
    # Keep to directions that conserve mass.
    normal = roots / np.linalg.norm(roots)
    along = hessian @ normal
    along -= normal * (normal @ along) / 2
    hessian -= np.outer(along, normal) + np.outer(normal, along)
    curvatures, directions = eigh(hessian, subset_by_index=[len(base) - 1] * 2)
    if not len(curvatures) or curvatures[0] < SIGNIFICANT:
        return None
    direction = roots * directions[:, 0]
    ends = [part / part.sum() for part in (np.maximum(direction, 0), np.maximum(-direction, 0))]
    pairs = [
        ((1 - step) * base + step * first, (1 - step) * base + step * second)
        for first, second in (ends, ends[::-1])
        for step in _STEPS
    ]
    best = min(pairs, key=lambda pair: _divergence(similarities, *pair))
    return best if _divergence(similarities, *best) < -SIGNIFICANT else None


def _divergence(similarities: Floats, p: Floats, q: Floats) -> float:
    ratios = (similarities @ p) / (similarities @ q)
    return float(p @ np.log(ratios) + q @ (1 - ratios))


def _deepen(similarities: Floats, p: Floats, q: Floats) -> tuple[Floats, Floats]:
    """Descend from a negative divergence to a plainer witness."""

    def objective(logits: Floats) -> tuple[float, Floats]:
        p, q = weights = softmax(logits.reshape(2, -1), axis=1)
        under_p, under_q = weights @ similarities
        ratios = under_p / under_q
        by_p = np.log(ratios) + similarities @ (p / under_p - q / under_q)
        by_q = similarities @ ((q * ratios - p) / under_q) - ratios
        slopes = weights * np.array([by_p - p @ by_p, by_q - q @ by_q])
        # asinh makes the descent as quick from a depth of 1e-10 as from 0.1.
        depth = _divergence(similarities, p, q) / SIGNIFICANT
        return np.arcsinh(depth), slopes.ravel() / (SIGNIFICANT * np.hypot(1, depth))

    start = np.log(np.maximum(np.concatenate([p, q]), 1e-30))
    with np.errstate(all="ignore"):
        logits = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 50}).x
        deeper = softmax(logits.reshape(2, -1), axis=1)
        improved = _divergence(similarities, *deeper) < _divergence(similarities, p, q)
    return (deeper[0], deeper[1]) if improved else (p, q)
