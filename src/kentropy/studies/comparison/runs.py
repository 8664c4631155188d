"""One row for each sample, N, seed, method, ℓ and kind of weights. The grid's selections are reused."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from kentropy.api.inputs import resolve
from kentropy.api.selection import Selection
from kentropy.datasets.samples import Sample
from kentropy.kernels.base import Space
from kentropy.methods import Spec, get_method
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.combinations import as_text
from kentropy.runtime.errors import InputError
from kentropy.runtime.user_code.loading import load_function
from kentropy.store.selections import in_cell
from kentropy.studies.axes import method_columns, sample_columns
from kentropy.studies.comparison.measures import CELL, ENTRANT, MEASURES, RUN, column_of
from kentropy.studies.comparison.scoring import Scorer, Split
from kentropy.studies.comparison.splitting import split_rows

# These choose the same rows at every ℓ, so they are run once.
_SCALE_FREE = ("random", "farthest_point", "k_medoids", "support_points", "kde", "kde_in_sample")
# These fit no weights, so their rows are also scored with the masses of their cells.
_UNWEIGHTED = ("random", "farthest_point", "support_points", "dpp", "dpp_greedy")


def run(
    samples: Sequence[Sample],
    selections: pd.DataFrame,
    methods: Mapping[str, Spec],
    max_rows: int,
    max_size: int,
    reference: str | None = None,
    measures: Sequence[str] = (),
) -> pd.DataFrame:
    if reference is not None and reference not in methods:
        raise InputError(f"comparison.reference is {reference!r}, but the methods are {', '.join(methods)}")
    names = _measure_names(measures)
    described = sample_columns(sample.description for sample in samples)
    options = method_columns(methods, beside=[key for columns in described.values() for key in columns])
    records = []
    for sample in samples if len(selections) else []:
        grid = selections[(selections.dataset == sample.name) & (selections.n <= max_size)]
        axes = ", ".join(f"{key}={as_text(value)}" for key, value in sample.axes.items() if key != "draw")
        place = {"dataset": sample.name, **described[sample.name], "axes": axes, "reference": reference}
        if len(sample) > 1:
            contest = _Contest(sample, names, max_rows)
            records += [place | options[run["method"]] | run for run in contest.runs(grid, methods)]
    swept = [key for columns in (*described.values(), *options.values()) for key in columns]
    columns = ["dataset", *CELL, *swept, "draw", "seed", *ENTRANT, "grid_scale", *names, *RUN]
    return pd.DataFrame(records, columns=list(dict.fromkeys(columns)))


def _measure_names(given: Sequence[str]) -> dict[str, str]:
    """By column. The built-in ones are those named, or all of them if none is."""
    for name in given:
        if ":" not in name and name not in MEASURES:
            known = ", ".join(MEASURES)
            raise InputError(f"unknown measure {name!r}: choose from {known}, or name FILE.py:FUNCTION")
    chosen = list(dict.fromkeys([*given, *([] if MEASURES.keys() & given else MEASURES)]))
    if len(names := {column_of(name): name for name in chosen}) < len(chosen):
        raise InputError("two of comparison.measures have the same file name and function name")
    return names


class _Contest:
    """Every method's runs on one sample."""

    def __init__(self, sample: Sample, measures: Mapping[str, str], max_rows: int) -> None:
        self._sample = sample
        self._kept, self._split = _divide(sample, max_rows)
        # A kernel that learns, such as TF-IDF, does so from the whole sample, as in the grid.
        self._own_kernel = resolve(sample.objects, sample.own_kernel)[1]
        self._scorer = Scorer(self._split, self._own_kernel.with_scale(sample.default_scale))
        self._measures = {
            column: self._users_measure(name) if ":" in name else getattr(self._scorer, name)
            for column, name in measures.items()
        }
        self._scores: dict[bytes, dict[str, Any]] = {}

    def runs(self, grid: pd.DataFrame, methods: Mapping[str, Spec]) -> Iterator[dict[str, Any]]:
        # A method that cannot be loaded fails the job; one that declines a cell does not.
        functions = {label: get_method(spec) for label, spec in methods.items()}
        for (n, seed), cells in grid[grid.n < len(self._kept)].groupby(["n", "seed"]):
            scales = dict(sorted(zip(cells.grid_scale, cells.scale, strict=True)))
            for label, spec in methods.items():
                for grid_scale in [None, *([] if spec["use"] in _SCALE_FREE else scales)]:
                    place = {"n": n, "seed": seed, "method": label, "grid_scale": grid_scale}
                    place["weights"] = "own"
                    stored = cells[(cells.method == label) & (cells.grid_scale == grid_scale)]
                    try:
                        rows, weights = self._stored(stored) or self._select(
                            functions[label], int(n), scales.get(grid_scale), int(cells.solver_seed.iloc[0])
                        )
                    except InputError as error:
                        yield place | {"refused": str(error)}
                        continue
                    except Exception as error:
                        error.add_note(in_cell(self._sample.name, label, grid_scale, n, seed))
                        raise
                    yield place | self._scored(rows, weights)
                    if spec["use"] in _UNWEIGHTED:
                        yield (
                            place | {"weights": "cells"} | self._scored(rows, self._scorer.cell_masses(rows))
                        )

    def _stored(self, cells: pd.DataFrame) -> tuple[Indices, Floats] | None:
        if len(self._kept) < len(self._sample) or "indices" not in cells or cells.indices.isna().all():
            return None
        return np.array(cells.indices.iloc[0]), np.array(cells.weights.iloc[0])

    def _select(self, method: Any, n: int, scale: float | None, seed: int) -> tuple[Indices, Floats]:
        """With no scale, the method gets what a user would give it: only a kernel that the data calls for."""
        sample = self._sample
        is_plain = sample.points is not None and "kernel" not in sample.description["recipe"]
        kernel = self._own_kernel.with_scale(scale) if scale else None if is_plain else self._own_kernel
        chosen = method(self._split.objects, n, kernel=kernel, seed=seed)
        return chosen.indices, chosen.weights

    def _scored(self, rows: Indices, weights: Floats) -> dict[str, Any]:
        """The selection stands beside its scores, so that they can be audited."""
        if (key := rows.tobytes() + weights.tobytes()) not in self._scores:
            self._scores[key] = {name: measure(rows, weights) for name, measure in self._measures.items()} | {
                "rows": len(self._kept),
                "indices": " ".join(map(str, self._kept[rows])),
                "masses": " ".join(map(repr, weights.tolist())) if np.ptp(weights) else "",
            }
        return self._scores[key]

    def _users_measure(self, name: str) -> Callable[[Indices, Floats], float]:
        function, sample = load_function(name), self._sample
        space = cache(lambda: sample.kernel.space(sample.objects))

        def measure(rows: Indices, weights: Floats) -> float:
            value = function(sample, Selection(space(), sample.kernel, self._kept[rows], weights.copy()))
            if not isinstance(value, Real):
                raise InputError(f"the measure {name} must return one number, not {value!r:.60}")
            return float(value)

        return measure


def _divide(sample: Sample, max_rows: int) -> tuple[Indices, Split]:
    spare = sample.held_out
    held_out = 0 if spare is None else spare.shape[0] if hasattr(spare, "shape") else len(spare)
    kept, tested = split_rows(len(sample), held_out, max_rows)

    def parts(own: Any, others: Any) -> tuple[Any, Any]:
        return own if len(kept) == len(sample) else _take(own, kept), _take(
            others if held_out else own, tested
        )

    objects = parts(sample.objects, spare)
    # A mixture's components overlap, so telling them apart measures noise.
    has_classes = sample.labels is not None and sample.description["recipe"].get("generator") != "mixture"
    labels = parts(sample.labels, sample.held_out_labels) if has_classes else None
    return kept, Split(*objects, None if sample.points is None else objects, labels)


def _take(objects: Any, rows: Indices) -> Any:
    if isinstance(objects, Space):
        return objects.take(rows)
    return [objects[row] for row in rows] if isinstance(objects, Sequence) else objects[rows]
