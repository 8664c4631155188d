"""The tables of `paper.tables`: chosen rows and columns, as mean ± interval, with the best in bold."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kentropy.figures.names import readable_name
from kentropy.pipeline.paper.quantities import (
    check_columns,
    chosen_rows,
    is_rounding_given,
    matches,
    mean_and_reach,
    rounded,
)
from kentropy.runtime.errors import InputError
from kentropy.store.latex_tables import Cell, Column, latex_table, number_cell, text_cell

Key = tuple[Any, ...]
# A cell's value and the reach of its interval, as printed.
Printed = tuple[str, str]

_BLANK = "–"
_MOST_CELLS = 20_000


def chosen_table(spec: Mapping[str, Any], table: pd.DataFrame, names: Mapping[str, str]) -> str:
    """workflow/schemas/paper.schema.yaml explains `spec`. Its `values` are each a mapping by now."""
    down, across = spec["rows"], [spec["columns"]] if "columns" in spec else []
    table = chosen_rows(table, spec["where"].items())
    check_columns(table, [*down, *across, *(value["column"] for value in spec["values"])])
    # A blank is a key like any other, but NaN does not equal itself.
    keys = table[down + across].astype(object).where(table[down + across].notna(), "")
    rows, groups = (_ordered(table, keys, columns, spec["where"]) for columns in (down, across))
    if len(rows) * len(groups) * len(spec["values"]) > _MOST_CELLS:
        raise InputError(f"it would have more than {_MOST_CELLS:,} cells. Choose rows with `where`")
    positions: dict[Key, list[int]] = {}
    for at, key in enumerate(keys.itertuples(index=False, name=None)):
        positions.setdefault(key, []).append(at)

    columns = list(_label_columns(down, rows, names))
    for value in spec["values"]:
        printed = {key: _printed(table.iloc[found], value, spec["over"]) for key, found in positions.items()}
        is_numeric = table[value["column"]].dtype.kind in "biuf"
        best = _best(printed, value["best"]) if "best" in value and is_numeric else set()
        cells = {key: _cell(each, is_numeric, key in best, names) for key, each in printed.items()}
        heading = value.get("heading", readable_name(value["column"], names))
        heading += " (%)" if value.get("percent") else ""
        for group in groups:
            shown = [cells.get(row + group, text_cell(_BLANK)) for row in rows]
            headings = (_label(group[0], names), heading) if group else (heading, "")
            columns.append(Column(headings[0], shown, is_numeric, group=headings[1]))
    return latex_table(columns)


def _ordered(
    table: pd.DataFrame, keys: pd.DataFrame, columns: Sequence[str], where: Mapping[str, Any]
) -> list[Key]:
    """Values come in the order that `where` lists them, or else as they first occur."""
    if not columns:
        return [()]
    ranks = []
    for column in columns:
        listed = where.get(column)
        if isinstance(listed, list):
            ranks.append(np.argmax([matches(table[column], value) for value in listed], axis=0))
        else:
            ranks.append(pd.factorize(keys[column])[0])
    ordered = keys[list(columns)].iloc[np.lexsort(ranks[::-1])]
    return list(dict.fromkeys(ordered.itertuples(index=False, name=None)))


def _label_columns(down: Sequence[str], rows: Sequence[Key], names: Mapping[str, str]) -> Iterator[Column]:
    for at, column in enumerate(down):
        is_numeric = all(type(row[at]) in (int, float) or row[at] == "" for row in rows)
        labels = [_label(row[at], names) for row in rows]
        cells = [
            number_cell(label) if is_numeric and label != _BLANK else text_cell(label) for label in labels
        ]
        yield Column(readable_name(column, names), cells, is_numeric, is_label=True)


def _label(key: Hashable, names: Mapping[str, str]) -> str:
    if isinstance(key, str):
        return readable_name(" ".join(key.split()), names) or _BLANK
    return f"{key:.6g}" if isinstance(key, float) else str(key)


def _printed(rows: pd.DataFrame, value: Mapping[str, Any], over: Sequence[str]) -> Printed:
    cells = rows[value["column"]]
    if cells.dtype.kind not in "biuf":
        if cells.nunique(dropna=False) > 1:
            raise InputError(f"{cells.name} holds different texts for one cell. Add a column to `rows`")
        return cells.fillna("").iloc[0], ""
    mean, reach = mean_and_reach(rows, value["column"], over)
    if math.isnan(mean):
        return "", ""
    if "low" in value:
        reach = _stored_reach(rows, mean, value)
    if cells.dtype.kind != "f" and cells.nunique() == 1 and not is_rounding_given(value):
        return str(int(mean)), ""
    return rounded(mean, reach if value["interval"] else math.nan, value)


def _stored_reach(rows: pd.DataFrame, mean: float, value: Mapping[str, Any]) -> float:
    """Of an interval that the study worked out. If it is lopsided, its longer side."""
    check_columns(rows, [value["low"], value["high"]])
    if len(rows) > 1:
        raise InputError("`low` and `high` need one row a cell")
    return max(mean - rows[value["low"]].iloc[0], rows[value["high"]].iloc[0] - mean)


def _best(printed: Mapping[Key, Printed], which: str) -> set[Key]:
    """Rivals differ in their last key alone. All that print alike share the win."""
    rivals: dict[Key, dict[Key, float]] = {}
    for key, (value, _) in printed.items():
        if value:
            rivals.setdefault(key[:-1], {})[key] = float(value)
    tops = {group: (min if which == "lowest" else max)(values.values()) for group, values in rivals.items()}
    return {key for group, values in rivals.items() for key in values if values[key] == tops[group]}


def _cell(printed: Printed, is_numeric: bool, is_best: bool, names: Mapping[str, str]) -> Cell:
    if is_numeric and printed[0]:
        return number_cell(*printed, bold=is_best)
    return text_cell(_label(printed[0], names))
