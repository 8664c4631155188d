"""The body of a large, regular CSV file, read by Arrow and left there until cells are asked for."""

import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from kentropy.tables.arrow_text import ArrowText
from kentropy.tables.cells import LazyText


def read_body(content: bytes, separator: str, skip: int, width: int) -> list[LazyText] | None:
    """The columns below the first `skip` lines, or None unless every row is filled, that wide and no comment.

    Arrow passes over empty lines and stray quotes without a word, so those are looked for here.
    """
    start = 0
    for _ in range(skip):
        start = content.find(b"\n", start) + 1
    if content.count(b"\r", 0, start) != content.count(b"\r\n", 0, start) or (skip and not start):
        return None
    end, is_quoted = len(content), content.find(b'"', start) >= 0
    while content.endswith((b"\n", b"\r"), start, end):
        end -= 1
    body = pa.py_buffer(content)[start:end]
    if not separator.isascii() or (is_quoted and not _is_well_quoted(body, separator)):
        return None
    names = [f"c{place}" for place in range(width)]
    try:
        columns = csv.read_csv(
            body,
            read_options=csv.ReadOptions(column_names=names, block_size=1 << 22),
            parse_options=csv.ParseOptions(
                delimiter=separator, newlines_in_values=is_quoted, ignore_empty_lines=False
            ),
            convert_options=csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        ).columns
    except pa.ArrowInvalid:
        return None
    if _has_other_lines(columns) or (is_quoted and any(_swallows(c, separator, width) for c in columns)):
        return None
    # One at a time, so that the file is not held a third time.
    return [ArrowText(columns.pop(0).chunks) for _ in names]


def _is_well_quoted(body: Any, separator: str) -> bool:
    """Whether each cell that opens with a quote also ends with one."""
    mark = re.escape(separator) if separator != "\t" else separator
    cell = f'(?:"(?:[^"]|"")*"|[^"{mark}\r\n][^{mark}\r\n]*|)'
    offsets = pa.py_buffer(bytes(8) + len(body).to_bytes(8, "little"))
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, body])
    return pc.match_substring_regex(whole, f"^{cell}(?:[{mark}\r\n]{cell})*$")[0].as_py()


def _has_other_lines(columns: list[Any]) -> bool:
    """Comments, or empty rows."""
    if pc.any(pc.starts_with(columns[0], "#")).as_py():
        return True
    blank = None
    for column in columns:
        own = pc.invert(pc.utf8_length(pc.utf8_trim_whitespace(column)).cast(pa.bool_()))
        blank = own if blank is None else pc.and_(blank, own)
        if not pc.any(blank).as_py():
            return False
    return True


def _swallows(column: Any, separator: str, width: int) -> bool:
    """A cell with a row's worth of separators for each line may be rows that a stray quote swallowed."""
    cells = column.filter(pc.match_substring(column, "\n")).to_pylist()
    return width > 1 and any((width - 1) * cell.count("\n") == cell.count(separator) for cell in cells)
