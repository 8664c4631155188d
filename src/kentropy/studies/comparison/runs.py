"""One row for each method, weighting, cell and seed. The grid's stored selections are used as they are."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from kentropy.api.coreset import fit_weights
from kentropy.datasets.samples import Sample
from kentropy.kernels.base import Space
from kentropy.methods import get_method
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.store.selections import in_cell
from kentropy.studies.comparison.measures import CELL, MEASURES, OURS
from kentropy.studies.comparison.scoring import Data, Scorer

COLUMNS = [*CELL, "seed", "scale", "rows", "method", "weights", *MEASURES, "refused", "indices", "masses"]
# These choose the same rows at every ℓ.
_SCALE_FREE = ("random", "farthest_point", "k_medoids", "kde", "kde_in_sample")


def run(
    samples: Sequence[Sample],
    selections: pd.DataFrame,
    methods: Mapping[str, str],
    max_rows: int,
    max_size: int,
) -> pd.DataFrame:
    """`methods` maps each name to its source hash, so that editing a method reruns this."""
    records = [
        record
        for sample in (samples if len(selections) else [])
        for record in _compare(
            sample, selections[selections.dataset == sample.name], methods, max_rows, max_size
        )
    ]
    return pd.DataFrame(records, columns=COLUMNS)


def _compare(
    sample: Sample, grid: pd.DataFrame, methods: Mapping[str, str], max_rows: int, max_size: int
) -> Iterator[dict[str, Any]]:
    data, count = _bounded(sample, max_rows), min(len(sample), max_rows)
    scorer, method = Scorer(data), cache(get_method)
    stored = {
        (cell.method, cell.n, cell.scale, cell.solver_seed): (np.array(cell.indices), np.array(cell.weights))
        for cell in (grid.itertuples() if count == len(sample) else [])
    }

    @cache
    def select(name: str, n: int, scale: float, seed: int) -> tuple[Indices, Floats]:
        chosen = method(name)(data.objects, n, kernel=data.kernel.with_scale(scale), seed=seed)
        return chosen.indices, chosen.weights

    def scored(rows: Indices, weights: Floats, scale: float) -> dict[str, Any]:
        """The selection stands beside its scores, so that they can be audited."""
        masses = " ".join(map(repr, weights.tolist())) if np.ptp(weights) else ""
        return scorer.score(rows, weights, scale) | {"indices": " ".join(map(str, rows)), "masses": masses}

    @cache
    def refitted(rows: tuple[int, ...], scale: float) -> dict[str, Any]:
        fitted = fit_weights(data.objects, rows, kernel=data.kernel.with_scale(scale))
        return scored(fitted.indices, fitted.weights, scale)

    cells = grid[(grid.n < count) & (grid.n <= max_size)].drop_duplicates(["scale", "n", "seed"])
    for cell in cells.sort_values(["grid_scale", "n", "seed"]).itertuples():
        place = {key: getattr(cell, key) for key in (*CELL, "seed", "scale")} | {"rows": count}
        for name in dict.fromkeys([*OURS, *methods]):
            scale = sample.default_scale if name in _SCALE_FREE else cell.scale
            method(name)  # A method that cannot be loaded fails the job; one that declines a cell does not.
            try:
                found = stored.get((name, cell.n, cell.scale, cell.solver_seed))
                rows, weights = found or select(name, cell.n, scale, cell.solver_seed)
            except InputError as error:
                yield place | {"method": name, "weights": "own", "refused": str(error)}
                continue
            except Exception as error:
                error.add_note(in_cell(sample.name, name, cell.grid_scale, cell.n, cell.seed))
                raise
            yield place | {"method": name, "weights": "own"} | scored(rows, weights, cell.scale)
            if name != "coreset":
                yield place | {"method": name, "weights": "refitted"} | refitted(tuple(rows), cell.scale)


def _bounded(sample: Sample, max_rows: int) -> Data:
    """The sample and its held-out rows, each cut at random to `max_rows`."""

    def cut(total: int, *collections: Any) -> list[Any]:
        rows = np.sort(np.random.default_rng(0).permutation(total)[:max_rows])
        return [each if each is None or total <= max_rows else _take(each, rows) for each in collections]

    objects, points, labels = cut(len(sample), sample.objects, sample.points, sample.labels)
    spare = 0 if sample.held_out is None else len(sample.kernel.spaces(objects, sample.held_out)[1])
    held_out, held_out_labels = cut(spare, sample.held_out, sample.held_out_labels)
    return Data(objects, sample.kernel, held_out, points, labels, held_out_labels)


def _take(objects: Any, rows: Indices) -> Any:
    if isinstance(objects, Space):
        return objects.take(rows)
    return [objects[row] for row in rows] if isinstance(objects, Sequence) else objects[rows]
