"""Parquet, read and written by Arrow. Rows that go from one such file to another keep their types."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from kentropy.runtime.arrays import Indices
from kentropy.runtime.errors import InputError
from kentropy.tables.cells import TEXT, Cells, Held, LazyText, as_cells, cell_text
from kentropy.tables.options import Options
from kentropy.tables.table import Table


def read_parquet(path: Path, options: Options) -> Table:
    with path.open("rb") as stream:
        try:
            arrow = pq.ParquetFile(stream).read()
            arrow.validate(full=True)
            columns = [_cells(column) for column in arrow.columns]
        except MemoryError:
            raise
        except (pa.ArrowException, OSError, OverflowError) as error:
            raise InputError(f"it is not a Parquet file that can be opened ({error})") from None
    return Table(arrow.column_names, columns, options, arrow=arrow)


def _cells(column: Any) -> Held:
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return _cells(column.cast(kind.value_type))
    is_text = types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind)
    if is_text or getattr(kind, "tz", None):
        return _ArrowText(column)
    whole = (types.is_integer(kind) or types.is_boolean(kind)) and not column.null_count
    timed = types.is_timestamp(kind) or types.is_date(kind) or types.is_duration(kind)
    if whole or timed or types.is_floating(kind) or _holds_vectors(column):
        return column.to_numpy()
    return as_cells(column.to_pylist())


def _holds_vectors(column: Any) -> bool:
    """Lists of floats, which come far faster as arrays. A null among them is then NaN."""
    return pa.types.is_floating(getattr(column.type, "value_type", pa.null()))


class _ArrowText(LazyText):
    def __init__(self, column: Any) -> None:
        super().__init__(len(column))
        self._column = column.cast(pa.large_string()).fill_null("").combine_chunks()

    def take(self, rows: Indices) -> Cells:
        return np.array(self._column.take(rows).to_numpy(zero_copy_only=False), dtype=TEXT)

    def distinct(self) -> tuple[list[str], Indices]:
        encoded = self._column.dictionary_encode()
        return encoded.dictionary.to_pylist(), encoded.indices.to_numpy().astype(np.intp)


def parquet_bytes(names: list[str], columns: list[Sequence[Any]], arrow: Any, rows: Sequence[int]) -> bytes:
    """The columns, of which the last are those `rows` of an Arrow table, if there is one."""
    kept = [] if arrow is None else arrow.take(pa.array(rows, pa.int64())).columns
    arrays = [*map(_array, columns[: len(names) - len(kept)]), *kept]
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(arrays, names), sink)
    return sink.getvalue().to_pybytes()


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
