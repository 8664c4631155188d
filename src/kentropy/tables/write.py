"""Writes chosen rows with the user's cells as typed, and never as formulas."""

import csv
import io
import json
import math
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import date, time, timedelta
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

from kentropy.runtime.atomic import atomic_path
from kentropy.runtime.errors import InputError
from kentropy.tables.cells import cell_text, json_value
from kentropy.tables.molecule_files import sdf_text, smiles_text
from kentropy.tables.names import unique_names
from kentropy.tables.output import Output
from kentropy.tables.table import Table

PIECEWISE_FORMATS = (".csv", ".txt", "", ".tsv", ".jsonl", ".parquet")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_FORMULA_AFTER_SEPARATOR = re.compile(r"[;\t]\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"[+-]([$€£]?[\d.,]+([eE][+-]?\d+)?%?)?")
# What XML cannot hold, and text that a workbook would take for the escape of such a character.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_576, 16_384, 32_767


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"cannot write {path}: end its name with one of {', '.join(filter(None, _WRITERS))}")


def write_output(output: Output, path: Path | None) -> None:
    """To standard output as CSV, or to a file in the format of its suffix."""
    if path is None:
        write_stdout(_delimited(output, ","))
        return
    check_format(path)
    check_molecules(output.table, path)
    content = _WRITERS[path.suffix.lower()](output)
    with _opened(path) as stream:
        stream.write(content)


def write_pieces(outputs: Iterator[Output], path: Path) -> None:
    """Rows under one header, in one of the PIECEWISE_FORMATS."""
    suffix = path.suffix.lower()
    with _opened(path) as stream:
        if suffix == ".parquet":
            from kentropy.tables.parquet import write_parquet

            write_parquet(map(_arrow, outputs), stream)
            return
        for place, output in enumerate(outputs):
            heading = _WRITERS[suffix](replace(output, rows=[])) if place else b""
            stream.write(_WRITERS[suffix](output).removeprefix(heading))


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    """A pipe or a device is written to, never replaced."""
    is_special = path.exists() and not path.is_file()
    with nullcontext(path) if is_special else atomic_path(path) as target, target.open("wb") as stream:
        yield stream


def write_stdout(content: bytes) -> None:
    """Bytes, so that the result is UTF-8 in any locale."""
    sys.stdout.flush()
    rest = memoryview(content)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) :]
    sys.stdout.buffer.flush()


def json_line(value: Any) -> bytes:
    """Strict JSON, in which NaN and infinity are null."""
    return _utf8(json.dumps(_finite(value), ensure_ascii=False, allow_nan=False) + "\n")


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else _finite(json_value(value))


def _utf8(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _inert(value: Any) -> str:
    text = cell_text(value)
    risky = isinstance(value, str) and _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text)
    return f"'{text}" if risky else text


def _delimited(output: Output, separator: str) -> bytes:
    # Cells that go back to the format that they came in mean there what they meant before.
    came_as = None if output.table is None else output.table.text_format
    verbatim = came_as == (".tsv" if separator == "\t" else ".csv")
    as_cell = cell_text if verbatim else _inert
    lines: list[str] = []
    # With its usual line end, the writer quotes a cell that holds either half of that.
    sink = SimpleNamespace(write=lambda line: lines.append(line.removesuffix("\r\n")))
    plain, quoting = (
        csv.writer(sink, delimiter=separator, quoting=how) for how in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    )
    # A file's name was not a cell of any file.
    named = output.header.index("file") if output.names_files else None
    for row in (output.header, *output.rows):
        cells = list(map(as_cell, row))
        if named is not None:
            cells[named] = _inert(row[named])
        # Where the spreadsheet's separator is a semicolon, bare text after one would start a cell.
        splits = not verbatim and any(map(_FORMULA_AFTER_SEPARATOR.search, cells))
        (quoting if splits else plain).writerow(cells)
    return _utf8("\n".join(lines) + "\n")


def check_room(path: Path | None, rows: int, columns: int) -> None:
    """For a job to call before it starts, with the least that it will write."""
    if path and path.suffix.lower() == ".xlsx":
        _check_sheet(rows, columns)


def _check_sheet(rows: int, columns: int) -> None:
    if rows >= _SHEET_ROWS or columns > _SHEET_COLUMNS:
        raise InputError(f"{rows:,} rows of {columns:,} cells do not fit in a sheet")


def _workbook(output: Output) -> bytes:
    from openpyxl import Workbook

    _check_sheet(len(output.rows), len(output.header))
    book = Workbook()
    sheet = book.active
    for line, row in enumerate((output.header, *output.rows), start=1):
        for place, value in enumerate(map(_sheet_value, row), start=1):
            if isinstance(value, str) and len(value) > _CELL_LENGTH:
                name = output.header[place - 1]
                raise InputError(
                    f"column {name!r} has a cell of {len(value):,} characters: too long for Excel"
                )
            cell = sheet.cell(line, place, value)
            if isinstance(value, str):
                cell.data_type = "s"
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def _sheet_value(value: Any) -> Any:
    """Numbers and dates that a sheet holds exactly stay so; the rest is text."""
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, int) and abs(value) < 10**15:
        return value
    naive = isinstance(value, date | time | timedelta) and getattr(value, "tzinfo", None) is None
    if naive and getattr(value, "year", 1900) >= 1900:
        return value
    return _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", cell_text(value)) or None


def _parquet(output: Output) -> bytes:
    from kentropy.tables.parquet import write_parquet

    write_parquet(iter([_arrow(output)]), stream := io.BytesIO())
    return stream.getvalue()


def _arrow(output: Output) -> Any:
    from kentropy.tables.parquet import arrow_table

    names = unique_names(name or "unnamed" for name in output.header)
    columns: list[Any] = list(zip(*output.rows, strict=True)) or [()] * len(names)
    arrow = None if output.table is None else output.table.arrow
    return arrow_table(names, columns, arrow, output.source_rows)


def check_molecules(table: Table | None, path: Path) -> None:
    """Refuse a molecule format for rows that are not molecules."""
    if path.suffix.lower() in (".smi", ".sdf") and (table is None or table.smiles_column() is None):
        raise InputError(f"cannot write {path}: that format is for picks of molecules that have a structure")


def _molecules(output: Output, as_sdf: bool) -> bytes:
    table = output.table
    assert table is not None
    own = len(output.header) - len(table.names)
    smiles = own + table.names.index(str(table.smiles_column()))
    if not as_sdf:
        return _utf8(smiles_text(output.header, output.rows, smiles, own))
    blocks = None if table.molblocks is None else [table.molblocks[row] for row in output.source_rows]
    return _utf8(sdf_text(output.header, output.rows, smiles, blocks))


_WRITERS: dict[str, Callable[[Output], bytes]] = {
    **dict.fromkeys((".csv", ".txt", ""), lambda output: _delimited(output, ",")),
    ".tsv": lambda output: _delimited(output, "\t"),
    ".xlsx": _workbook,
    ".parquet": _parquet,
    ".jsonl": lambda output: b"".join(map(json_line, output.records())),
    ".json": lambda output: json_line(output.records()),
    ".smi": lambda output: _molecules(output, as_sdf=False),
    ".sdf": lambda output: _molecules(output, as_sdf=True),
}
