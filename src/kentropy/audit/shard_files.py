"""Finds a data set's shards, and reads the plain ones a block at a time with none of the run's readers."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.store.provenance import sha256_if_readable

_BLOCK_CELLS = 1 << 20


class NotPlain(Exception):
    """A shard has a cell, a name or a format that only the run's own reader understands."""


def find_shards(header: Mapping[str, Any], home: Path | None, data: Path | None) -> list[Path | bool]:
    """For each shard, a file with its hash, or else whether there is one in its place with other content.

    `data` is searched by name, and another data set there may have the same names.
    """
    shards = header["shards"]
    if data is None:
        places = [[home / header["folder"] / shard["file"]] if home else [] for shard in shards]
    else:
        named: dict[str, list[Path]] = {PurePosixPath(shard["file"]).name: [] for shard in shards}
        for path in sorted(path for path in data.rglob("*") if path.name in named):
            named[path.name].append(path)
        # Of several with its name, one in a folder of the same name is nearly always the shard.
        places = [
            sorted(
                named[PurePosixPath(shard["file"]).name],
                key=lambda path, end=f"/{shard['file']}": not path.as_posix().endswith(end),  # type: ignore[misc]
            )
            for shard in shards
        ]
    found = [_first_match(shard, paths) for shard, paths in zip(shards, places, strict=True)]
    is_there = data is None or any(found)
    return [
        path or (is_there and any(each.is_file() for each in paths))
        for path, paths in zip(found, places, strict=True)
    ]


def _first_match(shard: Mapping[str, Any], paths: Sequence[Path]) -> Path | None:
    sized = (path for path in paths if path.is_file() and path.stat().st_size == shard["bytes"])
    return next((path for path in sized if sha256_if_readable(path) == shard["sha256"]), None)


def coordinates(path: Path, reading: Mapping[str, Any], width: int) -> Iterator[Floats]:
    """The shard's rows, encoded as `reading` says."""
    columns, rows = reading["columns"], max(1, _BLOCK_CELLS // width)
    try:
        for block in _blocks(path, [column["name"] for column in columns or ()], reading, rows):
            if columns is None:
                values = block.reshape(len(block), -1).astype(float)
            else:
                values = np.hstack([_encoded(_cells(block, column), column) for column in columns])
            if not np.isfinite(values).all():
                raise NotPlain
            yield values
    except (ValueError, TypeError, LookupError) as error:
        raise NotPlain from error


def _blocks(path: Path, names: list[str], reading: Mapping[str, Any], rows: int) -> Iterator[Any]:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix == ".npy":
        # A map's pages stay in memory for as long as it does.
        for start in range(0, len(np.load(path, mmap_mode="r")), rows):
            yield np.array(np.load(path, mmap_mode="r")[start : start + rows])
    elif suffix in (".parquet", ".pq"):
        from pyarrow.parquet import ParquetFile

        with ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            for batch in file.iter_batches(rows, columns=names):
                yield {name: batch[name].to_numpy(zero_copy_only=False) for name in names}
    elif reading.get("separator"):
        import pandas as pd

        options: dict[str, Any] = {"dtype": str, "na_filter": False, "index_col": False}
        with pd.read_csv(path, sep=reading["separator"], usecols=names, chunksize=rows, **options) as blocks:
            yield from filter(len, blocks)
    else:
        raise NotPlain


def _cells(block: Any, column: Mapping[str, Any]) -> Any:
    is_matrix = isinstance(block, np.ndarray) and not block.dtype.names
    return block.reshape(len(block), -1)[:, column["place"]] if is_matrix else block[column["name"]]


def _encoded(cells: Any, column: Mapping[str, Any]) -> Floats:
    if "labels" in column:
        corners = dict(zip(column["labels"], column["at"], strict=True))
        return np.array([corners[str(cell).strip().casefold()] for cell in cells])
    values = np.array(cells.tolist() if len(column["centre"]) > 1 else cells, dtype=float)
    return (values.reshape(len(cells), -1) - column["centre"]) / column["unit"]
