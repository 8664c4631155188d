"""pandas and polars frames as tables, without importing either library."""

from typing import Any

import numpy as np

from kentropy.runtime.arrays import Indices
from kentropy.runtime.errors import InputError
from kentropy.tables.cells import TEXT, Cells, Held, LazyText, as_cells, as_strings, as_text
from kentropy.tables.table import Table


def is_frame(value: object) -> bool:
    return any(
        kind.__name__ == "DataFrame" and kind.__module__.partition(".")[0] in ("pandas", "polars")
        for kind in type(value).__mro__
    )


def as_table(source: Any) -> Table:
    """A table as it is, or a frame's columns. A pandas index is not data."""
    if isinstance(source, Table):
        return source
    if not is_frame(source):
        raise InputError(f"expected a table or a pandas or polars DataFrame, not {type(source).__name__}")
    if hasattr(source, "iloc"):
        series = [column for _, column in source.items()]
        table = Table([str(name) for name in source.columns], [_from_pandas(column) for column in series])
    else:
        series = source.get_columns()
        table = Table(list(source.columns), [_from_polars(column) for column in series])
    declared = map(_is_categorical, series)
    table.categorical = frozenset(name for name, yes in zip(table.names, declared, strict=True) if yes)
    return table


def _is_categorical(column: Any) -> bool:
    return str(column.dtype).lower().startswith(("categor", "enum"))


def _from_pandas(column: Any) -> Held:
    kind = column.dtype.kind
    if _is_categorical(column) or kind == "b" or str(column.dtype).startswith("str"):
        return _PandasText(column)
    if isinstance(column.dtype, np.dtype) and kind != "O":
        return column.to_numpy()
    if kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    return column.dt.tz_convert(None).to_numpy() if hasattr(column.dtype, "tz") else _objects(column)


def _objects(column: Any) -> Cells:
    cells = np.array(column.astype(object), dtype=object)
    cells[np.asarray(column.isna())] = None
    return cells


class _PandasText(LazyText):
    def __init__(self, column: Any) -> None:
        super().__init__(len(column))
        self._column = column

    def take(self, rows: Indices) -> Cells:
        return as_text(_objects(self._column.array.take(rows)))

    def distinct(self) -> tuple[list[str], Indices]:
        column = self._column
        if getattr(column.dtype, "storage", None) == "python":
            # As plain objects, the same strings are spared a copy and a search for blanks.
            column = type(column)(np.asarray(column), dtype=object, copy=False)
        codes, values = column.factorize()
        codes[codes < 0] = len(values)
        return [*as_strings(_objects(values)), ""], codes


def _from_polars(column: Any) -> Held:
    name = str(column.dtype)
    if _is_categorical(column) or name == "String":
        return _PolarsText(column)
    native = column.dtype.is_float() or column.dtype.is_integer() or name.startswith(("Date", "Duration"))
    return column.to_numpy() if native else as_cells(column.to_list())


class _PolarsText(LazyText):
    def __init__(self, column: Any) -> None:
        super().__init__(len(column))
        self._column = column.cast(str).fill_null("")

    def take(self, rows: Indices) -> Cells:
        return np.array(self._column.gather(rows).to_list(), dtype=TEXT)

    def distinct(self) -> tuple[list[str], Indices]:
        texts = self._column.unique(maintain_order=True)
        return texts.to_list(), self._column.replace_strict(texts, np.arange(len(texts))).to_numpy()
