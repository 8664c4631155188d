"""Finds the embeddings in a table that also holds names and labels."""

from collections.abc import Iterable
from typing import Any

from kentropy.arrays import Floats
from kentropy.tables import uses
from kentropy.tables.encode import Encoding, features
from kentropy.tables.frames import as_table
from kentropy.tables.parse import Column


def embedding_features(source: Any, columns: str | Iterable[object] | None = None) -> tuple[Floats, Encoding]:
    """The named columns; else those that hold lists; else those that hold numbers. None is standardised."""
    table = as_table(source)
    if columns is None and table.matrix is None and len(table):
        ignored = table.find_all(table.options.ignore)
        candidates = [Column(table, name) for name in table.names if name not in ignored]
        kinds = {column.name: _kind(column) for column in candidates}
        wanted = uses.VECTOR if uses.VECTOR in kinds.values() else uses.NUMBER
        columns = [name for name, kind in kinds.items() if kind == wanted]
        if not columns:
            raise ValueError("no column holds numbers or lists of numbers, so there are no embeddings")
    return features(table, columns, standardise=False)


def _kind(column: Column) -> str:
    """A constant coordinate does not change a distance, but does change an angle."""
    kind = uses.decide(column, named=False)[0].kind
    return uses.decide(column, named=True)[0].kind if kind in (uses.CONSTANT, uses.TICK_BOX) else kind
