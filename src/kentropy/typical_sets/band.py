"""The typical-set test: a band of -(1/d) log p, set from rows that the density has not seen."""

import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaincinv

from kentropy.runtime.arrays import Floats, Mask
from kentropy.runtime.errors import InputError
from kentropy.tables.encode import Encoding, features
from kentropy.tables.frames import as_table, is_frame
from kentropy.tables.table import Table
from kentropy.typical_sets.fitting import fit_with_held_out

# A band is broad when it is wider than that of a Gaussian with this many coordinates.
_BROAD_BELOW_DIMENSION = 20


def rows_needed(coverage: float) -> int:
    """The fewest held-out rows that can bound both tails of a band with this coverage."""
    if not (isinstance(coverage, float | np.floating) and 0 < coverage < 1):
        raise InputError(f"coverage must lie strictly between 0 and 1, such as 0.9, not {coverage!r}")
    return math.ceil(2 / (1 - coverage) - 1e-9) - 1


def gaussian_band_width(dimension: int, coverage: float) -> float:
    """The width of the band of any Gaussian: its -log p is a constant plus a Gamma(d/2) variable."""
    low, high = gammaincinv(dimension / 2, [(1 - coverage) / 2, (1 + coverage) / 2])
    return float(high - low) / dimension


def log_density_function(density: Any) -> Callable[[Any], ArrayLike]:
    """The log-density method of a scikit-learn, SciPy or similar model, or `density` if it is a function."""
    for name in ("score_samples", "logpdf", "logpmf", "log_prob"):
        if hasattr(density, name):
            return getattr(density, name)
    if callable(density):
        return density
    raise InputError(
        "density must be a function from rows to log-densities, or have a score_samples, logpdf, logpmf or "
        f"log_prob method; a {type(density).__name__} is neither"
    )


