"""Decides what each column is for, and stops where a wrong guess would pass unseen."""

import re

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.tables.dates import is_duration
from kentropy.tables.names import fold
from kentropy.tables.parse import Column
from kentropy.tables.uses import (
    CATEGORY,
    CONSTANT,
    DATE,
    DURATION,
    EMPTY,
    FREE_TEXT,
    ID,
    NUMBER,
    SPARSE,
    TICK_BOX,
    VECTOR,
    Constant,
    Labels,
    Quantity,
    Use,
)

_ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid|identifier)|id .*|row( ?(no|num|number|names?))?|index|idx|key|unnamed 0"
    r"|index level 0|(serial|record|case|account|phone|order|invoice) (no|nr|num|number)"
)
_CODE_NAME = re.compile(r"(.* )?(zip|zipcode|postcode|code|fips)")
_AXIS_NAME = re.compile(
    r"[txyz]|(.* )?(time|timestamp|ts|at|date|epoch|created|updated"
    r"|year|month|week|day|hour|age|step)s?( .*)?"
)
_FRACTION = re.compile(r"-?\d+[.,]\d*[1-9]\d*")
_LOOKED_AT = 1000
_TICKS = frozenset({"x", "y", "yes", "true", "1", "✓", "✔", "checked", "selected", "on"})
_SERIAL_NAME = re.compile(
    r"(.* )?(barcode|ean|upc|gtin|isbn|imei|ssn|sku|serial|phone|mobile|tel|account|ref)"
)
# Runs of nines, the least 16-bit integer, and the fill values of climate and raster files.
_MISSING_CODE = re.compile(r"-?9{2,}(\.9+)?|-32768|-?1e\+[23]0|9\.9692\d*e\+36|-3\.4028\d*e\+38")


def decide(column: Column, named: bool) -> tuple[Use, np.ndarray | None]:
    """The column's use and, if it is measured, its values. One that the user `named` is measured."""
    name, words = column.name, words_of(column.name)
    if not named and _ID_NAME.fullmatch(words) and not any(map(_FRACTION.fullmatch, column.sample)):
        return Use(name, ID), None
    if name not in column.table.categorical:
        if (values := column.vectors()) is not None:
            return _quantity(column, VECTOR, values, named)
        if (named or not _holds_codes(column, words)) and (values := column.numbers()) is not None:
            if not named and _identifies(column, values, words):
                return Use(name, ID), None
            if not (_all_equal(values, 1.0) and np.isnan(values).any()):
                return _quantity(column, NUMBER, values, named)
        elif (values := column.dates()) is not None:
            lasting = column.cells.dtype.kind == "m" or is_duration(column.sample, values)
            return _quantity(column, DURATION if lasting else DATE, values, named)
    return _labels(column, named or name in column.table.categorical)


