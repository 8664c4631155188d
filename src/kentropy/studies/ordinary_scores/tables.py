"""Shannon entropy and cross-entropy beside H_K and D_K, on the same subsets of the worked example."""

import numpy as np
import pandas as pd
from scipy.special import entr, xlogy

from kentropy.api.coreset import coreset
from kentropy.api.diverse import diverse
from kentropy.api.selection import Selection
from kentropy.datasets.generators import worked_example
from kentropy.kernels.euclidean import Laplace
from kentropy.runtime.arrays import Floats, Indices

_SIZE = 4


def run(scale: float, subsets: int, seed: int) -> dict[str, pd.DataFrame]:
    sample, kernel, rng = worked_example(), Laplace(scale), np.random.default_rng(seed)
    named = {
        "clump": np.arange(_SIZE),
        "diverse": diverse(sample, _SIZE, kernel=kernel, method="exact").indices,
        "coreset": coreset(sample, _SIZE, kernel=kernel, method="exact").indices,
    }
    drawn = [("random", np.sort(rng.choice(len(sample), _SIZE, replace=False))) for _ in range(subsets)]
    scores = [{"subset": name} | _scores(sample, rows, kernel) for name, rows in [*named.items(), *drawn]]
    points = [
        {"subset": name, "x": x}
        for name, rows in {"sample": np.arange(len(sample)), **named}.items()
        for x in sample[rows]
    ]
    return {"ordinary_scores": pd.DataFrame(scores), "ordinary_scores_points": pd.DataFrame(points)}


def _scores(sample: Floats, rows: Indices, kernel: Laplace) -> dict[str, object]:
    """Every subset has equal weights, the coreset's rows too."""
    chosen = Selection.of(sample, rows, kernel=kernel)
    masses = np.bincount(rows, chosen.weights, len(sample))
    shannon = float(entr(masses).sum())
    return {
        "rows": " ".join(map(str, rows)),
        "spread": float(sample[rows].std()),
        "shannon_entropy": shannon,
        "cross_entropy": -float(xlogy(1 / len(sample), masses).sum()),
        "entropy": chosen.entropy,
        "divergence": chosen.divergence,
    }
