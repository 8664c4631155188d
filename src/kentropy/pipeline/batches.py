"""Cuts a data set's grid into jobs by estimated work, so that solving and not start-up takes the time."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from kentropy.errors import InputError
from kentropy.pipeline.datasets import GRID_KEYS, Entry, rough_shape
from kentropy.pipeline.selections import Cell

MAX_CELLS = 2_000_000
_MAX_THREADS = 8
_SECONDS_PER_THREAD = 5


@dataclass(frozen=True)
class Batch:
    cells: list[Cell]
    threads: int
    memory_mb: int
    minutes: int


def grid_cells(entry: Entry, grid: Mapping[str, Any]) -> list[Cell]:
    """In the config's order with ℓ outermost, so that appending a scale leaves the earlier batches alone."""
    axes = {**grid, **{key: entry[key] for key in GRID_KEYS if key in entry}}
    values = [list(dict.fromkeys(axes[name])) for name in ("scales", "sizes", "methods", "seeds")]
    if (count := math.prod(map(len, values))) > MAX_CELLS:
        raise InputError(f"config.grid: {entry['name']} has {count:,} cells; the limit is {MAX_CELLS:,}")
    return [Cell(axes["scale_unit"], *cell) for cell in product(*values)]


def plan_batches(entry: Entry, grid: Mapping[str, Any]) -> list[Batch]:
    rows, columns = rough_shape(entry)
    return [_sized(cells, rows, columns) for cells in _cut(entry, grid, rows, columns)]


def sample_memory_mb(entry: Entry) -> int:
    rows, columns = rough_shape(entry)
    return 1000 + rows * (200 * columns if "file" in entry else 64 * columns) // 2**20


def sample_minutes(entry: Entry) -> int:
    return 10 + math.prod(rough_shape(entry)) // 10**7


def _cut(entry: Entry, grid: Mapping[str, Any], rows: int, columns: int) -> Iterator[list[Cell]]:
    batch: list[Cell] = []
    seconds = 0.0
    for cell in grid_cells(entry, grid):
        if seconds >= grid["batch_seconds"]:
            yield batch
            batch, seconds = [], 0.0
        batch.append(cell)
        seconds += _cell_seconds(cell, rows, columns)
    yield batch


def _sized(cells: list[Cell], rows: int, columns: int) -> Batch:
    costs = [_cell_seconds(cell, rows, columns) for cell in cells]
    entropy_seconds = len({cell.grid_scale for cell in cells}) * rows * rows * _pair_seconds(columns)
    longest = max(*costs, entropy_seconds / len(cells))
    threads = min(_MAX_THREADS, math.ceil(longest / _SECONDS_PER_THREAD))
    largest = min(rows, max(cell.n for cell in cells))
    memory_mb = 1000 + 8 * rows * (4 * columns + 3 * largest) // 2**20
    # The estimate is rough, and a first job also compiles.
    return Batch(cells, threads, memory_mb, 10 + math.ceil(5 * (sum(costs) + entropy_seconds) / 60))


def _cell_seconds(cell: Cell, rows: int, columns: int) -> float:
    return 0.01 + 200 * rows * min(cell.n, rows) * _pair_seconds(columns)


def _pair_seconds(columns: int) -> float:
    return 1e-9 * (2 + columns / 10)
