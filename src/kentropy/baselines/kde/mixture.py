"""A mixture of Gaussian bumps on chosen rows, and its fit by likelihood, all in the log domain."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kentropy.kernels.euclidean import EuclideanSpace
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import parallel_map, spans

# No bump counts for less than exp(-this) of a point's highest, so that every atom keeps some weight.
DEEPEST = 300.0
# Pairs of point and atom in a piece of work: few enough to stay in a core's cache.
_PIECE_PAIRS = 1 << 16
_ALL = slice(None)


@dataclass(frozen=True)
class Tally:
    """Distinct points, `(M, d)`, with positive masses that sum to 1."""

    points: Floats
    masses: Floats

    @property
    def dimension(self) -> int:
        return self.points.shape[1]

    def squares(self, rows: Indices, columns: Indices | slice = _ALL) -> Floats:
        """Squared distances from some of the points to others, by default to all."""
        return np.square(self.space.take(rows).distances(self.space.take(columns)))

    @cached_property
    def space(self) -> EuclideanSpace:
        return EuclideanSpace(self.points)

    def take(self, rows: Indices) -> "Tally":
        return Tally(self.points[rows], self.masses[rows] / self.masses[rows].sum())


@dataclass(frozen=True)
class Mixture:
    """Rows of a sample, with a weight and a bandwidth each, and the mean log-likelihood if known."""

    rows: Indices
    weights: Floats
    bandwidths: Floats
    log_likelihood: float = -math.inf


@dataclass(frozen=True)
class BandwidthRule:
    """`fixed` has a bandwidth for each row of the sample. Without it they are fitted, not below `floor`."""

    fixed: Floats | None = None
    per_atom: bool = False
    floor: float = 0.0


def log_bumps(squares: Floats, bandwidths: Floats, dimension: int) -> Floats:
    """log φ_h for squared distances whose last two axes are atoms and points."""
    widths = bandwidths[..., None]
    return squares * (-0.5 / widths**2) - dimension * np.log(widths * math.sqrt(2 * math.pi))


def log_mix(bumps: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The log-density at each point, and each atom's share of that density."""
    with np.errstate(divide="ignore"):
        shares = bumps + np.log(weights)[..., None]
    peak = shares.max(axis=-2, keepdims=True)
    shares -= peak
    # The floor keeps exp out of its slow, subnormal range and every atom's share above zero.
    np.exp(np.maximum(shares, -DEEPEST, out=shares), out=shares)
    total = shares.sum(axis=-2, keepdims=True)
    shares /= total
    return (peak + np.log(total))[..., 0, :], shares


class Explanation(NamedTuple):
    """The log-density at each point, the mass that each atom explains, and each atom's scatter.

    That is its part of the mean squared distance, per coordinate, from the points to their atoms.
    """

    log_density: Floats
    weights: Floats
    scatter: Floats


def explain(sample: Tally, mixture: Mixture, shares: Floats | None = None) -> Explanation:
    """`log_mix` and its sums over the sample. A table of atoms by points may take the shares."""
    log_density = np.empty(len(sample.points))

    def piece(span: slice) -> tuple[Floats, Floats]:
        squares = sample.squares(mixture.rows, span)
        bumps = log_bumps(squares, mixture.bandwidths, sample.dimension)
        log_density[span], own = log_mix(bumps, mixture.weights)
        if shares is not None:
            shares[:, span] = own
        return own @ sample.masses[span], (own * squares) @ sample.masses[span]

    pieces = spans(len(log_density), _PIECE_PAIRS // len(mixture.rows))
    weights, squares = np.sum(parallel_map(piece, pieces), axis=0)
    return Explanation(log_density, weights, squares / sample.dimension)


def refit(
    sample: Tally, mixture: Mixture, rule: BandwidthRule | None, tolerance: float = 1e-9, steps: int = 1000
) -> Mixture:
    """Expectation-maximisation of the weights on fixed rows, and of the bandwidths if `rule` frees them."""
    rows, best = mixture.rows, replace(mixture, log_likelihood=-math.inf)
    for _ in range(steps):
        log_density, weights, spread = explain(sample, mixture)
        value = float(log_density @ sample.masses)
        gain, best = value - best.log_likelihood, replace(mixture, log_likelihood=value)
        if gain < tolerance:
            break
        bandwidths = mixture.bandwidths
        if rule is not None and rule.fixed is None:
            variances = spread / weights if rule.per_atom else np.full(len(weights), spread.sum())
            bandwidths = np.maximum(np.sqrt(variances), rule.floor)
        mixture = Mixture(rows, weights, bandwidths)
    return best
