"""Objects whose distances come from a Python function, and are evaluated only when they are needed."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kentropy.kernels.base import Space
from kentropy.kernels.sequences import first_equal
from kentropy.runtime.arrays import Floats, Indices

_PIVOT_ROUNDS = 12
# The function may not be safe on two threads.
_calling = threading.RLock()


@dataclass(eq=False)
class FunctionSpace(Space):
    """`members` of a list of distinct objects. `measure` gives the distances of pairs."""

    measure: Callable[[Any, Any], Floats]
    objects: NDArray[np.object_]
    members: Indices
    memory: Floats | None

    def __len__(self) -> int:
        return len(self.members)

    def take(self, rows: Indices | slice) -> Self:
        return type(self)(self.measure, self.objects, self.members[rows], self.memory)

    def distances(self, other: Self) -> Floats:
        if other.objects is self.objects:
            return self._between(self.members[:, None], other.members[None, :])
        columns = other.objects[other.members]
        with _calling:
            block = [self.measure([self.objects[row]] * len(other), columns) for row in self.members]
        return np.array(block).reshape(len(self), len(other))

    def first_copies(self) -> Indices:
        """Also finds unequal objects at distance 0: they agree on their distance to every pivot."""
        copies = first_equal(self.members.tolist())
        pending = np.unique(copies)
        cells = np.zeros(len(pending), dtype=np.intp)
        for _ in range(_PIVOT_ROUNDS):
            pivots = pending[cells]
            apart = self._between(self.members[pending], self.members[pivots])
            copies[pending[apart == 0]] = pivots[apart == 0]
            pending = pending[apart > 0]
            cells = first_equal(zip(pivots[apart > 0].tolist(), apart[apart > 0].tolist(), strict=True))
        return copies[copies]

    def pair_cost(self) -> float:
        return 2000.0 if self.memory is None else 200.0

    def _between(self, rows: Indices, columns: Indices) -> Floats:
        """Distances of pairs, with the earlier object passed first so that they are exactly symmetric."""
        low, high = np.minimum(rows, columns), np.maximum(rows, columns)
        with _calling:
            found = np.full(low.shape, np.nan) if self.memory is None else self.memory[low, high]
            found[low == high] = 0.0
            missing = np.isnan(found)
            pairs, places = np.unique(low[missing] * len(self.objects) + high[missing], return_inverse=True)
            low, high = np.divmod(pairs, len(self.objects))
            values = self.measure(self.objects[low], self.objects[high])
            if self.memory is not None:
                self.memory[low, high] = values
        found[missing] = values[places]
        return found
