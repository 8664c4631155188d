"""The pipeline's overheads: planning, batching, and extending a sweep."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, Run, command

SELECTIONS = "results/selections/small.jsonl"
SCALES = [0.1 * 1.047**step for step in range(100)]
CELLS, UNBATCHED_CELLS = 10_000, 10
CASE = "10,000 cells, M = 12, N = 2 to 6"


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from _sweep_rows(Path(scratch, "batched"), _seconds_a_job(Path(scratch, "unbatched")))


def _sweep(folder: Path, *arguments: str, **grid: object) -> Run:
    axes = {
        "methods": ["diverse", "coreset"],
        "scales": SCALES,
        "sizes": [2, 3, 4, 5, 6],
        "seeds": [*range(10)],
    }
    config = {"datasets": [{"name": "small", "generator": "mixture", "size": 12}], "grid": axes | grid}
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(json.dumps(config))
    return command(["run", *arguments], folder=folder)


def _seconds_a_job(folder: Path) -> float:
    """What each further one-cell job adds to a run on all cores, with the code compiled."""
    _sweep(folder, SELECTIONS, scales=SCALES[:1], seeds=[0])
    few = _sweep(folder, SELECTIONS, scales=SCALES[1:2], sizes=[4], seeds=[0], batch_seconds=1e-9)
    scales = SCALES[2 : 3 + UNBATCHED_CELLS // 2]
    more = _sweep(folder, SELECTIONS, scales=scales, sizes=[4], seeds=[0], batch_seconds=1e-9)
    return (more.seconds - few.seconds) / UNBATCHED_CELLS


def _sweep_rows(folder: Path, seconds_a_job: float) -> Iterator[Row]:
    plan = _sweep(folder, "sweep", "--dry-run")
    yield Row(
        "sweep: build the DAG", "pipeline", CASE, plan.seconds, plan.peak_mb,
        quality="aim: 5 s", quality_met=plan.seconds <= 5,
    )  # fmt: skip
    whole = _sweep(folder, "sweep")
    yield Row(
        "sweep", "pipeline", CASE, whole.seconds, whole.peak_mb,
        baseline=f"one job a cell, scaled up from {UNBATCHED_CELLS}",
        baseline_seconds=CELLS * seconds_a_job, target=20,
    )  # fmt: skip
    again = _sweep(folder, "sweep")
    yield Row("sweep: nothing to do", "pipeline", CASE, again.seconds, again.peak_mb)
    longer = _sweep(folder, "sweep", scales=[*SCALES, 20])
    yield Row(
        "sweep: add one ℓ", "pipeline", CASE, longer.seconds, longer.peak_mb,
        baseline="the whole sweep again", baseline_seconds=whole.seconds, target=2,
    )  # fmt: skip
