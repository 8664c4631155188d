"""faiss's k-means and the rows nearest its centres: the usual way to pick thousands of rows."""

import numpy as np

from benchmarks.peers.coresets import Coreset

# Fewer iterations, or fewer rows to train on, leave little more than random rows with their cells' masses.
QUICK = {"niter": 3, "max_points_per_centroid": 16}


def faiss_k_means(points: np.ndarray, n: int, **settings: int) -> Coreset:
    """Each cluster's row nearest its centre, and the cluster's mass. An empty cluster gives no row.

    The pass that weighs the clusters finds those rows too. `settings` are those of `faiss.Kmeans`, whose own
    are 25 iterations on at most 256 rows a centre.
    """
    import faiss

    single = np.ascontiguousarray(points, np.float32)
    means = faiss.Kmeans(single.shape[1], n, **{"seed": 0, "min_points_per_centroid": 1} | settings)
    means.train(single)
    squares, cells = means.assign(single)
    order = np.argsort(squares)
    _, nearest, sizes = np.unique(cells[order], return_index=True, return_counts=True)
    return order[nearest], sizes / len(points)
