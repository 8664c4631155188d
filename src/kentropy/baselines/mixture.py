"""A mixture of Gaussian bumps on chosen rows, and its fit by likelihood, all in the log domain."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from kentropy.arrays import Floats, Indices
from kentropy.threads import spans

_STORED_ENTRIES = 1 << 23
_ALL = slice(None)


@dataclass(frozen=True)
class Sample:
    """Distinct points, `(M, d)`, with positive masses that sum to 1."""

    points: Floats
    masses: Floats

    @property
    def dimension(self) -> int:
        return self.points.shape[1]

    def squares(self, rows: Indices, columns: Indices | slice = _ALL) -> Floats:
        """Squared distances from some of the points to others, by default to all."""
        return cdist(self.points[rows], self.points[columns], "sqeuclidean")

    def take(self, rows: Indices) -> "Sample":
        return Sample(self.points[rows], self.masses[rows] / self.masses[rows].sum())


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
    np.exp(np.maximum(shares, -300.0, out=shares), out=shares)
    total = shares.sum(axis=-2, keepdims=True)
    shares /= total
    return (peak + np.log(total))[..., 0, :], shares


def scatter(sample: Sample, mixture: Mixture) -> Floats:
    """Each atom's share of the mean squared distance, per coordinate, from the points to their atoms."""
    return _expectation(_blocks(sample, mixture.rows), mixture, sample.dimension)[2]


def refit(
    sample: Sample, mixture: Mixture, rule: BandwidthRule | None, tolerance: float = 1e-9, steps: int = 1000
) -> Mixture:
    """Expectation-maximisation of the weights on fixed rows, and of the bandwidths if `rule` frees them."""
    rows, best = mixture.rows, replace(mixture, log_likelihood=-math.inf)
    stored = list(_blocks(sample, rows)) if len(rows) * len(sample.points) <= _STORED_ENTRIES else None
    for _ in range(steps):
        value, weights, spread = _expectation(stored or _blocks(sample, rows), mixture, sample.dimension)
        gain, best = value - best.log_likelihood, replace(mixture, log_likelihood=value)
        if gain < tolerance:
            break
        bandwidths = mixture.bandwidths
        if rule is not None and rule.fixed is None:
            variances = spread / weights if rule.per_atom else np.full(len(weights), spread.sum())
            bandwidths = np.maximum(np.sqrt(variances), rule.floor)
        mixture = Mixture(rows, weights, bandwidths)
    return best


def _blocks(sample: Sample, rows: Indices) -> Iterator[tuple[Floats, Floats]]:
    """Squared distances from `rows` to a run of the points, and those points' masses."""
    for span in spans(len(sample.points), (1 << 16) // len(rows)):
        yield sample.squares(rows, span), sample.masses[span]


def _expectation(
    blocks: Iterable[tuple[Floats, Floats]], mixture: Mixture, dimension: int
) -> tuple[float, Floats, Floats]:
    """The mean log-likelihood, the mass that each atom explains, and its scatter."""
    value, weights, spread = 0.0, np.zeros(len(mixture.rows)), np.zeros(len(mixture.rows))
    for squares, masses in blocks:
        log_density, shares = log_mix(log_bumps(squares, mixture.bandwidths, dimension), mixture.weights)
        value += float(log_density @ masses)
        weights += shares @ masses
        spread += (shares * squares) @ masses
    return value, weights, spread / dimension
