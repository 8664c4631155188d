"""The essay's example: both selections from twenty points on a line, each proved optimal."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from kentropy.api.coreset import coreset
from kentropy.api.diverse import diverse
from kentropy.api.selection import Selection
from kentropy.datasets.generators import worked_example
from kentropy.kernels.euclidean import Laplace
from kentropy.runtime.arrays import Floats


def run(
    n: int, scales: Sequence[float], figure_scale: float, path_scales: Sequence[float]
) -> dict[str, pd.DataFrame]:
    sample = worked_example()
    solved = {scale: _solve(sample, n, scale) for scale in {*scales, figure_scale, *path_scales}}
    observations = pd.DataFrame(
        {"scale": figure_scale, "set": "sample", "row": range(len(sample)), "x": sample}
    ).assign(weight=1 / len(sample))
    points = {scale: _points(sample, scale, selections) for scale, selections in solved.items()}
    return {
        "worked_example": pd.DataFrame([_summary(sample, scale, **solved[scale]) for scale in scales]),
        "worked_example_points": pd.concat([observations, points[figure_scale]]),
        "worked_example_path": pd.concat([points[scale] for scale in path_scales]),
    }


def _solve(sample: Floats, n: int, scale: float) -> dict[str, Selection]:
    return {
        "spread": diverse(sample, n, kernel=Laplace(scale), method="exact"),
        "weighted": coreset(sample, n, kernel=Laplace(scale), method="exact"),
    }


def _summary(sample: Floats, scale: float, spread: Selection, weighted: Selection) -> dict[str, object]:
    weights = {f"weight_{at}": weight for at, weight in enumerate(weighted.weights, start=1)}
    return {
        "scale": scale,
        "diverse_set": _listed(sample[spread.indices]),
        "entropy": spread.entropy,
        "effective_count": math.exp(spread.entropy),
        "coreset": _listed(sample[weighted.indices]),
        **weights,
        "divergence": weighted.divergence,
    }


def _points(sample: Floats, scale: float, selections: dict[str, Selection]) -> pd.DataFrame:
    return pd.DataFrame(
        {"scale": scale, "set": name, "row": row, "x": sample[row], "weight": weight}
        for name, selection in zip(("diverse", "coreset"), selections.values(), strict=True)
        for row, weight in zip(selection.indices, selection.weights, strict=True)
    )


def _listed(values: Floats) -> str:
    return "{" + ", ".join(f"{value:g}" for value in np.sort(values)) + "}"
