"""What smoothing a subset into a density does to its likelihood and its entropy, on the worked example."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import entr

from kentropy.api.scores import entropy
from kentropy.baselines.kde.coreset import SmoothedCoreset, kde_coreset
from kentropy.datasets.generators import worked_example
from kentropy.kernels.euclidean import Gaussian
from kentropy.runtime.arrays import Floats
from kentropy.studies.check_inputs import SUPPORT, WEIGHTS

# The claims read these, whatever else the config asks for.
_CLAIMED_BANDWIDTHS = (1e-4, 0.01, 0.1, 0.2, 0.3)
_OTHER_ATOMS_BANDWIDTH = 0.2
# The trapezoid rule converges geometrically on these smooth, vanishing integrands. The step is in bandwidths.
_STEP, _REACH = 0.05, 10


def run(bandwidths: Sequence[float]) -> dict[str, pd.DataFrame]:
    widths = sorted({*bandwidths, *_CLAIMED_BANDWIDTHS})
    return {
        "smoothing_likelihood": _likelihoods(widths),
        "smoothing_fits": _fits(),
        "smoothing_overlap": _overlaps(),
        "smoothing_entropy": pd.DataFrame([_entropies(width) for width in widths]),
    }


def _mixture(atoms: Floats, weights: Floats, bandwidths: Floats | float) -> SmoothedCoreset:
    count = len(weights)
    return SmoothedCoreset(np.arange(count), atoms.reshape(count, -1), weights, np.full(count, bandwidths))


def _likelihoods(widths: Sequence[float]) -> pd.DataFrame:
    """`slope` is the derivative in log h: a negative limit means that the likelihood diverges as h → 0."""
    sample = worked_example()
    regimes = {
        "shared": lambda h: _mixture(SUPPORT, WEIGHTS, h),
        "every row kept": lambda h: _mixture(sample, np.full(len(sample), 1 / len(sample)), h),
        "per atom": lambda h: _mixture(SUPPORT, WEIGHTS, np.array([h, *[_OTHER_ATOMS_BANDWIDTH] * 3])),
    }
    records = []
    for (regime, mixture), width in product(regimes.items(), widths):
        below, value, above = (
            mixture(width * math.exp(s)).log_density(sample).mean() for s in (-1e-4, 0, 1e-4)
        )
        slope = (above - below) / 2e-4
        records.append({"regime": regime, "bandwidth": width, "log_likelihood": value, "slope": slope})
    return pd.DataFrame(records)


def _fits() -> pd.DataFrame:
    """Each way of choosing the bandwidth, with the atoms and weights free too."""
    sample = worked_example()
    fits = {
        "shared, in sample": kde_coreset(sample, 4, bandwidth="fit", method="exact"),
        "shared, cross-validated": kde_coreset(sample, 4, method="exact"),
        "per atom, in sample": kde_coreset(sample, 4, bandwidth="fit", per_atom=True, min_bandwidth=1e-4),
        "per atom, cross-validated": kde_coreset(sample, 4, per_atom=True),
        "every row kept, in sample": kde_coreset(sample, len(sample), bandwidth="fit", min_bandwidth=1e-4),
        "every row kept, cross-validated": kde_coreset(sample, len(sample), folds=len(sample)),
    }
    return pd.DataFrame(
        {"fit": name, "atoms": len(fit.indices), "log_likelihood": fit.log_likelihood}
        | {"least_bandwidth": fit.bandwidths.min(), "greatest_bandwidth": fit.bandwidths.max()}
        for name, fit in fits.items()
    )


def _overlaps() -> pd.DataFrame:
    """∫φ_h(t − x)φ_h(t − y)dt over its value at x = y, by quadrature, beside the Gaussian similarity."""
    records = []
    for dimension, width in (1, 0.1), (1, 0.3), (2, 0.2):
        axis = width * np.arange(-_REACH, 1.6 * _REACH, 5 * _STEP)
        grid = np.array(list(product(axis, repeat=dimension)))
        origin = np.zeros((1, dimension))
        bump = _mixture(origin, np.ones(1), width)
        first = np.exp(bump.log_density(grid))
        peak_error = bump.log_density(origin)[0] + dimension / 2 * math.log(2 * math.pi * width**2)
        for distance in width * np.linspace(0, 6, 13):
            other = origin + distance / math.sqrt(dimension)
            overlap = first @ np.exp(bump.log_density(grid - other)) / (first @ first)
            similarity = Gaussian(math.sqrt(2) * width)(origin, other).item()
            records.append(
                {"dimension": dimension, "bandwidth": width, "distance": distance, "overlap": overlap}
                | {"similarity": similarity, "error": overlap - similarity, "log_peak_error": peak_error}
            )
    return pd.DataFrame(records)


def _entropies(width: float) -> dict[str, float]:
    """The mixture's differential entropy, by quadrature, and H_K under the overlap similarity."""
    atoms, step = SUPPORT, _STEP * width
    offsets = np.arange(-_REACH / _STEP, _REACH / _STEP + 1)
    grid = step * np.unique(np.round(atoms / step)[:, None] + offsets)
    differential = float(entr(np.exp(_mixture(atoms, WEIGHTS, width).log_density(grid))).sum() * step)
    excess = differential - 0.5 * math.log(2 * math.pi * math.e * width**2)
    sensitive = entropy(atoms, kernel=Gaussian(math.sqrt(2) * width), weights=WEIGHTS)
    return {
        "bandwidth": width,
        "differential_entropy": differential,
        "less_one_bump": excess,
        "entropy": sensitive,
        "difference": abs(differential - sensitive),
        "difference_less_one_bump": abs(excess - sensitive),
    }
