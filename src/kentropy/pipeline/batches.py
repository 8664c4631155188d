"""Cuts a data set's grid into jobs by estimated work, so that solving and not start-up takes the time."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, TypeVar

from kentropy.datasets.expanding import Entry
from kentropy.datasets.recipes import GRID_KEYS, rough_shape
from kentropy.methods import expand_methods
from kentropy.runtime.errors import InputError
from kentropy.store.selections import Cell

Item = TypeVar("Item")
Scale = tuple[str, float]

MAX_CELLS = 2_000_000
MAX_THREADS = 8
SECONDS_PER_THREAD = 5


@dataclass(frozen=True)
class Batch:
    """A job's cells, or none if it measures the sample's entropy. A scale is a unit and a value."""

    scales: list[Scale]
    cells: list[Cell]
    threads: int
    memory_mb: int
    minutes: int


def grid_cells(entry: Entry, grid: Mapping[str, Any]) -> list[Cell]:
    """In the config's order with ℓ outermost, so that appending a scale leaves the earlier batches alone."""
    axes: dict[str, Any] = _axes(entry, grid) | {"methods": expand_methods(grid["methods"])}
    values = [list(dict.fromkeys(axes[name])) for name in ("scales", "sizes", "methods", "seeds")]
    if (count := math.prod(map(len, values))) > MAX_CELLS:
        raise InputError(f"config.grid: {entry['name']} has {count:,} cells; the limit is {MAX_CELLS:,}")
    return [Cell(axes["scale_unit"], *cell) for cell in product(*values)]


def plan_batches(entry: Entry, grid: Mapping[str, Any]) -> list[Batch]:
    rows, columns = rough_shape(entry)
    batches = []
    for cells, costs in cut_by_seconds(grid_cells(entry, grid), partial(_cell_seconds, rows, columns), grid):
        scales = list(dict.fromkeys((cell.scale_unit, cell.grid_scale) for cell in cells))
        largest = min(rows, max(cell.n for cell in cells))
        batches.append(Batch(scales, cells, *_resources(costs, rows * (4 * columns + 3 * largest))))
    return batches


def plan_entropies(entry: Entry, grid: Mapping[str, Any]) -> list[Batch]:
    """One job for each scale, except that scales which take little time share one."""
    (rows, columns), axes = rough_shape(entry), _axes(entry, grid)
    scales = [(axes["scale_unit"], scale) for scale in dict.fromkeys(axes["scales"])]
    seconds = rows * rows * _pair_seconds(columns)
    return [
        Batch(group, [], *_resources(costs, rows * 4 * columns))
        for group, costs in cut_by_seconds(scales, lambda _: seconds, grid)
    ]


def sample_memory_mb(entry: Entry) -> int:
    rows, columns = rough_shape(entry)
    return 1000 + rows * (200 * columns if "file" in entry else 64 * columns) // 2**20


def sample_minutes(entry: Entry) -> int:
    return 10 + math.prod(rough_shape(entry)) // 10**7


def _axes(entry: Entry, grid: Mapping[str, Any]) -> dict[str, Any]:
    return {**grid, **{key: entry[key] for key in GRID_KEYS if key in entry}}


def cut_by_seconds(
    items: list[Item], seconds: Callable[[Item], float], grid: Mapping[str, Any]
) -> Iterator[tuple[list[Item], list[float]]]:
    """Runs of items that each take about `batch_seconds`, with the seconds of each item."""
    costs, first, total = list(map(seconds, items)), 0, 0.0
    for end, cost in enumerate(costs, start=1):
        total += cost
        if total >= grid["batch_seconds"] or end == len(items):
            yield items[first:end], costs[first:end]
            first, total = end, 0.0


def _resources(costs: list[float], numbers: int) -> tuple[int, int, int]:
    """Threads, megabytes and minutes. The estimate is rough, and a first job also compiles."""
    threads = min(MAX_THREADS, math.ceil(max(costs) / SECONDS_PER_THREAD))
    return threads, 1000 + 8 * numbers // 2**20, 10 + math.ceil(5 * sum(costs) / 60)


def _cell_seconds(rows: int, columns: int, cell: Cell) -> float:
    return 0.01 + 200 * rows * min(cell.n, rows) * _pair_seconds(columns)


def _pair_seconds(columns: int) -> float:
    return 1e-9 * (2 + columns / 10)
