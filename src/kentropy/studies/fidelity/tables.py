"""How well each method's rows stand in for real tables, by the errors of probes, against N."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from kentropy.api.baselines import herding, k_medoids
from kentropy.api.coreset import coreset
from kentropy.api.selection import Selection
from kentropy.datasets.bundled import load_bundled
from kentropy.datasets.samples import Sample
from kentropy.kernels.euclidean import Laplace
from kentropy.kernels.summary import Summary
from kentropy.runtime.arrays import Floats, Indices
from kentropy.scoring.probes import FAMILIES, Probes
from kentropy.scoring.scales import median_distance

_MODEL_PROBES = 16
# Below this an error is rounding, and would drag a geometric mean down with it.
_LEAST_ERROR = 1e-3
_KEYS = ["table", "method", "n", "seed"]


class ModelProbes:
    """A boosted model's predictions with a random half of its inputs fixed at one row's, as SHAP needs.

    The model predicts the column that has the most distinct values from the others.
    """

    def __init__(self, points: Floats) -> None:
        from sklearn.ensemble import GradientBoostingRegressor

        random, target = np.random.default_rng(0), np.argmax([len(np.unique(column)) for column in points.T])
        inputs = np.delete(points, target, axis=1)
        model = GradientBoostingRegressor(n_estimators=40, max_features="sqrt", max_depth=4, random_state=0)
        model.fit(inputs, points[:, target])
        width, predictions = inputs.shape[1], []
        for row in random.integers(len(points), size=_MODEL_PROBES):
            predictions.append(
                model.predict(np.where(random.permutation(width) < width // 2, inputs[row], inputs))
            )
        offsets = np.array(predictions) - np.mean(predictions, axis=1, keepdims=True)
        self._values = offsets / np.sqrt(np.mean(offsets**2))

    def error(self, indices: Indices, weights: Floats, size: int) -> float:
        return float(np.sqrt(size * np.mean((self._values[:, indices] @ weights) ** 2)))


def standardised_rows(points: Floats, most_rows: int) -> Floats:
    """Random rows, with the columns that vary among them in standard deviations."""
    points = points[np.random.default_rng(0).permutation(len(points))[:most_rows]]
    points = points[:, np.ptp(points, axis=0) > 0]
    return (points - points.mean(axis=0)) / points.std(axis=0)


def run(
    samples: Sequence[Sample],
    bundled: Sequence[str],
    most_rows: int,
    sizes: Sequence[int],
    seeds: Sequence[int],
) -> dict[str, pd.DataFrame]:
    """The bundled tables, and the config's own files that are tables of two or more columns."""
    tables = {name: load_bundled(name)[0] for name in bundled} | {
        f"file:{sample.name}": sample.points
        for sample in samples
        if "file" in sample.description["recipe"] and sample.points is not None
    }
    rows = [
        {"table": name} | row
        for name, points in tables.items()
        for row in _runs(standardised_rows(points, most_rows), sizes, seeds)
    ]
    families = [*FAMILIES, "model"]
    runs = pd.DataFrame(rows, columns=[*_KEYS, *families, "divergence", "rows", "weights"])
    logs = np.log(runs[families].astype(float).clip(lower=_LEAST_ERROR))
    means = logs.assign(all=logs.mean(axis=1)).groupby([runs.method, runs.n], sort=False).mean()
    return {"fidelity": runs, "fidelity_summary": np.exp(means).reset_index()}


def _runs(points: Floats, sizes: Sequence[int], seeds: Sequence[int]) -> Iterator[dict[str, Any]]:
    if points.shape[1] < 2:
        return
    probes, model, kernel = Probes(points), ModelProbes(points), Summary().learn(points)
    median = median_distance(Laplace().space(points))
    entropy = Selection.of(points, [0], kernel=kernel).data.entropy(kernel)
    methods: dict[str, Callable[..., Selection]] = {
        "summary": partial(coreset, method="search"),
        "summary, equal weights": partial(coreset, equal_weights=True),
        "coreset at half the median": partial(coreset, kernel=Laplace(median / 2), method="search"),
        "herding at four medians": partial(herding, kernel=Laplace(4 * median)),
        "k-medoids": k_medoids,
        "random": _random_rows,
    }
    for (method, select), n, seed in product(
        methods.items(), [n for n in sizes if 2 * n <= len(points)], seeds
    ):
        found = select(points, n, seed=seed)
        indices, weights = found.indices, found.weights
        yield {
            "method": method,
            "n": n,
            "seed": seed,
            **probes.errors(indices, weights, n),
            "model": model.error(indices, weights, n),
            "divergence": Selection.of(points, indices, weights, kernel).cross_entropy - entropy,
            "rows": " ".join(map(str, indices.tolist())),
            "weights": " ".join(f"{weight:.12g}" for weight in weights),
        }


def _random_rows(points: Floats, n: int, seed: int) -> Selection:
    """Copies count as rows here, unlike in the baseline called random."""
    rows = np.random.default_rng([seed, n]).choice(len(points), n, replace=False)
    return Selection.of(points, np.sort(rows), kernel=Laplace(1))
