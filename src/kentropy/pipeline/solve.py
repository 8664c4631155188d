"""The jobs that solve a batch of cells, and that gather a data set's batches."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kentropy.datasets.samples import load_sample
from kentropy.pipeline.jobs import file_sha256
from kentropy.pipeline.layout import removed_path, sample_path, selections_path
from kentropy.pipeline.selections import Cell, Record, read_selections, write_selections


def solve_batch(sample_file: str, task: Mapping[str, Any], output: str) -> None:
    """Cells that the data set's stored selections already hold, from the same sample and code, are reused."""
    sample = load_sample(sample_file)
    sample_hash = file_sha256(sample_file)
    header = {"dataset": sample.name, "sample_sha256": sample_hash, "source_hash": task["source_hash"]}
    cells = [] if "error" in sample.description else [Cell(*fields) for fields in json.loads(task["cells"])]
    known = {
        _cell(record): record
        for record in _earlier_records(Path(sample_file), header)
        if record["method_hash"] == task["method_hashes"].get(record["method"])
    }
    missing = [cell for cell in cells if cell not in known]
    print(f"{sample.name}: solving {len(missing)} cells, reusing {len(cells) - len(missing)}")
    if missing:
        from kentropy.studies.cells import solve_cells

        for cell, record in zip(missing, solve_cells(sample, missing), strict=True):
            known[cell] = {**record, "method_hash": task["method_hashes"][cell.method]}
    write_selections(output, header, [known[cell] for cell in cells])


def gather_batches(batch_files: Sequence[str], task_hash: str, output: str) -> list[str]:
    """Store the cells, sorted so that the batching leaves no trace, and say why any were refused."""
    batches = [read_selections(path) for path in batch_files]
    records = sorted((record for _, batch in batches for record in batch), key=_cell)
    write_selections(output, {**batches[0][0], "task_hash": task_hash}, records)
    for outdated in set(Path(batch_files[0]).parent.glob("*.jsonl")) - set(map(Path, batch_files)):
        outdated.unlink()
    for result in (sample_path(Path(output).stem), output):
        removed_path(result).unlink(missing_ok=True)
    refused = Counter((record["dataset"], record["refused"]) for record in records if "refused" in record)
    return [
        f"Skipped {count} cells of {dataset}: {cause}" for (dataset, cause), count in refused.most_common(5)
    ]


def _earlier_records(sample_file: Path, header: Record) -> list[Record]:
    """There are none if the sample was made again since, as `--forceall` does."""
    path = Path(selections_path(header["dataset"]))
    if not path.exists():
        path = removed_path(path)
    elif path.stat().st_mtime_ns < sample_file.stat().st_mtime_ns:
        return []
    try:
        stored_header, records = read_selections(path)
    except (FileNotFoundError, ValueError):
        return []
    return records if header.items() <= stored_header.items() else []


def _cell(record: Record) -> Cell:
    return Cell(*(record[name] for name in Cell._fields))
