"""The stored results of a data set in shards. docs/results.md has the fields."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from kentropy.store.samples import read_description
from kentropy.store.selections import Record, read_selections

# The methods that can work on shards.
JOBS = ("diverse", "coreset")


def listed_shards(header: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """What the header of its selections says of each shard, by its path from the working folder."""
    return {str(PurePosixPath(header["folder"], shard["file"])): shard for shard in header.get("shards", [])}


class Sharded(NamedTuple):
    description: Record
    shards: list[Record]
    cells: list[Record]


def read_sharded(paths: Sequence[str]) -> list[Sharded]:
    """From each data set's two files in turn, those that could be read."""
    stored = zip(map(read_description, paths[::2]), map(read_selections, paths[1::2]), strict=True)
    return [
        Sharded(facts, header["shards"], cells) for facts, (header, cells) in stored if "error" not in facts
    ]
