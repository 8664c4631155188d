"""CSV and TSV. DuckDB finds the separator and reads a large, regular body; the csv module reads the rest."""

import csv
import re
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from kentropy.runtime.errors import InputError
from kentropy.tables import duck
from kentropy.tables.bulk import read_body
from kentropy.tables.layout import table_from_rows
from kentropy.tables.table import Options, Table

_SNIFFED_LINES = 100
# With fewer rows, starting DuckDB and querying each column take longer than they save.
BULK_ROWS = 50_000
_LONGEST_CELL = 2**31 - 1
# A whole cell such as -1.234,5, which the sniffer would split at the comma.
_DECIMAL_COMMA = re.compile(r"(?<![^;\t|\n])([^\w,;\t|\n]*\d[\d. \xa0]*),(?=\d[^,;\t|\n]*(?:[;\t|\n]|$))")


def read_delimited(stream: Iterator[str], options: Options, path: Path | None = None) -> Table:
    """`path` is the stream's file, if that is plain UTF-8."""
    head = list(islice(stream, _SNIFFED_LINES))
    refuse_binary("".join(head[:1]))
    separator = options.separator or _sniff([line.rstrip("\r\n") for line in head if line.strip()])
    # In "a, b, c" the spaces belong to the separator.
    spaced = all(line.count(separator) == line.count(f"{separator} ") for line in head[:3])
    spaced = separator == " " or (spaced and any(separator in line for line in head[:3]))
    long = path and path.stat().st_size * len(head) > BULK_ROWS * sum(map(len, head))
    body_reader = partial(read_body, path, separator) if path and long and not spaced else None
    return table_from_rows(_rows(chain(head, stream), separator, spaced), options, separator, body_reader)


def refuse_binary(start: str) -> None:
    if start.count("\0") > 1:
        raise InputError("it is not plain text. If it was saved as Unicode text, add --encoding utf-16")


def _sniff(lines: list[str]) -> str:
    sample = "\n".join(lines) + "\n"
    if not lines or not re.fullmatch(r"[^,;\t|]+,[^,;\t|]+", lines[0]):
        sample = _DECIMAL_COMMA.sub(r"\1.", sample)
    present = [candidate for candidate in ",;\t|" if candidate in sample]
    if len(present) <= 1:
        # One column is read with a separator that leaves its decimal commas alone.
        return present[0] if present else ";" if "," in "".join(lines) else ","
    with tempfile.TemporaryDirectory() as folder, duck.connect() as connection:
        path = Path(folder, "sample.csv")
        path.write_text(sample, encoding="utf-8")
        settings = (
            "quote='\"', escape='\"', comment='', null_padding=true, strict_mode=false, all_varchar=true"
        )
        source = f"sniff_csv({duck.path_literal(path)}, {settings}, max_line_size={len(sample) * 4 + 100})"
        return connection.execute(f"select Delimiter from {source}").fetchall()[0][0]


def _rows(lines: Iterator[str], separator: str, spaced: bool) -> Iterator[list[str]]:
    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
    finished = 0
    try:
        for row in reader:
            finished = reader.line_num
            yield row
    except csv.Error as error:
        raise InputError(
            f"line {finished + 1} has a quote that does not close at the end of its cell ({error}). "
            "Put the whole cell in quotes and double the ones inside it"
        ) from None
