"""Compares a table's cells with recomputed values, and keeps track of those that nothing recomputed."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from kentropy.audit.folder import Table, row_label
from kentropy.audit.ledger import Ledger

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?(?:[eE][-+]?\d+)?|inf\b)"
_IS_NUMBER = re.compile(NUMBER).fullmatch


class Near(NamedTuple):
    """A recomputed number, and how far the stored one may be from it."""

    value: float
    relative: float = 1e-9
    absolute: float = 1e-300


def number(cell: str) -> float:
    return float(cell) if cell else math.nan


def agrees(cell: str, expected: Any) -> bool:
    """None and NaN stand for an empty cell."""
    if isinstance(expected, str | bool):
        return cell == str(expected)
    if isinstance(expected, int):
        return bool(_IS_NUMBER(cell)) and float(cell) == expected
    near = expected if isinstance(expected, Near) else Near(math.nan if expected is None else expected)
    if math.isnan(near.value) or not _IS_NUMBER(cell):
        return math.isnan(near.value) and not cell
    limit = near.relative * abs(near.value) + near.absolute
    return float(cell) == near.value or abs(float(cell) - near.value) <= limit < math.inf


def check_row(table: Table, position: int, expected: Mapping[str, Any], ledger: Ledger) -> None:
    for column, value in expected.items():
        table.checked[column].add(position)
        if agrees(cell := table.rows[position][column], value):
            ledger.agreed["table cells"] += bool(cell)
        else:
            shown = value.value if isinstance(value, Near) else value
            message = f"{column} is {cell or 'empty'}, but recomputing gives {shown}"
            ledger.fail(table.file, row_label(position), message)


def check_table(table: Table, keys: Sequence[str], rows: Iterable[Mapping[str, Any]], ledger: Ledger) -> None:
    """The table has just these rows, in any order. `keys` name the columns that tell them apart."""
    unmatched = defaultdict(list)
    for position, row in enumerate(table.rows):
        unmatched[tuple(_key(row[key]) for key in keys)].append(position)
    for expected in rows:
        if positions := unmatched.get(tuple(_key(expected[key]) for key in keys)):
            check_row(table, positions.pop(0), expected, ledger)
        else:
            ledger.fail(table.file, "", f"lacks the row with {_described(expected, keys)}")
    for position in sorted(position for positions in unmatched.values() for position in positions):
        ledger.fail(
            table.file, row_label(position), f"nothing gives {_described(table.rows[position], keys)}"
        )


def _key(value: Any) -> str:
    """Numbers lose their last digit when one study reads another's table."""
    return f"{float(value):.12g}" if _IS_NUMBER(str(value)) else str(value)


def _described(row: Mapping[str, Any], keys: Sequence[str]) -> str:
    return ", ".join(f"{key} = {row[key]}" for key in keys)


def accept_settings(table: Table, *columns: str) -> None:
    """These columns say what a row is about. Recomputing the row from them is their check."""
    for column in columns:
        table.checked[column].update(range(len(table.rows)))


def list_unchecked(table: Table, ledger: Ledger) -> None:
    numbers, left = 0, {}
    for column in table.columns:
        positions = {at for at, row in enumerate(table.rows) if _IS_NUMBER(row[column])}
        numbers += len(positions)
        left[column] = len(positions - table.checked[column])
    if not (count := sum(left.values())):
        return
    if count == numbers:
        ledger.skip(table.file, f"all {count:,} numbers")
    else:
        columns = ", ".join(column for column in table.columns if left[column])
        ledger.skip(table.file, f"{count:,} of {numbers:,} numbers, in {columns}")


def grouped(rows: Iterable[Mapping[str, Any]], *keys: str) -> dict[tuple[Any, ...], list[Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return dict(groups)
