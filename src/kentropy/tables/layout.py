"""Finds the table in the rows of a sheet or a delimited file: below its titles, above its totals."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from kentropy.runtime.errors import InputError
from kentropy.tables.numbers import NO_NUMBER, parse_numbers, possible_marks
from kentropy.tables.table import (
    TEXT,
    Cells,
    Held,
    LazyText,
    Options,
    Strings,
    Table,
    cell_text,
    fold,
    fold_all,
)

Row = Sequence[Any]
# From the number of rows above the body, and its width, to its columns; or to None if it is irregular.
BodyReader = Callable[[int, int], list[LazyText] | None]

_HEAD_ROWS = 60
_MOST_FOOTERS = 5
_CELLS_A_PIECE = 20_000
# Past this many cells, Python's strings outgrow the caches, and text is packed into NumPy's.
MOST_STRINGS = 200_000
_DATE_LIKE = re.compile(r"\d+[-/.:]\d+.*")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|summe|gesamt")


def table_from_rows(
    rows: Iterator[Row], options: Options, separator: str | None = None, read_body: BodyReader | None = None
) -> Table:
    """The cells are text if there is a `separator`, and otherwise any values."""
    notes: list[str] = []
    top = list(islice(rows, _HEAD_ROWS))
    rows = _without_empty(chain(top, rows), notes)
    head = list(islice(rows, _HEAD_ROWS))
    if not head:
        raise InputError("it is empty")
    texts = [fold_all(list(row if separator else map(cell_text, row))) for row in head]
    start = _count_titles(texts)
    while _is_remark(texts[start:]):
        start += 1
    if start:
        notes.append(f"skipped {start} title row(s), from {_first_cell(head[0])!r}")
    has_header = _is_header(texts[start], texts[start + 1 :]) if options.header is None else options.header
    header = [cell_text(cell) for cell in head[start]] if has_header else [""] * len(head[start])
    if not has_header:
        notes.append(
            "no header row: the columns are called x0, x1, ... (--header takes the first row as one)"
        )
    above = next((place + has_header for place, row in enumerate(top) if row is head[start]), None)
    columns: Sequence[Held]
    if read_body and above is not None and (body := read_body(above, len(header))):
        columns = _without_footers(body, notes)
    else:
        columns = _columns(chain(head[start + has_header :], rows), len(header), separator, notes)
    # A separator at the end of each line, or a margin beside the table, is no column.
    real = [place for place, name in enumerate(header) if name.strip() or _has_cells(columns[place])]
    header, columns = [header[place] for place in real], [columns[place] for place in real]
    return Table(header, columns, options, notes, separator)


def _has_cells(column: Held) -> bool:
    return any(cell != "" for cell in column[:_HEAD_ROWS]) or any(cell != "" for cell in column)


def _without_empty(rows: Iterator[Row], notes: list[str]) -> Iterator[Row]:
    """Notes the empty rows that shift row numbers. In a one-column file, a quoted "" is a blank cell."""
    seen = pending = skipped = width = 0
    for row in rows:
        if row and (str(row[0]).strip() or "".join(map(str, row)).strip() or (width == 1 and row == [""])):
            skipped += pending if seen > 1 else 0
            seen, pending, width = seen + 1, 0, len(row)
            yield row
        else:
            pending += 1
    if skipped:
        notes.append(f"skipped {skipped:,} empty row(s), which row numbers do not count")


def _filled(row: Row) -> set[int]:
    return {place for place, cell in enumerate(row) if cell_text(cell).strip()}


def _first_cell(row: Row) -> str:
    return cell_text(row[min(_filled(row), default=0)]).strip()[:40]


def _is_value(text: str) -> bool:
    return bool(possible_marks(text) or _DATE_LIKE.fullmatch(text))


def _below(rows: list[list[str]], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row) and row[place] not in NO_NUMBER]


def _names_values(row: list[str], body: list[list[str]]) -> bool:
    """Whether a word in the row stands above a column of numbers or dates."""
    for place, cell in enumerate(row):
        if cell not in NO_NUMBER and not _is_value(cell):
            below = _below(body[:12], place)
            if 2 * sum(map(_is_value, below)) > len(below):
                return True
    return False


def _count_titles(rows: list[list[str]]) -> int:
    """The table starts at the first row that spans the columns in use, unless data stand above it."""
    body = rows[len(rows) // 2 :]
    counts = Counter(place for row in body for place in _filled(row))
    used = {place for place, count in counts.items() if 2 * count > len(body)}
    for start, row in enumerate(rows):
        lacking = used - _filled(row)
        # The corner above a column of row labels is often blank.
        if not lacking or (lacking == {min(used)} and len(used) > 1):
            thin = all(2 * len(_filled(title)) <= len(used) for title in rows[:start])
            named = thin or (start > 0 and _names_values(row, rows[start + 1 :]))
            return start if named else 0
        if _filled(row) and possible_marks(_first_cell(row)):
            break
    return 0


def _is_remark(rows: list[list[str]]) -> bool:
    """A comment, or the title of a single column: as wide as the table, but with the header still to come."""
    if len(rows) < 3 or any(map(str.isdigit, "".join(rows[1]))):
        return False
    lone = len(rows[0]) == len(rows[1]) == 1
    return (lone or rows[0][0].startswith("#")) and _names_values(rows[1], rows[2:])


def _is_header(row: list[str], body: list[list[str]]) -> bool:
    if _names_values(row, body):
        return True
    words = [(cell, _below(body, place)) for place, cell in enumerate(row) if cell and not _is_value(cell)]
    repeated = sum(cell in below for cell, below in words)
    if not any(map(_is_value, row)):
        return bool(words) and 2 * repeated <= len(words) and not set(row) <= NO_NUMBER
    if _counts_up(row) and not (body and _counts_up(body[0])):
        return True
    return not repeated and any(len(below) > 4 * len(set(below)) > 0 for _, below in words)


def _counts_up(row: list[str]) -> bool:
    """Whether the row's numbers are like 0, 1, 2 or 2019, 2020, or a long rise such as wavelengths."""
    values = [cell for cell in row if _is_value(cell)]
    if len(values) > 8 and (np.diff(parse_numbers(values, ".")) > 0).all():
        return True
    if not all(cell.isdecimal() for cell in values):
        return False
    steps = {int(later) - int(earlier) for earlier, later in pairwise(values)}
    return len(steps) == 1 and min(steps) > 0 and (len(values) > 3 or (steps == {1} and values[0] != "1"))


