"""Where the search finds D_K < 0: over kernel, dimension and ℓ, and on each data set."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from kentropy.api.scores import find_concavity_violation
from kentropy.datasets.samples import Sample
from kentropy.kernels.euclidean import Gaussian, Laplace
from kentropy.kernels.precomputed import Distances
from kentropy.runtime.arrays import Floats
from kentropy.scoring.properness import ConcavityViolation, search_space


def run(
    dimensions: Sequence[int],
    scales: Sequence[float],
    size: int,
    starts: int,
    most_rows: int,
    samples: Sequence[Sample],
) -> dict[str, pd.DataFrame]:
    grid, on_data = [], []
    for name, dimension in product(("laplace", "gaussian", "l1_laplace"), dimensions):
        rows = _cloud(size, dimension)
        for scale in scales:
            labels = {"kernel": name, "dimension": dimension, "relative_scale": scale}
            grid.append(labels | _outcome(_search_cloud(name, rows, scale, starts)))
    for sample in (sample for sample in samples if sample.axes["draw"] == 0):
        chosen = np.random.default_rng(0).permutation(len(sample))[:most_rows]
        # The default scale is half the median distance, unless it had to be raised.
        for multiple in 2 * np.array(scales):
            kernel = sample.kernel.with_scale(multiple * sample.default_scale)
            found = search_space(kernel.space(sample.objects).take(chosen), kernel, starts)
            meaning = {"scale_meaning": sample.description["scale_meaning"]}
            on_data.append({"dataset": sample.name, "default_scales": multiple} | _outcome(found) | meaning)
    return {"properness": pd.DataFrame(grid), "properness_datasets": pd.DataFrame(on_data)}


def _cloud(size: int, dimension: int) -> Floats:
    """A standard Gaussian sample whose first row is the mode."""
    rows = np.random.default_rng(dimension).normal(size=(size, dimension))
    rows[0] = 0
    return rows


def _search_cloud(name: str, rows: Floats, relative_scale: float, starts: int) -> ConcavityViolation | None:
    """ℓ is a multiple of the median distance, in the kernel's own norm."""
    distances = pdist(rows, "cityblock" if name == "l1_laplace" else "euclidean")
    scale = relative_scale * np.median(distances)
    if name == "l1_laplace":
        kernel = Distances(squareform(distances), scale)
        return find_concavity_violation(np.arange(len(rows)), kernel=kernel, starts=starts)
    family = Gaussian if name == "gaussian" else Laplace
    return find_concavity_violation(rows, kernel=family(scale), starts=starts)


def _outcome(found: ConcavityViolation | None) -> dict[str, float]:
    return {"violated": int(found is not None), "divergence": found.divergence if found else np.nan}
