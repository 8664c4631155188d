"""CSV and TSV. DuckDB finds the separator, Arrow reads a large, regular body, and the csv module the rest."""

import re
import tempfile
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from kentropy.runtime.errors import InputError
from kentropy.tables import duck
from kentropy.tables.dates import parse_dates
from kentropy.tables.dialect import Dialect
from kentropy.tables.layout import Block, BodyReader, tables_from_blocks, whole_table
from kentropy.tables.numbers import possible_marks
from kentropy.tables.options import Options
from kentropy.tables.table import Table

_SNIFFED_LINES = 100
# With fewer rows, importing Arrow takes longer than it saves.
BULK_ROWS = 20_000
# A whole cell such as -1.234,5, which the sniffer would split at the comma.
_DECIMAL_COMMA = re.compile(r"(?<![^;\t|\n])([^\w,;\t|\n]*\d[\d. \xa0]*),(?=\d[^,;\t|\n]*(?:[;\t|\n]|$))")
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+(\.\d*|,\d+)?|\.\d+)([eE][-+]?\d+)?")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SEQUENCES = {
    "FASTA": re.compile(r"\s*>.*\n(?:[A-Z*-]{4,}|[A-Za-z*-]{30,}|[acgtun]{4,})\r?\n"),
    "FASTQ": re.compile(r"\s*@.*\n[A-Za-z]+\r?\n\+"),
}


class Text(NamedTuple):
    """Whole lines of a file."""

    text: str
    first_line: int
    is_last: bool

    def lines(self) -> Iterator[str]:
        return (line[0] for line in _LINE.finditer(self.text))


def read_delimited(stream: Iterator[str], options: Options, path: Path | None = None) -> Table:
    """`path` is the stream's file, if that is plain UTF-8."""
    head, dialect = _dialect(stream, options)
    is_long = path and path.stat().st_size * len(head) > BULK_ROWS * sum(map(len, head))
    body_reader = _body_reader(path.read_bytes, dialect) if path and is_long else None
    block = Block(dialect.rows(chain(head, stream), head), body_reader)
    return whole_table(tables_from_blocks(iter([block]), options, dialect.separator))


def delimited_pieces(texts: Iterator[Text], options: Options) -> Iterator[Table]:
    head, dialect = _dialect((first := next(texts)).lines(), options)
    blocks = (
        Block(
            dialect.rows(one.lines(), head, one.first_line),
            _body_reader(one.text.encode, dialect),
            one.is_last,
        )
        for one in chain([first], texts)
    )
    return tables_from_blocks(blocks, options, dialect.separator)


def _body_reader(content: Callable[[], bytes], dialect: Dialect) -> BodyReader | None:
    if dialect.spaced or dialect.options.quotes is False:
        return None
    from kentropy.tables.bulk import read_body

    return lambda skip, width: read_body(content(), dialect.separator, skip, width)


def _dialect(stream: Iterator[str], options: Options) -> tuple[list[str], Dialect]:
    """The first lines, and how they are written."""
    head, plain = [], []
    for line in stream:
        head.append(line)
        if line.strip() and (options.comments is False or not line.startswith("#")):
            plain.append(line.rstrip("\r\n"))
        if len(plain) == _SNIFFED_LINES or len(head) == 10 * _SNIFFED_LINES:
            break
    refuse_other_formats("".join(head[:4]))
    if len(plain) < 2:
        plain = [line.rstrip("\r\n") for line in head if line.strip()]
    separator = options.separator or (" " if _is_aligned(plain) else _sniff(plain))
    # In "a, b, c" the spaces belong to the separator.
    spaced = all(line.count(separator) == line.count(f"{separator} ") for line in plain[:3])
    spaced = separator == " " or (spaced and any(separator in line for line in plain[:3]))
    return head, Dialect.of(plain, separator, spaced, options)


def refuse_other_formats(start: str) -> None:
    if start.partition("\n")[0].count("\0") > 1:
        raise InputError("it is not plain text. If it was saved as Unicode text, add --encoding utf-16")
    for name, pattern in _SEQUENCES.items():
        if pattern.match(start):
            raise InputError(
                f"it is a {name} file, whose lines are not rows. Give the distances between its sequences "
                "with --kernel distances, or a table with one sequence a row and --kernel FILE.py:FUNCTION"
            )


def _is_aligned(lines: list[str]) -> bool:
    """Whether spaces part the cells: each line has as many words, and two or more are bare numbers."""
    body = lines[len(lines) // 2 :]
    rows = [line.split() for line in body]
    if len(set(map(len, rows))) != 1 or any(re.search(r"[;\t|]", line) for line in body):
        return False
    if any("," in word and not _PLAIN_NUMBER.fullmatch(word) for row in rows for word in row):
        return False
    numeric = [any(map(_PLAIN_NUMBER.fullmatch, words)) for words in zip(*rows, strict=True)]
    if sum(numeric) < 2 or parse_dates(body[:1], "day-first")[0] > -float("inf"):
        return False
    # One word heads one column, such as of addresses.
    if len(lines[0].split()) == 1 and not all(numeric):
        return False
    if all(possible_marks(line.strip()) for line in body):
        raise InputError(
            f"{body[0].strip()!r} could be one number or several. "
            "Give --separator space for several, or --separator ';' for one"
        )
    return True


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
