"""A space's own copy of a large array, made and surveyed in one pass on all threads."""

from typing import Any

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.runtime.threads import parallel_map, spans

# A piece this large stays in cache, and is worth handing to another thread.
PIECE_ENTRIES = 1 << 17


def surveyed_copy(matrix: Any, shift: Any = 0.0, precision: type = np.float64) -> tuple[Floats, float, float]:
    """A C-ordered `matrix + shift`, and its least and greatest entries, which are NaN if any entry is.

    Adding 0 turns −0 into 0, so that equal rows have equal bytes.
    """
    copy: Floats = np.empty(matrix.shape, precision)

    def fill(span: slice) -> tuple[float, float]:
        with np.errstate(over="ignore"):
            part = np.add(matrix[span], shift, out=copy[span], dtype=float, casting="same_kind")
        return part.min(), part.max()

    ranges = np.array(parallel_map(fill, spans(len(copy), PIECE_ENTRIES // copy.shape[1])))
    return copy, float(ranges.min()), float(ranges.max())
