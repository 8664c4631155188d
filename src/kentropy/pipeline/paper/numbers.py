"""The named values of `paper.numbers`, as LaTeX macros."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from kentropy.pipeline.paper.addresses import parse_cells
from kentropy.pipeline.paper.quantities import (
    check_columns,
    chosen_rows,
    is_rounding_given,
    mean_and_reach,
    rounded,
)
from kentropy.runtime.errors import InputError
from kentropy.store.latex_text import latex_number, latex_text

_RELATIONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
# A number that needs no more digits than this, such as a scale, is quoted as it is.
_EXACT_DIGITS = 4


def macro(name: str, number: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> str:
    """One line of numbers.tex. A value from the config has been put in `number` as `given`."""
    if "given" not in number:
        body = _from_cells(number, tables)
    else:
        values = number["given"] if isinstance(number["given"], list) else [number["given"]]
        if "summary" in number:
            body = _summarised(pd.DataFrame({"value": values}), "value", number)
        else:
            *others, last = (_typeset(value, number, exact_digits=12) for value in values)
            body = f"{', '.join(others)} and {last}" if others else last
    return rf"\newcommand{{\{name}}}{{{body}}}"


def _from_cells(number: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> str:
    cells = parse_cells(number["value"])
    rows = chosen_rows(tables[cells.table], cells.where)
    check_columns(rows, [cells.column])
    if rows.empty or rows[cells.column].isna().any():
        raise InputError(f"{number['value']} has {'no cells' if rows.empty else 'a blank cell'}")
    if cells.test:
        _check_numeric(rows[cells.column])
        relation, bound = cells.test
        rows = rows.assign(**{cells.column: getattr(rows[cells.column], _RELATIONS[relation])(bound)})
    return _summarised(rows, cells.column, number)


def _summarised(rows: pd.DataFrame, column: str, number: Mapping[str, Any]) -> str:
    values, summary = rows[column], number.get("summary")
    if values.dtype.kind == "b":
        values = values.astype(int)
    if summary is None:
        if values.nunique() > 1:
            raise InputError(f"its {len(values)} cells differ. Choose one row, or give a `summary`")
        return _typeset(values.iloc[0], number)
    if summary != "count":
        _check_numeric(values)
    if summary != "interval":
        return _typeset(values.agg(summary), number)
    mean, reach = mean_and_reach(rows, column, number["over"])
    if math.isnan(reach):
        raise InputError(f"an interval needs finite values for two or more of {' or '.join(number['over'])}")
    return _math(*rounded(mean, reach, number), number)


def _check_numeric(values: pd.Series) -> None:
    if values.dtype.kind not in "biuf":
        raise InputError(f"{values.name} holds text, not numbers")


def _typeset(value: Any, number: Mapping[str, Any], exact_digits: int = _EXACT_DIGITS) -> str:
    if isinstance(value, str):
        return latex_text(" ".join(value.split()))
    exact = f"{value:.0f}" if float(value).is_integer() and abs(value) < 1e15 else f"{value:.{exact_digits}g}"
    if not is_rounding_given(number) and math.isclose(float(exact), value, rel_tol=1e-11):
        return _math(exact, "", number)
    return _math(*rounded(value, math.nan, number), number)


def _math(printed: str, reach: str, number: Mapping[str, Any]) -> str:
    latex = latex_number(printed) + (rf" \pm {latex_number(reach)}" if reach else "")
    return rf"\ensuremath{{{latex}}}" + (r"\%" if number.get("percent") else "")
