"""A claim, and the cells of a table that decide it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import urlencode

from kentropy.studies.folders import StudyFolder, load_all


@dataclass(frozen=True)
class Cells:
    """One column of a table, in the rows that match `where`. With a `test`, each counts as 1 or 0."""

    table: str
    column: str
    where: tuple[tuple[str, str | float], ...] = ()
    test: tuple[str, float] | None = None

    def tested(self, relation: str, bound: float) -> Self:
        return replace(self, test=(relation, bound))

    def __str__(self) -> str:
        """A relative URL without spaces: `limits.csv?scale=0.3#divergence`, or `...#divergence>=0`."""
        query = f"?{urlencode(self.where)}" if self.where else ""
        test = f"{self.test[0]}{self.test[1]}" if self.test else ""
        return f"{self.table}.csv{query}#{self.column}{test}"


def cells(table: str, column: str, /, **where: str | float) -> Cells:
    """The cells of `column` in the rows where each named column has that value."""
    return Cells(table, column, tuple(where.items()))


def value_of(table: str, quantity: str, /, **where: str | float) -> Cells:
    """The same, for a table with the columns `quantity` and `value`."""
    return cells(table, "value", **where, quantity=quantity)


@dataclass(frozen=True)
class Claim:
    """Holds if there are such cells and all are within `tolerance`, an absolute amount, of `expected`.

    Where a source is known to be wrong, `expected` is what it says, `differs` says why, and `instead` is
    the right value. The verdict is then "differs" if the cells are that value, and otherwise "fails".
    """

    statement: str
    cells: Cells
    expected: float
    tolerance: float = 0.0
    differs: str | None = None
    instead: float = math.nan


def bounded(statement: str, cells: Cells, relation: str, bound: float) -> Claim:
    """The claim that each cell is <, <=, > or >= `bound`. It expects 1, meaning true."""
    return Claim(statement, cells.tested(relation, bound), 1)


def all_claims(folders: Iterable[StudyFolder] | None = None) -> list[Claim]:
    """Of these studies, or of all of kentropy's own."""
    return [claim for module in load_all("claims", folders) for claim in module.claims()]
