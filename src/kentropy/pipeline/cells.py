"""Solves and scores grid cells. A cell's result depends on nothing but the cell and its sample."""

import hashlib
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial

from kentropy.api.scores import entropy
from kentropy.api.selection import Selection
from kentropy.datasets.samples import Sample
from kentropy.methods import METHODS, Spec, get_method
from kentropy.runtime.compiling import compiler_waits
from kentropy.runtime.errors import InputError
from kentropy.store.selections import Cell, Record, in_cell

# Below this share of the cross-entropy a divergence may be exactly zero, which the selection knows.
_NEAR_ZERO = 1e-9
# Beyond this many seconds, loading code is a small part of a call.
_LONG_CALL = 5


def solver_seed(family: str, cell: Cell, draw: int = 0) -> int:
    """The same for every method, ℓ and swept value, which therefore differ by less noise."""
    identity = f"{family}/{cell.n}/{cell.seed}" + (f"/{draw}" if draw else "")
    return int.from_bytes(hashlib.sha256(identity.encode()).digest()[:4]) >> 1


def sample_entropy(sample: Sample, scale: float) -> float:
    return entropy(sample.objects, kernel=sample.kernel.with_scale(scale))


def solve_cells(
    sample: Sample,
    cells: Iterable[Cell],
    entropies: Mapping[float, float] | None = None,
    specs: Mapping[str, Spec] | None = None,
    seconds: dict[Cell, float] | None = None,
) -> Iterator[Record]:
    """`entropies` has the sample's H_K by scale, as far as it is known, and `specs` the labelled methods.
    The time that each selection took, without its scoring, is put in `seconds`.

    A cell that its method declines with an InputError, as for N above M, gets the reason in `refused`.
    Any other exception is raised once the other cells have been solved.
    """
    objects, kernel = sample.objects, sample.kernel
    specs, seconds = specs or {}, {} if seconds is None else seconds
    method = cache(lambda label: get_method(specs.get(label, label)))
    entropies = dict(entropies or {})

    def solve(cell: Cell) -> Record:
        scale = sample.scale_at(cell.scale_unit, cell.grid_scale)
        seed = solver_seed(sample.family, cell, sample.axes["draw"])
        record = {"dataset": sample.name, **cell._asdict(), "scale": scale, "solver_seed": seed}
        select, scaled = method(cell.method), kernel.with_scale(scale)
        is_ours = cell.method in specs and specs[cell.method]["use"] in METHODS
        try:
            selection, seconds[cell] = _timed(
                partial(select, objects, cell.n, kernel=scaled, seed=seed), is_ours
            )
        except InputError as error:
            return record | {"refused": str(error)}
        if scale not in entropies:
            entropies[scale] = sample_entropy(sample, scale)
        return record | _scored(selection, entropies[scale])

    first_error, failed = None, 0
    for cell in cells:
        try:
            record = solve(cell)
        except Exception as error:
            error.add_note(in_cell(sample.name, cell.method, cell.grid_scale, cell.n, cell.seed))
            first_error, failed = first_error or error, failed + 1
        else:
            yield record
    if first_error:
        first_error.add_note(f"Cells of this batch that failed: {failed}. The others are kept.")
        raise first_error


def _timed(select: Callable[[], Selection], may_repeat: bool) -> tuple[Selection, float]:
    """Compiling is not counted. A short call that had to load code is timed again, if it may be."""
    modules, start = len(sys.modules), time.perf_counter()
    with compiler_waits() as waits:
        selection = select()
    seconds = time.perf_counter() - start - sum(waits)
    if may_repeat and seconds < _LONG_CALL and (waits or len(sys.modules) > modules):
        return _timed(select, False)
    return selection, seconds


def _scored(selection: Selection, data_entropy: float) -> Record:
    divergence = selection.cross_entropy - data_entropy
    if abs(divergence) < _NEAR_ZERO * selection.cross_entropy:
        divergence = selection.divergence
    return {
        "indices": selection.indices.tolist(),
        "weights": selection.weights.tolist(),
        "entropy": float(selection.entropy),
        "redundancy": float(selection.redundancy),
        "cross_entropy": float(selection.cross_entropy),
        "divergence": float(divergence),
        "exhaustive": bool(selection.exhaustive),
        "gap": None if selection.gap is None else float(selection.gap),
    }
