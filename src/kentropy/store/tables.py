"""Tidy tables on disk: CSV at full precision, and Markdown and LaTeX for a paper."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from kentropy.store.provenance import write_text

_PAPER_DIGITS = 6
# Earlier versions of pandas lose a float's last bit unless told not to, and later ones object to being told.
_IS_OLD_PANDAS = [int(part) for part in pd.__version__.split(".")[:2]] < [3, 1]
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}
_MARKDOWN_MARKUP = re.compile(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])")
_LATEX_COMMANDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}
_LATEX_SYMBOLS = {"ℓ": "ell", "τ": "tau", "ε": "varepsilon", "σ": "sigma", "→": "to", "∞": "infty"}
_LATEX_SYMBOLS |= {"≤": "le", "≥": "ge", "×": "times", "±": "pm", "‖": "|"}
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"\\{command}{{}}" for character, command in _LATEX_COMMANDS.items()}
    | {character: f"$\\{command}$" for character, command in _LATEX_SYMBOLS.items()}
    # After a line break, LaTeX would read a bracket or a star as an argument.
    | {"[": "{[}", "]": "{]}", "*": "{*}", "−": "$-$"}
)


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
    header, *body = (" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in _cells(table))
    opening = rf"\begin{{tabular}}{{{_alignment(table)}}}"
    return "\n".join([opening, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def _alignment(table: pd.DataFrame) -> str:
    return "".join("r" if pd.api.types.is_numeric_dtype(dtype) else "l" for dtype in table.dtypes)


def _cells(table: pd.DataFrame) -> list[list[str]]:
    return [[_cell(value) for value in row] for row in [table.columns, *table.itertuples(index=False)]]


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.{_PAPER_DIGITS}g}" if isinstance(value, float) else " ".join(str(value).split())
