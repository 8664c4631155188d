"""Ways to choose rows that are far apart."""

import contextlib
import io
from itertools import chain, combinations, islice
from typing import Any

import numpy as np

from benchmarks.peers.scores import similarities


def fpsample(points: np.ndarray, n: int) -> np.ndarray:
    from fpsample import fps_sampling

    return fps_sampling(points.astype(np.float32), n, start_idx=0)


def skmatter(points: np.ndarray, n: int) -> np.ndarray:
    from skmatter.sample_selection import FPS

    return FPS(n_to_select=n).fit(points).selected_idx_


def farthest_directions(unit_rows: Any, n: int) -> np.ndarray:
    """Of dense or sparse rows of length 1."""
    picks, closest = [0], np.full(unit_rows.shape[0], -np.inf)
    for _ in range(n - 1):
        latest = unit_rows[picks[-1]]
        latest = latest.toarray().ravel() if hasattr(latest, "toarray") else latest
        picks.append(int(np.maximum(closest, unit_rows @ latest, out=closest).argmin()))
    return np.array(picks)


def enumeration(points: np.ndarray, n: int, scale: float) -> np.ndarray:
    matrix, subsets, best = similarities(points, points, scale), combinations(range(len(points)), n), []
    while len(batch := np.fromiter(chain.from_iterable(islice(subsets, 8192)), np.intp).reshape(-1, n)):
        products = matrix[batch[:, :, None], batch[:, None, :]].sum(axis=2).prod(axis=1)
        best.append((products.min(), tuple(batch[products.argmin()])))
    return np.array(min(best)[1])


def dppy_process(**given: np.ndarray) -> Any:
    from dppy.finite_dpps import FiniteDPP

    with contextlib.redirect_stdout(io.StringIO()):
        return FiniteDPP("likelihood", **given)


def dppy(n: int, **given: np.ndarray) -> np.ndarray:
    return np.array(dppy_process(**given).sample_exact_k_dpp(n, random_state=0))


def pivoted_cholesky(points: np.ndarray, n: int, scale: float) -> np.ndarray:
    factor, residual, picks = np.empty((n, len(points))), np.ones(len(points)), []
    for step in range(n):
        picks.append(row := residual.argmax())
        column = similarities(points, points[[row]], scale)[:, 0] - factor[:step, row] @ factor[:step]
        factor[step] = column / np.sqrt(residual[row])
        residual -= factor[step] ** 2
    return np.array(picks)
