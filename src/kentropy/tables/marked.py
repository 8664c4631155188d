"""An encoded table that tells the solvers which of its rows need not be picked."""

from typing import Any

import numpy as np

from kentropy.arrays import Floats, Mask


class EncodedRows(np.ndarray):
    """A matrix in an encoding's coordinates. `replaceable` rows have blanks, and resemble a complete row.

    Whatever is derived from the matrix, such as a slice, has no such rows.
    """

    replaceable: Mask | None = None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Arithmetic gives plain arrays and numbers."""
        return array[()] if return_scalar else np.asarray(array)


def marked(matrix: Floats, replaceable: Mask) -> Floats:
    if not replaceable.any():
        return matrix
    rows = matrix.view(EncodedRows)
    rows.replaceable = replaceable
    return rows


def replaceable_rows(objects: object) -> Mask | None:
    return objects.replaceable if isinstance(objects, EncodedRows) else None
