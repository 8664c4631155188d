"""Data that is read in pieces: 20 million rows in each format."""

from collections.abc import Iterator

from benchmarks.harness import Row
from benchmarks.sharding import commands


def run() -> Iterator[Row]:
    # So that the commands find their code compiled.
    list(commands(2, ".npy", ("diverse", "coreset", "score")))
    yield from commands(20, ".parquet", ("diverse", "coreset", "score"))
    yield from commands(20, ".npy", ("diverse", "coreset"))
    yield from commands(20, ".csv", ("diverse", "coreset"))