class TypicalSet:
    """The rows whose rate, -(1/d) log p(x) in nats, lies between `lower` and `upper`.

    The limits are order statistics of the held-out rates (the 5th and 95th percentiles by default), so a new
    row from the same source falls outside with probability at most `1 - coverage`, however poor the density.
    Methods take rows if the set was made from a density, and log-densities otherwise.
    """

    def __init__(self, log_densities: ArrayLike, *, dimension: int = 1, coverage: float = 0.9) -> None:
        """From the natural log-densities of held-out rows that have `dimension` coordinates each."""
        if not (isinstance(dimension, int | np.integer) and dimension >= 1):
            raise InputError(f"dimension must be a positive whole number, not {dimension!r}")
        self.dimension, self.coverage = int(dimension), coverage
        self.density: Any = None
        self.encoding: Encoding | None = None
        self._names: list[str] = []
        self.held_out_rates = np.sort(-_checked(log_densities) / dimension)
        count, needed = len(self.held_out_rates), rows_needed(coverage)
        if count < needed:
            raise InputError(f"a band with coverage {coverage:g} needs {needed} held-out rows, not {count}")
        rank = max(1, math.floor((count + 1) * (1 - coverage) / 2 + 1e-9))
        self.lower, self.upper = float(self.held_out_rates[rank - 1]), float(self.held_out_rates[-rank])
        if self.upper == math.inf:
            impossible = np.isinf(self.held_out_rates).sum()
            raise InputError(f"the density is zero at {impossible} of {count} held-out rows: it does not fit")
        self.median = float(np.median(self.held_out_rates))

    @classmethod
    def from_density(cls, density: Any, held_out: Any, *, coverage: float = 0.9) -> Self:
        """From any fitted density (see `log_density_function`) and rows that it was not fitted on."""
        dimension = math.prod(getattr(held_out, "shape", None) or _shape(held_out)) // max(len(held_out), 1)
        typical = cls(_evaluate(density, held_out), dimension=max(dimension, 1), coverage=coverage)
        typical.density = density
        return typical

    @classmethod
    def fit(cls, X: Any, *, model: str = "mixture", coverage: float = 0.9, seed: int = 0) -> Self:
        """Fit a density to 70% of the rows of X, and set the band from the others.

        The "mixture" is scikit-learn's, with up to 32 full covariances that are shrunk towards the pooled
        one; a fifth of the rows chooses their number and smoothing. The "flow" is a whitening and six affine
        coupling layers, trained by Adam and stopped early. Its `density.forward(X)` gives the latent rows and
        the exact log-Jacobian, and `density.inverse` undoes it.

        A frame is encoded as the command encodes a table. The density is then of `encoding.transform(frame)`.
        """
        table = as_table(X) if is_frame(X) else None
        rows, encoding = (X, None) if table is None else features(table)
        density, held_out = fit_with_held_out(rows, model, rows_needed(coverage), seed)
        typical = cls.from_density(density, held_out, coverage=coverage)
        typical.encoding, typical._names = encoding, table.names if table else []
        return typical

    @property
    def entropy_rate(self) -> float:
        """The mean held-out rate, which estimates H/d from above."""
        return float(self.held_out_rates.mean())

    @property
    def epsilon(self) -> float:
        """Half the width of the band."""
        return (self.upper - self.lower) / 2

    @property
    def spread(self) -> float:
        """The band's width over that of a Gaussian of the same dimension. It does not depend on units."""
        return 2 * self.epsilon / gaussian_band_width(self.dimension, self.coverage)

    @property
    def concentrated(self) -> bool:
        """Whether the band is narrow enough for its rows to be about equally likely, per coordinate.

        By convention it is as narrow as a 20-dimensional Gaussian's: `epsilon` ≤ 0.26 at a coverage of 0.9.
        """
        return 2 * self.epsilon <= gaussian_band_width(_BROAD_BELOW_DIMENSION, self.coverage)

    def rates(self, X: Any) -> Floats:
        """-(1/d) log p of each row."""
        if self.encoding is not None:
            return -table_log_densities(self.density, self.encoding, self._as_table(X)) / self.dimension
        return -(_checked(X) if self.density is None else _evaluate(self.density, X)) / self.dimension

    def _as_table(self, X: Any) -> Table:
        """Plain rows are taken to have the columns of the frame that was fitted."""
        if is_frame(X):
            return as_table(X)
        cells = np.asarray(X, dtype=None if isinstance(X, np.ndarray) else object)
        cells = cells[:, None] if cells.ndim == 1 else cells
        if cells.shape[1:] != (len(self._names),):
            raise InputError(
                f"X has shape {cells.shape}, but the fitted frame had {len(self._names)} columns"
            )
        return Table(self._names, list(cells.T))

    def contains(self, X: Any) -> Mask:
        """Whether each row is typical."""
        rates = self.rates(X)
        return (rates >= self.lower) & (rates <= self.upper)

    def verdicts(self, X: Any) -> NDArray[np.str_]:
        """For each row: "typical", "too likely" or "too unlikely"."""
        rates = self.rates(X)
        return np.array(["too likely", "typical", "too unlikely"])[
            1 * (rates >= self.lower) + (rates > self.upper)
        ]

    def atypicality(self, X: Any) -> Floats:
        """A score for ranking: 0 at the median rate, 1 at either limit of the band, more outside it."""
        offsets = self.rates(X) - self.median
        reaches = np.where(offsets > 0, self.upper - self.median, self.median - self.lower)
        with np.errstate(divide="ignore"):
            return np.divide(np.abs(offsets), reaches, out=np.zeros_like(offsets), where=offsets != 0)

    def p_values(self, X: Any) -> Floats:
        """Two-sided p-values from each row's rank among the held-out rows."""
        rates, count = self.rates(X), len(self.held_out_rates)
        at_most = np.searchsorted(self.held_out_rates, rates, side="right")
        at_least = count - np.searchsorted(self.held_out_rates, rates, side="left")
        return np.minimum(1.0, 2 * (np.minimum(at_most, at_least) + 1) / (count + 1))

    def __repr__(self) -> str:
        return (
            f"<TypicalSet: {self.coverage:.4g} of rows have rates from {self.lower:.4g} to {self.upper:.4g}; "
            f"{self.spread:.2g} times a Gaussian's width, {'concentrated' if self.concentrated else 'broad'}>"
        )


def table_log_densities(density: Any, encoding: Encoding, table: Table) -> Floats:
    """A new label lies amid the known ones and a constant has no coordinate, so the density sees neither."""
    log_densities = density.score_samples(encoding.transform(table))
    for rows in encoding.unseen(table).values():
        log_densities[rows] = -np.inf
    return log_densities


def _shape(rows: Any) -> tuple[int, ...]:
    """Objects that do not form an array, such as sequences of several lengths, count as one coordinate."""
    return np.asarray(rows, dtype=object).shape


def _evaluate(density: Any, rows: Any) -> Floats:
    values = _checked(log_density_function(density)(rows))
    if len(values) != len(rows):
        raise InputError(f"the density gave {len(values)} log-densities for {len(rows)} rows")
    return values


def _checked(log_densities: ArrayLike) -> Floats:
    values = np.atleast_1d(np.asarray(log_densities, dtype=float).squeeze())
    if values.ndim != 1:
        raise InputError(f"expected one log-density for each row, not an array of shape {values.shape}")
    bad = np.flatnonzero(~(values < np.inf))
    if len(bad):
        raise InputError(f"the log-density of row {bad[0]} is {values[bad[0]]}")
    return values
