"""How far the search solvers fall short of the exact answer, wherever one can be proved."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from kentropy.api.coreset import coreset
from kentropy.api.diverse import diverse
from kentropy.datasets.generators import mixture
from kentropy.datasets.samples import Sample
from kentropy.kernels.base import Space
from kentropy.kernels.euclidean import Laplace

_JOBS: dict[str, Any] = {"diverse": (diverse, "redundancy"), "coreset": (coreset, "divergence")}
_METHODS = ("search", "fast")
_COLUMNS = [
    "dataset",
    "job",
    "rows",
    "grid_scale",
    "scale",
    "n",
    "method",
    "seed",
    "exhaustive",
    "exact_score",
    "score",
]
# A relative shortfall under this is a tie, or rounding.
_MATCHED = 1e-7


def run(
    samples: Sequence[Sample],
    scales: Sequence[float],
    seeds: Sequence[int],
    line: Mapping[str, Any] | None = None,
    **jobs: Mapping[str, Any],
) -> dict[str, pd.DataFrame]:
    """`jobs` gives `rows` and `sizes` for "diverse" and "coreset", and `line` gives `cases` and `draws`."""
    rows = [
        row
        for sample, job in product(samples, jobs)
        if sample.axes["draw"] == 0
        for row in _runs(sample, job, scales, seeds, **jobs[job])
    ]
    rows += _line_runs(scales, seeds[0], **line) if line else []
    runs = pd.DataFrame(rows, columns=_COLUMNS).astype(
        {"exhaustive": bool, "exact_score": float, "score": float}
    )
    runs["shortfall"] = runs.score - runs.exact_score
    runs["relative_shortfall"] = (runs.shortfall / runs.exact_score.abs()).mask(
        runs.score == runs.exact_score, 0.0
    )
    proved = runs[runs.exhaustive].assign(matched=lambda runs: runs.relative_shortfall <= _MATCHED)
    summary = proved.groupby(["job", "method", "grid_scale", "n"], sort=False).agg(
        runs=("matched", "size"),
        matched=("matched", "sum"),
        mean_relative_shortfall=("relative_shortfall", "mean"),
        worst_relative_shortfall=("relative_shortfall", "max"),
    )
    return {"shortfall": runs, "shortfall_summary": summary.reset_index()}


def _runs(
    sample: Sample, job: str, scales: Sequence[float], seeds: Sequence[int], rows: int, sizes: Sequence[int]
) -> Iterator[tuple[Any, ...]]:
    select, score = _JOBS[job]
    chosen = np.sort(np.random.default_rng(0).permutation(len(sample))[:rows])
    objects = sample.objects.take(chosen) if isinstance(sample.objects, Space) else sample.objects[chosen]
    for multiple, n in product(scales, [n for n in sizes if n < len(chosen)]):
        kernel = sample.kernel.with_scale(multiple * sample.default_scale)
        # "auto" bounds the work by counting it, so the cells proved do not depend on the machine's speed.
        exact = select(objects, n, kernel=kernel, method="auto")
        exact_score = getattr(exact, score) if exact.exhaustive else math.nan
        cell = sample.name, job, len(chosen), multiple, kernel.scale, n
        for method, seed in product(_METHODS, seeds):
            found = select(objects, n, kernel=kernel, method=method, seed=seed)
            yield *cell, method, seed, exact.exhaustive, exact_score, getattr(found, score)


def _line_runs(
    scales: Sequence[float], seed: int, cases: Sequence[Mapping[str, int]], draws: int
) -> Iterator[tuple[Any, ...]]:
    """Coresets of clusters on a line, where proofs reach far larger sizes. Scales are multiples of σ."""
    for case, draw, multiple in product(cases, range(draws), scales):
        values, n = mixture(np.random.default_rng(draw), case["rows"], 1)[0], case["n"]
        if n >= len(values):
            continue
        kernel = Laplace(multiple * float(values.std()))
        exact = coreset(values, n, kernel=kernel, method="exact")
        exact_score = exact.divergence if exact.exhaustive else math.nan
        cell = f"line_{draw}", "line", len(values), multiple, kernel.scale, n
        for method in _METHODS:
            found = coreset(values, n, kernel=kernel, method=method, seed=seed)
            yield *cell, method, seed, exact.exhaustive, exact_score, found.divergence
