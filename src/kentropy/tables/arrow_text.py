"""A column of text that stays in Arrow."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kentropy.runtime.arrays import Floats, Indices
from kentropy.tables.cells import TEXT, Cells, LazyText


class ArrowText(LazyText):
    """From `chunks`: arrays of large strings, without nulls."""

    def __init__(self, chunks: list[Any]) -> None:
        self._whole = pa.chunked_array(chunks, pa.large_string()).combine_chunks()
        super().__init__(len(self._whole))

    @property
    def _column(self) -> Any:
        """Without any footers."""
        return self._whole[: self.rows]

    def take(self, rows: Indices) -> Cells:
        return np.array(self.excerpt(rows).tolist(), dtype=TEXT)

    def excerpt(self, rows: Indices) -> "ArrowText":
        wanted = np.ascontiguousarray(rows, np.int64)
        # `pa.array` would import pandas.
        places = pa.Array.from_buffers(pa.int64(), len(wanted), [None, pa.py_buffer(wanted)])
        return ArrowText([self._column.take(places)])

    def followed_by(self, others: Sequence[Any]) -> "ArrowText":
        return ArrowText([text._column for text in (self, *others)])

    def tolist(self) -> list[str]:
        return self._column.to_pylist()

    def distinct(self) -> tuple[list[str], Indices]:
        encoded = self._column.dictionary_encode()
        return encoded.dictionary.to_pylist(), np.from_dlpack(encoded.indices).astype(np.intp)

    def plain_numbers(self, mark: str) -> Floats | None:
        cells = self._column
        if mark == ",":
            if pc.any(pc.match_substring(cells, ".")).as_py():
                return None
            cells = pc.replace_substring(cells, ",", ".")
        with suppress(pa.ArrowInvalid):
            return _floats(cells)
        with suppress(pa.ArrowInvalid):
            return _floats(pc.replace_substring_regex(pc.ascii_trim_whitespace(cells), "^(NA)?$", "nan"))
        return None


def _floats(cells: Any) -> Floats:
    return np.array(np.from_dlpack(cells.cast(pa.float64())))
