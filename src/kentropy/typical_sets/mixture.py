"""scikit-learn's Gaussian mixture. Rows set aside choose its size and smoothing."""

from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from kentropy.runtime.arrays import Floats
from kentropy.runtime.threads import serial_blas
from kentropy.typical_sets.columns import ColumnMap, prepare, robust_mean

if TYPE_CHECKING:
    from sklearn.mixture import GaussianMixture

_SIZES = (1, 2, 4, 8, 16, 32)
_ADDED_VARIANCES = (1e-4, 1e-3, 1e-2, 0.03, 0.1, 0.3, 1.0)
# A fit stops when a round adds less than this to the mean log-likelihood.
_TOLERANCE = 0.01
# Further rounds, with covariances shrunk towards the pooled one. They matter on small tables.
_SHRUNK_ROUNDS = 3
# Components × rows × columns² in one round, past which the mixture stops growing.
_MOST_WORK = 5e9


def _refined(gaussians: "GaussianMixture", rows: Floats, added_variance: float) -> "GaussianMixture":
    """A copy after one more round, in which small components lean on the pooled covariance."""
    # Any gain is within this tolerance, so the fit stops after its first round.
    refined = deepcopy(gaussians).set_params(warm_start=True, tol=1e300, reg_covar=added_variance).fit(rows)
    pooled, prior_rows = np.tensordot(refined.weights_, refined.covariances_, 1), 2 + rows.shape[1] / 2
    lean = prior_rows / (prior_rows + len(rows) * refined.weights_)
    refined.covariances_ += lean[:, None, None] * (pooled - refined.covariances_)
    refined.precisions_cholesky_ = np.linalg.inv(np.linalg.cholesky(refined.covariances_)).mT
    return refined


@dataclass(frozen=True)
class Mixture:
    """A density with full-covariance Gaussian components over mapped columns."""

    columns: ColumnMap
    gaussians: "GaussianMixture"

    @classmethod
    def fit(cls, X: ArrayLike, *, seed: int = 0) -> Self:
        """Double the components for as long as that raises the likelihood of a fifth of the rows."""
        from sklearn.mixture import GaussianMixture

        random = np.random.default_rng(seed)
        columns, training, validation = prepare(X, random)

        def fitted(size: int, added_variance: float) -> tuple[float, GaussianMixture]:
            # The default start, k-means, rounds differently with the number of threads.
            rough = GaussianMixture(
                size,
                tol=_TOLERANCE,
                max_iter=1000,
                reg_covar=added_variance,
                init_params="k-means++",
                random_state=int(random.integers(2**32)),
            ).fit(training)
            for _ in range(_SHRUNK_ROUNDS):
                rough = _refined(rough, training, added_variance)
            options = (_refined(rough, training, added) for added in _ADDED_VARIANCES)
            scored = ((robust_mean(option.score_samples(validation)), option) for option in options)
            return max(scored, key=lambda pair: pair[0])

        with serial_blas():
            quality, best = fitted(1, _ADDED_VARIANCES[0])
            for size in _SIZES[1:]:
                if size > len(training) or size * training.size * training.shape[1] > _MOST_WORK:
                    break
                larger_quality, larger = fitted(size, best.reg_covar)
                if larger_quality <= quality:
                    break
                quality, best = larger_quality, larger
            return cls(columns, _refined(best, np.vstack([training, validation]), best.reg_covar))

    def score_samples(self, X: ArrayLike) -> Floats:
        """The natural log-density of each row."""
        return self.columns.log_densities(X, self.gaussians.score_samples)
