"""Finds the table in the rows of a sheet or a delimited file: below its titles, above its totals."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from kentropy.runtime.errors import InputError
from kentropy.tables import headers
from kentropy.tables.cells import TEXT, Cells, Held, LazyText, Strings, cell_text
from kentropy.tables.headers import Row, filled, first_cell
from kentropy.tables.names import fold, fold_all
from kentropy.tables.options import Options
from kentropy.tables.table import Table

# What a reader gives in place of a comment line.
COMMENT: Row = [""] * 2
# From the number of rows above the body, and its width, to its columns; or to None if it is irregular.
BodyReader = Callable[[int, int], list[LazyText] | None]

_HEAD_ROWS = 60
_MOST_FOOTERS = 5
_CELLS_A_PIECE = 20_000
# Past this many cells, Python's strings outgrow the caches, and text is packed into NumPy's.
MOST_STRINGS = 200_000
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|summe|gesamt")


class Block(NamedTuple):
    """A stretch of a file's rows, and perhaps a quicker way to them."""

    rows: Iterator[Row]
    read_body: BodyReader | None = None
    is_last: bool = True


def table_from_rows(rows: Iterator[Row], options: Options) -> Table:
    """From cells that may be any values."""
    return whole_table(tables_from_blocks(iter([Block(rows)]), options, None))


def whole_table(tables: Iterator[Table]) -> Table:
    """The table of a file that was read as one block."""
    if (table := next(tables, None)) is None:
        raise InputError("it has a header but no data rows")
    return table


def tables_from_blocks(blocks: Iterator[Block], options: Options, separator: str | None) -> Iterator[Table]:
    """One for each block that has data rows, under the header that the first block has."""
    header: list[str] = []
    before = 0
    for block in blocks:
        notes: list[str] = []
        if header:
            rows, above, comments = _without_empty(block.rows, notes), 0, 0
        else:
            header, rows, above, comments = _top(block.rows, options, separator, notes)
        columns: Sequence[Held]
        if block.read_body and above >= 0 and (body := block.read_body(above, len(header))):
            _note_comments(comments, notes)
            columns = _without_footers(body, notes) if block.is_last else body
        elif not (columns := _columns(rows, len(header), separator, notes, before, block.is_last)):
            continue
        before += len(columns[0])
        # A separator at the end of each line, or a margin beside the table, is no column.
        real = [place for place, name in enumerate(header) if name.strip() or _has_cells(columns[place])]
        yield Table([header[at] for at in real], [columns[at] for at in real], options, notes, separator)


def _top(
    rows: Iterator[Row], options: Options, separator: str | None, notes: list[str]
) -> tuple[list[str], Iterator[Row], int, int]:
    """The header, the data rows, how many lines are above them (-1 if very many), and the comments there."""
    top = list(islice(rows, _HEAD_ROWS))
    rows = _without_empty(chain(top, rows), notes)
    head = list(islice(rows, _HEAD_ROWS))
    if not head:
        raise InputError("it is empty")
    texts = [fold_all(list(row if separator else map(cell_text, row))) for row in head]
    header, start, stop = _heading(head, texts, _gaps(top), options, notes)
    last = max(start, stop - 1)
    above = next((place + (stop > start) for place, row in enumerate(top) if row is head[last]), -1)
    return header, chain(head[stop:], rows), above, sum(row is COMMENT for row in top)


def _gaps(top: list[Row]) -> list[int]:
    """For each empty row, the number of filled rows above it."""
    is_filled = [bool("".join(map(str, row)).strip()) for row in top if row is not COMMENT]
    return [sum(is_filled[:place]) for place, has_cells in enumerate(is_filled) if not has_cells]


def _heading(
    head: list[Row], texts: list[list[str]], gaps: list[int], options: Options, notes: list[str]
) -> tuple[list[str], int, int]:
    """The columns' names, and the rows at which the header starts and the body starts."""
    start = headers.count_titles(texts)
    while headers.is_remark(texts[start:]):
        start += 1
    if start:
        notes.append(f"skipped {start} title row(s), from {first_cell(head[0])!r}")
    row, body = texts[start], texts[start + 1 :]
    corner = [""] if options.header is not False and headers.lacks_corner(row, body) else []
    has_header = True if corner or options.header_rows else options.header
    if not (headers.is_header(row, body) if has_header is None else has_header):
        notes.append(
            "no header row: the columns are called x0, x1, ... (--header takes the first row as one)"
        )
        return [""] * len(row), start, start
    set_off = next((gap - start - 1 for gap in gaps if gap > start), 0)
    stop = start + (options.header_rows or 1 + headers.count_subheaders(body, set_off))
    if stop > len(head):
        raise InputError(
            f"--header-rows is {options.header_rows}, past the {len(head) - start} rows at its top"
        )
    if stop > start + 1:
        notes.append(
            f"skipped {stop - start - 1} further header row(s), from {first_cell(head[start + 1])!r} "
            "(--header-rows 1 keeps them)"
        )
    return corner + [cell_text(cell) for cell in head[start]], start, stop


