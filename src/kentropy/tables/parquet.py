"""Parquet, read and written by Arrow. Rows that go from one such file to another keep their types."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime, time
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from kentropy.runtime.errors import InputError
from kentropy.tables.arrow_text import ArrowText
from kentropy.tables.cells import Held, as_cells, cell_text
from kentropy.tables.options import Options
from kentropy.tables.table import Table


def read_parquet(path: Path, options: Options) -> Table:
    with path.open("rb") as stream, _opening():
        return _table(pq.ParquetFile(stream).read(), options)


def parquet_pieces(path: Path, options: Options, cells: int) -> Iterator[Table]:
    """Tables of about so many values each."""
    with path.open("rb") as stream, _opening():
        file = pq.ParquetFile(stream, buffer_size=1 << 16, pre_buffer=False)
        for batch in file.iter_batches(max(1, int(cells / _width(file.metadata)))):
            yield _table(pa.Table.from_batches([batch]), options)


def parquet_size(path: Path) -> tuple[int, float]:
    """The rows, and the values in each."""
    with path.open("rb") as stream, _opening():
        metadata = pq.read_metadata(stream)
        return metadata.num_rows, _width(metadata)


def _width(metadata: Any) -> float:
    """Each entry of a list counts, and so does each 16 bytes of text."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    if (group := next((group for group in groups if group.num_rows), None)) is None:
        return 1.0
    chunks = map(group.column, range(group.num_columns))
    return sum(max(chunk.num_values, chunk.total_uncompressed_size / 16) for chunk in chunks) / group.num_rows


@contextmanager
def _opening() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, OverflowError) as error:
        raise InputError(f"it is not a Parquet file that can be opened ({error})") from None


def _table(arrow: Any, options: Options) -> Table:
    arrow.validate(full=True)
    return Table(arrow.column_names, [_cells(column) for column in arrow.columns], options, arrow=arrow)


def _cells(column: Any) -> Held:
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return _cells(column.cast(kind.value_type))
    is_text = types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind)
    if is_text or getattr(kind, "tz", None):
        return ArrowText(column.cast(pa.large_string()).fill_null("").chunks)
    whole = (types.is_integer(kind) or types.is_boolean(kind)) and not column.null_count
    timed = types.is_timestamp(kind) or types.is_date(kind) or types.is_duration(kind)
    if whole or timed or types.is_floating(kind) or _holds_vectors(column):
        return column.to_numpy()
    return as_cells(column.to_pylist())


def _holds_vectors(column: Any) -> bool:
    """Lists of floats, which come far faster as arrays. A null among them is then NaN."""
    return pa.types.is_floating(getattr(column.type, "value_type", pa.null()))


def joined_arrow(tables: list[Any]) -> Any:
    """None if their types differ, and a written file's types must come from the cells."""
    is_alike = all(table.schema.equals(tables[0].schema) for table in tables)
    return pa.concat_tables(tables) if is_alike else None


def arrow_table(names: list[str], columns: list[Sequence[Any]], arrow: Any, rows: Sequence[int]) -> Any:
    """The columns, of which the last are those `rows` of an Arrow table, if there is one."""
    kept = [] if arrow is None else arrow.take(pa.array(rows, pa.int64())).columns
    arrays = [*map(_array, columns[: len(names) - len(kept)]), *kept]
    return pa.table(arrays, names)


def write_parquet(tables: Iterator[Any], stream: BinaryIO) -> None:
    """With the types of the first that has rows."""
    first = next(tables)
    while not len(first) and (following := next(tables, None)) is not None:
        first = following
    with pq.ParquetWriter(stream, first.schema) as writer:
        for table in chain([first], tables):
            try:
                writer.write_table(table.cast(first.schema))
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
                raise InputError(f"the files' types differ, so write CSV and not Parquet ({error})") from None


def _array(cells: Sequence[Any]) -> Any:
    """Cells of one type keep it, and a workbook's "" among them is null. Any mixture is text."""
    kinds = {type(cell) for cell in cells if cell is not None and not (isinstance(cell, str) and not cell)}
    values = [None if isinstance(cell, str) else cell for cell in cells]
    if kinds == {date, datetime}:
        return pa.array([datetime.combine(cell, time()) if type(cell) is date else cell for cell in values])
    if kinds == {int, float} or (len(kinds) == 1 and not kinds & {str, dict}):
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            array = pa.array(values, from_pandas=True)
            # Arrow would give every record the keys of all the others.
            if "struct" not in str(array.type):
                return array
    texts = (None if cell is None else cell_text(cell).encode(errors="backslashreplace") for cell in cells)
    return pa.array(list(texts), pa.string())
