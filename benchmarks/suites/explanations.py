"""How many background rows SHAP needs for the error of 100 random ones, on held-out tables."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
import shap
from sklearn.ensemble import GradientBoostingRegressor

import kentropy as ke
from benchmarks.harness import Row, timed
from benchmarks.peers.coresets import Coreset, equal
from benchmarks.peers.summaries import kernel_thinning
from benchmarks.real_tables import HELD_OUT, numeric_table
from kentropy.studies.fidelity.tables import standardised_rows

_ROWS, _EXPLAINED = 1024, 40
_SIZES, _SEEDS = np.array([2, 4, 8, 16, 32, 64, 128]), 5


def _values_by_background_row(inputs: np.ndarray, model: GradientBoostingRegressor) -> np.ndarray:
    """Interventional SHAP values are linear in the background, so these give those of any weighted rows."""
    explainer, explained = shap.TreeExplainer(model, inputs[:1]), inputs[:_EXPLAINED]
    values = []
    for row in inputs:
        explainer.data, explainer.data_missing = row[None], np.zeros((1, len(row)), bool)
        values.append(explainer.shap_values(explained, check_additivity=False).ravel())
    direct = shap.TreeExplainer(model, inputs[:50]).shap_values(explained, check_additivity=False)
    np.testing.assert_allclose(np.mean(values[:50], axis=0), direct.ravel(), atol=1e-6)
    return np.array(values)


def _rows_needed(offsets: np.ndarray, select: Callable[[int, int], Coreset]) -> float:
    """Where the root mean square error falls to that of 100 random rows, interpolated in logs."""
    bar = np.mean(offsets**2) * (1 / 100 - 1 / _ROWS)

    def error(n: int, seed: int) -> float:
        rows, weights = select(n, seed)
        return np.mean((weights @ offsets[rows]) ** 2)

    errors = np.array([np.mean([error(int(n), seed) for seed in range(_SEEDS)]) for n in _SIZES])
    # Counted from the last size that fails, so that a lucky small one gains nothing.
    falling = np.maximum.accumulate(errors[::-1])
    return float(np.exp(np.interp(np.log(bar), np.log(falling), np.log(_SIZES[::-1]))))


def _ours(inputs: np.ndarray, n: int, seed: int, **options: bool) -> Coreset:
    found = ke.coreset(inputs, n, seed=seed, method="search", **options)
    return found.indices, found.weights


def _thinned(inputs: np.ndarray, n: int, seed: int) -> Coreset:
    return equal(kernel_thinning(inputs, n, seed)()[0])


def run() -> Iterator[Row]:
    methods = {
        "summary": _ours,
        "summary, equal weights": partial(_ours, equal_weights=True),
        "goodpoints kernel thinning": _thinned,
    }
    needed: dict[tuple[str, str], list] = {}
    for table in HELD_OUT:
        points = standardised_rows(numeric_table(table), _ROWS)
        target = np.argmax([len(np.unique(column)) for column in points.T])
        inputs = np.delete(points, target, axis=1)
        model = GradientBoostingRegressor(n_estimators=50, max_depth=4, random_state=0)
        values = _values_by_background_row(inputs, model.fit(inputs, points[:, target]))
        views = {
            "standardised inputs": inputs,
            "inputs times the root of their importance": inputs * np.sqrt(model.feature_importances_),
        }
        for (view, seen), (name, select) in product(views.items(), methods.items()):
            count = _rows_needed(values - values.mean(axis=0), partial(select, seen))
            needed.setdefault((name, view), []).append(
                (count, timed(partial(select, seen, 16, 0), 1).seconds)
            )
    for (name, view), found in needed.items():
        counts, (count, seconds) = np.array(found)[:, 0], np.exp(np.log(found).mean(axis=0))
        quality = (
            f"{count:.0f} rows ({counts.min():.0f} to {counts.max():.0f}) do as well as 100 random ones: "
            f"{100 / count:.1f} times fewer"
        )
        case = f"SHAP background, {len(found)} held-out tables, {view}"
        yield Row(
            name, "Python", case, seconds, quality=quality, quality_met=name != "summary" or count <= 10
        )
