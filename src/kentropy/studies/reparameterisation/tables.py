"""Solves both problems again in new coordinates: with the kernel transported, and with two controls."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.distance import cdist

from kentropy.api.coreset import coreset
from kentropy.api.diverse import diverse
from kentropy.api.selection import Selection
from kentropy.datasets.generators import worked_example
from kentropy.datasets.samples import Sample
from kentropy.kernels.base import Kernel
from kentropy.kernels.euclidean import Laplace
from kentropy.kernels.precomputed import Distances
from kentropy.runtime.arrays import Floats
from kentropy.scoring.scales import with_comparison_scale
from kentropy.studies.check_inputs import point_sets
from kentropy.studies.coordinate_maps import MAPS, CoordinateMap
from kentropy.studies.witnesses import as_text, witness_of

_FIXED_N = 4
# Fixed inputs are used as they are. Others are brought within this range, where no map loses digits.
_REACH = 2.0


def run(n: int, most_rows: int, samples: Sequence[Sample]) -> dict[str, pd.DataFrame]:
    results = []
    for labels, rows in point_sets(samples, most_rows):
        if labels["source"] == "fixed":
            compared = _compare(rows, _FIXED_N, "exact")
        else:
            # The columns that vary most come first, since "bend" acts on the first two.
            centred = (rows - rows.mean(axis=0))[:, np.argsort(-rows.var(axis=0), kind="stable")]
            compared = _compare(centred * _REACH / np.abs(centred).max(), min(n, len(rows) // 2), "search")
        results += [labels | result for result in compared]
    return {
        "reparameterisation": pd.DataFrame(results),
        "reparameterisation_points": pd.concat(_example_points()),
        "reparameterisation_entropy": pd.DataFrame(_entropy_shifts()),
    }


def _solve(rows: np.ndarray, n: int, kernel: Kernel, method: str) -> tuple[Selection, Selection]:
    return diverse(rows, n, kernel=kernel, method=method), coreset(rows, n, kernel=kernel, method=method)


def _fresh_kernel(rows: Floats) -> Kernel:
    return with_comparison_scale(Laplace(), Laplace().space(rows))


def _compare(rows: Floats, n: int, method: str) -> Iterator[dict[str, str | float]]:
    # One scale for both jobs: at diversity's own default H_K is log N whatever is picked.
    kernel, numbers = _fresh_kernel(rows), np.arange(len(rows))

    def solve_afresh(points: Floats) -> tuple[Selection, Selection]:
        fresh = _fresh_kernel(points)
        if method == "exact":
            return _solve(points, n, fresh, method)
        # A search takes other steps on coordinates than on a matrix, so all searches get a matrix.
        return _solve(numbers, n, Distances(cdist(points, points), fresh.length), method)

    before = solve_afresh(rows)
    for name, change in MAPS.items():
        if rows.shape[1] >= change.fewest_columns:
            image = change.forward(rows)
            outcomes = {
                "transported": _solve(numbers, n, Distances(change.distances(image), kernel.length), method),
                "fresh": solve_afresh(image),
            }
            result: dict[str, str | float] = {"map": name, "kind": change.kind}
            for label, after in outcomes.items():
                result |= {f"{label}_{key}": value for key, value in _changes(before, after).items()}
            found = {
                label: [*map(witness_of, pair)] for label, pair in ({"before": before} | outcomes).items()
            }
            yield result | {"kde_change": _kde_change(rows, change), "witness": as_text(found)}


def _changes(before: Sequence[Selection], after: Sequence[Selection]) -> dict[str, float]:
    weights = [dict(zip(pair[1].indices, pair[1].weights, strict=True)) for pair in (before, after)]
    moved = [abs(weights[0].get(row, 0) - weights[1].get(row, 0)) for row in weights[0] | weights[1]]
    return {
        "entropy_change": abs(after[0].entropy - before[0].entropy),
        "divergence_change": abs(after[1].divergence - before[1].divergence),
        "diverse_rows_changed": len(np.setxor1d(after[0].indices, before[0].indices)) / 2,
        "coreset_rows_changed": len(np.setxor1d(after[1].indices, before[1].indices)) / 2,
        "weight_moved": sum(moved) / 2,
    }


def _log_kde(rows: Floats) -> Floats:
    """A Gaussian KDE with Scott's bandwidth, at its own rows."""
    count, dimension = rows.shape
    variance = rows.var(axis=0).mean() * count ** (-2 / (dimension + 4))
    bumps = np.exp(-cdist(rows, rows, "sqeuclidean") / (2 * variance))
    return np.log(bumps.mean(axis=1)) - dimension / 2 * np.log(2 * np.pi * variance)


def _kde_change(rows: Floats, change: CoordinateMap) -> float:
    """The mean change in log-density, a coordinate, when a KDE is refitted to the image and carried back."""
    carried_back = _log_kde(change.forward(rows)) + change.log_jacobian(rows)
    return float(np.abs(carried_back - _log_kde(rows)).mean() / rows.shape[1])


def _example_points() -> Iterator[pd.DataFrame]:
    """The essay's coreset, and where it goes under the cubic map."""
    rows, kernel, change = worked_example()[:, None], Laplace(0.3), MAPS["cubic"]
    image = change.forward(rows)
    cases: dict[str, tuple[np.ndarray, Kernel]] = {
        "original": (rows, kernel),
        "transported": (np.arange(len(rows)), Distances(change.distances(image), kernel.length)),
        "fresh": (image, kernel),
    }
    for name, (points, used) in cases.items():
        selection = coreset(points, _FIXED_N, kernel=used, method="exact")
        weights = np.bincount(selection.indices, selection.weights, len(rows))
        yield pd.DataFrame({"kernel": name, "x": rows[:, 0], "weight": weights})


def _entropy_shifts() -> Iterator[dict[str, str | float]]:
    """Differential entropies from SciPy's own families, for the images of N(0.5, 1)."""
    source = stats.norm(0.5)
    images = {
        "rescaling": stats.norm(8.5, 3),
        "exponential": stats.lognorm(1, scale=np.exp(0.5)),
        "logistic": stats.johnsonsb(-0.5, 1),
    }
    nodes, weights = np.polynomial.hermite_e.hermegauss(80)
    for name, image in images.items():
        log_jacobians = MAPS[name].log_jacobian(source.mean() + nodes[:, None])
        expected = float(np.average(log_jacobians, weights=weights))
        shift = float(image.entropy() - source.entropy())
        yield {"map": name, "shift": shift, "mean_log_jacobian": expected, "error": shift - expected}
