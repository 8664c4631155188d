"""Checks on users' arguments. Each error names the value and where it is."""

from numbers import Integral
from typing import Any

import numpy as np

from kentropy.runtime.arrays import Floats, Indices, Mask
from kentropy.runtime.errors import InputError


def refuse_where(wrong: Mask, values: Any, name: str, reason: str) -> None:
    """Raise an InputError about the first entry of `values` that is `wrong`."""
    if wrong.any():
        place = np.unravel_index(wrong.argmax(), wrong.shape)
        raise InputError(f"{name}[{', '.join(map(str, place))}] is {values[place]}: {reason}")


def as_array(values: Any, name: str) -> Any:
    try:
        return np.asarray(values)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length") from None


def as_real(values: Any, name: str) -> Any:
    """An array of truth values, integers or floats, which may be the user's own."""
    if np.ma.isMaskedArray(values):
        refuse_where(np.ma.getmaskarray(values), values, name, "masked values cannot be measured")
    try:
        given = np.asarray(values)
        if given.dtype.kind == "c":
            raise TypeError("they are complex")
        return given if given.dtype.kind in "biuf" else given.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from None


def check_numbers(values: Any, name: str, infinite: bool = False) -> Floats:
    """A new C-ordered float64 array with no NaN, no negative zero and, unless allowed, no infinity."""
    numbers = np.asarray(np.add(as_real(values, name), 0.0, dtype=float, order="C"))
    wrong = np.isnan(numbers) if infinite else ~np.isfinite(numbers)
    refuse_where(
        wrong, numbers, name, "NaN is not allowed" if infinite else "NaN and infinity are not allowed"
    )
    return numbers


def check_per_row(values: Any, rows: int, name: str) -> Floats:
    """One finite number for each row."""
    numbers = check_numbers(values, name)
    if numbers.shape != (rows,):
        raise InputError(
            f"{name} must hold one number for each of the {rows} rows, but has shape {numbers.shape}"
        )
    return numbers


def check_weights(weights: Any, rows: int, name: str = "weights") -> Floats:
    """Weights scaled to sum to 1; equal ones for None."""
    if weights is None:
        return np.full(rows, 1 / rows)
    numbers = check_per_row(weights, rows, name)
    refuse_where(numbers < 0, numbers, name, "weights cannot be negative")
    if not numbers.any():
        raise InputError(f"{name} is all zero: at least one weight must be positive")
    numbers /= numbers.max()
    return numbers / numbers.sum()


def check_count(n: Any, rows: int, name: str = "n") -> int:
    """How many rows to choose."""
    if isinstance(n, bool) or not isinstance(n, Integral) or not 1 <= int(n) <= rows:
        raise InputError(f"{name} must be a whole number from 1 to the {rows} rows, not {n!r}")
    return int(n)


def check_rows(rows: Any, count: int, name: str) -> Indices:
    """Row numbers below `count`."""
    given = as_array(sorted(rows) if isinstance(rows, set | frozenset) else rows, name)
    if given.ndim == 2 and given.shape[1] == 1:
        given = given[:, 0]
    if given.ndim != 1 or given.dtype.kind not in "iuf":
        raise InputError(
            f"{name} must be a list of row numbers, but has shape {given.shape} and type {given.dtype}"
        )
    wrong = ~((given >= 0) & (given < count) & (given == np.floor(given)))
    refuse_where(wrong, given, name, f"row numbers are whole and run from 0 to {count - 1}")
    return given.astype(np.intp)
