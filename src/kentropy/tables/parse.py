"""Reads a column's cells as numbers, dates, vectors or labels, and names the cell that does not fit."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from numbers import Real
from types import NoneType

import numpy as np

from kentropy.runtime.arrays import Floats, Indices, Mask
from kentropy.runtime.errors import InputError
from kentropy.tables.cells import Cells, Held, LazyText, as_strings, as_text, factorise, parse_plain
from kentropy.tables.dates import ORDERS, native_days, parse_dates, parse_iso
from kentropy.tables.names import fold, fold_all
from kentropy.tables.numbers import (
    BLANKS,
    NO_NUMBER,
    evident_mark,
    parse_numbers,
    possible_marks,
)
from kentropy.tables.table import Table

_SAMPLE = 50
# With no more distinct values than this, a column of 1, 2, 3 and "4+" is a set of labels.
_FEW_LABELS = 20


@dataclass(frozen=True)
class Spelling:
    """How a column has shown that it writes numbers and dates, in a file with that separator.

    It settles what further rows leave in doubt. Their own evidence comes first: files are saved differently.
    """

    mark: str | None = None
    order: str | None = None
    separator: str | None = None


class Column:
    """One column of a table. Each reading gives NaN, or the code -1, for a blank."""

    def __init__(self, table: Table, name: str, spelling: Spelling | None = None) -> None:
        self.table, self.name, self.cells = table, name, table.column(name)
        self._missing = {fold(text) for text in table.options.missing}
        self.spelling = spelling or Spelling()

    @cached_property
    def _text(self) -> Cells:
        return as_text(self.cells)

    @cached_property
    def sample(self) -> list[str]:
        """Distinct texts from all along the column, without blanks."""
        picked = as_strings(self.cells[:: max(1, len(self.cells) // _SAMPLE)])
        texts = self._without_blanks(list(dict.fromkeys(picked)))
        if len(texts) < 10 and len(picked) < len(self.cells):
            texts = self._without_blanks(self._distinct[0][:_SAMPLE])
        return texts

    @property
    def _trial(self) -> list[str]:
        return self.sample[:: max(1, len(self.sample) // 12)]

    def hardly_repeats(self) -> bool:
        """Whether a long column's texts nearly all differ, which spares folding each of them."""
        rows = len(self.cells)
        if rows < 20_000:
            return False
        if len(self.sample) < _SAMPLE // 2:
            return False
        # If every text came twice, a sample of this size would hold 128 repeats.
        sample = self.cells[np.random.default_rng(0).choice(rows, int(16 * rows**0.5), replace=False)]
        return len(sample) - len(set(as_strings(sample))) < 40

    @cached_property
    def _distinct(self) -> tuple[list[str], Indices]:
        return (
            self.cells.distinct() if isinstance(self.cells, LazyText) else factorise(as_strings(self.cells))
        )

    def _without_blanks(self, texts: list[str]) -> list[str]:
        blanks = NO_NUMBER | self._missing
        return [text for text, folded in zip(texts, fold_all(texts), strict=True) if folded not in blanks]

    def labels(self) -> tuple[list[str], Indices]:
        """The distinct labels, folded, in order of first appearance, and each row's place among them."""
        texts, codes = self._distinct
        folded = [text.rstrip(".") or text for text in fold_all(texts)]
        blanks = BLANKS | self._missing
        # Beside EU and SA, NA is a place.
        if sum(map(bool, texts)) > 2 and all(len(text) == 2 and text.isupper() for text in texts if text):
            blanks -= {"na"} - self._missing
        if len(different := set(folded)) == len(folded) and blanks.isdisjoint(different):
            return folded, codes.astype(np.intp)
        places = {label: None for label in folded if label not in blanks}
        numbered = {label: place for place, label in enumerate(places)}
        return list(numbered), np.array([numbered.get(label, -1) for label in folded], dtype=np.intp)[codes]

    def vectors(self) -> Floats | None:
        """The rows of a column whose cells are lists of numbers, all of one length."""
        if self.cells.dtype.kind != "O":
            return None
        first = next((cell for cell in self.cells if cell is not None), None)
        if not isinstance(first, list | tuple | np.ndarray) or not any(
            isinstance(item, Real) for item in first
        ):
            return None
        blank = np.full(len(first), np.nan)
        try:
            values = np.array([blank if cell is None else cell for cell in self.cells], dtype=float)
        except (ValueError, TypeError):
            return None
        values[np.isnan(values).any(axis=1)] = np.nan
        return self._finite(values)

    def numbers(self, required: bool = False) -> Floats | None:
        """None if the column is not one of numbers, unless they are `required`."""
        kind = self.cells.dtype.kind
        if (native := self._native_numbers()) is not None:
            return self._without_missing(np.array(native, float, copy=bool(self._missing) or None))
        if not required and (kind in "bMm" or not _mostly([_is_number(text) for text in self._trial])):
            return None
        self.spelling = Spelling(mark=self._decimal_mark(), separator=self.table.separator)
        cells, mark = self.cells, self.mark
        values = cells.plain_numbers(mark) if isinstance(cells, LazyText) else parse_plain(self._text, mark)
        if values is None:
            values = self._spread(parse_numbers(self._distinct[0], mark), "a number", required)
        return None if values is None else self._without_missing(values)

    def _native_numbers(self) -> Held | None:
        """The cells, if none needs parsing. A workbook's blank is ""."""
        cells = self.cells
        if cells.dtype.kind != "O":
            return cells if cells.dtype.kind in "iuf" else None
        if any(isinstance(cell, str) and cell for cell in cells[:1]):
            return None
        types = set(map(type, cells))
        if {str} < types <= {int, float, str}:
            cells = np.where(cells == "", np.array(None), cells[:])
            types = set(map(type, cells))
        return cells if types <= {int, float, Decimal, NoneType} else None

    def dates(self, required: bool = False) -> Floats | None:
        """Days, or None if the column is not one of dates, unless they are `required`."""
        if self.cells.dtype.kind in "Mm":
            return native_days(self.cells[:])
        fits = np.any([~np.isnan(parse_dates(self._trial, order)) for order in ORDERS], axis=0)
        if not required and not _mostly(fits.tolist()):
            return None
        if not self._missing and (days := parse_iso(self._text)) is not None:
            return days
        texts = self._distinct[0]
        self.spelling = Spelling(order=self.table.options.dates or self._date_order(texts))
        return self._spread(parse_dates(texts, self.spelling.order or "day-first"), "a date", required)

    @property
    def mark(self) -> str:
        return self.spelling.mark or "."

    def _decimal_mark(self) -> str | None:
        """By the option, the column's own evidence, or that of the others. 1,234 alone is never guessed."""
        table = self.table
        mark = table.options.decimal or evident_mark(self.sample)
        marked = (text for text in self.sample if ("," in text or "." in text) and possible_marks(text))
        mark = mark or (self.spelling.mark if self.spelling.separator == table.separator else None)
        if mark or (doubtful := next(marked, None)) is None:
            return mark
        if table.separator == "," and "," not in doubtful:
            return "."
        others = (cell for cells in table.columns[:50] for cell in cells[:200] if isinstance(cell, str))
        mark = evident_mark(self._distinct[0][:10_000]) or evident_mark(others)
        if mark is None and (table.separator == ";" or (table.separator == "\t" and "," in doubtful)):
            raise InputError(
                f"{self._place(self._text == doubtful)} could be a decimal or a number of thousands. "
                "Name the decimal mark: --decimal . or --decimal ,"
            )
        return mark or "."

    def _date_order(self, texts: list[str]) -> str | None:
        unsettled = [text for text in texts if not text[:4].isdigit()]
        day_first, month_first = (parse_dates(unsettled, order) for order in ORDERS)
        lead = np.isnan(month_first).sum() - np.isnan(day_first).sum()
        differing = np.flatnonzero(np.abs(day_first - month_first) > 0)
        if lead == 0 and len(differing) and self.spelling.order is None:
            raise InputError(
                f"{self._place(self._text == unsettled[differing[0]])} could be day or month first. "
                "Say which: --dates day-first or --dates month-first"
            )
        return self.spelling.order if lead == 0 else "month-first" if lead < 0 else "day-first"

    def _spread(self, parsed: Floats, what: str, required: bool) -> Floats | None:
        """From distinct texts to rows. A few texts that do not parse are typing slips; more are labels."""
        texts, codes = self._distinct
        unparsed = {texts[place]: place for place in np.flatnonzero(np.isnan(parsed))}
        strays = [unparsed[text] for text in self._without_blanks(list(unparsed))]
        if not strays:
            return parsed[codes]
        astray = np.isin(codes, strays)
        count, fitting = astray.sum(), np.count_nonzero(~np.isnan(parsed[codes]))
        recurring_label = len(texts) <= _FEW_LABELS and count > 2 * len(strays)
        if required or (not recurring_label and (9 * count <= fitting or (count == 1 and fitting > 3))):
            raise InputError(
                f"{self._place(astray)} is not {what} like the rest. Correct it, count it as blank with "
                "--missing, or leave the column out with --ignore"
                + ". If that row holds units, add --header-rows 2"
                * bool(astray[0] and self.table.separator)
            )
        return None

    def _without_missing(self, values: Floats) -> Floats:
        for text in self._missing:
            code = float(text) if text.lstrip("+-") == "inf" else parse_numbers([text], self.mark)[0]
            values[values == code] = np.nan
        return self._finite(values)

    def _finite(self, values: Floats) -> Floats:
        if np.isinf(values).any():
            infinite = np.asarray(np.isinf(values).reshape(len(values), -1).any(axis=1))
            raise InputError(f"{self._place(infinite)} is infinite. Correct it, or add --missing inf")
        return values

    def _place(self, rows: Mask) -> str:
        row = int(rows.argmax())
        cell = as_text(self.cells[row : row + 1])[0]
        return f"{cell[:60]!r} in column {self.name!r}, {self.table.place(row)},"


def _is_number(text: str) -> bool:
    return bool(possible_marks(text)) or fold(text).lstrip("+-") in ("inf", "infinity")


def _mostly(fits: list[bool]) -> bool:
    return 2 * sum(fits) >= len(fits) > 0
