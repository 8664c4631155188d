"""Lays a table out in LaTeX so that it fits whatever page it is put on.

A short table is a `tabular`, shrunk if it is wider than the line. A long one is a `longtable` in the largest
type that fits. Long text wraps, and columns that no type size would fit go on in a table below.
"""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kentropy.store.latex_text import latex_number, latex_text

# Widths are in ems, so that they hold at any type size.
_GAP, _WRAP_ABOVE, _LEAST_WRAPPED, _USUAL_WRAPPED = 0.9, 14.0, 8.0, 16.0
# The widest that the smallest type fits on an article's page, and that is still readable across a full page.
_WIDEST_LONG, _WIDEST_SHORT = 48.0, 72.0
_MOST_LINES = 36
_SMALLER_TYPE = ("small", "footnotesize", "scriptsize", "tiny")
_CHARACTER_WIDTHS = {
    character: width
    for characters, width in {
        "il.,:;!'": 0.3,
        " fjrst()-": 0.4,
        "cez": 0.45,
        "ago0123456789_{}": 0.5,
        "bdhknpquvxy": 0.56,
        "mMW@%": 1.0,
    }.items()
    for character in characters
}


class Cell(NamedTuple):
    latex: str
    width: float
    text: str = ""


def text_cell(text: str) -> Cell:
    latex = latex_text(text)
    return Cell(latex, _width(text) + 3 * latex.count(r"\texttt"), text)


def number_cell(printed: str, reach: str = "", *, bold: bool = False) -> Cell:
    """`printed` ± `reach`, both as Python prints them."""
    latex = latex_number(printed) + (rf" \pm {latex_number(reach)}" if reach else "")
    signs = 1.6 * (printed + reach).count("e") + 0.6 * printed.startswith("-") + 1.3 * bool(reach)
    width = _width(printed + reach) + signs
    return Cell(rf"{{\boldmath${latex}$}}", 1.15 * width) if bold else Cell(f"${latex}$", width)


def _width(text: str) -> float:
    """A little over its width in Computer Modern, the widest of the usual fonts."""
    return sum(_CHARACTER_WIDTHS.get(character, 0.8 if character.isascii() else 1.05) for character in text)


@dataclass
class Column:
    """Neighbours with the same `group` share it as a heading. A `label` column says which row this is."""

    heading: str
    cells: Sequence[Cell]
    is_numeric: bool
    group: str = ""
    is_label: bool = False

    @cached_property
    def wraps(self) -> bool:
        return not self.is_numeric and self._widest_cell > _WRAP_ABOVE

    @cached_property
    def heading_lines(self) -> list[str]:
        room = max(8, int(2.3 * min(self._widest_cell, _LEAST_WRAPPED)))
        return textwrap.wrap(self.heading, room, break_long_words=False, break_on_hyphens=False)

    @cached_property
    def width(self) -> float:
        """The least that it needs, with the gap beside it."""
        widths = [_LEAST_WRAPPED if self.wraps else self._widest_cell]
        return _GAP + max(widths + [text_cell(line).width for line in self.heading_lines])

    @cached_property
    def _widest_cell(self) -> float:
        return max((cell.width for cell in self.cells), default=0.0)


def latex_table(columns: Sequence[Column]) -> str:
    if not columns:
        return "% This table is empty.\n"
    heights = [
        [math.ceil(cell.width / _USUAL_WRAPPED) if column.wraps else 1 for cell in column.cells]
        for column in columns
    ]
    lines = sum(map(max, zip(*heights, strict=True)))
    parts = list(_side_by_side(columns, _WIDEST_SHORT))
    if len(parts) * lines <= _MOST_LINES:
        body = "\n\\par\\medskip\n".join(map(_short, parts))
        return f"% Needs the packages array, booktabs and graphicx.\n{body}\n"
    return "\n".join(
        [
            "% Needs the packages array, booktabs and longtable. Do not put it in a float.",
            r"\begingroup\let\restorecolumns\relax",
            r"\csname if@twocolumn\endcsname\onecolumn\let\restorecolumns\twocolumn\fi",
            *(_long(part, at == 0) for at, part in enumerate(_side_by_side(columns, _WIDEST_LONG))),
            "\\restorecolumns\\endgroup\n",
        ]
    )


