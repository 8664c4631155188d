"""What a smooth, invertible map does to the typical set of a standard Gaussian in the plane."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from kentropy.api.scores import typicality
from kentropy.kernels.euclidean import Laplace
from kentropy.kernels.precomputed import Distances
from kentropy.runtime.arrays import Floats
from kentropy.typical_sets.band import TypicalSet

_SOURCE = stats.multivariate_normal(np.zeros(2))
_MATRIX = np.array([[1.5, 0.6], [0.0, 0.7]])
# The typical set is the ring between these radii.
_RADII = stats.chi(2).ppf([0.05, 0.95])


@dataclass(frozen=True)
class _Map:
    """`log_density` is the image's, from a known family, so it does not rest on the Jacobian under test.

    `squared_gap(u, v)` is the squared distance between the originals of two images, written for the pair.
    """

    forward: Callable[[Floats], Floats]
    squared_gap: Callable[[Floats, Floats], Floats]
    log_density: Callable[[Floats], Floats]


def _radius(points: Floats) -> Floats:
    return np.sqrt((points**2).sum(axis=-1, keepdims=True))


def _radial_gap(u: Floats, v: Floats) -> Floats:
    """The law of cosines, in the form that keeps its digits at small angles."""
    r, s = _radius(u)[..., 0], _radius(v)[..., 0]
    angle = np.arctan2(u[..., 1], u[..., 0]) - np.arctan2(v[..., 1], v[..., 0])
    return (np.sqrt(r) - np.sqrt(s)) ** 2 + 4 * np.sqrt(r * s) * np.sin(angle / 2) ** 2


_MAPS = {
    "linear": _Map(
        lambda x: x @ _MATRIX,
        lambda u, v: ((u - v) @ np.linalg.inv(_MATRIX.T @ _MATRIX) * (u - v)).sum(axis=-1),
        stats.multivariate_normal(cov=_MATRIX.T @ _MATRIX).logpdf,
    ),
    # Its Jacobian varies, but not along a level set.
    "radial": _Map(
        lambda x: x * _radius(x),
        _radial_gap,
        lambda y: (stats.chi2.logpdf(_radius(y), 2) - np.log(2 * np.pi * _radius(y)))[..., 0],
    ),
    "exponential": _Map(
        lambda x: np.exp(0.8 * x),
        lambda u, v: np.square(np.log(u / v) / 0.8).sum(axis=-1),
        lambda y: stats.lognorm.logpdf(y, 0.8).sum(axis=-1),
    ),
}


def two_meanings() -> dict[str, pd.DataFrame]:
    rows = np.random.default_rng(0).normal(size=(2000, 2))
    before = TypicalSet.from_density(_SOURCE, rows).contains(rows)
    kernel = Laplace(1.0)
    kernel_before = typicality(rows, rows, kernel=kernel)
    summaries, points = [], []
    for name, change in _MAPS.items():
        image = change.forward(rows)
        after = TypicalSet.from_density(change.log_density, image).contains(image)
        written = Distances(np.sqrt([change.squared_gap(row, image) for row in image]), kernel.length)
        transported = typicality(np.arange(len(image)), np.arange(len(image)), kernel=written)
        fresh = typicality(image, image, kernel=kernel)
        level_set = change.forward(_circles(_RADII[1:])[0])
        summaries.append(
            {
                "map": name,
                "image_mass": _image_mass(change),
                "level_set_range": np.ptp(change.log_density(level_set)),
                "verdicts_changed": np.mean(before != after),
                "transported_typicality_change": np.abs(transported - kernel_before).max(),
                "fresh_typicality_change": np.abs(fresh - kernel_before).max(),
            }
        )
        columns = {
            "x": image[:, 0],
            "y": image[:, 1],
            "typical_before": 1 * before,
            "typical_after": 1 * after,
        }
        columns |= {"kernel_before": kernel_before, "kernel_transported": transported, "kernel_fresh": fresh}
        points.append(pd.DataFrame({"map": name, **columns}).head(600))
    return {"typical_meanings": pd.DataFrame(summaries), "typical_meanings_points": pd.concat(points)}


def _circles(radii: Floats) -> Floats:
    angles = np.linspace(0, 2 * np.pi, 128, endpoint=False)
    return radii[:, None, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def _image_mass(change: _Map) -> float:
    """The image's density integrated over the image of the ring, with areas from complex-step derivatives."""
    nodes, weights = np.polynomial.legendre.leggauss(40)
    half_width = np.ptp(_RADII) / 2
    radii = _RADII.mean() + half_width * nodes
    grid = _circles(radii)
    slopes = np.stack([change.forward(grid + 1e-30j * axis).imag / 1e-30 for axis in np.eye(2)], axis=-1)
    integrand = np.exp(change.log_density(change.forward(grid))) * np.abs(np.linalg.det(slopes))
    return float(2 * np.pi * half_width * (weights * radii) @ integrand.mean(axis=1))
