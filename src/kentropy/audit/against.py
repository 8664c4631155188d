"""Compares two results folders cell by cell."""

import filecmp
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from kentropy.audit.cell_matching import AXES, Matching, Rows, described, match, swept_columns
from kentropy.audit.cells import NUMBER
from kentropy.audit.contrasts import contrast_runs
from kentropy.audit.folder import Folder, row_label, table_name
from kentropy.audit.hashes import MANIFEST, read_manifest
from kentropy.audit.ledger import Ledger
from kentropy.audit.typeset import check_typeset
from kentropy.store.layout import NUMBERS, name_of

_NUMBERS = re.compile(rf"(?<![\w.])({NUMBER})")
# These say where a result came from, and may differ between runs that agree.
_ORIGINS = ("source_hash", "task_hash", "method_hash", "rows_hash", "inputs_hash", "spec")
_SHARED = "values that the other run also has"

Pairs = Iterator[tuple[str, Any, Any]]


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


@dataclass(frozen=True)
class _Shared:
    """A table or a file of selections that both runs have."""

    ours: Rows
    theirs: Rows
    matching: Matching


def compare(ours: Folder, theirs: Folder, tolerance: Tolerance, ledger: Ledger, whole: bool) -> None:
    """Unless `whole`, what only one folder has is no discrepancy: a published copy has few files."""
    is_same_request = False
    if MANIFEST in theirs.files:
        with ledger.reading(f"{theirs.label}/{MANIFEST}"):
            manifest = read_manifest(theirs)
            if MANIFEST in ours.files:
                is_same_request = contrast_runs(read_manifest(ours), manifest, ledger)
    check_typeset(theirs, ledger, prefix=f"{theirs.label}/")
    for name in sorted(theirs.listed.keys() - ours.files) if whole else ():
        ledger.fail(name, "", f"is in {theirs.label}, and was not made again")
    _Comparison(ours, theirs, tolerance, ledger, is_same_request or whole).compare_all()


