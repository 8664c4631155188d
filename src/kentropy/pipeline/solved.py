"""Keeps every cell from the moment it is solved, so that no fault, kill or change of mind solves it twice."""

import json
import os
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from kentropy.store.layout import SOLVED, TIMES
from kentropy.store.provenance import signed
from kentropy.store.selections import Cell, Record, cell_of

IDLE_SECONDS, IDLE_BYTES = 30 * 86_400, 100_000_000


def kept_path(rule: str, dataset: str, *hashes: str, home: str = SOLVED) -> Path:
    """Where a rule keeps what it computed for a data set from the inputs and code that have these hashes.

    Asking for it counts as a use, which `prune` goes by.
    """
    path = Path(home, dataset, rule, signed({}, *hashes)["task_hash"][:32])
    with suppress(OSError):
        os.utime(path)
    return path


def prune() -> None:
    """Of what no run has used for a long time, the most recent is kept, up to a size."""
    used = {path: path.stat().st_mtime for path in Path(SOLVED).glob("*/*/*")}
    idle, size = [path for path in used if time.time() - used[path] > IDLE_SECONDS], 0
    for path in sorted(idle, key=used.__getitem__, reverse=True):
        size += sum(each.stat().st_size for each in [path, *path.rglob("*")])
        if size > IDLE_BYTES:
            remove(path)


def remove(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() else path.unlink()


def work_of(cell: Cell, method_hash: str) -> Cell:
    """What a cell's result depends on in its sample. A method's label is no part of that."""
    return cell._replace(method=method_hash)


class Solved:
    """The records that a rule computed from the rows and the code that a header of selections names.

    Each job appends to a file of its own, so that jobs on any number of nodes need no lock.
    """

    def __init__(self, rule: str, header: Mapping[str, Any], home: str = SOLVED) -> None:
        self._folder = kept_path(
            rule, header["family"], header["rows_hash"], header["source_hash"], home=home
        )

    def read(self) -> Iterator[Record]:
        for path in sorted(self._folder.glob("*.jsonl")):
            yield from _whole_lines(path)

    @contextmanager
    def adding(self) -> Iterator[Callable[[Record], object]]:
        self._folder.mkdir(parents=True, exist_ok=True)
        with (self._folder / f"{os.urandom(8).hex()}.jsonl").open("w", buffering=1) as stream:
            yield lambda record: stream.write(json.dumps(record, separators=(",", ":")) + "\n")


def remember(selections: Path) -> None:
    """Take in stored selections, which are the only copy once `scratch/` has been deleted."""
    lines = _whole_lines(selections)
    header = next(lines, {})
    if not {"family", "rows_hash", "source_hash"} <= header.keys():
        return
    solved = Solved("solve_batch", header)
    known = {work_of(cell_of(record), record["method_hash"]) for record in solved.read()}
    if new := [record for record in lines if work_of(cell_of(record), record["method_hash"]) not in known]:
        with solved.adding() as add:
            for record in new:
                add(record)


def forget(rule: str, dataset: str) -> None:
    for home in (SOLVED, TIMES):
        with suppress(FileNotFoundError):
            shutil.rmtree(Path(home, dataset, rule))


def _whole_lines(path: Path) -> Iterator[Record]:
    """A kill or a full disk can cut the last line short."""
    with path.open("rb") as stream:
        for line in stream:
            try:
                record = json.loads(line)
            except (json.JSONDecodeError, UnicodeDecodeError):
                continue
            yield record
