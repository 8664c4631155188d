"""Choosing a table's rows, averaging their repeats, and rounding what comes out."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kentropy.runtime.errors import InputError
from kentropy.studies.intervals import mean_and_interval

_MOST_LISTED = 12
# The powers of ten that are written out in full.
_PLAIN_EXPONENTS = range(-4, 7)


def check_columns(table: pd.DataFrame, columns: Iterable[str]) -> None:
    if unknown := [column for column in columns if column not in table]:
        raise InputError(f"the table has no column {unknown[0]!r}. It has: {', '.join(table)}.")


def chosen_rows(table: pd.DataFrame, where: Iterable[tuple[str, Any]]) -> pd.DataFrame:
    """Those in which each column has its value, or one of a list of values. Every value has to occur."""
    for column, wanted in where:
        check_columns(table, [column])
        keep = np.zeros(len(table), dtype=bool)
        for value in wanted if isinstance(wanted, list) else [wanted]:
            if not (found := matches(table[column], value)).any():
                present = ", ".join(map(str, table[column].unique()[:_MOST_LISTED]))
                raise InputError(f"no row has {column} = {value}. Those left have: {present}.")
            keep |= found
        table = table[keep]
    return table


def matches(column: pd.Series, value: Any) -> Any:
    if value is None or value == "":
        return column.isna().to_numpy()
    if column.dtype.kind in "iuf":
        return np.isclose(column, pd.to_numeric(value, errors="coerce"), 1e-12, 0)
    return (column.astype(str) == str(value)).to_numpy()


def mean_and_reach(rows: pd.DataFrame, column: str, over: Sequence[str]) -> tuple[float, float]:
    """The mean, and half the width of its 95% interval, which is NaN without repeats.

    The repeats are the values of the first column of `over` that varies. Seeds within a draw share its data,
    so they are averaged first.
    """
    repeats = [name for name in over if name in rows and rows[name].nunique() > 1]
    if len(rows) > 1 and (not repeats or rows.duplicated(repeats).any()):
        one = rows[rows.duplicated(repeats, keep=False)] if repeats else rows
        one = next(iter(one.groupby(repeats)))[1] if repeats else one
        differing = [name for name in one if name != column and one[name].nunique(dropna=False) > 1]
        raise InputError(
            f"rows that are not repeats would be averaged: they differ in {', '.join(differing[:4])}. "
            "Choose among them, or name the column in `over`"
        )
    if rows[column].isna().any():
        # A mean of the repeats that did not fail would flatter the method.
        return math.nan, math.nan
    means = rows.groupby(repeats[0])[column].mean() if repeats else rows[column]
    with np.errstate(invalid="ignore"):
        mean, low, _ = mean_and_interval(means.astype(float).groupby(lambda _: 0), "mean", "").iloc[0]
        return mean, mean - low


def rounded(value: float, reach: float, how: Mapping[str, Any]) -> tuple[str, str]:
    """Both to the value's last place, which `decimals` or else `digits` sets. A NaN `reach` gives ""."""
    if how.get("percent"):
        value, reach = 100 * value, 100 * reach
    if not math.isfinite(value):
        return str(value), ""
    scientific = f"{value:.{how.get('digits', 3) - 1}e}"
    exponent = int(scientific.partition("e")[2])
    if "decimals" not in how and exponent not in _PLAIN_EXPONENTS:
        return scientific, "" if math.isnan(reach) else f"{reach:.1e}"
    places = how.get("decimals", how.get("digits", 3) - 1 - exponent)
    shown = f"{round(float(value), places):z.{max(places, 0)}f}"
    return shown, "" if math.isnan(reach) else f"{round(float(reach), places):.{max(places, 0)}f}"


def is_rounding_given(how: Mapping[str, Any]) -> bool:
    return "digits" in how or "decimals" in how or bool(how.get("percent"))
