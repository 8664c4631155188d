"""Opens a table in any of the formats that users bring."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tokenize import TokenError
from typing import Any, TextIO

import numpy as np

from kentropy.progress import track
from kentropy.runtime.errors import InputError, reading
from kentropy.runtime.stamps import Watch
from kentropy.tables.cells import TEXT, Cells
from kentropy.tables.delimited import read_delimited, refuse_other_formats
from kentropy.tables.options import Options
from kentropy.tables.records import read_json
from kentropy.tables.reshaping import transposed
from kentropy.tables.table import Table
from kentropy.tables.workbooks import read_workbook

STANDARD_INPUT = "-"
_UTF8 = ("utf-8", "utf8")
_JSON_STARTS = '{"', "[{"
_FENCE = re.compile(r"```\w*\s*")


def read_table(path: str | Path, options: Options | None = None) -> Table:
    """The suffix names the format; anything unknown is delimited text, and "-" is standard input."""
    path = Path(path)
    with naming(path):
        table = _READERS.get(path.suffix.lower(), _read_records)(path, options or Options())
        if not len(table):
            raise InputError("it has no data rows")
        table = transposed(table) if table.options.transpose else table
    table.text_format = text_format(path, table.separator)
    return table


def suffix_of(path: Path) -> str:
    """The suffix that names the format, under any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def text_format(path: Path, separator: str | None) -> str | None:
    """What a spreadsheet would take the file for. In any other, a cell such as =1+1 is plain text."""
    if separator == "\t":
        return ".tsv"
    is_csv = suffix_of(path) == ".csv" or str(path) == STANDARD_INPUT
    return ".csv" if is_csv and separator in (",", ";") else None


def read_text(path: str | Path, options: Options | None = None) -> str:
    """A whole text file, with its line ends as they are."""
    with naming(Path(path)), open_text(Path(path), (options or Options()).encoding) as stream:
        text = stream.read()
        refuse_other_formats(text[:100_000])
    return text


def source_name(path: str | Path) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Puts the file's name in every failure, and refuses what was read if the file changed meanwhile."""
    watch = Watch([] if str(path) == STANDARD_INPUT else [path])
    with reading(path):
        try:
            if str(path) != STANDARD_INPUT and (path.is_dir() or not path.exists()):
                raise InputError("it is a folder" if path.is_dir() else "no such file")
            yield
        except UnicodeError as error:
            raise InputError(
                f"cannot read {source_name(path)}: {error}. Save it as UTF-8, or name its encoding: "
                "--encoding cp1252 for a CSV file from Windows, --encoding utf-16 for Unicode text"
            ) from None
        except (InputError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"cannot read {source_name(path)}: {error}") from None
    watch.check()


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    encoding = "utf-8-sig" if encoding.lower() in _UTF8 else encoding
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"there is no encoding called {encoding!r}") from None
    if str(path) == STANDARD_INPUT:
        yield io.TextIOWrapper(io.BytesIO(sys.stdin.buffer.read()), encoding, newline="")
        return
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding=encoding, newline="") as stream:
        yield stream


def _read_records(path: Path, options: Options) -> Table:
    size = path.stat().st_size if path.is_file() and path.suffix.lower() != ".gz" else 0
    with open_text(path, options.encoding) as stream, track("Reading" if size else None, size) as advance:

        def batches() -> Iterator[list[str]]:
            while batch := stream.readlines(1 << 18):
                advance(sum(map(len, batch)))
                yield batch

        first = stream.readline()
        lines: Iterator[str] = chain([first], chain.from_iterable(batches()))
        plain = path if size and options.encoding.lower() in _UTF8 else None
        if _FENCE.fullmatch(first):
            inside = _unfenced(list(lines))
            first, lines, plain = next(filter(str.strip, inside), ""), iter(inside), None
        named_json = {".json", ".jsonl", ".ndjson"} & {suffix.lower() for suffix in path.suffixes[-2:]}
        is_json = (named_json and path.suffix.lower() != ".csv") or first.startswith(_JSON_STARTS)
        return read_json(lines, options) if is_json else read_delimited(lines, options, plain)


def is_plainly_delimited(path: Path, options: Options) -> bool:
    """For a file that is named so."""
    with naming(path), open_text(path, options.encoding) as stream:
        first = stream.readline(100)
    return not (_FENCE.fullmatch(first) or first.startswith(_JSON_STARTS))


def _unfenced(lines: list[str]) -> list[str]:
    """The lines of a Markdown code block. Its fences become empty lines, so that line numbers hold."""
    fences = [place for place, line in enumerate(lines) if _FENCE.fullmatch(line)]
    return ["\n" if place in (0, fences[-1]) else line for place, line in enumerate(lines)]


def _read_parquet(path: Path, options: Options) -> Table:
    from kentropy.tables.parquet import read_parquet

    return read_parquet(path, options)


def _read_npy(path: Path, options: Options) -> Table:
    # The copy does not follow later writes to the file.
    return array_table(np.array(map_array(path)), options)


def map_array(path: Path) -> Any:
    """Mapping checks the declared size against the file's."""
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, SyntaxError, TokenError) as error:
        raise InputError(f"it is not a .npy file of numbers or text ({error})") from None
    if not array.ndim or 0 in array.shape[1:]:
        raise InputError(f"its array has shape {array.shape}, so no data rows")
    return array


def array_table(array: Any, options: Options) -> Table:
    array.flags.writeable = False
    if not len(array):
        raise InputError(f"its array has shape {array.shape}, so no data rows")
    if array.dtype.names:
        return Table(list(array.dtype.names), [_field(array[name]) for name in array.dtype.names], options)
    if array.dtype.kind == "c":
        raise InputError("it holds complex numbers; save the real and imaginary parts as columns")
    grid = array.reshape(len(array), -1)
    matrix = grid if grid.dtype.kind in "biuf" else None
    return Table([""] * grid.shape[1], [_field(cells) for cells in grid.T], options, matrix=matrix)


def _field(cells: Cells) -> Cells:
    if cells.ndim > 1:
        return np.fromiter(cells.reshape(len(cells), -1), dtype=object, count=len(cells))
    if cells.dtype.kind == "S":
        cells = np.strings.decode(cells, "utf-8")
    return cells.astype(TEXT) if cells.dtype.kind == "U" else cells


_READERS: dict[str, Callable[[Path, Options], Table]] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), _read_parquet),
    ".npy": _read_npy,
}
