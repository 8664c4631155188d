"""The shards as a table, whose cells are read when they are asked for."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from kentropy.runtime.arrays import Indices
from kentropy.shards.whole import Whole
from kentropy.tables.cells import Held
from kentropy.tables.stacking import concatenated, excerpt, with_columns
from kentropy.tables.table import Table


class ShardedTable(Table):
    def __init__(self, whole: Whole) -> None:
        header = whole.source.header
        super().__init__(header.header, [], header.options, whole.notes, text_format=header.text_format)
        self.whole, self.smiles = whole, whole.encoder.smiles
        if len(whole.sizes) > 1:
            self.files, self.parts = whole.source.names, tuple(whole.sizes.tolist())
        self._held: tuple[Indices, Table] | None = None

    def __len__(self) -> int:
        return len(self.whole)

    def holding(self, rows: Indices) -> tuple[Table, Indices]:
        if self._held is None or not np.isin(rows, self._held[0]).all():
            wanted = np.unique(rows)
            parts = [excerpt(piece.table, own) for piece, own in self.whole.pieces_with(wanted)]
            self._hold(wanted, concatenated(parts))
        assert self._held is not None
        return self._held[1], np.searchsorted(self._held[0], rows)

    def rows(self, rows: Sequence[int] | Indices) -> list[list[Any]]:
        held, places = self.holding(np.asarray(rows, np.intp))
        return held.rows(places)

    def column(self, name: object) -> Held:
        """All of it, for matching rows by their cells."""
        found = self.find(name)
        parts = [with_columns(self.holding(rows)[0], [found]) for rows in self.in_pieces()]
        return concatenated(parts).columns[0]

    def in_pieces(self) -> Iterator[Indices]:
        """The positions of each piece in turn, while that piece is held."""
        for shard, start in enumerate(self.whole.starts[:-1]):
            for piece in self.whole.source.pieces(shard):
                positions = start + piece.first + np.arange(len(piece.table))
                self._hold(positions, piece.table)
                yield positions

    def _hold(self, positions: Indices, table: Table) -> None:
        table.smiles, table.text_format = self.smiles, self.text_format
        self._held = positions, table
