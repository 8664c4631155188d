"""D_K from the standard normal distribution to N of M rows drawn from it, and how fast that falls."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from kentropy.api.coreset import coreset
from kentropy.kernels.euclidean import Laplace
from kentropy.runtime.arrays import Floats
from kentropy.scoring.distribution import Distribution
from kentropy.studies.intervals import mean_and_interval

_SAMPLE_SIZES, _SIZES, _DRAWS = (128, 512, 2048, 8192), (2, 4, 8, 16, 32), 12
# Below the largest M, only these N are solved.
_FEWER_SIZES = (8, 32)
_KERNEL = Laplace(1.0)
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(4)
# The density is below 1e-17 beyond these.
_BREAKS = np.linspace(-9, 9, 181)


def run() -> dict[str, pd.DataFrame]:
    runs = pd.DataFrame([run for draw in range(_DRAWS) for m in _SAMPLE_SIZES for run in _runs(draw, m)])
    return {"convergence": runs, "convergence_rates": _rates(runs)}


def _normal_typicality(x: Floats) -> Floats:
    """E exp(−|x − X|) for a standard normal X."""
    return np.exp(0.5 - x) * ndtr(x - 1) + np.exp(0.5 + x) * ndtr(-x - 1)


def divergence_from_normal(atoms: Floats, weights: Floats) -> float:
    """1 + E_p log(τ_p / τ_q) − E_q[τ_p / τ_q]. τ_q has a kink at each atom, so quadrature breaks there."""
    breaks = np.union1d(_BREAKS, atoms)
    reach = np.diff(breaks)[:, None] / 2
    x = (breaks[:-1, None] + reach * (1 + _NODES)).ravel()
    masses = (reach * _NODE_WEIGHTS).ravel() * np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi)
    q, places = Distribution.on(_KERNEL.space(atoms), weights), np.append(x, atoms)
    logs = np.log(_normal_typicality(places)) - q.log_typicality(_KERNEL.space(places), _KERNEL)
    return float(masses @ logs[: len(x)] - weights @ np.expm1(logs[len(x) :]))


def _runs(draw: int, m: int) -> Iterator[dict[str, Any]]:
    """The rows come in random order, so the first N are a random subset."""
    sample = np.random.default_rng([draw, m]).standard_normal(m)

    def scored(method: str, n: int, rows: Any, weights: Floats) -> dict[str, Any]:
        place = {"method": method, "m": m, "n": n, "draw": draw}
        return place | {"divergence": divergence_from_normal(sample[rows], weights)}

    yield scored("whole sample", m, slice(None), np.full(m, 1 / m))
    is_largest = m == _SAMPLE_SIZES[-1]
    for n in _SIZES if is_largest else _FEWER_SIZES:
        found = coreset(sample, n, kernel=_KERNEL, method="fast", seed=draw)
        listed = {"indices": found.indices, "masses": found.weights}
        text = {name: " ".join(map(repr, values.tolist())) for name, values in listed.items()}
        yield scored("coreset", n, found.indices, found.weights) | text
        if is_largest:
            cells = np.bincount(np.abs(sample[:, None] - sample[:n]).argmin(axis=1), minlength=n) / m
            yield scored("random", n, slice(n), np.full(n, 1 / n))
            yield scored("random, cell masses", n, slice(n), cells)


def _rates(runs: pd.DataFrame) -> pd.DataFrame:
    """The slope of log D_K on log N, or on log M for the whole sample: fitted in each draw, then averaged."""
    fitted = runs[(runs.method == "whole sample") | ((runs.m == _SAMPLE_SIZES[-1]) & (runs.n >= 4))]
    slopes = pd.DataFrame(
        {"method": method, "against": "M" if method == "whole sample" else "N"}
        | {"slope": np.polyfit(np.log(rows.n), np.log(rows.divergence), 1)[0]}
        for (method, _), rows in fitted.groupby(["method", "draw"])
    )
    return mean_and_interval(slopes.groupby(["method", "against"]).slope, "rate", "").reset_index()
