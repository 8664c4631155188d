"""The body of a large, regular CSV file, read by DuckDB and left there until cells are asked for."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.tables import duck
from kentropy.tables.cells import TEXT, Cells, LazyText

# Up to this many rows, a query costs more than its cells, so one fetches them for every column.
_FEW_ROWS = 1024


def read_body(path: Path, separator: str, skip: int, width: int) -> list[LazyText] | None:
    """The columns below the first `skip` lines, or None unless every row is filled, that wide and no comment.

    DuckDB passes over some faults without a word, so every line of the file must be accounted for.
    """
    names = [f"c{place}" for place in range(width)]
    types = ", ".join(f"{name}: 'varchar'" for name in names)
    source = (
        f"read_csv({duck.path_literal(path)}, delim={duck.literal(separator)}, "
        f"skip={skip}, columns={{{types}}}, force_not_null={names}, header=false, auto_detect=false, "
        "quote='\"', escape='\"', comment='', strict_mode=true, hive_partitioning=false, compression='none')"
    )
    blank = " and ".join(f"regexp_full_match({name}, '[\\s\\pZ]*')" for name in names)
    # Nearly every row is cleared by its first character, which costs far less than a pattern.
    irregular = f"case when c0 between '!' and '~' then starts_with(c0, '#') else {blank} end"
    connection = duck.open_connection()
    try:
        with duck.querying(connection):
            ((rows,),) = connection.execute(f"create table cells as from {source}").fetchall()
    except InputError:
        return None
    unaccounted = _count_lines(path) - skip - rows
    if unaccounted:
        breaks = ", ".join(_occurrences(name, "\n") for name in names)
        unaccounted -= (
            connection.execute(f"select sum(list_sum([{breaks}])) from cells").fetchall()[0][0] or 0
        )
        # A cell with a row's worth of separators for each line may be rows that a stray quote swallowed.
        for name in names:
            worth = f"{width - 1} * " + _occurrences(name, "\n")
            irregular += f" or ({worth} > 0 and {worth} = {_occurrences(name, separator)})"
    if unaccounted or not rows or connection.execute(f"from cells where {irregular} limit 1").fetchall():
        return None
    every_column = lru_cache(4)(partial(_fetch, connection, "*"))
    return [_StoredText(connection, name, rows, every_column) for name in names]


def _occurrences(name: str, character: str) -> str:
    return f"(length({name}) - length(replace({name}, {duck.literal(character)}, '')))"


def _count_lines(path: Path) -> int:
    """Up to the last one that is not empty."""
    breaks, ending = 0, b""
    with path.open("rb") as stream:
        for block in iter(partial(stream.read, 1 << 18), b""):
            breaks += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            ending = (ending + block[-1024:])[-1024:]
    return breaks + 1 - ending[len(ending.rstrip(b"\r\n")) :].count(b"\n")


def _fetch(connection: Any, names: str, rows: str) -> dict[str, Cells]:
    listed = f"select unnest(string_split('{rows}', ' '))::bigint"
    return connection.execute(
        f"select {names} from cells where rowid in ({listed}) order by rowid"
    ).fetchnumpy()


class _StoredText(LazyText):
    def __init__(
        self, connection: Any, name: str, rows: int, every_column: Callable[[str], dict[str, Cells]]
    ) -> None:
        super().__init__(rows)
        self._connection, self._name, self._every_column = connection, name, every_column

    def _select(self, expression: str) -> Any:
        query = f"select {expression} as value from cells where rowid < {self.rows}"
        return self._connection.execute(query).fetchnumpy()["value"]

    def whole(self) -> Cells:
        return self._select(self._name).astype(TEXT)

    def tolist(self) -> list[str]:
        return self._select(self._name).tolist()

    def take(self, rows: Indices) -> Cells:
        if not len(rows):
            return np.empty(0, TEXT)
        wanted, places = np.unique(rows, return_inverse=True)
        listed, few = " ".join(map(str, wanted.tolist())), len(wanted) <= _FEW_ROWS
        found = self._every_column(listed) if few else _fetch(self._connection, self._name, listed)
        return found[self._name][places].astype(TEXT)

    def distinct(self) -> tuple[list[str], Indices]:
        labels = f"select {self._name} from cells where rowid < {self.rows} group by 1 order by min(rowid)"
        self._connection.execute(f"create or replace type labels as enum ({labels})")
        texts = self._connection.execute("select enum_range(null::labels)").fetchall()[0][0]
        return texts, self._select(f"enum_code({self._name}::labels)").astype(np.intp)

    def plain_numbers(self, mark: str) -> Floats | None:
        cell = self._name if mark == "." else f"translate({self._name}, ',.', '.,')"
        blank = f"case when {self._name} in ('', 'NA') then 'nan'::double end"
        values = self._select(f"coalesce(try_cast({cell} as double), {blank})")
        return None if np.ma.is_masked(values) else np.asarray(values)
