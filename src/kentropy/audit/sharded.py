"""A data set in shards: what the stored picks show alone, and what streaming the shards adds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kentropy.audit.folder import Folder
from kentropy.audit.kernels import data_under_learnt
from kentropy.audit.ledger import Ledger
from kentropy.audit.optima import Prover
from kentropy.audit.samples import against_manifest
from kentropy.audit.scores import Choice, Data
from kentropy.audit.selections import Cell, against_grid, score_problems, shape_problems
from kentropy.audit.shard_files import NotPlain, coordinates, find_shards
from kentropy.progress import track
from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError

# Rough nanoseconds for the C_K of one data set's cells, at an effort of 1.
_STREAM_WORK = 6e10
_BLOCK_ENTRIES, _LEAST_BLOCK_ROWS = 1_000_000, 1000
_ALWAYS = "that the encoding, ranks and default scale are those of the whole, and the estimates of D_K"
_NEEDS_ROWS = "row counts, that the picks are those rows, and C_K"


class AuditedShards(NamedTuple):
    description: Mapping[str, Any]
    shards: list[Mapping[str, Any]]
    cells: list[Cell]


def check_sharded(
    folder: Folder,
    manifest: Mapping[str, Any] | None,
    effort: float,
    ledger: Ledger,
    home: Path | None,
    data: Path | None,
) -> list[AuditedShards]:
    """Each that could be read, with its well-formed cells. The shards are sought in `data` or from `home`."""
    checked = []
    for file in folder.current("sharded", ".jsonl"):
        with ledger.reading(file):
            picks_file = file.removesuffix(".jsonl") + ".npz"
            (header, cells), (description, arrays) = folder.lines(file), folder.archive(picks_file)
            if header["picks_sha256"] != folder.original_sha256(picks_file):
                ledger.fail(file, "line 1", f"it was not made with this {picks_file}")
            if "error" in description:
                ledger.skip(file, f"the run left this data set out: {description['error']}")
                continue
            for problem in _against_run(Path(file).stem, description, header, cells, manifest):
                ledger.fail(file, "", problem)
            checker = _Checker(file, description, arrays, Prover(effort), ledger)
            checked.append(AuditedShards(description, header["shards"], checker.check_cells(cells)))
            checker.check_shards(header["shards"], find_shards(header, home, data))
            ledger.skip(file, _ALWAYS)
    return checked


def _against_run(
    name: str,
    description: Mapping[str, Any],
    header: Mapping[str, Any],
    cells: list[Cell],
    manifest: Mapping[str, Any] | None,
) -> Iterator[str]:
    if (rows := sum(shard["rows"] for shard in header["shards"])) != description["size"]:
        yield f"its shards have {rows} rows, but its size is {description['size']}"
    if description["kernel"] != description["recipe"].get("kernel", description["kernel"]):
        yield f"its kernel, {description['kernel']}, does not fit its recipe"
    if manifest:
        yield from against_manifest(name, description, manifest)
        yield from against_grid(name, cells, manifest["config"], ("diverse", "coreset"))
        inputs = {(each["path"], each["sha256"]) for each in manifest["inputs"]}
        for shard in header["shards"]:
            if (path := Path(header["folder"], shard["file"]).as_posix(), shard["sha256"]) not in inputs:
                yield f"the manifest's inputs lack {path} with this hash"


@dataclass
class _Streamed:
    """A cell whose C_K is being added up. It is linear in the data, so each block adds its share."""

    place: str
    cell: Cell
    picks: Data
    total: float = 0.0

    def add(self, rows: Data) -> None:
        step, own = max(_BLOCK_ENTRIES // len(self.picks), _LEAST_BLOCK_ROWS), np.arange(len(self.picks))
        for start in range(0, len(rows), step):
            block = rows.take(np.arange(start, min(start + step, len(rows))))
            choice = Choice(self.picks, own, self.cell["weights"], self.cell["scale"], block)
            self.total += len(block) * choice.cross_entropy


@dataclass
class _Checker:
    file: str
    description: Mapping[str, Any]
    arrays: Mapping[str, Any]
    prover: Prover
    ledger: Ledger
    rescored: list[_Streamed] = field(default_factory=list)

    def _measure(self, vectors: Floats) -> Data:
        kernel = "tanimoto:packed" if self.description.get("packed") else self.description["kernel"].lower()
        return data_under_learnt(kernel, vectors, self.arrays)

    def check_cells(self, cells: list[Cell]) -> list[Cell]:
        rows, solved = self.arrays["rows"], []
        picks = self._measure(self.arrays["vectors"]) if len(self.arrays.get("vectors", ())) else None
        for number, cell in enumerate(cells, start=2):
            with self.ledger.reading(self.file, line := f"line {number}"):
                if self._check_cell(cell, line, picks):
                    solved.append(cell)
        if len(solved) == sum("refused" not in cell for cell in cells) and rows.tolist() != sorted(
            {row for cell in solved for row in cell["indices"]}
        ):
            raise InputError("the stored picks are not those of its cells")
        return solved

    def _check_cell(self, cell: Cell, line: str, picks: Data | None) -> bool:
        place = f"{line} ({cell['method']}, ℓ = {cell['grid_scale']:g}, N = {cell['n']}, seed {cell['seed']})"
        unit = self.description["default_scale"] if cell["scale_unit"] == "relative" else 1
        for key, value in {"dataset": self.description["name"], "scale": unit * cell["grid_scale"]}.items():
            if cell[key] != value:
                self.ledger.fail(self.file, place, f"{key} is {cell[key]!r}, but the cell gives {value!r}")
        if "refused" in cell:
            if cell["n"] <= self.description["size"]:
                self.ledger.skip(self.file, "the method declined the cell", line)
            return False
        problems = list(shape_problems(cell, self.description["size"], None))
        if not problems and not np.isin(cell["indices"], self.arrays["rows"]).all():
            problems = ["it has a row that is not among the stored picks"]
        self.ledger.record("selections from shards with valid rows and weights", self.file, place, problems)
        if problems:
            return False
        places = np.searchsorted(self.arrays["rows"], np.array(cell["indices"]))
        own = None if picks is None else picks.take(places)
        if own is None or not self.prover.can_hold(own, len(own)):
            why = "the archive keeps only row numbers" if own is None else "too large to recompute"
            self.ledger.skip(self.file, f"scores: {why}", line)
            return True
        choice = Choice(own, np.arange(len(own)), cell["weights"], cell["scale"])
        problems = list(score_problems(cell, {"entropy": choice.entropy, "redundancy": choice.redundancy}))
        self.ledger.record("H_K of picks from shards", self.file, place, problems)
        self.rescored.append(_Streamed(place, cell, own))
        return True

    def check_shards(self, shards: list[Mapping[str, Any]], found: list[Path | bool]) -> None:
        for shard, match in zip(shards, found, strict=True):
            if match:
                problems = ["has changed: its SHA-256 is not the one that the run recorded"] * (match is True)
                self.ledger.record("hashes of shards", self.file, shard["file"], problems)
            else:
                reason = f"its hash, {_NEEDS_ROWS}: the shard is not here; give its folder to --data"
                self.ledger.skip(self.file, reason, shard["file"])
        present = [path if isinstance(path, Path) else None for path in found]
        if not any(present):
            return
        if not self.description.get("reading") or not len(self.arrays.get("vectors", ())):
            why = (
                "the archive lacks the encoding"
                if "withheld" in self.description
                else "the shards are not plain numbers and categories"
            )
            self.ledger.skip(self.file, f"{_NEEDS_ROWS}: {why}")
            return
        streamed, start = self._affordable() if all(present) else [], 0
        with track(f"Streaming the shards of {self.file!r}", len(shards)) as advance:
            for shard, path in zip(shards, present, strict=True):
                try:
                    if path:
                        problems = list(self._stream(path, start, shard["rows"], streamed))
                        self.ledger.record(
                            "shards with their rows and picks", self.file, shard["file"], problems
                        )
                except NotPlain:
                    self.ledger.skip(self.file, f"{_NEEDS_ROWS}: its cells are not plain", shard["file"])
                    streamed = []
                start += shard["rows"]
                advance(1)
        for each in streamed:
            problems = list(score_problems(each.cell, {"cross_entropy": each.total / start}))
            self.ledger.record("C_K over every row of the shards", self.file, each.place, problems)

    def _affordable(self) -> list[_Streamed]:
        """The smallest cells first, while the work lasts."""
        left, chosen = self.prover.effort * _STREAM_WORK, []
        for each in sorted(self.rescored, key=lambda each: len(each.picks)):
            left -= 2 * each.picks.work(self.description["size"])
            if left >= 0:
                chosen.append(each)
            else:
                self.ledger.skip(self.file, "C_K: too large to recompute", each.place.partition(" (")[0])
        return chosen

    def _stream(self, path: Path, start: int, count: int, streamed: list[_Streamed]) -> Iterator[str]:
        rows, vectors, end = self.arrays["rows"], self.arrays["vectors"], start
        # The run's own arithmetic may round otherwise, by an amount that goes with the columns' sizes.
        slack = 1e-9 * np.abs(vectors).max(axis=0).astype(float)
        for block in coordinates(path, self.description["reading"], vectors.shape[1]):
            first, end = end, end + len(block)
            own = np.flatnonzero((rows >= first) & (rows < min(end, start + count)))
            for pick in own[(np.abs(block[rows[own] - first] - vectors[own]) > slack).any(axis=1)]:
                yield f"its row {rows[pick] - start} is not the stored pick {rows[pick]}"
            if streamed:
                measured = self._measure(block)
                for each in streamed:
                    each.add(measured)
        if end - start != count:
            yield f"it has {end - start} rows, but the run recorded {count}"
