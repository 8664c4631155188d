"""The ways that a column's cells are held, and how they become text, numbers or Python values."""

import json
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, time
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError

TEXT = np.dtypes.StringDType()

# Text (blank is ""), numbers, booleans, datetime64, or objects (blank is None).
Cells = NDArray[Any]


class LazyText(ABC):
    """A column of text that stays in the library that holds it, which works on it faster than NumPy would.

    Indexing gives cells, as from an array.
    """

    dtype = TEXT

    def __init__(self, rows: int) -> None:
        self.rows = rows

    @abstractmethod
    def take(self, rows: Indices) -> Cells: ...

    @abstractmethod
    def distinct(self) -> tuple[list[str], Indices]:
        """The texts in order of first appearance, blanks anywhere, and each row's place among them."""

    def excerpt(self, rows: Indices) -> "Held":
        """Like `take`, in whichever form is cheapest."""
        return self.take(rows)

    def followed_by(self, others: Sequence[Any]) -> "Held":
        """With further columns of the same class below it."""
        return np.concatenate([column.whole() for column in (self, *others)])

    def whole(self) -> Cells:
        return self.take(np.arange(self.rows))

    def plain_numbers(self, mark: str) -> Floats | None:
        return parse_plain(self.whole(), mark)

    def __len__(self) -> int:
        return self.rows

    def __iter__(self) -> Iterator[str]:
        return iter(self.whole())

    def __getitem__(self, rows: int | slice | Indices) -> Any:
        if isinstance(rows, int):
            return self.take(np.array([range(self.rows)[rows]]))[0]
        return self.take(np.arange(*rows.indices(self.rows)) if isinstance(rows, slice) else rows)

    def tolist(self) -> list[str]:
        return self.whole().tolist()


class Strings(LazyText):
    """Python's own strings. They take four times the memory of NumPy's, but need no converting."""

    def __init__(self, objects: Cells) -> None:
        super().__init__(len(objects))
        self._objects = objects

    def take(self, rows: Indices) -> Cells:
        return _text_array(self._objects[rows])

    def distinct(self) -> tuple[list[str], Indices]:
        return factorise(self.tolist())

    def plain_numbers(self, mark: str) -> Floats | None:
        return parse_plain(self._objects if mark == "." else self.whole(), mark)

    def tolist(self) -> list[str]:
        return self._objects.tolist()


Held = Cells | LazyText


def factorise(texts: list[str]) -> tuple[list[str], Indices]:
    """The distinct texts in order of first appearance, and each text's place among them."""
    places: defaultdict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(places.__getitem__, texts), dtype=np.intp, count=len(texts))
    return list(places), codes


def as_cells(values: Sequence[Any]) -> Cells:
    """One object a cell, even where the objects are lists."""
    return np.fromiter(values, dtype=object, count=len(values))


def parse_plain(cells: Cells, mark: str) -> Floats | None:
    """The quick way to numbers, for text that holds only ungrouped ones and the commonest blanks."""
    if mark == ",":
        if (np.strings.find(cells, ".") >= 0).any():
            return None
        cells = np.strings.replace(cells, ",", ".")
    with suppress(ValueError):
        return cells.astype(float)
    filled, values = (cells != "") & (cells != "NA"), np.full(len(cells), np.nan)
    try:
        np.copyto(values, cells, "unsafe", where=filled)
    except ValueError:
        return None
    return values


def as_text(cells: Held) -> Cells:
    if isinstance(cells, LazyText):
        return cells.whole()
    return cells if cells.dtype.kind == "T" else _text_array(as_strings(cells))


def _text_array(strings: Any) -> Cells:
    try:
        return np.array(strings, dtype=TEXT)
    except UnicodeEncodeError as error:
        raise InputError(f"the cell {error.object!r:.60} is not valid Unicode") from None


def as_strings(cells: Held) -> list[str]:
    if isinstance(cells, LazyText) or cells.dtype.kind == "T":
        return cells.tolist()
    values = python_values(cells)
    return values if set(map(type, values)) == {str} else list(map(cell_text, values))


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float | int):
        return str(value) if value == value else ""
    if value is None:
        return ""
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, list | tuple | dict | np.ndarray):
        return json.dumps(value, ensure_ascii=False, default=json_value)
    return str(value)


def json_value(value: Any) -> Any:
    """What `json.dumps` should write for a cell that it does not know."""
    return python_values(value) if isinstance(value, np.ndarray) else cell_text(value)


def python_values(cells: Cells) -> list[Any]:
    if cells.dtype.kind == "f" and cells.dtype.itemsize < 8:
        # By way of its shortest digits, or float32's 0.1 would come out as 0.10000000149011612.
        return cells.astype(str).astype(float).tolist()
    if cells.dtype.kind in "Mm" and np.datetime_data(cells.dtype)[0] == "ns":
        # Python's times stop at microseconds, so finer ones are text.
        coarse = cells.astype(f"{cells.dtype.kind}8[us]")
        finer = (coarse != cells) & ~np.isnat(cells) & (cells.dtype.kind == "M")
        return np.where(finer, cells.astype(str).astype(object), coarse.astype(object)).tolist()
    return cells.tolist()
