"""What a user would write for assigning rows, avoiding others, thinning, and picking blocks or by quality."""

from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peers import tables
from benchmarks.peers.spread import fpsample


def assigned(points: np.ndarray, n: int) -> Any:
    from sklearn.metrics import pairwise_distances_argmin_min

    return pairwise_distances_argmin_min(points, points[fpsample(points, n)])


def farthest_from(points: np.ndarray, n: int, others: np.ndarray) -> list[int]:
    """The greedy k-centre rule of active learning."""
    from sklearn.metrics import pairwise_distances_argmin_min

    single = points.astype(np.float32)
    nearest = pairwise_distances_argmin_min(single, others.astype(np.float32))[1] ** 2
    lengths, picks = np.einsum("ij,ij->i", single, single), []
    for _ in range(n):
        picks.append(row := int(nearest.argmax()))
        np.minimum(nearest, lengths - 2 * (single @ single[row]) + lengths[row], out=nearest)
    return picks


def thinned(points: np.ndarray, distance: float) -> list[int]:
    from scipy.spatial import KDTree

    tree, is_open, picks = KDTree(points), np.ones(len(points), bool), []
    for row in range(len(points)):
        if is_open[row]:
            picks.append(row)
            is_open[tree.query_ball_point(points[row], distance)] = False
    return picks


def farthest_blocks(path: Path, n: int) -> Any:
    """By each block's mean, which is blind to its spread."""
    table = tables.read(path)
    means = ((table - table.mean()) / table.std()).groupby(table["block"]).mean().drop(columns="block")
    return table[table["block"].isin(means.index[fpsample(means.to_numpy(), n)])]


def relevant_rows(path: Path, n: int) -> Any:
    from pyversity import diversify

    table = tables.read(path)
    return diversify(tables.encode(table.drop(columns="x0")), table["x0"].to_numpy(), n, "mmr")


def split(path: Path, n: int) -> None:
    """Both parts are written."""
    from twinning import twin

    table = tables.read(path)
    picks = twin(np.ascontiguousarray(tables.encode(table), float), round(len(table) / n), u1=0)
    table.iloc[picks].to_csv("theirs.csv")
    table.drop(index=picks).to_csv("their_rest.csv")
