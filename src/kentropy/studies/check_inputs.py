"""The inputs that checks run on. Claims read only rows whose `source` is "fixed", which no config changes."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from kentropy.datasets.generators import worked_example
from kentropy.runtime.arrays import Floats

if TYPE_CHECKING:
    from kentropy.datasets.samples import Sample

# The essay's coreset, with each cluster's share of the sample as its weight.
SUPPORT = np.array([-1.2, -0.6, 0.65, 1.65])
WEIGHTS = np.array([0.325, 0.325, 0.25, 0.1])
_FEWEST_DISTINCT_ROWS = 10


def plane() -> Floats:
    """Twenty points in the plane: few enough for exhaustive search."""
    return np.random.default_rng(3).normal(size=(20, 2))


def point_sets(samples: Iterable["Sample"], most_rows: int) -> Iterator[tuple[dict[str, str], Floats]]:
    """The fixed inputs, then distinct rows of each data set's first draw, if it has coordinates."""
    yield {"source": "fixed", "dataset": "twenty on a line"}, worked_example()[:, None]
    yield {"source": "fixed", "dataset": "twenty in a plane"}, plane()
    for sample in samples:
        if sample.points is not None and sample.axes["draw"] == 0:
            rows = np.unique(np.asarray(sample.points, dtype=float), axis=0)
            if len(rows) >= _FEWEST_DISTINCT_ROWS:
                chosen = np.random.default_rng(0).permutation(len(rows))[:most_rows]
                yield {"source": "config", "dataset": sample.name}, rows[chosen]
