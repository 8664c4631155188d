"""Scores from a sample, with their standard errors, where counted work says that the exact ones are slow."""

import math
from typing import NamedTuple

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import parallel_map, serial_blas
from kentropy.scoring.distribution import SECONDS, Distribution
from kentropy.scoring.typicality import line_positions

# About how many rows an estimate draws.
DRAWS = 1024
_DRAWS_PER_LANDMARK, _RIDGE = 10, 1e-3


class Estimate(NamedTuple):
    """The error is 0 if the value is exact."""

    value: float
    error: float = 0.0

    def exp(self) -> "Estimate":
        return Estimate(math.exp(self.value), math.exp(self.value) * self.error)


def entropy(p: Distribution, kernel: Kernel, work: float = SECONDS) -> Estimate:
    """H_K, exact if that takes no more than `work` nanoseconds."""
    if p.entropy_is_affordable(kernel, work):
        return Estimate(p.entropy(kernel))
    rows = np.random.default_rng(1).choice(len(p.weights), 2 * DRAWS, p=p.weights)
    return _mean(-p.log_typicality(p.space.take(rows), kernel))


def crowding(space: Space, kernel: Kernel) -> tuple[Estimate, float]:
    """The redundancy of equally weighted rows, and the least distance that was met on the way."""
    rows = np.random.default_rng(0).choice(len(space), 2 * DRAWS)
    sample = space.take(rows)

    def look(span: slice) -> tuple[Floats, float]:
        block = sample.distances(space.take(span))
        inside = np.flatnonzero((span.start <= rows) & (rows < span.stop))
        block[inside, rows[inside] - span.start] = np.inf
        least = float(block.min())
        return kernel.similarities(block).sum(axis=1), least

    sums, least = zip(*parallel_map(look, space.row_spans(len(rows))), strict=True)
    value, error = _mean(np.log1p(np.sum(sums, axis=0)))
    # Rows too rare to have been drawn may have twins, however well the others agree.
    return Estimate(value, math.hypot(error, math.log(2) / len(rows))), min(least)


def cross_entropy_is_affordable(rows: int, atoms: Space, kernel: Kernel) -> bool:
    """Up to twice the draws, the atoms are no more than an estimate would look at."""
    cheap = len(atoms) <= 2 * DRAWS or 2 * len(atoms) * rows * atoms.pair_cost() <= SECONDS
    return cheap or line_positions(atoms, kernel) is not None


def divergence(p: Distribution, q: Distribution, kernel: Kernel) -> Estimate:
    """An unbiased estimate of D_K = E_p log r − E_q (r − 1), with r = τ_p / τ_q, in time linear in the rows.

    Each mean is far noisier than their difference is large. So a sum of similarities to a few landmarks is
    fitted to both integrands and taken from them: its own two means are τ_p and τ_q at the landmarks.
    """
    random, is_sampled = np.random.default_rng(0), len(q.weights) > DRAWS
    guide = q
    if is_sampled:
        guide = Distribution.on(q.space.take(random.choice(len(q.weights), DRAWS // 8, p=q.weights)))
    logs = _guided_logs(p.space, guide, q, kernel)
    if np.isinf(logs).any():
        return Estimate(math.inf)

    def draw(source: Distribution, logs: Floats, count: int) -> tuple[Space, Floats]:
        chances = _chances(source.weights, logs)
        rows = random.choice(len(chances), count, p=chances)
        return source.space.take(rows), source.weights[rows] / chances[rows]

    # With few atoms D_K is large beside the noise.
    count = DRAWS if is_sampled else DRAWS // 2
    rows, row_shares = draw(p, logs, count)
    landmarks = draw(p, logs, count // _DRAWS_PER_LANDMARK)[0]
    at_p, at_q = (landmarks.sums(one.space, one.weights, kernel, complement=True) for one in (p, q))
    atoms, atom_shares = q.space, q.weights
    if is_sampled:
        atoms, atom_shares = draw(q, _guided_logs(q.space, guide, q, kernel), DRAWS)

    def log_ratio(targets: Space) -> Floats:
        return p.log_typicality(targets, kernel) - q.log_typicality(targets, kernel)

    def side(targets: Space, values: Floats, shares: Floats) -> _Side:
        features = kernel.similarities(targets.distances(landmarks), complement=True) - at_p
        return _Side(np.column_stack([np.ones(len(targets)), features]), values, shares)

    of_p = side(rows, log_ratio(rows), row_shares)
    of_q = side(atoms, np.expm1(log_ratio(atoms)), atom_shares)

    # Each half of the draws is judged by a fit to the other half, which keeps the estimate unbiased.
    halves, values, variances = (slice(0, None, 2), slice(1, None, 2)), [], []
    for fitted, judged in (halves, halves[::-1]):
        with serial_blas(scipy=False):
            fit = _fit([of_p.take(fitted), *([of_q.take(fitted)] if is_sampled else [])])
            first = _mean(of_p.take(judged).residuals(fit))
            rest = of_q.take(judged).residuals(fit) if is_sampled else of_q.residuals(fit)
            second = _mean(rest) if is_sampled else Estimate(float(rest.sum()))
            values.append(float((at_p - at_q) @ fit[1:]) + first.value - second.value)
        variances.append(first.error**2 + second.error**2)
    return Estimate(sum(values) / 2, math.sqrt(sum(variances)) / 2)


class _Side(NamedTuple):
    """Draws from p or from q."""

    features: Floats  # 1, and 1 − K to each landmark less its mean under p
    values: Floats  # the integrand
    shares: Floats  # a draw's weight over its chance

    def take(self, rows: Indices | slice) -> "_Side":
        return _Side(*(part[rows] for part in self))

    def residuals(self, slopes: Floats) -> Floats:
        return self.shares * (self.values - self.features @ slopes)


def _fit(sides: list[_Side]) -> Floats:
    """The slopes that leave the residuals the least variance, held back where few draws say anything."""
    columns = [np.column_stack([side.features, side.values]) * side.shares[:, None] for side in sides]
    centred = np.vstack([part - part.mean(axis=0) for part in columns])
    features, values = centred[:, :-1], centred[:, -1]
    gram = features.T @ features
    ridge = _RIDGE * np.diag(gram)[1:].mean() + 1e-300
    return np.linalg.solve(gram + ridge * np.eye(len(gram)), features.T @ values)


def _guided_logs(targets: Space, guide: Distribution, q: Distribution, kernel: Kernel) -> Floats:
    """A rough log τ_q, from a sample of q. It is infinite only where the true one is."""
    logs = guide.log_typicality(targets, kernel)
    if len(missed := np.flatnonzero(np.isinf(logs))):
        logs[missed] = q.log_typicality(targets.take(missed), kernel)
    return logs


def _chances(weights: Floats, logs: Floats) -> Floats:
    """Atypical rows have the large terms, so they are drawn more often and weighted down."""
    surprise = logs.max() - logs + 1e-300
    surprise /= surprise.max()
    parts = [weights * surprise**power for power in range(3)]
    return np.mean([part / part.sum() for part in parts], axis=0)


def _mean(terms: Floats) -> Estimate:
    return Estimate(float(terms.mean()), float(terms.std(ddof=1) / math.sqrt(len(terms))))
