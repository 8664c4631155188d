"""What both densities do first: spread tied values over their cells, and bring columns to a common range."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from kentropy.arrays import Floats

# Beyond about this many standard deviations a column's map turns logarithmic, so no outlier can swamp a fit.
_LINEAR_RANGE = 4.0
_NORMAL_QUARTILE_RANGE = 1.349
FEWEST_ROWS = 10


def as_rows(X: ArrayLike, columns: int | None = None) -> Floats:
    """A finite float matrix, with that many columns if given."""
    rows = np.asarray(X, dtype=float)
    rows = rows[:, None] if rows.ndim == 1 else rows
    if rows.ndim != 2 or rows.size == 0:
        raise ValueError(f"X must have shape (rows, columns) and not be empty; its shape is {np.shape(X)}")
    if columns not in (None, rows.shape[1]):
        raise ValueError(f"X has {rows.shape[1]} columns, but the density was fitted on {columns}")
    if not np.isfinite(rows).all():
        row, column = np.argwhere(~np.isfinite(rows))[0]
        raise ValueError(f"X has {rows[row, column]} in row {row}, column {column}")
    return rows


def dequantise(rows: Floats, random: np.random.Generator) -> Floats:
    """Add noise as wide as each column's usual step. Otherwise a density can grow without bound on ties."""
    steps = []
    for column in rows.T:
        gaps = np.diff(np.unique(column))
        constant_step = 1e-3 * (abs(column[0]) or 1.0)
        steps.append(np.quantile(gaps, 0.5, method="lower") if len(gaps) else constant_step)
    return rows + random.uniform(-0.5, 0.5, rows.shape) * steps


@dataclass(frozen=True)
class ColumnMap:
    """A smooth, increasing map of each column, linear over the bulk of its values."""

    centres: Floats
    widths: Floats

    @classmethod
    def fit(cls, rows: Floats) -> Self:
        """From dequantised rows, whose quartiles differ."""
        low, centres, high = np.quantile(rows, [0.25, 0.5, 0.75], axis=0)
        deviations = np.maximum(high - low, np.spacing(abs(centres))) / _NORMAL_QUARTILE_RANGE
        return cls(centres, _LINEAR_RANGE * deviations)

    def forward(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """The mapped rows, and log |det J| at each."""
        scaled = (as_rows(X, len(self.centres)) - self.centres) / self.widths
        log_slopes = np.log(_LINEAR_RANGE / self.widths) - np.log(np.hypot(1.0, scaled))
        return _LINEAR_RANGE * np.arcsinh(scaled), log_slopes.sum(axis=1)

    def inverse(self, mapped: Floats) -> Floats:
        return self.centres + self.widths * np.sinh(mapped / _LINEAR_RANGE)


def prepare(X: ArrayLike, random: np.random.Generator) -> tuple[ColumnMap, Floats, Floats]:
    """The column map, and the mapped rows split into four fifths to train on and a fifth to validate with."""
    rows = as_rows(X)
    if len(rows) < FEWEST_ROWS:
        raise ValueError(f"a density needs at least {FEWEST_ROWS} rows to fit, not {len(rows)}")
    rows = random.permutation(dequantise(rows, random))
    columns = ColumnMap.fit(rows)
    validation, training = np.split(columns.forward(rows)[0], [len(rows) // 5])
    return columns, training, validation


def robust_mean(log_densities: Floats) -> float:
    """A mean with its lowest twentieth clipped: the outliers to be found must not choose the model."""
    return float(np.maximum(log_densities, np.quantile(log_densities, 0.05)).mean())
