"""Folders of shards, and the command's time and memory on them."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from benchmarks.harness import Row, command

SHARD_ROWS, COLUMNS, PICKS = 1_000_000, 16, 200
# Seconds for each 20 million rows, and megabytes.
_MOST_SECONDS, _MOST_MEMORY = 75, 1000


def write_shards(folder: Path, shards: int, suffix: str) -> int:
    """Each shard is a cluster of its own. One row lies far from all, and its position is returned."""
    random, names = np.random.default_rng(0), [f"c{column}" for column in range(COLUMNS)]
    for number in range(shards):
        columns = random.standard_normal((COLUMNS, SHARD_ROWS), np.float32) * np.float32(
            random.uniform(0.5, 1.5)
        )
        columns += 4 * random.standard_normal((COLUMNS, 1), np.float32)
        columns[:, 12_345] += 50 * (number == shards // 2)
        path = folder / f"part-{number}{suffix}"
        if suffix == ".npy":
            np.save(path, np.ascontiguousarray(columns.T))
        elif suffix == ".csv":
            csv.write_csv(pa.table(list(columns), names), path)
        else:
            pq.write_table(pa.table(list(columns), names), path, use_dictionary=False)
    return shards // 2 * SHARD_ROWS + 12_345


def commands(shards: int, suffix: str, jobs: tuple[str, ...]) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "data")).mkdir()
        far_row, picks = write_shards(folder, shards, suffix), Path(scratch, "picks.json")
        for job in jobs:
            options = ["--subset", picks] if job == "score" else ["-n", str(PICKS), "-o", picks]
            done = command([job, folder, *options])
            found = job != "diverse" or far_row in [pick["row"] for pick in json.loads(picks.read_text())]
            yield Row(
                f"{job} in pieces",
                "command",
                f"{shards} million × {COLUMNS} as {suffix}, N = {PICKS}",
                done.seconds,
                done.peak_mb,
                quality=f"the lone far row is {'found' if found else 'missed'}" * (job == "diverse"),
                quality_met=found
                and done.seconds < _MOST_SECONDS * shards / 20
                and done.peak_mb < _MOST_MEMORY,
            )
