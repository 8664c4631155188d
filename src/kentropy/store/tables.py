"""Tidy tables on disk: CSV at full precision, and Markdown and LaTeX for a paper."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from kentropy.store.latex_tables import Column, latex_table, number_cell, text_cell
from kentropy.store.provenance import write_text

_PAPER_DIGITS = 6
# Earlier versions of pandas lose a float's last bit unless told not to, and later ones object to being told.
_IS_OLD_PANDAS = [int(part) for part in pd.__version__.split(".")[:2]] < [3, 1]
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}
_MARKDOWN_MARKUP = re.compile(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])")


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """In the format that the suffix names: .csv, .md or .tex."""
    render = {".csv": _csv, ".md": _markdown, ".tex": _latex}[Path(path).suffix]
    write_text(path, render(table))


def read_tables(paths: Iterable[str | Path]) -> dict[str, pd.DataFrame]:
    """Tables by name. Only an empty cell is missing."""
    return {Path(path).stem: _read(path) for path in paths}


def _read(path: str | Path) -> pd.DataFrame:
    try:
        return pd.read_csv(
            path, keep_default_na=False, na_values=[""], dtype={"dataset": str}, **_EXACT_FLOATS
        )
    except pd.errors.EmptyDataError:
        return pd.DataFrame()


def _csv(table: pd.DataFrame) -> str:
    return table.to_csv(index=False, lineterminator="\n")


def _markdown(table: pd.DataFrame) -> str:
    header, *body = ([_MARKDOWN_MARKUP.sub(r"\\\g<0>", cell) for cell in row] for row in _cells(table))
    rule = ["--:" if side == "r" else ":--" for side in _alignment(table)]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *body])


def _latex(table: pd.DataFrame) -> str:
    sides = _alignment(table)
    # The opening columns of text say which row this is.
    labels = max(1, len(sides) - len(sides.lstrip("l")))
    columns = []
    for at, (heading, *texts) in enumerate(zip(*_cells(table), strict=True)):
        is_numeric = sides[at] == "r" and table.dtypes.iloc[at].kind != "b"
        cells = [number_cell(text) if is_numeric and text else text_cell(text) for text in texts]
        columns.append(Column(heading.replace("_", " "), cells, is_numeric, is_label=at < labels))
    return latex_table(columns)


def _alignment(table: pd.DataFrame) -> str:
    return "".join("r" if pd.api.types.is_numeric_dtype(dtype) else "l" for dtype in table.dtypes)


def _cells(table: pd.DataFrame) -> list[list[str]]:
    return [[_cell(value) for value in row] for row in [table.columns, *table.itertuples(index=False)]]


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.{_PAPER_DIGITS}g}" if isinstance(value, float) else " ".join(str(value).split())
