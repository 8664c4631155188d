"""Decides what each column is for, and turns its cells into coordinates.

Units are comparable: between two random rows a standardised number differs by 2 in the mean square, and two
different labels differ by exactly that much.
"""

import math
import re
from dataclasses import dataclass, field

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.tables.parse import Column, Spelling
from kentropy.tables.table import fold

NUMBER, DATE, VECTOR, CATEGORY, TICK_BOX = "number", "date", "vector", "category", "tick-box"
ID, FREE_TEXT, LEFT_OUT = "ID", "free text", "left out"
CONSTANT, EMPTY, SPARSE = "constant", "empty", "mostly blank"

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


@dataclass
class Use:
    """A column that is carried along and not measured. Subclasses measure theirs."""

    name: str
    kind: str
    blanks: int = 0

    @property
    def width(self) -> int:
        return 0

    def read(self, column: Column) -> np.ndarray:
        """The column's cells in the form that `place` takes."""
        raise TypeError(f"column {self.name!r} is not measured")

    def place(self, values: np.ndarray, coordinates: Floats) -> None:
        """Set the coordinates, `width` to a row, and NaN for a blank."""
        raise TypeError(f"column {self.name!r} is not measured")


@dataclass
class Quantity(Use):
    """Numbers, dates or vectors."""

    spelling: Spelling = field(default_factory=Spelling)
    centre: Floats = field(default_factory=lambda: np.zeros(1))
    spread: float = 1.0

    @property
    def width(self) -> int:
        return len(self.centre)

    def read(self, column: Column) -> Floats:
        column = Column(column.table, column.name, self.spelling)
        if self.kind == VECTOR:
            values = column.vectors()
        else:
            values = column.dates(required=True) if self.kind == DATE else column.numbers(required=True)
        if values is None or values.size != len(values) * self.width:
            raise InputError(f"column {self.name!r} must hold lists of {self.width} numbers")
        return values

    def standardise(self, values: Floats, scratch: Floats) -> None:
        """`scratch` is as large as the coordinates, and spares a long column fresh memory."""
        filled = values.reshape(len(values), -1)
        filled = filled[~np.isnan(filled[:, 0])] if self.blanks else filled
        # Dividing by a power of two is exact, and keeps the squares of 1e200 and 1e-200 in range.
        size = math.ldexp(0.5, math.frexp(max(filled.max(), -filled.min()))[1])
        deviations = np.divide(filled, size, out=scratch[: len(filled)] if self.width == 1 else None)
        centre = deviations.mean(axis=0)
        deviations -= centre
        self.centre = centre * size
        self.spread = math.sqrt(np.square(deviations, out=deviations).sum() / len(filled)) * size or 1.0

    def place(self, values: Floats, coordinates: Floats) -> None:
        np.subtract(values.reshape(len(values), -1), self.centre, out=coordinates)
        coordinates /= self.spread


@dataclass
class Labels(Use):
    """A category or a tick-box. Where `blank_counts`, a blank is an answer like any other."""

    labels: list[str] = field(default_factory=list)
    blank_counts: bool = False
    most_width: int = 0

    @property
    def _count(self) -> int:
        return len(self.labels) + self.blank_counts

    @property
    def width(self) -> int:
        return 1 if self._count <= 2 else min(self._count, self.most_width)

    def read(self, column: Column) -> Indices:
        labels, codes = column.labels()
        known = {label: place for place, label in enumerate(self.labels)}
        return np.array([*(known.get(label, self._count) for label in labels), -1], dtype=np.intp)[codes]

    def corners(self) -> Floats:
        """Where each label lies."""
        if self._count <= 2:
            return np.array([[-1.0], [1.0]])[: self._count] / math.sqrt(2)
        if self._count == self.width:
            return np.eye(self.width)
        # Random directions are nearly at right angles, in far fewer coordinates.
        corners = np.random.default_rng(0).normal(size=(self._count, self.width))
        return corners / np.linalg.norm(corners, axis=1, keepdims=True)

    def place(self, values: Indices, coordinates: Floats) -> None:
        """A label that was not seen in fitting lies at the origin, equally far from all that were."""
        corners = self.corners()
        blank = corners[-1] if self.blank_counts else np.full(self.width, np.nan)
        np.vstack([corners, np.zeros(self.width), blank]).T.take(values, 1, coordinates.T, mode="wrap")


def decide(column: Column, named: bool) -> tuple[Use, np.ndarray | None]:
    """The column's use and, if it is measured, its values. One that the user `named` is measured."""
    name, words = column.name, _words(column.name)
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
            return _quantity(column, DATE, values, named)
    return _labels(column, named or name in column.table.categorical)


def _words(name: str) -> str:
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
    return bool(unnamed or counter or serial) and len(np.unique(values)) == len(values) > len(table) / 2


def _quantity(column: Column, kind: str, values: Floats, named: bool) -> tuple[Use, Floats | None]:
    rows = values.reshape(len(values), -1)
    blank = np.isnan(rows[:, 0])
    blanks = int(np.count_nonzero(blank))
    if blanks == len(rows):
        return Use(column.name, EMPTY), None
    if not named and _all_equal(rows, rows[blank.argmin()]):
        return Use(column.name, CONSTANT), None
    if not named and 3 * blanks > 2 * len(rows):
        return Use(column.name, SPARSE), None
    return Quantity(column.name, kind, blanks, column.spelling, np.zeros(rows.shape[1])), values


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
    if len(labels) == 1:
        # One value with a few blanks is otherwise a constant that has lost cells.
        ticked = labels[0].removesuffix(".0") in _TICKS or (len(labels[0]) > 2 and labels[0] in fold(name))
        if blanks and (ticked or 2 * blanks > filled):
            return Labels(name, TICK_BOX, 0, labels, blank_counts=True), codes
        if not named:
            return Use(name, CONSTANT), None
    if not named:
        wordy = _spaces(labels[:_LOOKED_AT])
        seldom_repeats = len(labels) == filled > 2 or (len(labels) > 8 and 2 * len(labels) > filled)
        if seldom_repeats or (len(labels) > 30 and wordy >= 5):
            return Use(name, FREE_TEXT if wordy >= 0.5 else ID), None
    # A question that most rows leave blank was not asked of them.
    blank_counts = blanks > 2 * filled
    return Labels(name, CATEGORY, 0 if blank_counts else blanks, labels, blank_counts), codes
