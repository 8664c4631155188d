"""Counts and moments of a column, which add up over the pieces of a table that is never held whole."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from kentropy.runtime.arrays import Floats


@dataclass(frozen=True)
class Census:
    """`blanks` are counted, and so are the cells that `mean` and `squares`, the sum of (x − mean)², cover."""

    blanks: int = 0
    count: int = 0
    mean: Floats = field(default_factory=lambda: np.zeros(1))
    squares: float = 0.0

    @classmethod
    def of(cls, values: Floats) -> Self:
        """Of numbers or vectors, with NaN for a blank."""
        rows = values.reshape(len(values), -1)
        blank = np.isnan(rows[:, 0])
        filled = rows[~blank] if blank.any() else rows
        with np.errstate(all="ignore"):
            mean = filled.mean(axis=0)
            return cls(int(blank.sum()), len(filled), mean, float(np.square(filled - mean).sum()))

    def __add__(self, other: Self) -> Self:
        count, blanks = self.count + other.count, self.blanks + other.blanks
        if not (self.count and other.count and self.mean.shape == other.mean.shape):
            fuller = self if self.count else other
            return type(self)(blanks, fuller.count, fuller.mean, fuller.squares)
        with np.errstate(all="ignore"):
            step, share = other.mean - self.mean, other.count / count
            between = float(np.square(step).sum()) * self.count * share
            return type(self)(blanks, count, self.mean + share * step, self.squares + other.squares + between)

    def spread(self, rows: int) -> float | None:
        """The standard deviation, if the moments cover a column of so many rows and stayed within range."""
        is_whole = self.count + self.blanks == rows and 1e-280 < self.squares < math.inf
        return math.sqrt(self.squares / self.count) if is_whole else None
