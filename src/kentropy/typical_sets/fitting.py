"""Fits densities so that no row is judged by a density that has seen it."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.seeds import seeded
from kentropy.runtime.threads import parallel_map, serial_blas
from kentropy.runtime.validation import as_real
from kentropy.typical_sets.columns import FEWEST_ROWS, as_rows
from kentropy.typical_sets.mixture import Mixture

if TYPE_CHECKING:
    from kentropy.typical_sets.flow import Flow

# Both models hold full covariances, whose cost grows with the cube of this.
MOST_COLUMNS = 2048
# More rows than this improve so small a model very little, so it is fitted on a sample.
_MOST_FITTED_ROWS = 10_000
_FOLDS = 5


def _fittable(X: ArrayLike) -> Floats:
    if len(shape := as_real(X, "X").shape) == 2 and shape[1] > MOST_COLUMNS:
        raise InputError(
            f"the built-in densities take at most {MOST_COLUMNS} columns, not {shape[1]}; "
            "choose fewer, or bring log-densities from a model of your own"
        )
    return as_rows(X)


def fit_density(rows: Floats, model: str, seed: int) -> "Mixture | Flow":
    """A fitted "mixture" or "flow"."""
    if len(rows) > _MOST_FITTED_ROWS:
        rows = seeded(seed).choice(rows, _MOST_FITTED_ROWS, replace=False)
    if model == "mixture":
        return Mixture.fit(rows, seed=seed)
    if model == "flow":
        from kentropy.typical_sets.flow import Flow

        return Flow.fit(rows, seed=seed)
    raise InputError(f"model must be 'mixture' or 'flow', not {model!r}")


def fit_with_held_out(
    X: ArrayLike, model: str, fewest_held_out: int, seed: int
) -> "tuple[Mixture | Flow, Floats]":
    """A density, and the rows kept from it: three tenths, or `fewest_held_out` if that is more."""
    rows = _fittable(X)
    needed = fewest_held_out + FEWEST_ROWS
    if len(rows) < needed:
        raise InputError(f"fitting a density and setting this band needs {needed} rows, not {len(rows)}")
    shuffled = seeded(seed).permutation(rows)
    held_out, fitted = np.split(shuffled, [max(fewest_held_out, 3 * len(rows) // 10)])
    return fit_density(fitted, model, seed), held_out


def _number_distinct(rows: Floats) -> Indices:
    """Each row's place among the distinct ones, in order of their bytes."""
    return np.unique(np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}")[:, 0], return_inverse=True)[1]


def cross_fitted_log_densities(X: ArrayLike, model: str = "mixture", seed: int = 0) -> Floats:
    """Each row's log-density under a fit to the other folds. Copies of a row are left out with it."""
    rows = _fittable(X)
    copies = _number_distinct(rows)
    random = seeded(seed)
    # With few distinct rows, as in a table of categories, how often each occurs is the whole of the density.
    if copies.max() + 1 < max(2 * FEWEST_ROWS, len(rows) // 10):
        copies = np.arange(len(rows))
    # Half of a large table is already more than a density is fitted on.
    count = 2 if copies.max() >= 2 * _MOST_FITTED_ROWS else _FOLDS
    folds = (random.permutation(copies.max() + 1) % count)[copies]
    log_densities = np.empty(len(rows))

    def score(fold: int) -> None:
        left_out = folds == fold
        log_densities[left_out] = fit_density(rows[~left_out], model, seed).score_samples(rows[left_out])

    with serial_blas():
        parallel_map(score, range(min(count, folds.max() + 1)), "Fitting densities")
    return log_densities
