"""A user's table, with every cell as it was typed."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kentropy.runtime.errors import InputError
from kentropy.tables.cells import Held, as_cells, as_strings, python_values
from kentropy.tables.names import fold, fold_all, unique_names
from kentropy.tables.options import Options
from kentropy.tables.patterns import is_pattern, matching

# Columns by name: a list, or one text with commas. None leaves the choice open.
Columns = str | Iterable[object] | None


def _row_number(row: int) -> str:
    return f"row {row}"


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
    # If there were several files, their names and the number of rows from each.
    files: tuple[str, ...] = ()
    parts: tuple[int, ...] = ()
    # How a message says where a row is.
    place: Callable[[int], str] = field(default=_row_number)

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

    def holding(self, rows: NDArray[np.intp]) -> tuple["Table", NDArray[np.intp]]:
        """A table in memory that has those rows, and their numbers in it."""
        return self, rows

    def rows(self, rows: Sequence[int] | NDArray[np.intp]) -> list[list[Any]]:
        """Those rows' cells as Python values."""
        wanted = np.asarray(rows, dtype=np.intp)
        return [
            list(row) for row in zip(*(python_values(cells[wanted]) for cells in self.columns), strict=True)
        ]
