"""Every stored selection: its rows, weights and scores, its KKT conditions, and any claim to be the best."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from kentropy.audit.folder import Folder
from kentropy.audit.ledger import Ledger
from kentropy.audit.optima import Prover
from kentropy.audit.samples import AuditedSample, entries_of, without_folders
from kentropy.audit.scores import Choice, Data
from kentropy.progress import track
from kentropy.runtime.errors import InputError
from kentropy.runtime.method_specs import method_specs
from kentropy.store.selections import spec_of

Cell = dict[str, Any]

TOLERANCE, KKT_TOLERANCE, OPTIMUM_TOLERANCE = 1e-9, 1e-6, 1e-8
CELL_KEYS = ("scale_unit", "grid_scale", "n", "method", "seed")
_EQUAL_WEIGHTS = ("diverse", "random", "farthest_point", "dpp", "dpp_greedy", "support_points")
_MOST_CELLS = 2_000_000
_MOST_FITTED, _MOST_FITTED_IF_WIDE = 2048, 512
# The search asks for a mean similarity of 0.7 in a sample. This is a geometric mean, and so lower.
_WIDE_SIMILARITY = 0.5


def check_selections(
    folder: Folder, samples: Mapping[str, AuditedSample], config: Any, effort: float, ledger: Ledger
) -> dict[str, list[Cell]]:
    """The well-formed cells that have a selection, by data set."""
    solved: dict[str, list[Cell]] = {}
    for file in folder.current("selections", ".jsonl"):
        name = file.removeprefix("selections/").removesuffix(".jsonl")
        with ledger.reading(file):
            header, cells = folder.lines(file)
            if header["sample_sha256"] != folder.original_sha256(f"samples/{name}.npz"):
                ledger.fail(file, "line 1", f"it was not made from this samples/{name}.npz")
            if cells or name in samples:
                checker = _Checker(file, name, samples[name], Prover(effort), ledger)
                solved[name] = checker.check_all(cells)
                for problem in against_grid(name, cells, config) if config else ():
                    ledger.fail(file, "", problem)
    return solved


def against_grid(
    name: str, cells: list[Cell], config: Mapping[str, Any], only: Sequence[str] = ()
) -> Iterator[str]:
    """`only` names the functions that the data set is given to, if it is not given to all."""
    grid = config["grid"] | entries_of(config)[name]
    specs = {
        label: spec
        for label, spec in method_specs(grid["methods"]).items()
        if spec["use"] in (only or [spec["use"]])
    }
    methods = [*map(without_folders, specs)]
    declared = {(without_folders(label), *_recipe_of(spec)) for label, spec in specs.items()}
    for label, *used in {(without_folders(cell["method"]), *_recipe_of(spec_of(cell))) for cell in cells}:
        if label in methods and (label, *used) not in declared:
            yield f"the method {label} is not the one that the config gives that label"
    axes = [[grid["scale_unit"]], set(grid["scales"]), set(grid["sizes"]), methods, set(grid["seeds"])]
    if math.prod(map(len, axes)) > _MOST_CELLS:
        raise InputError(f"the config's grid has more than {_MOST_CELLS:,} cells")
    wanted = Counter(product(*axes))
    found = Counter(tuple(without_folders(cell[key]) for key in CELL_KEYS) for cell in cells)
    for words, keys in (("lacks the", wanted - found), ("has an extra", found - wanted)):
        for key in keys:
            yield f"{words} cell " + ", ".join(f"{a} {b}" for a, b in zip(CELL_KEYS, key, strict=True))


def _recipe_of(spec: Mapping[str, Any]) -> tuple[str, str]:
    return without_folders(spec["use"]), repr(
        sorted((k, without_folders(v)) for k, v in spec["options"].items())
    )


def _job(cell: Cell) -> str:
    """What the cell optimises at its own scale. A purpose has another scale, and equal weights are fixed."""
    spec = spec_of(cell)
    is_restricted = spec["options"].get("equal_weights") or "purpose" in spec["options"]
    return "" if is_restricted and spec["use"] == "coreset" else spec["use"]


def _has_equal_weights(cell: Cell) -> bool:
    spec = spec_of(cell)
    return spec["use"] in _EQUAL_WEIGHTS or (
        spec["use"] == "coreset" and spec["options"].get("equal_weights")
    )


class _Checker:
    def __init__(self, file: str, name: str, sample: AuditedSample, prover: Prover, ledger: Ledger) -> None:
        self.file, self.name, self.sample, self.prover, self.ledger = file, name, sample, prover, ledger
        self._data_at = lru_cache(1)(sample.at_scale)
        self._implied_entropies: dict[float, float] = {}

    def check_all(self, cells: list[Cell]) -> list[Cell]:
        solved = []
        with track(f"Auditing {self.file!r}", len(cells)) as advance:
            for number, cell in enumerate(cells, start=2):
                with self.ledger.reading(self.file, f"line {number}"):
                    if self._check(cell, f"line {number}"):
                        solved.append(cell)
                advance(1)
        return solved

    def _check(self, cell: Cell, line: str) -> bool:
        """Whether the cell holds a selection that other checks can use."""
        place = f"{line} ({cell['method']}, ℓ = {cell['grid_scale']:g}, N = {cell['n']}, seed {cell['seed']})"
        data, size = self._data_at(cell["scale"]), self.sample.description["size"]
        for problem in self._setting_problems(cell):
            self.ledger.fail(self.file, place, problem)
        if "refused" in cell:
            if cell["n"] <= size:
                self.ledger.skip(self.file, "the method declined the cell", line)
            return False
        if problems := list(shape_problems(cell, size, data)):
            self.ledger.record("selections rescored", self.file, place, problems)
            return False
        if data is None:
            self.ledger.skip(self.file, "scores: the sample holds no coordinates or distances", line)
        elif not self.prover.can_hold(data, len(cell["indices"])):
            self.ledger.skip(self.file, "scores: too large to recompute", line)
        else:
            choice = Choice(data, cell["indices"], cell["weights"], cell["scale"])
            problems = list(self._score_problems(cell, choice, line))
            self.ledger.record("selections rescored", self.file, place, problems)
            if _job(cell) == "coreset":
                self._check_weights(cell, choice, place, line)
            if cell["exhaustive"] or cell["gap"] is not None:
                self._check_optimum(cell, choice, place, line)
        return True

    def _check_weights(self, cell: Cell, choice: Choice, place: str, line: str) -> None:
        if (problems := kkt_problems(choice)) and not promises_kkt(cell["n"], choice):
            self.ledger.skip(self.file, "the KKT conditions: so large a coreset does not claim them", line)
        else:
            self.ledger.record("KKT conditions", self.file, place, problems)

    def _setting_problems(self, cell: Cell) -> Iterator[str]:
        unit = self.sample.description["default_scale"] if cell["scale_unit"] == "relative" else 1
        recipe = self.sample.description["recipe"]
        parts = [
            recipe.get("family", self.name),
            cell["n"],
            cell["seed"],
            *filter(None, [recipe.get("draw")]),
        ]
        digest = hashlib.sha256("/".join(map(str, parts)).encode()).hexdigest()
        follows = {"dataset": self.name, "scale": unit * cell["grid_scale"]}
        for key, value in (follows | {"solver_seed": int(digest[:8], 16) // 2}).items():
            if cell[key] != value:
                yield f"{key} is {cell[key]!r}, but the cell gives {value!r}"

    def _score_problems(self, cell: Cell, choice: Choice, line: str) -> Iterator[str]:
        cross_entropy, data = choice.cross_entropy, choice.data
        scores = {"entropy": choice.entropy, "redundancy": choice.redundancy, "cross_entropy": cross_entropy}
        if self.prover.can_score(data, len(data)):
            scores["divergence"] = choice.divergence
        else:
            reason = "divergence: H_K of the sample is too large to recompute, so cells need only agree on it"
            self.ledger.skip(self.file, reason, line)
            if math.isfinite(implied := cross_entropy - cell["divergence"]):
                scores["divergence"] = cross_entropy - self._implied_entropies.setdefault(
                    choice.scale, implied
                )
        yield from score_problems(cell, scores)

    def _check_optimum(self, cell: Cell, choice: Choice, place: str, line: str) -> None:
        if _job(cell) not in ("diverse", "coreset") or not _is_proper_gap(cell):
            self.ledger.fail(self.file, place, "exhaustive and gap are not as this method gives them")
        elif (
            problems := optimum_problems(self.prover, choice, _job(cell), cell["n"], cell["gap"] or 0)
        ) is None:
            self.ledger.skip(self.file, "that the selection is the best: beyond brute force", line)
        else:
            self.ledger.record("optima proved again", self.file, place, problems)


def promises_kkt(n: int, choice: Choice) -> bool:
    """Many weights are fitted by region, or at a wide scale to the MMD."""
    is_wide = choice.data.power == 1 and math.exp(-choice.entropy) > _WIDE_SIMILARITY
    return n <= (_MOST_FITTED_IF_WIDE if is_wide else _MOST_FITTED)


def score_problems(cell: Cell, scores: Mapping[str, float]) -> Iterator[str]:
    for name, value in scores.items():
        # D_K is a difference, and is only as accurate as its terms.
        size = abs(scores["cross_entropy"] if name == "divergence" else value)
        if not (cell[name] == value or abs(cell[name] - value) <= TOLERANCE * size + 1e-300 < math.inf):
            yield f"{name} is {cell[name]!r}, but its rows and weights give {value!r}"


def _is_proper_gap(cell: Cell) -> bool:
    """An exhaustive coreset has no gap unless its weights are proved too, and then a tiny one."""
    if not cell["exhaustive"] or cell["gap"] == 0:
        return True
    most = 1e-6 * abs(cell["divergence"]) + 1e-12 * abs(cell["cross_entropy"]) + 1e-14
    return _job(cell) == "coreset" and (cell["gap"] is None or 0 < cell["gap"] <= most)


def shape_problems(cell: Cell, size: int, data: Data | None) -> Iterator[str]:
    rows, weights, n = cell["indices"], np.array(cell["weights"], dtype=float), cell["n"]
    if outside := [row for row in rows if type(row) is not int or not 0 <= row < size]:
        yield f"the index {outside[0]!r} is not a row of a sample of {size}"
    elif len(set(rows)) < len(rows):
        yield f"the index {Counter(rows).most_common(1)[0][0]} is repeated"
    elif not (n if _has_equal_weights(cell) else 1) <= len(rows) <= n:
        yield f"it has {len(rows)} rows for N = {n}"
    elif weights.shape != (len(rows),):
        yield f"it has {weights.size} weights for {len(rows)} rows"
    elif not (weights.min() >= 0 and abs(weights.sum() - 1) <= 1e-12):
        yield f"the weights are off the simplex: their least is {weights.min()} and sum {weights.sum()}"
    elif _has_equal_weights(cell) and np.ptp(weights) > 1e-15:
        yield f"the weights must be equal, but run from {weights.min()} to {weights.max()}"
    elif _job(cell) == "diverse" and data and len({*data.first_copies[rows]}) < min(n, len(data.distinct)):
        yield "it holds two copies of one row while distinct rows remain"


def kkt_problems(choice: Choice) -> list[str]:
    residual, limit = choice.kkt_residual, KKT_TOLERANCE * min(1.0, abs(choice.cross_entropy)) + 1e-13
    return [] if residual <= limit else [f"the weights miss the KKT conditions by {residual:.3g}"]


def optimum_problems(prover: Prover, choice: Choice, job: str, n: int, gap: float = 0) -> list[str] | None:
    """None if the optimum cannot be found."""
    data = choice.data
    if n >= len(data.distinct):
        # Every distinct row is taken, and a coreset is then the data itself, unless D_K can be negative.
        taken = np.bincount(data.first_copies[choice.rows], choice.weights, len(data))
        shares = np.bincount(data.first_copies, None, len(data)) / len(data)
        if job == "coreset" and not np.allclose(taken, shares) and choice.divergence >= 0:
            return ["N covers every distinct row, but the weights are not the rows' shares"]
        return [] if job == "coreset" or n in (len(data.distinct), len(data)) else None
    if (best := prover.best(data, job, n, choice.scale)) is None:
        return None
    name, value = ("redundancy", choice.redundancy) if job == "diverse" else ("C_K", choice.cross_entropy)
    if value <= best + gap + OPTIMUM_TOLERANCE * abs(best) + (1e-300 if job == "diverse" else 1e-13):
        return []
    return [f"it is not the best: its {name} is {value!r}, and brute force finds {best!r}"]
