"""How typical the rows that each method picks are, in a standard Gaussian of growing dimension."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from kentropy.methods import METHODS


def run(methods: Iterable[str], dimensions: Sequence[int], size: int, n: int, seeds: int) -> pd.DataFrame:
    """Each method runs at its own default scale. Rows are weighted as the method weights them.

    The workflow gives `methods` as a mapping to source hashes, so that editing a method reruns this.
    """
    results = []
    for dimension, seed in product(dimensions, range(seeds)):
        rows = np.random.default_rng([dimension, seed]).normal(size=(size, dimension))
        # The share of the distribution that is likelier than each row: uniform on (0, 1) for a fair sample.
        percentiles = stats.chi2.cdf((rows**2).sum(axis=1), dimension)
        for method in methods:
            selection = METHODS[method](rows, min(n, size), kernel=None, seed=seed)
            picked, weights = percentiles[selection.indices], selection.weights
            results.append(
                {
                    "method": method,
                    "dimension": dimension,
                    "seed": seed,
                    "mean_percentile": weights @ picked,
                    "too_likely": weights @ (picked < 0.05),
                    "typical": weights @ ((picked >= 0.05) & (picked <= 0.95)),
                    "too_unlikely": weights @ (picked > 0.95),
                }
            )
    return pd.DataFrame(results)
