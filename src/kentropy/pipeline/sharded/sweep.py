"""The jobs that take a data set in shards from its config entry to its stored selections."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from kentropy.datasets.expanding import Entry
from kentropy.datasets.recipes import recipe
from kentropy.datasets.shard_files import shard_files
from kentropy.methods import expand_methods
from kentropy.pipeline.batches import MAX_THREADS, SECONDS_PER_THREAD, cut_by_seconds, grid_cells
from kentropy.pipeline.job_code import code_files, code_hash
from kentropy.pipeline.sharded.hashes import shard_sha256
from kentropy.runtime.errors import InputError
from kentropy.runtime.stamps import Stamp, stamp
from kentropy.store.provenance import Sources, signed
from kentropy.store.sharded import JOBS, listed_shards

_STEPS = [f"kentropy.pipeline.sharded.{module}" for module in ("surveying", "solving", "gathering")]
# What the jobs hand to one another are pickles, which may not open under other versions of these.
_PICKLED = ("numpy", "pandas", "pyarrow")
# Rough costs of a pass, which only size the jobs.
_SECONDS_A_SHARD, _SECONDS_A_BYTE = 0.05, 5e-8


def state_of(task: Mapping[str, Any], paths: Sequence[Path], stamps: Sequence[Stamp]) -> str:
    """Names the jobs' outputs, since the shards' hashes are not known until jobs have read them."""
    return signed(task, [path.as_posix() for path in paths], stamps)["task_hash"][:16]


class ShardedSweep:
    """A *pool* is the rows that a job's cells of one N choose from, and a *group* the shards of one job."""

    def __init__(self, entry: Entry, grid: Mapping[str, Any]) -> None:
        self.name, self._entry, self._grid = entry["name"], entry, grid
        specs = expand_methods(grid["methods"])
        methods = {label: spec for label, spec in specs.items() if spec["use"] in JOBS}
        self.passed_over = [label for label in specs if label not in methods]
        if not methods:
            raise InputError(f"{self.name} is in shards, so grid.methods must have {' or '.join(JOBS)}")
        self.pools: dict[str, list[Any]] = defaultdict(list)
        for cell in sorted(cell for cell in grid_cells(entry, grid) if cell.method in methods):
            job = methods[cell.method]["use"]
            self.pools[f"{job}-{cell.n}" + f"-{cell.seed}" * (job == "coreset")].append(cell)
        data = {"recipe": recipe(entry), "source_hash": code_hash(*_STEPS)}
        self._data_task = data | {"libraries": [*map(version, _PICKLED)]}
        self._grid_task = {"methods": methods, "pools": dict(self.pools)}
        self.cells_hash = signed(self._grid_task)["task_hash"][:16]
        self.task = signed(data | self._grid_task | {"passed_over": self.passed_over})
        self.sources: Sources = code_files(*_STEPS)

    @cached_property
    def _shards(self) -> dict[Path, Stamp]:
        """None if they cannot be listed. The first job then finds the same, and says why."""
        try:
            return {path: stamp(path) for path in shard_files(self._entry)}
        except InputError:
            return {}

    @cached_property
    def state(self) -> str:
        return state_of(self._data_task, [*self._shards], [*self._shards.values()])

    @cached_property
    def groups(self) -> dict[str, float]:
        """The estimated seconds of a pass, by `first-last` shard."""
        sizes = [stamped[0] if stamped else 0 for stamped in self._shards.values()]
        groups = cut_by_seconds(
            [*range(len(sizes))], lambda at: _SECONDS_A_SHARD + sizes[at] * _SECONDS_A_BYTE, self._grid
        )
        return {f"{shards[0]}-{shards[-1]}": sum(costs) for shards, costs in groups}

    def task_for(self, job: Mapping[str, str]) -> dict[str, Any]:
        """`job` is its wildcards, here and below."""
        return self._grid_task if job.get("cells") else self._data_task

    def threads(self, job: Mapping[str, str]) -> int:
        """Where there are many groups, a core does most with one to itself."""
        if seconds := self.groups.get(job.get("group", "")):
            return math.ceil(min(MAX_THREADS / len(self.groups), seconds / SECONDS_PER_THREAD))
        seconds = sum(self.groups.values()) if job.get("pool") else 0
        return max(1, math.ceil(min(MAX_THREADS / 2, seconds / SECONDS_PER_THREAD)))

    def memory_mb(self) -> int:
        return 2000 + max(cells[0].n for cells in self.pools.values()) // 20

    def minutes(self, job: Mapping[str, str]) -> int:
        """A group's job goes by its bytes, and a merge by the number of shards. A first job also compiles."""
        seconds = self.groups.get(job.get("group", ""), len(self._shards) + 30)
        pools = [self.pools[job["pool"]]] if job.get("pool") else self.pools.values()
        passes = sum(1 + len(cells) * cells[0].n / 500 for cells in pools) if job.get("cells") else 1
        return 15 + math.ceil(2 * seconds * passes / 60)

    def was_made_from_these(self, header: Mapping[str, Any]) -> bool:
        """Whether stored selections list the present shards. Only one with a new stamp is read."""
        try:
            listed = listed_shards(header)
            present = {path.as_posix(): (path, stamp(path)) for path in shard_files(self._entry)}
            return (
                [*listed] == [*present]
                and all(
                    stamped and stamped[0] == listed[name]["bytes"] for name, (_, stamped) in present.items()
                )
                and all(shard_sha256(self.name, *present[name]) == listed[name]["sha256"] for name in listed)
            )
        except InputError:
            return False
