"""Solves and scores grid cells. A cell's result depends on nothing but the cell and its sample."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cache

from kentropy.datasets.samples import Sample
from kentropy.methods import get_method
from kentropy.pipeline.selections import Cell, Record
from kentropy.scores import entropy

# Below this share of the cross-entropy a divergence may be exactly zero, which the selection knows.
_NEAR_ZERO = 1e-9


def solver_seed(dataset: str, cell: Cell) -> int:
    """The same for every method and ℓ, which therefore differ by less noise."""
    return int.from_bytes(hashlib.sha256(f"{dataset}/{cell.n}/{cell.seed}".encode()).digest()[:4]) >> 1


def solve_cells(sample: Sample, cells: Iterable[Cell]) -> Iterator[Record]:
    """A cell that its method cannot solve, such as N above M, gets the reason in `refused`."""

    method = cache(get_method)

    @cache
    def sample_entropy(scale: float) -> float:
        return entropy(sample.objects, kernel=sample.kernel.with_scale(scale))

    for cell in cells:
        relative = cell.scale_unit == "relative"
        scale = cell.grid_scale * sample.default_scale if relative else cell.grid_scale
        seed = solver_seed(sample.name, cell)
        record = {"dataset": sample.name, **cell._asdict(), "scale": scale, "solver_seed": seed}
        select = method(cell.method)
        try:
            kernel = sample.kernel.with_scale(scale)
            selection = select(sample.objects, cell.n, kernel=kernel, seed=seed)
        except ValueError as error:
            yield {**record, "refused": str(error)}
            continue
        divergence = selection.cross_entropy - sample_entropy(scale)
        if abs(divergence) < _NEAR_ZERO * selection.cross_entropy:
            divergence = selection.divergence
        yield {
            **record,
            "indices": selection.indices.tolist(),
            "weights": selection.weights.tolist(),
            "entropy": float(selection.entropy),
            "redundancy": float(selection.redundancy),
            "cross_entropy": float(selection.cross_entropy),
            "divergence": float(divergence),
            "exhaustive": bool(selection.exhaustive),
            "gap": None if selection.gap is None else float(selection.gap),
        }