def _side_by_side(columns: Sequence[Column], widest: float) -> Iterator[list[Column]]:
    """Runs of columns that fit, each after the first beginning with the labels again."""
    labels = [column for column in columns if column.is_label]
    while sum(column.width for column in labels) > 0.7 * widest:
        labels.pop()
    part: list[Column] = []
    for at, column in enumerate(columns):
        if at > len(labels) and sum(each.width for each in [*part, column]) > widest:
            yield part
            part = list(labels)
        part.append(column)
    yield part


def _short(columns: Sequence[Column]) -> str:
    return "\n".join(
        [
            rf"\begingroup\setlength\tabcolsep{{{_GAP / 2}em}}\sbox0{{%",
            rf"\begin{{tabular}}{{{_alignment(columns, f'{_USUAL_WRAPPED}em')}}}",
            *_head(columns),
            *_rows(columns),
            r"\bottomrule",
            r"\end{tabular}}%",
            r"\noindent\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi\endgroup",
        ]
    )


def _long(columns: Sequence[Column], is_first: bool) -> str:
    wrapped = sum(column.wraps for column in columns)
    fixed = sum(_GAP if column.wraps else column.width for column in columns)
    share = rf"\dimexpr(\linewidth-{fixed:.1f}em)/{wrapped}\relax"
    needed = sum(column.width for column in columns)
    caption = r"\ifdefined\longcaption\caption{\longcaption}\\\fi"
    return "\n".join(
        [
            r"\begingroup" + "".join(rf"\ifdim{needed:.1f}em>\linewidth\{size}\fi" for size in _SMALLER_TYPE),
            rf"\setlength\tabcolsep{{{_GAP / 2}em}}",
            rf"\begin{{longtable}}{{{_alignment(columns, share)}}}",
            *([caption, *_head(columns), r"\endfirsthead"] if is_first else []),
            *_head(columns),
            r"\endhead",
            r"\bottomrule",
            r"\endfoot",
            *_rows(columns),
            r"\end{longtable}\endgroup",
        ]
    )


def _alignment(columns: Sequence[Column], wrapped_width: str) -> str:
    wrapped = rf">{{\raggedright\arraybackslash\hspace{{0pt}}}}p{{{wrapped_width}}}"
    return "".join(wrapped if column.wraps else "r" if column.is_numeric else "l" for column in columns)


def _head(columns: Sequence[Column]) -> Iterator[str]:
    yield r"\toprule"
    if any(column.group for column in columns):
        starts = [at for at, column in enumerate(columns) if not at or column.group != columns[at - 1].group]
        spans = [(a, b, columns[a].group) for a, b in zip(starts, [*starts[1:], len(columns)], strict=True)]
        yield (
            " & ".join(rf"\multicolumn{{{b - a}}}{{c}}{{{latex_text(name)}}}" for a, b, name in spans)
            + r" \\"
        )
        yield "".join(rf"\cmidrule(lr){{{a + 1}-{b}}}" for a, b, name in spans if name)
    yield " & ".join(map(_heading, columns)) + r" \\"
    yield r"\midrule"


def _heading(column: Column) -> str:
    lines = r"\\".join(map(latex_text, column.heading_lines))
    if len(column.heading_lines) < 2:
        return lines
    return rf"\begin{{tabular}}[b]{{@{{}}{'r' if column.is_numeric else 'l'}@{{}}}}{lines}\end{{tabular}}"


def _rows(columns: Sequence[Column]) -> Iterator[str]:
    texts = [
        [latex_text(cell.text, breakable=True) if column.wraps else cell.latex for cell in column.cells]
        for column in columns
    ]
    return (" & ".join(row) + r" \\" for row in zip(*texts, strict=True))