@dataclass
class _Comparison:
    ours: Folder
    theirs: Folder
    tolerance: Tolerance
    ledger: Ledger
    # Then a cell that only one run has is a discrepancy.
    is_same_request: bool

    def compare_all(self) -> None:
        samples = self._in_both("samples", ".npz")
        files = self._in_both("selections", ".jsonl") + self._in_both("sharded", ".jsonl")
        files += self._in_both("tables", ".csv")
        if not samples + files:
            problem = "has no table, selections or sample in common with these results"
            self.ledger.fail(self.theirs.label, "", problem)
        against, shared = f"against {self.theirs.label}", {}
        for file in samples:
            with self.ledger.reading(file, against):
                for name, mine, other in _sample_pairs(file, self.ours, self.theirs, self.tolerance):
                    self._judge(file, "", name, mine, other)
        for file in files:
            with self.ledger.reading(file, against):
                shared[file] = (
                    self._read_table(file) if file.endswith(".csv") else self._read_selections(file)
                )
        changed = {file: each.matching.changed for file, each in shared.items()}
        for file in shared:
            with self.ledger.reading(file, against):
                self._compare_rows(file, shared[file], self._pools_other_cells(file, shared[file], changed))
        numbers = {name_of(NUMBERS)} & self.ours.files & self.theirs.files
        for file in [*self._in_both("figures", ""), *self._in_both("paper", ""), *numbers]:
            if filecmp.cmp(self.ours.path(file), self.theirs.path(file), shallow=False):
                self.ledger.agreed["figures and parts of a paper with the other run's bytes"] += 1
            else:
                reason = f"its bytes differ in {self.theirs.label}, as other cells or fonts make them"
                self.ledger.skip("", reason, file)

    def _in_both(self, kind: str, suffix: str) -> list[str]:
        mine, other = set(self.ours.current(kind, suffix)), set(self.theirs.current(kind, suffix))
        for folder, names in ((self.ours, mine - other), (self.theirs, other - mine)):
            for name in sorted(names):
                self.ledger.skip("", f"not compared, since only {folder.label} has these in {kind}/", name)
        return sorted(mine & other)

    def _read_selections(self, file: str) -> _Shared:
        mine, other = self.ours.lines(file)[1], self.theirs.lines(file)[1]
        keys = [key for key in AXES if all(key in cell for cell in mine + other)]
        return _Shared(mine, other, match(mine, other, keys))

    def _read_table(self, file: str) -> _Shared:
        mine, other = self.ours.table(table_name(file)), self.theirs.table(table_name(file))
        for side, lone in (
            ("here", {*mine.columns} - {*other.columns}),
            ("there", {*other.columns} - {*mine.columns}),
        ):
            if lone:
                self._only(side, file, f"the columns {', '.join(sorted(lone))}")
        columns = [column for column in mine.columns if column in other.columns]
        if not columns and mine.rows and other.rows:
            self.ledger.fail(file, "", f"has no column in common with that of {self.theirs.label}")
        ours, theirs = (
            [{name: row[name] for name in columns} for row in each.rows] for each in (mine, other)
        )
        settings = (folder.maker(file).get("parameters") for folder in (self.ours, self.theirs))
        swept = swept_columns(ours, theirs, *settings)
        return _Shared(ours, theirs, match(ours, theirs, [key for key in columns if key in (*AXES, *swept)]))

    def _pools_other_cells(self, file: str, shared: _Shared, changed: Mapping[str, set[str]]) -> bool:
        """Whether a row may sum up cells that only one run has, as a mean over seeds does."""
        if self.is_same_request or not file.endswith(".csv"):
            return False
        sources = self.ours.sources(file)
        if any(changed.get(name) for name in sources if name.endswith(".csv")):
            return True
        related = [*sources, *self.ours.maker(file).get("outputs", [])]
        axes = set().union(*(changed.get(name, set()) for name in related))
        if {*self.ours.maker(file).get("inputs", [])} != {*self.theirs.maker(file).get("inputs", [])}:
            axes |= {"dataset"} if self.theirs.maker(file) else set()
        # A row that names its data set is about one draw of one entry, and a whole cell is about itself.
        settled = {*shared.matching.keys, *(("family", "axes", "draw") * ("dataset" in shared.matching.keys))}
        settled |= {"combinations"} if settled >= {"dataset", "n", "seed"} else set()
        return bool(axes - settled)

    def _compare_rows(self, file: str, shared: _Shared, is_pooled: bool) -> None:
        matching, before = shared.matching, len(self.ledger.failures)
        is_redacted = file in self.ours.redacted.keys() | self.theirs.redacted.keys()
        ignored = {*matching.keys, *_ORIGINS, *["refused"] * is_redacted}
        for at, counterpart in matching.pairs:
            mine, other = shared.ours[at], shared.theirs[counterpart]
            for name in {**mine, **other}:
                if name not in ignored:
                    self._judge(file, _place(file, at), name, mine.get(name), other.get(name))
        for at, here, there in matching.uneven:
            message = f"its cell has {here} rows, but {there} in {self.theirs.label}"
            self.ledger.fail(file, _place(file, at), message)
        if is_pooled:
            for finding in self.ledger.failures[before:]:
                self.ledger.skip(file, "not compared: it sums up other cells in the other run", finding.place)
            del self.ledger.failures[before:]
        for side, lone, rows, others in (
            ("here", matching.only_ours, shared.ours, shared.theirs),
            ("there", matching.only_theirs, shared.theirs, shared.ours),
        ):
            if lone:
                count = f"{len(lone):,} {'row' if file.endswith('.csv') else 'cell'}{'s' * (len(lone) > 1)}"
                self._only(
                    side, file, f"{count}, {described([rows[at] for at in lone], others, matching.keys)}"
                )

    def _judge(self, file: str, place: str, name: str, mine: Any, other: Any) -> None:
        if self.tolerance.allows(mine, other):
            self.ledger.agreed[_SHARED] += 1
        else:
            mine, other = ("empty" if value == "" else value for value in (mine, other))
            self.ledger.fail(file, place, f"{name} is {mine}, but {self.theirs.label} has {other}")

    def _only(self, side: str, file: str, what: str) -> None:
        if self.is_same_request:
            label = (self.ours if side == "here" else self.theirs).label
            self.ledger.fail(file, "", f"only {label} has {what}, though the config is the same")
        else:
            self.ledger.contrast(f"only_{side}", file, what)


def _place(file: str, position: int) -> str:
    return row_label(position) if file.endswith(".csv") else f"line {position + 2}"


def _sample_pairs(file: str, ours: Folder, theirs: Folder, tolerance: Tolerance) -> Pairs:
    """Of each array, its first entry that differs."""
    (description, mine), (their_description, other) = ours.archive(file), theirs.archive(file)
    for key in ("size", "kernel", "default_scale"):
        yield key, description.get(key), their_description.get(key)
    if file not in ours.redacted.keys() | theirs.redacted.keys():
        yield "the list of arrays", sorted(mine), sorted(other)
    for name in sorted(mine.keys() & other.keys()):
        first, second = mine[name], other[name]
        yield f"the shape of {name}", first.shape, second.shape
        if first.shape == second.shape:
            same = tolerance.close(first, second) if first.dtype.kind == "f" else first == second
            for at in np.argwhere(~same)[:1]:
                yield f"{name}{at.tolist()}", first[tuple(at)].item(), second[tuple(at)].item()
