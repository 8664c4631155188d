"""Which rows the methods choose from, and which they are tested on."""

import numpy as np

from kentropy.runtime.arrays import Indices


def split_rows(size: int, held_out: int, most_rows: int) -> tuple[Indices, Indices]:
    """Rows of the sample and of its held-out rows, each cut at random to `most_rows`.

    A sample with no held-out rows gives up a third of its own, and the second part is then those.
    """
    order = np.random.default_rng(0).permutation(size)
    if held_out:
        return np.sort(order[:most_rows]), np.sort(np.random.default_rng(0).permutation(held_out)[:most_rows])
    kept = min(size - max(size // 3, 1), most_rows)
    return np.sort(order[:kept]), np.sort(order[kept:][:most_rows])
