"""The jobs that solve a batch of cells, and that gather a data set's batches."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from kentropy.datasets.samples import load_sample
from kentropy.pipeline.batches import Cell
from kentropy.pipeline.selections import Record, read_selections, write_selections


def solve_batch(
    sample_file: str,
    cells: Sequence[Cell],
    source_hash: str,
    method_hashes: Mapping[str, str],
    earlier: str,
    output: str,
) -> None:
    """Cells in the `earlier` selections are reused if they came from the same sample and source."""
    sample = load_sample(sample_file)
    with Path(sample_file).open("rb") as stream:
        sample_hash = hashlib.file_digest(stream, "sha256").hexdigest()
    header = {"dataset": sample.name, "sample_sha256": sample_hash, "source_hash": source_hash}
    if "error" in sample.description:
        write_selections(output, header, [])
        return
    known = {
        _cell(record): record
        for record in _earlier_records(earlier, header)
        if record["method_hash"] == method_hashes.get(record["method"])
    }
    missing = [cell for cell in cells if cell not in known]
    print(f"{sample.name}: solving {len(missing)} cells, reusing {len(cells) - len(missing)}")
    if missing:
        from kentropy.studies.cells import solve_cells

        for cell, record in zip(missing, solve_cells(sample, missing), strict=True):
            known[cell] = {**record, "method_hash": method_hashes[cell.method]}
    write_selections(output, header, [known[cell] for cell in cells])


def gather_batches(batch_files: Sequence[str], output: str) -> None:
    """Sorted by cell, so that the file does not depend on the batching or the order of the config's lists."""
    batches = [read_selections(path) for path in batch_files]
    write_selections(
        output, batches[0][0], sorted((cell for _, cells in batches for cell in cells), key=_cell)
    )


def _earlier_records(path: str, header: Record) -> list[Record]:
    try:
        stored_header, records = read_selections(path)
    except (FileNotFoundError, ValueError):
        return []
    return records if header.items() <= stored_header.items() else []


def _cell(record: Record) -> Cell:
    return Cell(*(record[name] for name in Cell._fields))
