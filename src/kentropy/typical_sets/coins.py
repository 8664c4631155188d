"""Typical sets of independent tosses of a biased coin, exactly, by counting sequences by their heads."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, logsumexp

from kentropy.runtime.arrays import Floats, Mask
from kentropy.runtime.errors import InputError


@dataclass(frozen=True)
class Tosses:
    """`n` tosses, each heads with probability `bias`. Arrays run over 0 to `n` heads; logs are base 2."""

    n: int
    bias: float

    def __post_init__(self) -> None:
        if not (self.n >= 1 and 0 < self.bias < 1):
            raise InputError(f"n must be positive and bias between 0 and 1, not {self.n} and {self.bias}")

    @property
    def entropy(self) -> float:
        """Bits a toss."""
        return float(-self.bias * np.log2(self.bias) - (1 - self.bias) * np.log2(1 - self.bias))

    @property
    def rates(self) -> Floats:
        """-(1/n) log p of one sequence."""
        share = np.arange(self.n + 1) / self.n
        return -share * np.log2(self.bias) - (1 - share) * np.log2(1 - self.bias)

    @property
    def log_counts(self) -> Floats:
        """The log of the number of sequences."""
        log_factorials = gammaln(np.arange(self.n + 1) + 1)
        return (log_factorials[-1] - log_factorials - log_factorials[::-1]) / np.log(2)

    @property
    def masses(self) -> Floats:
        """The probability of all those sequences together."""
        return np.exp2(self.log_counts - self.n * self.rates)

    def typical(self, epsilon: float) -> Mask:
        """Whether the sequences are ε-typical. Those on the boundary are, whatever the rounding."""
        return np.abs(self.rates - self.entropy) <= epsilon + 1e-12

    def log_typical_size(self, epsilon: float) -> float:
        """The log of the number of ε-typical sequences."""
        return _log_total(self.log_counts[self.typical(epsilon)])

    def log_smallest_size(self, mass: float) -> float:
        """The log of the size of the smallest set of sequences that holds `mass`: the likeliest ones."""
        order = np.argsort(self.rates, kind="stable")
        before = np.concatenate([[0.0], np.cumsum(self.masses[order])[:-1]])
        last = np.searchsorted(before, mass) - 1
        log_partial = np.log2(mass - before[last]) + self.n * self.rates[order[last]]
        if log_partial < 53:
            log_partial = np.log2(np.ceil(np.exp2(log_partial) * (1 - 1e-12)))
        return _log_total(np.append(self.log_counts[order[:last]], log_partial))


def _log_total(logs: Floats) -> float:
    return float(logsumexp(logs * np.log(2)) / np.log(2))
