"""The jobs of a data set in shards, in CPU seconds on one core, and an estimate for a billion rows.

One large shard gives the cost of a node's work. A hundred small ones give that of the merges, since what a
shard hands on has much the same size whatever its own.
"""

import io
import json
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

import numba
import numpy as np

import kentropy as ke
from benchmarks.harness import Row, command
from kentropy.api.pooling import Pooling
from kentropy.pipeline.sharded import solving, surveying
from kentropy.pipeline.sharded.running import Step
from kentropy.pipeline.sharded.sweep import ShardedSweep
from kentropy.shards.rows import Rows
from kentropy.shards.survey import SAMPLE_ROWS

NODES, NODE_ROWS, COLUMNS, PICKS = 100, 10_000_000, 16, 200
FEW_SHARDS = 10
KERNELS = {"coreset": "summary", "diverse": "laplace"}
# Open, survey, learn, reduce, solve, score and gather follow one another.
STAGES, PASSES = 7, 3
NODE = f"{NODE_ROWS:,} × {COLUMNS} as .npy, N = {PICKS}"


class Jobs:
    """Of one method on a folder. `seconds` has the CPU time of each step that was run."""

    def __init__(self, folder: str, job: str) -> None:
        grid = {"methods": [job], "scales": [1], "scale_unit": "relative", "sizes": [PICKS], "seeds": [0]}
        entry = {"name": f"{folder}-{job}", "files": folder, "kernel": KERNELS[job]}
        self.sweep = ShardedSweep(entry, grid | {"batch_seconds": np.inf})
        self.given: dict[str, Any] = {}
        self.seconds: dict[str, float] = {}

    def _run(self, body: Callable[[Step], Any], gives: str, **job: str) -> None:
        job |= {"dataset": self.sweep.name, "state": self.sweep.state}
        start = time.process_time()
        with redirect_stdout(io.StringIO()):
            self.given[gives] = [body(Step(self.sweep.task_for(job), job, self.given, lambda: None))]
        self.seconds[body.__name__] = time.process_time() - start

    def first_pass(self) -> "Jobs":
        self._run(surveying.open_shards, "source")
        self._run(surveying.survey_shards, "surveyed", group=next(iter(self.sweep.groups)))
        self._run(surveying.learn_shards, "learnt")
        return self

    def every_pass(self) -> "Jobs":
        (group,), (pool,), cells = self.sweep.groups, self.sweep.pools, self.sweep.cells_hash
        self.first_pass()._run(solving.reduce_shards, "reduced", group=group, cells=cells)
        self._run(solving.solve_pool, "solved", pool=pool, cells=cells)
        self._run(solving.score_shards, "scored", group=group, cells=cells)
        return self


def run() -> Iterator[Row]:
    numba.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        _write("warm", 2, 80_000)
        _write("node", 1, NODE_ROWS)
        _write("few", FEW_SHARDS, SAMPLE_ROWS[1])
        _write("many", NODES, SAMPLE_ROWS[1])
        for job in KERNELS:
            Jobs("warm", job).every_pass()
        start_up = _start_up()
        yield Row("shards: start a job", "pipeline", "with Snakemake's two starts on a node", start_up)
        for count, folder in ((FEW_SHARDS, "few"), (NODES, "many")):
            merges = Jobs(folder, "diverse").first_pass()
            for step in ("open_shards", "learn_shards"):
                yield Row(f"shards: {step}", "pipeline", f"{count} shards", merges.seconds[step])
        shared = STAGES * start_up + merges.seconds["open_shards"] + merges.seconds["learn_shards"]
        for job in KERNELS:
            yield from _rows(job, shared, start_up, merges.given["learnt"][0].whole)


def _rows(job: str, shared: float, start_up: float, many: Any) -> Iterator[Row]:
    node = Jobs("node", job).every_pass()
    for step in ("survey_shards", "reduce_shards", "solve_pool", "score_shards"):
        yield Row(f"shards: {step}, {job}", "pipeline", NODE, node.seconds[step])
    each = sum(node.seconds[step] for step in ("survey_shards", "reduce_shards", "score_shards"))
    # A coreset's pool has one size whatever the data, so its merge costs what it did for the one shard.
    once = shared + node.seconds["solve_pool"]
    if job == "diverse":
        merging = _merging(many, node.given["learnt"][0].whole)
        yield Row("shards: merge the pools, diverse", "pipeline", f"{NODES} shards of {NODE}", merging)
        once += merging
    core_hours = (NODES * (each + PASSES * start_up) + once) / 3600
    yield Row(
        f"{job} of a billion rows (estimate)",
        "pipeline",
        f"{NODES} nodes of one core, each with {NODE}",
        each + once,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3,
        quality=f"the sum of the parts, without queueing; {core_hours:.1f} core-hours",
    )


def _merging(many: Any, node: Any) -> float:
    """Of parts as large as a node's. Each is the rows of a small shard, with noise."""
    reducer = replace(Pooling(ke.diverse, many, PICKS).reducer, total_rows=NODES * NODE_ROWS)
    size = len(reducer.of_shard(node.rows_of(0)))
    parts = (_resized(Rows.joined([*many.rows_of(shard)]), size, shard) for shard in range(NODES))
    start = time.process_time()
    reducer.merged(parts)
    return time.process_time() - start


def _resized(rows: Rows, size: int, shard: int) -> Rows:
    taken, random = rows.take(np.arange(size) % len(rows)), np.random.default_rng(shard)
    noisy = taken.objects + random.standard_normal(taken.objects.shape, np.float32)
    return replace(taken, objects=noisy, positions=shard * NODE_ROWS + np.arange(size) * (NODE_ROWS // size))


def _start_up() -> float:
    """A job's share of a run on a few rows, and twice what Snakemake takes to read the workflow."""
    _write("tiny/shards", 1, 50)
    grid = {"methods": ["coreset"], "scales": [1], "sizes": [3]}
    config = {"datasets": [{"name": "s", "files": "shards"}], "grid": grid}
    Path("tiny/config.yaml").write_text(json.dumps(config))

    def cpu_seconds(*options: str) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command(["run", "results/sharded/s.jsonl", "--cores", "1", *options], folder=Path("tiny").resolve())
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])

    cpu_seconds()
    reading = cpu_seconds("--dry-run")
    return (cpu_seconds("--forceall") - reading) / STAGES + 2 * reading


def _write(folder: str, shards: int, rows: int) -> None:
    """Every 65,536 rows are a cluster of their own."""
    Path(folder).mkdir(parents=True)
    random = np.random.default_rng(0)
    for shard in range(shards):
        with Path(folder, f"{shard}.npy").open("wb") as stream:
            header = {"descr": "<f4", "fortran_order": False, "shape": (rows, COLUMNS)}
            np.lib.format.write_array_header_1_0(stream, header)
            for start in range(0, rows, 1 << 16):
                block = random.standard_normal((min(1 << 16, rows - start), COLUMNS), np.float32)
                stream.write((block + 4 * random.standard_normal(COLUMNS, np.float32)).tobytes())