def words_of(name: str) -> str:
    """RespondentID and respondent_id both become "respondent id"."""
    return " ".join(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def _holds_codes(column: Column, words: str) -> bool:
    """Postcodes and the like, whose size means nothing."""
    if column.cells.dtype.kind not in "TO" and not _CODE_NAME.fullmatch(words):
        return False
    if _CODE_NAME.fullmatch(words):
        return all(text.strip().removesuffix(".0").isdigit() for text in column.sample)
    padded = any(len(text) > 3 and text.startswith("0") for text in column.sample)
    return padded and all(map(str.isdigit, column.sample)) and not _AXIS_NAME.fullmatch(words)


def _identifies(column: Column, values: Floats, words: str) -> bool:
    """Distinct whole numbers that count the rows in a first column, or are all long and equally so."""
    start = values[:_LOOKED_AT][~np.isnan(values[:_LOOKED_AT])]
    if _AXIS_NAME.fullmatch(words) or (start != np.round(start)).any() or len(np.unique(start)) < len(start):
        return False
    values = values[~np.isnan(values)]
    if len(values) < 3 or (values != np.round(values)).any():
        return False
    low, high, table = values.min(), values.max(), column.table
    first = column.name == table.names[0]
    unnamed = first and not table.header[0].strip() and any(table.header)
    counter = first and len(table) >= 5 and low >= 0 and high <= len(table) and high - low < len(table)
    serial = len(values) >= 10 and low >= 1e8 and len(str(int(low))) == len(str(int(high)))
    # Amounts in the billions are long too. Serial numbers share their first digits, or are named as such.
    serial = serial and (high - low < low / 20 or _SERIAL_NAME.fullmatch(words))
    return bool(unnamed or counter or serial) and len(np.unique(values)) == len(values) > len(table) / 2


def _quantity(column: Column, kind: str, values: Floats, named: bool) -> tuple[Use, Floats | None]:
    rows = values.reshape(len(values), -1)
    blank = np.isnan(rows[:, 0])
    blanks = int(np.count_nonzero(blank))
    if blanks == len(rows):
        return Use(column.name, EMPTY), None
    use = Quantity(column.name, kind, blanks, spelling=column.spelling, centre=np.zeros(rows.shape[1]))
    if not named and _all_equal(rows, value := rows[blank.argmin()]):
        return Constant(column.name, CONSTANT, reader=use, value=value.copy()), None
    if not named and 3 * blanks > 2 * len(rows):
        return Use(column.name, SPARSE), None
    if kind == NUMBER and column.table.matrix is None and not column.table.options.keep_extremes:
        _refuse_missing_code(column, values[~blank] if blanks else values)
    return use, values


def _refuse_missing_code(column: Column, values: Floats) -> None:
    """A value such as -9999, far from the rest, would flatten the column and be picked for being odd."""
    for extreme in values.min(), values.max():
        code = f"{extreme:.9g}"
        if not _MISSING_CODE.fullmatch(code) or len(rest := values[values != extreme]) < 4:
            continue
        low, high = rest.min(), rest.max()
        apart = low >= 0 or low - extreme > high - low if extreme < 0 else extreme - high > 3 * (high - low)
        if apart and low < high:
            spelt = repr(float(extreme)).removesuffix(".0").replace(".", column.mark)
            raise InputError(
                f"{spelt} in column {column.name!r} looks like a code for a missing value: the rest lie from "
                f"{low:g} to {high:g}. Count it as blank with --missing={spelt}, "
                "or as data with --keep-extremes"
            )


def _all_equal(values: Floats, value: Floats | float) -> bool:
    """Apart from blanks. The first few rows nearly always settle it."""
    return all(((part == value) | np.isnan(part)).all() for part in (values[:_LOOKED_AT], values))


def _spaces(texts: list[str]) -> float:
    return "".join(texts).count(" ") / max(1, len(texts))


def _labels(column: Column, named: bool) -> tuple[Use, Indices | None]:
    if not named and column.hardly_repeats():
        return Use(column.name, FREE_TEXT if _spaces(column.sample) >= 0.5 else ID), None
    name, (labels, codes) = column.name, column.labels()
    blanks = int(np.count_nonzero(codes < 0))
    filled = len(codes) - blanks
    if not labels:
        return Use(name, EMPTY), None
    ticked = labels[0].removesuffix(".0") in _TICKS or (len(labels[0]) > 2 and labels[0] in fold(name))
    if not (named or ticked) and len(labels) == filled <= 2 < blanks / filled:
        # A remark on a row or two would get them picked.
        return Use(name, FREE_TEXT), None
    if len(labels) == 1:
        # One value with a few blanks is otherwise a constant that has lost cells.
        if blanks and (ticked or 2 * blanks > filled):
            return Labels(name, TICK_BOX, labels=labels, blank_counts=True), codes
        if not named:
            return Constant(name, CONSTANT, reader=Labels(name, CATEGORY, labels=labels)), None
    if not named:
        wordy = _spaces(labels[:_LOOKED_AT])
        seldom_repeats = len(labels) == filled > 2 or (len(labels) > 8 and 2 * len(labels) > filled)
        if seldom_repeats or (len(labels) > 30 and wordy >= 5):
            return Use(name, FREE_TEXT if wordy >= 0.5 else ID), None
    # A question that most rows leave blank was not asked of them.
    blank_counts = blanks > 2 * filled
    return Labels(
        name, CATEGORY, 0 if blank_counts else blanks, labels=labels, blank_counts=blank_counts
    ), codes
