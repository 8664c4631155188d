"""The job that tabulates and draws the cells' times. They never repeat, so they lie outside results/."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from kentropy.datasets.samples import load_samples
from kentropy.figures.look import Look
from kentropy.figures.style import house_style, notice, save_figure
from kentropy.pipeline.solved import Solved, work_of
from kentropy.store import layout
from kentropy.store.provenance import file_sha256, signed, write_text
from kentropy.store.selections import Record, cell_of, read_selections
from kentropy.store.tables import write_table
from kentropy.studies.grid import times


def write_timings(
    task: Mapping[str, Any], samples: Sequence[str], selections: Sequence[str], figures: Sequence[str]
) -> None:
    cells = pd.DataFrame([cell for path in selections for cell in _timed_cells(path)])
    table = times.tabulate(load_samples(samples), cells)
    write_table(table, layout.TIMES_TABLE)
    with house_style(Look(**task["look"])):
        timed = table[table.seconds.notna()]
        save_figure(times.draw(timed) if len(timed) else notice("No cell was timed in this folder."), figures)
    write_text(layout.TIMES_STAMP, signed(task, *map(file_sha256, selections))["task_hash"])


def _timed_cells(path: str) -> Iterator[Record]:
    """A cell that was solved more than once has its least time, and one solved elsewhere has none."""
    header, cells = read_selections(path)
    records = sorted(Solved("solve_batch", header, layout.TIMES).read(), key=lambda each: -each["seconds"])
    least = {cell_of(each): {key: each[key] for key in ("seconds", "threads")} for each in records}
    for cell in cells:
        if "refused" not in cell:
            yield cell | least.get(work_of(cell_of(cell), cell["method_hash"]), {})
