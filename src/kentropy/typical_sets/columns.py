"""What both densities do first: spread tied values over their cells, and bring columns to a common range."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import parallel_map, serial_blas, spans
from kentropy.runtime.validation import check_numbers

# Beyond about this many standard deviations a column's map turns logarithmic, which tames heavy tails.
_LINEAR_RANGE = 4.0
_NORMAL_QUARTILE_RANGE = 1.349
# Mapped rows beyond this, some 25 standard deviations, are left out of a fit if they are few.
_GROSS = 10.0
_PIECE_ROWS = 2048
FEWEST_ROWS = 10


def as_rows(X: ArrayLike, columns: int | None = None) -> Floats:
    """A finite float matrix, with that many columns if given."""
    rows = check_numbers(X, "X")
    rows = rows[:, None] if rows.ndim == 1 else rows
    if rows.ndim != 2 or rows.size == 0:
        raise InputError(f"X must have shape (rows, columns) and not be empty; its shape is {np.shape(X)}")
    if columns not in (None, rows.shape[1]):
        raise InputError(f"X has {rows.shape[1]} columns, but the density was fitted on {columns}")
    return rows


def dequantise(rows: Floats, random: np.random.Generator) -> Floats:
    """Add noise as wide as each column's usual step. Otherwise a density can grow without bound on ties."""
    steps = []
    for column in rows.T:
        gaps = np.sort(np.diff(np.unique(column)))
        steps.append(gaps[(len(gaps) - 1) // 2] if len(gaps) else 1e-3 * (abs(column[0]) or 1.0))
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
        with np.errstate(over="ignore"):
            scaled = np.nan_to_num((as_rows(X, len(self.centres)) - self.centres) / self.widths)
        log_slopes = np.log(_LINEAR_RANGE / self.widths) - np.log(np.hypot(1.0, scaled))
        return _LINEAR_RANGE * np.arcsinh(scaled), log_slopes.sum(axis=1)

    def log_densities(self, X: ArrayLike, of_mapped: Callable[[Floats], Floats]) -> Floats:
        """The log-density of each row, given that of mapped rows; in pieces, on all threads."""
        rows = as_rows(X, len(self.centres))

        def score(span: slice) -> Floats:
            mapped, log_jacobians = self.forward(rows[span])
            return of_mapped(mapped) + log_jacobians

        with serial_blas():
            return np.concatenate(parallel_map(score, spans(len(rows), _PIECE_ROWS), "Scoring rows"))

    def inverse(self, mapped: Floats) -> Floats:
        return self.centres + self.widths * np.sinh(mapped / _LINEAR_RANGE)


def prepare(X: ArrayLike, random: np.random.Generator) -> tuple[ColumnMap, Floats, Floats]:
    """The column map, and the mapped rows split into four fifths to train on and a fifth to validate with."""
    rows = as_rows(X)
    if len(rows) < FEWEST_ROWS:
        raise InputError(f"a density needs at least {FEWEST_ROWS} rows to fit, not {len(rows)}")
    rows = random.permutation(dequantise(rows, random))
    columns = ColumnMap.fit(rows)
    mapped = columns.forward(rows)[0]
    reaches = np.abs(mapped).max(axis=1)
    mapped = mapped[reaches <= max(_GROSS, np.quantile(reaches, 0.98, method="higher"))]
    validation, training = np.split(mapped, [len(mapped) // 5])
    return columns, training, validation


def robust_mean(log_densities: Floats) -> float:
    """A mean with its lowest twentieth clipped: the outliers to be found must not choose the model."""
    return float(np.maximum(log_densities, np.quantile(log_densities, 0.05)).mean())
