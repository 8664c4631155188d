"""pandas and polars frames as tables, without importing either library."""

from typing import Any

import numpy as np

from kentropy.tables.table import Cells, Table, as_cells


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
        raise ValueError(f"expected a table or a pandas or polars DataFrame, not {type(source).__name__}")
    if hasattr(source, "iloc"):
        series = [column for _, column in source.items()]
        table = Table([str(name) for name in source.columns], [_from_pandas(column) for column in series])
    else:
        series = source.get_columns()
        table = Table(list(source.columns), [_from_polars(column) for column in series])
    declared = (str(column.dtype).lower().startswith(("categor", "enum")) for column in series)
    table.categorical = frozenset(name for name, yes in zip(table.names, declared, strict=True) if yes)
    return table


def _from_pandas(column: Any) -> Cells:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return column.to_numpy()
    cells = np.array(column.astype(object), dtype=object)
    cells[column.isna().to_numpy()] = None
    return cells


def _from_polars(column: Any) -> Cells:
    if column.dtype.is_float() or (column.dtype.is_integer() and not column.null_count()):
        return column.to_numpy()
    return as_cells(column.to_list())
