"""The jobs that measure a sample's entropy, that solve a batch of cells, and that gather the batches."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kentropy.datasets.samples import Sample, load_sample
from kentropy.pipeline.solved import Solved, work_of
from kentropy.store.layout import TIMES
from kentropy.store.provenance import Check, file_sha256, signed
from kentropy.store.selections import Cell, Record, cell_of, read_selections, with_method, write_selections


def measure_entropies(sample_file: str, task: Mapping[str, Any], output: str, check: Check) -> None:
    """H_K of the sample at some scales. It takes time quadratic in M, and every cell's D_K needs it."""
    sample, header, solved = _open("measure_entropy", sample_file, task)
    scales = [sample.scale_at(*scale) for scale in task["scales"] if "error" not in sample.description]
    known = {record["scale"]: record for record in solved.read()}
    missing = [scale for scale in scales if scale not in known]
    print(f"{sample.name}: measuring {len(missing)} entropies, reusing {len(scales) - len(missing)}")
    if missing:
        from kentropy.pipeline.cells import sample_entropy

        with solved.adding() as add:
            for scale in missing:
                known[scale] = {"scale": scale, "entropy": sample_entropy(sample, scale)}
                check()
                add(known[scale])
    write_selections(output, header, [known[scale] for scale in scales])


def solve_batch(
    sample_file: str, entropy_files: Sequence[str], task: Mapping[str, Any], output: str, check: Check
) -> None:
    """Cells that were ever solved from the same sample and code are reused."""
    sample, header, solved = _open("solve_batch", sample_file, task)
    cells = [] if "error" in sample.description else [Cell(*fields) for fields in json.loads(task["cells"])]
    work = {cell: work_of(cell, task["method_hashes"][cell.method]) for cell in cells}
    known = {work_of(cell_of(record), record["method_hash"]): record for record in solved.read()}
    missing = list({work[cell]: cell for cell in cells if work[cell] not in known}.values())
    print(f"{sample.name}: solving {len(missing)} cells, reusing {len(cells) - len(missing)}")
    if missing:
        from kentropy.pipeline.cells import solve_cells

        measured = [record for path in entropy_files for record in read_selections(path)[1]]
        entropies = {record["scale"]: record["entropy"] for record in measured}
        seconds: dict[Cell, float] = {}
        threads = int(os.environ.get("NUMBA_NUM_THREADS", 0)) or None
        with solved.adding() as add, Solved("solve_batch", header, TIMES).adding() as add_time:
            for record in solve_cells(sample, missing, entropies, task["methods"], seconds):
                done = work[cell := cell_of(record)]
                known[done] = {**record, "method_hash": done.method}
                check()
                add(known[done])
                if cell in seconds:
                    add_time(done._asdict() | {"seconds": seconds[cell], "threads": threads})
    named = [_named(known[work[cell]], sample, task["methods"][cell.method]) for cell in cells]
    write_selections(output, header, named)


def _named(record: Record, sample: Sample, spec: Mapping[str, Any]) -> Record:
    """It may have been solved when its sample or its method had another name."""
    return with_method(record | {"dataset": sample.name}, spec)


def gather_batches(batch_files: Sequence[str], task_hash: str, output: str) -> list[str]:
    """Store the cells, sorted so that the batching leaves no trace, and say why any were refused."""
    batches = [read_selections(path) for path in batch_files]
    records = sorted((record for _, batch in batches for record in batch), key=cell_of)
    write_selections(output, {**batches[0][0], "task_hash": task_hash}, records)
    for outdated in set(Path(batch_files[0]).parent.glob("*.jsonl")) - set(map(Path, batch_files)):
        outdated.unlink()
    refused = Counter((record["dataset"], record["refused"]) for record in records if "refused" in record)
    return [
        f"Skipped {count} cells of {dataset}: {cause}" for (dataset, cause), count in refused.most_common(5)
    ]


def _open(rule: str, sample_file: str, task: Mapping[str, Any]) -> tuple[Sample, Record, Solved]:
    sample, digest = load_sample(sample_file), file_sha256(sample_file)
    header = {"dataset": sample.name, "sample_sha256": digest, "source_hash": task["source_hash"]}
    header |= {"family": sample.family, "rows_hash": _rows_hash(sample)}
    return sample, header, Solved(rule, header)


def _rows_hash(sample: Sample) -> str:
    """Of all that a cell can depend on, which stays the same when a value becomes one of a list."""
    # The code that made a sample no longer matters if the sample holds the objects themselves.
    holds_objects = {"points", "vectors", "texts"} & sample.arrays.keys()
    unused = {"name", "recipe", "task_hash", *(["source_hash"] if holds_objects else [])}
    described = {key: value for key, value in sample.description.items() if key not in unused}
    unseen = ("name", "family", "axes", "draw", "held_out")
    recipe = {key: value for key, value in sample.description["recipe"].items() if key not in unseen}
    arrays = {
        name: hashlib.sha256(array.tobytes()).hexdigest()
        for name, array in sample.arrays.items()
        if not name.startswith("held_out")
    }
    return signed(described, recipe, sample.axes["draw"], arrays)["task_hash"]
