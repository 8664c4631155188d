"""Shards that would open and give a wrong answer: one cut short, or one with a column of another kind."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from kentropy.runtime.errors import InputError
from kentropy.tables.parse import Column
from kentropy.tables.table import Table

_MEASUREMENTS, _WORDS = "measurements", "text"


def check_ending(path: Path, head: Table) -> None:
    """A delimited file that stops within a row. A closing note stops early too, but has no separator."""
    if head.separator is None or path.suffix.lower() == ".gz":
        return
    with path.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - (1 << 16)))
        _, has_break, last = stream.read().replace(b"\r", b"\n").rpartition(b"\n")
    separators = last.count(head.separator.encode())
    is_note = last.startswith(b"#") or (not separators and not last[:2].lstrip(b"-").isdigit())
    if has_break and not is_note and separators + 1 < len(head.names):
        raise InputError(
            f"cannot read {path}: it ends within a row, after {separators + 1} of {len(head.names)} cells, "
            "so it was cut short. Copy it again, or end that line if it is right"
        )


def check_kinds(heads: dict[Path, Table], names: list[str]) -> None:
    """`heads` has each file's first rows."""
    if all(table.matrix is not None for table in heads.values()):
        return
    for name in names:
        kinds = {_kind(Column(table, table.find(name))): path for path, table in reversed(heads.items())}
        kinds.pop(None, None)
        if len(kinds) > 1:
            (one, first), (other, second) = list(kinds.items())[:2]
            raise InputError(
                f"column {name!r} holds {one} in {first}, but {other} in {second}. "
                "Correct that file, or leave the column out with --ignore"
            )


def _kind(column: Column) -> str | None:
    """None for whole numbers, which may be labels among others such as X, and for what cannot be told."""
    with suppress(InputError):
        if (vectors := column.vectors()) is not None:
            return f"lists of {vectors.shape[1]} numbers"
        if (values := column.numbers()) is None:
            return _WORDS if column.sample else None
        return _MEASUREMENTS if np.any(values % 1 > 0) else None
    return None