def _has_cells(column: Held) -> bool:
    return any(cell != "" for cell in column[:_HEAD_ROWS]) or any(cell != "" for cell in column)


def _note_comments(count: int, notes: list[str]) -> None:
    if count:
        notes.append(f"skipped {count:,} comment line(s) that start with #")


def _without_empty(rows: Iterator[Row], notes: list[str]) -> Iterator[Row]:
    """Notes the empty rows that shift row numbers. In a one-column file, a quoted "" is a blank cell."""
    seen = pending = skipped = width = comments = 0
    for row in rows:
        if row is COMMENT:
            comments += 1
        elif row and (str(row[0]).strip() or "".join(map(str, row)).strip() or (width == 1 and row == [""])):
            skipped += pending if seen > 1 else 0
            seen, pending, width = seen + 1, 0, len(row)
            yield row
        else:
            pending += 1
    _note_comments(comments, notes)
    if skipped:
        notes.append(f"skipped {skipped:,} empty row(s), which row numbers do not count")


def _columns(
    rows: Iterator[Row], width: int, separator: str | None, notes: list[str], before: int, is_last: bool
) -> list[Held]:
    """Transposes a piece at a time, so that a large file is never held as Python objects."""
    pieces: list[list[Cells]] = [[] for _ in range(width)]
    size = max(256, _CELLS_A_PIECE // width)
    done = short = 0
    piece = list(islice(rows, size))
    while piece:
        following = list(islice(rows, size))
        if is_last and len(following) <= _MOST_FOOTERS:
            piece, following = piece + following, []
            _drop_footers(piece, width, notes)
        if set(map(len, piece)) != {width}:
            short += sum(len(row) < width for row in piece)
            piece = [_fit(row, width, before + done + place, separator) for place, row in enumerate(piece)]
        done += len(piece)
        block = np.fromiter(chain.from_iterable(piece), object, len(piece) * width).reshape(-1, width)
        packed = separator is not None and done * width > MOST_STRINGS
        for column, cells in zip(pieces, block.T, strict=True):
            column.append(cells.astype(TEXT) if packed else cells)
        piece = following
    if not done:
        return []
    if short:
        notes.append(f"{short:,} row(s) end early; their last cells count as blank")
    if packed:
        return [np.concatenate(pieces.pop(0), dtype=TEXT, casting="unsafe") for _ in range(width)]
    return [Strings(np.concatenate(parts)) if separator else np.concatenate(parts) for parts in pieces]


def _fit(row: Row, width: int, number: int, separator: str | None) -> Row:
    if filled(row[width:]):
        raise InputError(
            f"row {number} (starting {first_cell(row)!r}) has {len(row)} cells, but the header has {width}. "
            f"Put cells that contain {separator!r} in quotes, or name the right --separator"
        )
    return [*row[:width], *[""] * (width - len(row))]


def _without_footers(columns: list[LazyText], notes: list[str]) -> list[LazyText]:
    rows: list[Row] = list(zip(*(column[-256:] for column in columns), strict=True))
    before = len(rows)
    _drop_footers(rows, len(columns), notes)
    for column in columns:
        column.rows -= before - len(rows)
    return columns


def _drop_footers(rows: list[Row], width: int, notes: list[str]) -> None:
    """A last row is a footer if it is the only one headed "Total", or a lone remark below a wide table."""
    for _ in range(min(_MOST_FOOTERS, len(rows) - 1)):
        label = fold(first_cell(rows[-1]))
        total = _TOTAL.fullmatch(label) and not any(fold(first_cell(row)) == label for row in rows[:-1])
        lone = width > 2 and headers.is_lone_label(rows[-1])
        if not (total or (lone and label.startswith(("source", "note", "#", "*", "©")))):
            break
        notes.append(f"skipped the footer row {first_cell(rows.pop())!r}")