def _columns(rows: Iterator[Row], width: int, separator: str | None, notes: list[str]) -> list[Held]:
    """Transposes a piece at a time, so that a large file is never held as Python objects."""
    pieces: list[list[Cells]] = [[] for _ in range(width)]
    size = max(256, _CELLS_A_PIECE // width)
    done = short = 0
    piece = list(islice(rows, size))
    while piece:
        following = list(islice(rows, size))
        if len(following) <= _MOST_FOOTERS:
            piece, following = piece + following, []
            _drop_footers(piece, width, notes)
        if set(map(len, piece)) != {width}:
            short += sum(len(row) < width for row in piece)
            piece = [_fit(row, width, done + place, separator) for place, row in enumerate(piece)]
        done += len(piece)
        block = np.fromiter(chain.from_iterable(piece), object, len(piece) * width).reshape(-1, width)
        packed = separator is not None and done * width > MOST_STRINGS
        for column, cells in zip(pieces, block.T, strict=True):
            column.append(cells.astype(TEXT) if packed else cells)
        piece = following
    if not done:
        raise InputError("it has a header but no data rows")
    if short:
        notes.append(f"{short:,} row(s) end early; their last cells count as blank")
    if packed:
        return [np.concatenate(pieces.pop(0), dtype=TEXT, casting="unsafe") for _ in range(width)]
    return [Strings(np.concatenate(parts)) if separator else np.concatenate(parts) for parts in pieces]


def _fit(row: Row, width: int, number: int, separator: str | None) -> Row:
    if _filled(row[width:]):
        raise InputError(
            f"row {number} (starting {_first_cell(row)!r}) has {len(row)} cells, but the header has {width}. "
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
        label = fold(_first_cell(rows[-1]))
        total = _TOTAL.fullmatch(label) and not any(fold(_first_cell(row)) == label for row in rows[:-1])
        lone = width > 2 and _filled(rows[-1]) == {0} and not _is_value(label)
        if not (total or (lone and label.startswith(("source", "note", "#", "*", "```", "©")))):
            break
        notes.append(f"skipped the footer row {_first_cell(rows.pop())!r}")
