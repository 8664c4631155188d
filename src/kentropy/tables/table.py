"""A user's table, with every cell as it was typed."""

import json
import unicodedata
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, time
from itertools import count
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.tables.options import Options
from kentropy.tables.patterns import is_pattern, matching

TEXT = np.dtypes.StringDType()
_STRAIGHT = str.maketrans("‘’“”–—−", "''\"\"---")

# Text (blank is ""), numbers, booleans, datetime64, or objects (blank is None).
Cells = NDArray[Any]
# Columns by name: a list, or one text with commas. None leaves the choice open.
Columns = str | Iterable[object] | None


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


@dataclass
class Table:
    """Columns of equal length. `header` is as typed; `names` are the same, made unique and non-empty."""

    header: list[str]
    columns: Sequence[Held]
    options: Options = field(default_factory=Options)
    notes: list[str] = field(default_factory=list)
    # The separator of a delimited file, the array behind a .npy file, and a frame's declared categories.
    separator: str | None = None
    matrix: NDArray[Any] | None = None
    categorical: frozenset[str] = frozenset()
    # What a writer needs to give rows back as they came: ".csv" or ".tsv"; a Parquet file's Arrow table;
    # the column of SMILES; and an SD file's connection tables.
    text_format: str | None = None
    arrow: Any = None
    smiles: str | None = None
    molblocks: list[str] | None = None
    # The number of rows from each file, if there were several.
    parts: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        self.names = unique_names(name.strip() or f"x{place}" for place, name in enumerate(self.header))
        self._places = {name: place for place, name in enumerate(self.names)}

    @classmethod
    def of(cls, columns: Mapping[str, Sequence[Any]], options: Options | None = None) -> Self:
        return cls(list(columns), [as_cells(cells) for cells in columns.values()], options or Options())

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def has(self, name: str) -> bool:
        return name in self._places or fold(name) in map(fold, self.names)

    def find(self, name: object) -> str:
        """The column that a user means: an exact name, or the only one that differs in case or spacing."""
        if str(name) in self._places:
            return str(name)
        close = [known for known in self.names if fold(known) == fold(str(name))]
        if len(close) == 1:
            return close[0]
        listed = ", ".join(map(repr, self.names[:20])) + (", ..." if len(self.names) > 20 else "")
        raise InputError(f"there is no column {name!r}; the columns are {listed}")

    def find_all(self, names: str | Iterable[object], unless: Container[str] = ()) -> list[str]:
        """Like `find`, for names, ranges and wildcards, or comma-separated lists of them.

        A column's own name may hold commas, colons and stars. Ranges and wildcards pass over `unless`.
        """
        found: list[str] = []
        for name in [names] if isinstance(names, str) else map(str, names):
            for part in [name] if "," not in name or self.has(name) else name.split(","):
                patterned = is_pattern(part) and not self.has(part)
                places = matching(fold(part), fold_all(self.names)) if patterned else []
                matched = [self.names[place] for place in places]
                found += [each for each in matched if each not in unless] if matched else [self.find(part)]
        return list(dict.fromkeys(found))

    def chosen(self, names: Columns) -> list[str]:
        """The columns that were named, or else all that serve no other purpose."""
        ignored = set(self.find_all(self.options.ignore))
        chosen = self.find_all(names, ignored) if names is not None else self.names
        chosen = [name for name in chosen if names is not None or name not in ignored]
        if not chosen:
            raise InputError("no column is left to measure")
        return chosen

    def smiles_column(self) -> str | None:
        """The column that the molecules were read from, or else one that is called so."""
        return self.smiles or next((name for name in self.names if "smiles" in name.lower()), None)

    def column(self, name: object) -> Held:
        return self.columns[self._places[self.find(name)]]

    def texts(self, name: object) -> list[str]:
        return as_strings(self.column(name))

    def rows(self, rows: Sequence[int] | NDArray[np.intp]) -> list[list[Any]]:
        """Those rows' cells as Python values."""
        wanted = np.asarray(rows, dtype=np.intp)
        return [list(row) for row in zip(*(_values(cells[wanted]) for cells in self.columns), strict=True)]


def fold(text: str) -> str:
    """Text without the differences of case, spacing, quotes and Unicode form that a reader overlooks."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_STRAIGHT)
    return " ".join(text.replace("\0", "").casefold().split())


def fold_all(texts: list[str]) -> list[str]:
    """`fold` for each. Numbers and codes, the usual case, only change case."""
    joined = "".join(texts)
    plain = joined.isascii() and joined.isprintable() and " " not in joined
    return list(map(str.lower if plain else fold, texts))


def factorise(texts: list[str]) -> tuple[list[str], Indices]:
    """The distinct texts in order of first appearance, and each text's place among them."""
    places: defaultdict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(places.__getitem__, texts), dtype=np.intp, count=len(texts))
    return list(places), codes


def unique_names(names: Iterable[str]) -> list[str]:
    """A repeated name gets `.1`, `.2` and so on."""
    repeats: dict[str, int] = {}
    for name in names:
        unique = name
        while unique in repeats:
            repeats[name] += 1
            unique = f"{name}.{repeats[name]}"
        repeats[unique] = 0
    return list(repeats)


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
    values = _values(cells)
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
    return _values(value) if isinstance(value, np.ndarray) else cell_text(value)


def _values(cells: Cells) -> list[Any]:
    if cells.dtype.kind == "f" and cells.dtype.itemsize < 8:
        # By way of its shortest digits, or float32's 0.1 would come out as 0.10000000149011612.
        return cells.astype(str).astype(float).tolist()
    if cells.dtype.kind in "Mm" and np.datetime_data(cells.dtype)[0] == "ns":
        # Python's times stop at microseconds, so finer ones are text.
        coarse = cells.astype(f"{cells.dtype.kind}8[us]")
        finer = (coarse != cells) & ~np.isnat(cells) & (cells.dtype.kind == "M")
        return np.where(finer, cells.astype(str).astype(object), coarse.astype(object)).tolist()
    return cells.tolist()
