"""Time in proportion to the rows, in the same memory. It needs 7 GB of temporary disk space."""

from collections.abc import Iterator

from benchmarks.harness import Row
from benchmarks.sharding import commands


def run() -> Iterator[Row]:
    return commands(100, ".parquet", ("diverse", "coreset", "score"))
