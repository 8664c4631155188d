"""The start of every shard, which is read and checked before any is read in full."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from kentropy.runtime.errors import InputError
from kentropy.shards.listing import can_be_pieces
from kentropy.shards.mismatches import check_ending, check_kinds
from kentropy.tables.molecule_files import SMILES_SUFFIXES
from kentropy.tables.objects.molecules import read_molecules
from kentropy.tables.objects.request import Request
from kentropy.tables.options import Options
from kentropy.tables.pieces import read_pieces
from kentropy.tables.read import suffix_of
from kentropy.tables.stacking import excerpt, stacked
from kentropy.tables.table import Columns, Table

_HEAD_CELLS, _HEAD_ROWS = 1 << 14, 100


def filled_shards(paths: Sequence[Path], options: Options, columns: Columns) -> list[Path]:
    """For reading whole: those that have rows, after the same checks, where the format allows them."""
    is_checked = len(paths) > 1 and can_be_pieces(paths) and not options.transpose
    return list(check_shards(paths, options, columns) if is_checked else paths)


def check_shards(paths: Sequence[Path], options: Options, columns: Columns) -> dict[Path, Table]:
    """The first rows of each file that has any."""
    heads = {}
    for path in paths:
        if (head := first_piece(path, options, _HEAD_CELLS)) is not None:
            check_ending(path, head)
            heads[path] = excerpt(head, np.arange(min(len(head), _HEAD_ROWS)))
    if not heads:
        raise InputError(
            f"cannot read {paths[0]}: it has no data rows" + ", nor has any other" * (len(paths) > 1)
        )
    check_kinds(
        heads, stacked(list(heads.values()), list(heads), needed_columns(paths, columns)).chosen(columns)
    )
    return heads


def needed_columns(paths: Sequence[Path], columns: Columns) -> Columns:
    return columns or ("*smiles*" if suffix_of(paths[0]) in SMILES_SUFFIXES else None)


def first_piece(path: Path, options: Options, cells: int) -> Table | None:
    with closing(table for table in read_shard(path, options, cells)) as tables:
        return next(tables, None)


def read_shard(path: Path, options: Options, cells: int) -> Iterable[Table]:
    if suffix_of(path) in SMILES_SUFFIXES:
        return [read_molecules(Request(path, "tanimoto", None, None, options))[0]]
    return read_pieces(path, options, cells)
