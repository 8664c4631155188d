"""A data set's shards with what the user said of them, checked before any is read in full."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kentropy.kernels.base import Kernel
from kentropy.kernels.cosine import Cosine
from kentropy.kernels.euclidean import EuclideanKernel
from kentropy.kernels.metrics import RowKernel
from kentropy.kernels.molecules import Tanimoto
from kentropy.kernels.summary import Summary
from kentropy.runtime.errors import InputError
from kentropy.runtime.stamps import Stamp, changed_in_use, stamp
from kentropy.shards.heads import check_shards, first_piece, needed_columns, read_shard
from kentropy.shards.listing import Shard, measure
from kentropy.shards.maps import map_pieces
from kentropy.tables import uses
from kentropy.tables.deciding import decide
from kentropy.tables.embeddings import with_lists
from kentropy.tables.objects import id_columns
from kentropy.tables.objects.molecules import is_headless
from kentropy.tables.options import Options
from kentropy.tables.parse import Column
from kentropy.tables.stacking import stacked, with_columns
from kentropy.tables.table import Columns, Table

# Kernels whose objects are rows of numbers, each of which comes from one row of a file.
PIECEWISE_KERNELS = EuclideanKernel, RowKernel, Summary, Cosine, Tanimoto
PIECE_CELLS = 1 << 20
_TELLING_ROWS = 1000


class Roles(NamedTuple):
    """Each is a column's name, an array with an entry for every row of the data set, or None."""

    sample_weight: Any = None
    quality: Any = None
    groups: Any = None


class Piece(NamedTuple):
    """Rows of a shard, from its row `first` on."""

    table: Table
    shard: int
    first: int


@dataclass(frozen=True)
class Source:
    """`header` has the columns that every shard has, and `width` is about how many values a row has."""

    shards: tuple[Shard, ...]
    kernel: Kernel
    columns: Columns
    roles: Roles
    options: Options
    header: Table
    width: float
    stamps: tuple[Stamp, ...]
    # Columns of names or prose, which a survey need not go through.
    texts: frozenset[str] = frozenset()
    checksums: dict[int, int] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(str(shard) if isinstance(shard, Path) else "X" for shard in self.shards)

    @property
    def is_array(self) -> bool:
        return not isinstance(self.shards[0], Path)

    def pieces(self, shard: int) -> Iterator[Piece]:
        """With the cells as typed."""
        path, first = self.shards[shard], 0
        tables = map_pieces(path, PIECE_CELLS, self.checksums) if self.is_array else self._tables(shard)
        for table in tables:
            table = with_columns(table, self.header.names)
            table.options = self.header.options
            table.place = lambda row, first=first: f"row {first + row} of {self.names[shard]}"  # type: ignore[misc]
            yield Piece(table, shard, first)
            first += len(table)

    def measurable(self, table: Table) -> Table:
        """With printed lists as numbers, where those are what the kernel compares."""
        return with_lists(table) if isinstance(self.kernel, Cosine | Tanimoto) else table

    def _tables(self, shard: int) -> Iterator[Table]:
        path = self.shards[shard]
        for table in read_shard(path, self.options, PIECE_CELLS):
            if stamp(path) != self.stamps[shard]:
                raise changed_in_use(path)
            yield table


def open_source(
    shards: Sequence[Shard],
    kernel: Kernel,
    columns: Columns = None,
    options: Options | None = None,
    roles: Roles | None = None,
) -> Source:
    """Reads the start of every shard, so that one that is damaged or unlike the rest is named at once."""
    roles, options = roles or Roles(), options or Options()
    if not isinstance(kernel, PIECEWISE_KERNELS) or options.transpose:
        raise InputError("only rows of tables, embeddings and molecules can be read in pieces")
    unmeasured = [name for name in (roles.sample_weight, roles.quality) if isinstance(name, str)]
    options = replace(options, ignore=(*options.ignore, *unmeasured))
    width = measure(shards, isinstance(kernel, Tanimoto))[1]
    if not isinstance(shards[0], Path):
        header = Table([""] * int(np.prod(shards[0].shape[1:])), [], options)
        return Source(tuple(shards), kernel, columns, roles, options, header, width, ())
    stamps = tuple(map(stamp, shards))
    heads = check_shards(shards, options, columns)
    first = first_piece(next(iter(heads)), options, PIECE_CELLS)
    assert first is not None
    if isinstance(kernel, Tanimoto) and is_headless(first, columns, kernel):
        return open_source(shards, kernel, columns, replace(options, header=False), roles)
    together = stacked(list(heads.values()), list(heads), needed_columns(shards, columns))
    for name in filter(lambda role: isinstance(role, str), roles):
        together.find(name)
    # A sample cannot show that a column counts the rows.
    counters = id_columns(first, numeric=True) if columns is None and first.matrix is None else []
    ignored = (*together.options.ignore, *filter(together.has, counters))
    header = Table(together.header, [], replace(options, ignore=ignored))
    header.text_format, header.smiles = together.text_format, first.smiles
    return Source(
        tuple(shards),
        kernel,
        columns,
        roles,
        options,
        header,
        width,
        stamps,
        _texts(first) if columns is None else frozenset(),
    )


def _texts(first: Table) -> frozenset[str]:
    def is_text(name: str) -> bool:
        with suppress(InputError):
            return decide(Column(first, name), named=False)[0].kind in (uses.ID, uses.FREE_TEXT)
        return False

    wordy = (name for name, cells in zip(first.names, first.columns, strict=True) if cells.dtype.kind == "T")
    return frozenset(filter(is_text, wordy) if len(first) >= _TELLING_ROWS else [])
