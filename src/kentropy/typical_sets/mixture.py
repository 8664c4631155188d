"""A Gaussian mixture whose size and smoothing are chosen on rows set aside."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from kentropy.arrays import Floats
from kentropy.typical_sets.columns import ColumnMap, prepare, robust_mean

_COMPONENT_COUNTS = (1, 2, 4, 8, 16)
_ADDED_VARIANCES = (1e-4, 1e-3, 1e-2, 1e-1, 1.0)


@dataclass(frozen=True)
class Mixture:
    """A density with full-covariance Gaussian components over mapped columns."""

    columns: ColumnMap
    gaussians: GaussianMixture

    @classmethod
    def fit(cls, X: ArrayLike, *, seed: int = 0) -> Self:
        """Double the components for as long as that raises the likelihood of a fifth of the rows."""
        columns, training, validation = prepare(X, np.random.default_rng(seed))

        def quality(gaussians: GaussianMixture) -> float:
            return robust_mean(gaussians.score_samples(validation))

        with threadpool_limits(1), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            best = max((_gaussians(training, 1, added, seed) for added in _ADDED_VARIANCES), key=quality)
            for count in _COMPONENT_COUNTS[1:]:
                if 10 * count > len(training):
                    break
                smoothings = (best.reg_covar, 10 * best.reg_covar)
                larger = max((_gaussians(training, count, added, seed) for added in smoothings), key=quality)
                if quality(larger) <= quality(best):
                    break
                best = larger
            return cls(columns, best.set_params(warm_start=True).fit(np.vstack([training, validation])))

    def score_samples(self, X: ArrayLike) -> Floats:
        """The natural log-density of each row."""
        mapped, log_jacobians = self.columns.forward(X)
        return self.gaussians.score_samples(mapped) + log_jacobians


def _gaussians(rows: Floats, count: int, added_variance: float, seed: int) -> GaussianMixture:
    tolerance = 1e-3 * rows.shape[1]
    return GaussianMixture(count, reg_covar=added_variance, tol=tolerance, random_state=seed).fit(rows)
