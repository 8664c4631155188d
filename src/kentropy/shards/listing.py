"""Which files make up a data set, and whether they are too large to read at once."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from kentropy.runtime.errors import InputError
from kentropy.tables.molecule_files import SMILES_SUFFIXES
from kentropy.tables.pieces import DIVISIBLE_SUFFIXES, size_of
from kentropy.tables.read import STANDARD_INPUT, naming, suffix_of

SHARD_SUFFIXES = (*DIVISIBLE_SUFFIXES, ".jsonl", ".ndjson", *SMILES_SUFFIXES)
# Data with more values is read in pieces. A count decides, and not the machine, so that results repeat.
MOST_CELLS = 1 << 24
# With fewer rows for each pick, a pool would be most of the data.
LEAST_ROWS_A_PICK = 16
# The words of a fingerprint.
MOLECULE_CELLS = 32
# A copy in float64.
_LEAST_BYTES_A_CELL = 8

# A file, or a memory map.
Shard = Any


def list_files(names: Iterable[str | Path]) -> list[Path]:
    """In the order given. A folder stands for the data files in it and below it, in natural order."""
    paths = [path for name in map(Path, names) for path in (_inside(name) if name.is_dir() else [name])]
    seen: set[Path] = set()
    for path in paths:
        if (resolved := path.resolve()) in seen:
            raise InputError(f"{path} is given twice, so its rows would count twice")
        if len(paths) > 1 and str(path) != STANDARD_INPUT and not path.exists():
            raise InputError(f"cannot read {path}: no such file")
        seen.add(resolved)
    return paths


def is_shard_name(path: Path) -> bool:
    return suffix_of(path) in SHARD_SUFFIXES


def _inside(folder: Path) -> list[Path]:
    """Names that start with . or _ are those that tools give to their own and to unfinished files."""
    found = [
        path
        for path in folder.rglob("*")
        if is_shard_name(path)
        and not path.is_dir()
        and not any(part.startswith((".", "_")) for part in path.relative_to(folder).parts)
    ]
    if not found:
        raise InputError(f"the folder {folder} has no file that ends in {', '.join(SHARD_SUFFIXES)}")
    found.sort(key=natural_order)
    if other := next((path for path in found if suffix_of(path) != suffix_of(found[0])), None):
        raise InputError(
            f"the folder {folder} has files of two formats, {found[0].name} and {other.name}. "
            f"Name the ones to use, such as {folder / ('*' + suffix_of(found[0]))}"
        )
    return found


def natural_order(path: Path) -> tuple[list[Any], str]:
    """part-2 comes before part-10."""
    parts = re.split(r"([0-9]+)", path.as_posix())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.as_posix()


def measure(shards: Sequence[Shard], molecules: bool = False) -> tuple[int, float]:
    """About how many rows there are, and how many values in each."""
    rows = cells = 0.0
    for shard in shards:
        if isinstance(shard, Path):
            with naming(shard):
                count, width = size_of(shard)
        else:
            count, width = len(shard), shard[:1].size
        rows, cells = rows + count, cells + count * max(width, MOLECULE_CELLS if molecules else 1)
    return int(rows), cells / rows if rows else 1.0


def can_be_pieces(shards: Sequence[Shard]) -> bool:
    suffixes = DIVISIBLE_SUFFIXES if len(shards) == 1 else SHARD_SUFFIXES
    return all(not isinstance(one, Path) or (suffix_of(one) in suffixes and one.is_file()) for one in shards)


def is_large(shards: Sequence[Shard], n: float = 1, molecules: bool = False) -> bool:
    """Whether `n` rows, or that share of them, are better picked from pieces."""
    if not can_be_pieces(shards):
        return False
    rows, width = measure(shards, molecules)
    return rows * width > MOST_CELLS and rows > LEAST_ROWS_A_PICK * (n * rows if isinstance(n, float) else n)


def refuse_beyond_memory(shards: Sequence[Shard], what: str, molecules: bool = False) -> None:
    """For work that needs every row at once, which would otherwise end with the process being killed."""
    if not (can_be_pieces(shards) and hasattr(os, "sysconf")):
        return
    rows, width = measure(shards)
    width = MOLECULE_CELLS if molecules else width
    needed, present = (
        rows * width * _LEAST_BYTES_A_CELL,
        os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
    )
    if needed > present:
        raise InputError(
            f"{what} needs all {rows:,} or so rows in memory, which takes over {needed / 1e9:,.0f} GB, "
            f"and this machine has {present / 1e9:,.0f} GB"
        )
