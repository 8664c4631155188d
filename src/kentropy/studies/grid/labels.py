"""What the grid's columns are called in a figure, and which of them tell its panels apart."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd

from kentropy.figures.style import display_name, literal

_SYMBOLS = {"n": "$N$", "size": "$M$", "dimension": "$d$", "option_method": "solver"}


def scale_label(rows: pd.DataFrame) -> str:
    """What `grid_scale` means in these rows, which come from data sets that agree in that."""
    first = rows.iloc[0]
    if first.get("scale_meaning") == "power":
        return r"$\ell$ in $K^{1/\ell}$"
    return r"$\ell$ / default scale" if first.get("scale_unit") == "relative" else r"$\ell$"


def axis_label(column: str, rows: pd.DataFrame) -> str:
    if column == "grid_scale":
        return scale_label(rows)
    return _SYMBOLS.get(column, literal(column.replace("_", " ")))


def value_label(value: Any) -> str:
    if isinstance(value, str | bool | np.bool_):
        # A user's function goes by its own name, unless the config gives it another.
        name = display_name(value)
        return literal(str(value).rpartition(":")[2].replace("_", " ")) if ".py:" in name else name
    if 0 < value < 0.1 and value != float(f"{value:.3g}") and (1 / value).is_integer():
        return f"1/{1 / value:.0f}"
    return f"{value:.0f}" if 100 <= value < 1e6 else f"{value:.3g}"


def data_axes(table: pd.DataFrame) -> list[str]:
    """The columns of the values that the data sets sweep."""
    columns = list(table.columns)
    return columns[columns.index("family") + 1 : columns.index("draw")]


def method_axes(table: pd.DataFrame) -> list[str]:
    columns = list(table.columns)
    return columns[columns.index("method_family") + 1 :] if "method_family" in columns else []


def populations(table: pd.DataFrame, apart: Collection[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """A title and the rows for each data set, and within it for each value of the columns in `apart`."""
    for family, rows in table.groupby("family", sort=False):
        varying = [key for key in apart if key in ("grid_scale", "n") or rows[key].nunique(dropna=False) > 1]
        for _, part in rows.groupby(["scale_meaning", *varying], sort=False, dropna=False):
            yield ", ".join([display_name(family), *(setting(key, part) for key in varying)]), part


def setting(column: str, rows: pd.DataFrame) -> str:
    value = rows[column].iloc[0]
    return value_label(value) if column == "kernel" else f"{axis_label(column, rows)} = {value_label(value)}"
