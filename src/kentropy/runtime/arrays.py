"""The array types that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def tally(cells: Indices, amounts: Floats | Mask, count: int) -> Floats:
    """The sum of `amounts` in each of `count` cells. NumPy's stubs take `bincount` to be whole numbers."""
    return np.asarray(np.bincount(cells, amounts, count), float)
