"""Reads a file in pieces of bounded size, which one below another are the table that `read_table` gives."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from kentropy.tables.delimited import Text, delimited_pieces
from kentropy.tables.options import Options
from kentropy.tables.read import (
    array_table,
    is_plainly_delimited,
    map_array,
    naming,
    open_text,
    read_table,
    suffix_of,
    text_format,
)
from kentropy.tables.table import Table

PARQUET_SUFFIXES, DELIMITED_SUFFIXES = (".parquet", ".pq"), (".csv", ".tsv")
# Files of any other format are one piece each.
DIVISIBLE_SUFFIXES = (*PARQUET_SUFFIXES, *DELIMITED_SUFFIXES, ".npy")
_CHARACTERS_A_CELL, _USUAL_COMPRESSION = 10, 3
# A block holds all that decides a file's header, and the last one all that decides its footers.
_LEAST_LINES = 300


def read_pieces(path: Path, options: Options, cells: int) -> Iterator[Table]:
    """Tables of about so many cells each; none if the file has only a header."""
    suffix = suffix_of(path)
    if suffix not in DIVISIBLE_SUFFIXES or (
        suffix in DELIMITED_SUFFIXES and not is_plainly_delimited(path, options)
    ):
        yield read_table(path, options)
        return
    with naming(path):
        if suffix in PARQUET_SUFFIXES:
            from kentropy.tables.parquet import parquet_pieces

            yield from parquet_pieces(path, options, cells)
        elif suffix == ".npy":
            rows, width = size_of(path)
            step = max(1, cells // int(width))
            # Each piece has a map of its own, since a map's pages stay in memory for as long as it does.
            for start in range(0, rows, step):
                yield array_table(np.array(map_array(path)[start : start + step]), options)
        else:
            with open_text(path, options.encoding) as stream:
                for table in delimited_pieces(_blocks(stream, cells * _CHARACTERS_A_CELL), options):
                    table.text_format = text_format(path, table.separator)
                    yield table


def size_of(path: Path) -> tuple[int, float]:
    """The rows, and the values in each. For text, both are estimated from its start."""
    if suffix_of(path) in PARQUET_SUFFIXES:
        from kentropy.tables.parquet import parquet_size

        return parquet_size(path)
    if suffix_of(path) == ".npy":
        array = map_array(path)
        fields = len(array.dtype.names or "1")
        return len(array), max(1, fields * array[:1].size)
    is_compressed = path.suffix.lower() == ".gz"
    opener: Any = gzip.open if is_compressed else open
    with opener(path, "rb") as stream:
        start = stream.read(1 << 16)
    lines, size = start.count(b"\n") + 1, path.stat().st_size * (_USUAL_COMPRESSION if is_compressed else 1)
    return size * lines // max(1, len(start)), len(re.findall(rb"[^,;|\s]+", start)) / lines


def _blocks(stream: TextIO, size: int) -> Iterator[Text]:
    block, line = _block(stream, size), 1
    while True:
        following = _block(stream, size)
        if following.count("\n", 0, 1 << 24) < _LEAST_LINES and len(following) < size:
            yield Text(block + following, line, True)
            return
        yield Text(block, line, False)
        block, line = following, line + block.count("\n")


def _block(stream: TextIO, size: int) -> str:
    """Whole lines. An odd count of quotes means an open cell, unless it stays odd, as after 5" nails."""
    parts = [stream.read(size), *(stream.readline() for _ in range(_LEAST_LINES))]
    quotes = sum(part.count('"') for part in parts if '"' in part)
    while quotes % 2 and len(parts) < 20 * _LEAST_LINES and (line := stream.readline()):
        parts.append(line)
        quotes += line.count('"')
    return "".join(parts)
