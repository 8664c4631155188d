"""A user's memory map, read in pieces."""

import mmap
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import spans
from kentropy.tables.options import Options
from kentropy.tables.read import array_table
from kentropy.tables.table import Table


def is_map(value: object) -> bool:
    """Arithmetic on a map gives an object of the same class, which has no file behind it."""
    is_numeric = isinstance(value, np.memmap) and value.ndim in (1, 2) and value.dtype.kind in "biuf"
    return is_numeric and getattr(value, "filename", None) is not None


def map_pieces(array: Any, cells: int, checksums: dict[int, int]) -> Iterator[Table]:
    """`checksums` has each piece's when it was first read, since a map's file shows no sign of a write."""
    for span in spans(len(array), cells // array[:1].size):
        rows = np.array(array[span], order="C")
        _release_pages(array)
        if checksums.setdefault(span.start, checksum := zlib.crc32(rows.data)) != checksum:
            raise InputError("X has changed since its rows were first read")
        if not (finite := np.isfinite(rows)).all():
            row, *column = np.argwhere(~finite)[0]
            place = ", ".join(map(str, [span.start + row, *column]))
            raise InputError(f"X[{place}] is {rows[row, *column]}: NaN and infinity are not allowed")
        yield array_table(rows, Options())


def _release_pages(array: Any) -> None:
    """Pages count as the process's memory once read. A copy-on-write map would lose its changes."""
    mapping = array
    while isinstance(mapping, np.ndarray):
        mapping = mapping.base
    if array.mode != "c" and isinstance(mapping, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        mapping.madvise(mmap.MADV_DONTNEED)
