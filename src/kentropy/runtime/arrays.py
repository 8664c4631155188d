"""The array types that pass between modules."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def tally(cells: Indices, amounts: Floats | Mask, count: int) -> Floats:
    """The sum of `amounts` in each of `count` cells. NumPy's stubs take `bincount` to be whole numbers."""
    return np.asarray(np.bincount(cells, amounts, count), float)


def origins(lengths: Sequence[int], positions: Indices) -> tuple[Indices, Indices]:
    """For positions in sequences that lie end to end, which sequence each is in, and its position there."""
    starts = np.cumsum([0, *lengths])
    which = np.searchsorted(starts, positions, side="right") - 1
    return which, positions - starts[which]
