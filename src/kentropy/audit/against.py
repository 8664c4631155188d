"""Compares two results folders number by number."""

import filecmp
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from kentropy.audit.cells import NUMBER
from kentropy.audit.folder import Folder, row_label, table_name
from kentropy.audit.hashes import MANIFEST, read_manifest
from kentropy.audit.ledger import Ledger
from kentropy.audit.typeset import check_typeset

_NUMBERS = re.compile(rf"(?<![\w.])({NUMBER})")
# These say where a result came from, and may differ between runs that agree.
_ORIGINS = ("source_hash", "task_hash", "method_hash")

Pairs = Iterator[tuple[str, str, Any, Any]]


@dataclass(frozen=True)
class Tolerance:
    relative: float
    absolute: float

    def allows(self, ours: Any, theirs: Any) -> bool:
        """Whole numbers and words must be equal. Numbers within a text are compared as numbers."""
        if ours == theirs:
            return True
        if isinstance(ours, str) and isinstance(theirs, str):
            first, second = _NUMBERS.split(ours), _NUMBERS.split(theirs)
            return first[::2] == second[::2] and self.allows(_parsed(first[1::2]), _parsed(second[1::2]))
        if isinstance(ours, list) and isinstance(theirs, list):
            return len(ours) == len(theirs) and all(map(self.allows, ours, theirs))
        kinds = {type(ours), type(theirs)}
        return float in kinds and kinds <= {int, float} and bool(self.close(ours, theirs))

    def close(self, ours: Any, theirs: Any) -> Any:
        return np.isclose(ours, theirs, rtol=self.relative, atol=self.absolute)


def _parsed(numbers: list[str]) -> list[float]:
    return [int(text) if text.lstrip("+-").isdigit() else float(text) for text in numbers]


def compare(ours: Folder, theirs: Folder, tolerance: Tolerance, ledger: Ledger) -> None:
    """A file that only one folder has is not checked: a published copy holds only tables and some figures."""
    if MANIFEST in theirs.files:
        with ledger.reading(f"{theirs.root}/{MANIFEST}"):
            read_manifest(theirs)
    check_typeset(theirs, ledger, prefix=f"{theirs.root}/")
    readers = {("tables", ".csv"): _table_pairs, ("selections", ".jsonl"): _selection_pairs}
    shared = [
        (file, read)
        for kind, read in (readers | {("samples", ".npz"): _sample_pairs}).items()
        for file in _in_both(ours, theirs, kind, ledger)
    ]
    if not shared:
        ledger.fail(str(theirs.root), "", "has no table, selections or sample in common with these results")
    for file, read in shared:
        with ledger.reading(file, f"against {theirs.root}"):
            for place, name, mine, other in read(file, ours, theirs, tolerance):
                if tolerance.allows(mine, other):
                    ledger.agreed["values that the other folder also has"] += 1
                else:
                    ledger.fail(file, place, f"{name} is {mine}, but {theirs.root} has {other}")
    for file in _in_both(ours, theirs, ("figures", ""), ledger):
        if filecmp.cmp(ours.path(file), theirs.path(file), shallow=False):
            ledger.agreed["figures with the other folder's bytes"] += 1
        else:
            ledger.skip("", f"its bytes differ in {theirs.root}, as fonts or rounding can make them", file)


def _in_both(ours: Folder, theirs: Folder, kind: tuple[str, str], ledger: Ledger) -> list[str]:
    mine, other = set(ours.current(*kind)), set(theirs.current(*kind))
    for folder, names in ((ours, mine - other), (theirs, other - mine)):
        for name in sorted(names):
            ledger.skip("", f"not compared, since only {folder.root} has these {kind[0]}", name)
    return sorted(mine & other)


def _table_pairs(file: str, ours: Folder, theirs: Folder, _: Tolerance) -> Pairs:
    mine, other = ours.table(table_name(file)), theirs.table(table_name(file))
    yield "", "the header", ",".join(mine.columns), ",".join(other.columns)
    yield "", "the number of rows", len(mine.rows), len(other.rows)
    columns = [column for column in mine.columns if column in other.columns]
    for position, (row, counterpart) in enumerate(zip(mine.rows, other.rows, strict=False)):
        for column in columns:
            yield row_label(position), column, row[column] or "empty", counterpart[column] or "empty"


def _selection_pairs(file: str, ours: Folder, theirs: Folder, _: Tolerance) -> Pairs:
    mine, other = ours.lines(file)[1], theirs.lines(file)[1]
    yield "", "the number of cells", len(mine), len(other)
    for line, (cell, counterpart) in enumerate(zip(mine, other, strict=False), start=2):
        for key in {**cell, **counterpart}:
            if key not in _ORIGINS:
                yield f"line {line}", key, cell.get(key), counterpart.get(key)


def _sample_pairs(file: str, ours: Folder, theirs: Folder, tolerance: Tolerance) -> Pairs:
    """Of each array, its first entry that differs."""
    (description, mine), (their_description, other) = ours.archive(file), theirs.archive(file)
    for key in ("size", "kernel", "default_scale"):
        yield "", key, description.get(key), their_description.get(key)
    yield "", "the list of arrays", sorted(mine), sorted(other)
    for name in sorted(mine.keys() & other.keys()):
        first, second = mine[name], other[name]
        yield "", f"the shape of {name}", first.shape, second.shape
        if first.shape == second.shape:
            same = tolerance.close(first, second) if first.dtype.kind == "f" else first == second
            for at in np.argwhere(~same)[:1]:
                yield "", f"{name}{at.tolist()}", first[tuple(at)].item(), second[tuple(at)].item()
