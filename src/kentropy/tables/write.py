"""Writes chosen rows with the user's cells as typed, and never as formulas."""

import csv
import io
import json
import math
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.atomic import atomic_path
from kentropy.runtime.errors import InputError
from kentropy.tables import duck
from kentropy.tables.table import Table, cell_text, fold, json_value, unique_names

OWN_COLUMNS = ("row", "weight")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_FORMULA_AFTER_SEPARATOR = re.compile(r"[;\t]\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
# What XML cannot hold, and text that a workbook would take for the escape of such a character.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_576, 16_384, 32_767


@dataclass(frozen=True)
class Output:
    """Rows to write. Those that are `verbatim` came from delimited text, and go back to it unchanged."""

    header: list[str]
    rows: list[list[Any]]
    verbatim: bool = False

    @classmethod
    def of_selection(cls, table: Table, rows: Indices, weights: Floats) -> Self:
        cells = zip(rows.tolist(), weights.tolist(), table.rows(rows), strict=True)
        body = [[row, weight, *own] for row, weight, own in cells]
        return cls([*OWN_COLUMNS, *output_names(table)], body, table.separator is not None)

    def records(self) -> list[dict[str, Any]]:
        names = unique_names(self.header)
        return [dict(zip(names, row, strict=True)) for row in self.rows]


def output_names(table: Table) -> list[str]:
    """The header as typed, except that the user's own `row` or `weight` gets the prefix `input_`."""
    taken = {fold(name) for name in table.names}

    def beside_ours(name: str) -> str:
        if name.strip() in OWN_COLUMNS:
            while fold(name) in taken:
                name = f"input_{name.strip()}"
        return name

    return [beside_ours(name) for name in (table.header if any(table.header) else table.names)]


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"cannot write {path}: end its name with one of {', '.join(filter(None, _WRITERS))}")


def write_output(output: Output, path: Path | None) -> None:
    """To standard output as CSV, or to a file in the format of its suffix."""
    if path is None:
        write_stdout(_delimited(output, ","))
        return
    check_format(path)
    content = _WRITERS[path.suffix.lower()](output)
    if path.exists() and not path.is_file():
        # A pipe or a device is written to, never replaced.
        path.write_bytes(content)
        return
    with atomic_path(path) as partial:
        partial.write_bytes(content)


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
    as_cell = cell_text if output.verbatim else _inert
    lines: list[str] = []
    # With its usual line end, the writer quotes a cell that holds either half of that.
    sink = SimpleNamespace(write=lambda line: lines.append(line.removesuffix("\r\n")))
    plain, quoting = (
        csv.writer(sink, delimiter=separator, quoting=how) for how in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    )
    for row in (output.header, *output.rows):
        cells = list(map(as_cell, row))
        # Where the spreadsheet's separator is a semicolon, bare text after one would start a cell.
        splits = not output.verbatim and any(map(_FORMULA_AFTER_SEPARATOR.search, cells))
        (quoting if splits else plain).writerow(cells)
    return _utf8("\n".join(lines) + "\n")


def _workbook(output: Output) -> bytes:
    from openpyxl import Workbook

    if len(output.rows) >= _SHEET_ROWS or len(output.header) > _SHEET_COLUMNS:
        raise InputError(f"{len(output.rows):,} rows of {len(output.header):,} cells do not fit in a sheet")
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
    """By way of JSON Lines, which DuckDB reads without pandas or Arrow."""
    names = unique_names(name or "unnamed" for name in output.header)
    kinds = [_parquet_type(cells) for cells in zip(*output.rows, strict=True)]
    with tempfile.TemporaryDirectory() as folder, duck.connect() as connection:
        lines, parquet = Path(folder, "rows.jsonl"), Path(folder, "rows.parquet")
        lines.write_bytes(b"".join(json_line(dict(enumerate(row))) for row in output.rows))
        types = ", ".join(f"'{place}': '{kind}'" for place, kind in enumerate(kinds))
        named = ", ".join(f'"{place}" as {duck.quoted(name)}' for place, name in enumerate(names))
        source = f"select {named} from read_json($source, format='newline_delimited', columns={{{types}}})"
        connection.execute(f"copy ({source}) to $target", {"source": str(lines), "target": str(parquet)})
        return parquet.read_bytes()


def _parquet_type(cells: Sequence[Any]) -> str:
    values = [cell for cell in cells if cell is not None]
    kinds = set(map(type, values))
    if values and all(getattr(value, "ndim", 0) or isinstance(value, list) for value in values):
        items = _parquet_type([item for value in values for item in _finite(value)])
        return "VARCHAR" if items.endswith("]") else f"{items}[]"
    if kinds == {int}:
        return "BIGINT" if max(map(abs, values)) < 2**63 else "VARCHAR"
    simple: dict[str, set[type]] = {
        "BOOLEAN": {bool},
        "DOUBLE": {int, float},
        "DATE": {date},
        "TIMESTAMP": {date, datetime},
    }
    return next((name for name, held in simple.items() if kinds and kinds <= held), "VARCHAR")


_WRITERS: dict[str, Callable[[Output], bytes]] = {
    **dict.fromkeys((".csv", ".txt", ""), lambda output: _delimited(output, ",")),
    ".tsv": lambda output: _delimited(output, "\t"),
    ".xlsx": _workbook,
    ".parquet": _parquet,
    ".jsonl": lambda output: b"".join(map(json_line, output.records())),
    ".json": lambda output: json_line(output.records()),
}
