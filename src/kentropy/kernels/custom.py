"""The user's own similarity or distance function."""

import math
import pickle
import threading
from collections.abc import Callable, Hashable
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.sequences import as_list, first_equal
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError

Function = Callable[[Any, Any], float]

# Up to this many objects (128 MB at most), no pair is evaluated twice.
_REMEMBERED_OBJECTS = 4096
_SYMMETRY_CHECKS = 32
_ROUNDING = 1e-6
_PIVOT_ROUNDS = 12
# The function may not be safe on two threads.
_calling = threading.RLock()


class Custom(Kernel):
    """K from a symmetric function of two objects: either `similarity` or `distance`.

    A similarity lies in [0, 1], is 1 for equal objects, and is K itself (K^(1/scale) if a scale is given).
    A distance d gives exp(−d/scale), with the default scale unless one is given.
    """

    def __init__(
        self,
        similarity: Function | None = None,
        *,
        distance: Function | None = None,
        scale: float | None = None,
    ) -> None:
        function = distance if similarity is None else similarity
        if (similarity is None) == (distance is None) or not callable(function):
            raise InputError("Custom takes one function of two objects, as similarity= or as distance=")
        self.function, self.is_similarity = function, distance is None
        self._fixed: tuple[Any, Space] | None = None
        super().__init__(1.0 if scale is None and self.is_similarity else scale)

    @classmethod
    def of(cls, function: Function, objects: Any, scale: float | None = None) -> Self:
        """Take the function for a similarity if it gives 1 for an object and itself, else for a distance."""
        first = _as_objects(objects, "X")[0]
        if abs(_number(function(first, first)) - 1) <= _ROUNDING:
            return cls(function, scale=scale)
        return cls(distance=function, scale=scale)

    def fixed_on(self, objects: Any, distances: Floats | None) -> Self:
        """For objects that will not change: all calls on them share their distances, which may be known."""
        fixed, space = copy(self), self._space(_as_objects(objects, "X"))
        if distances is not None and space.memory is not None:
            space.memory[np.ix_(space.members, space.members)] = distances
        fixed._fixed = objects, space
        return fixed

    def space(self, objects: Any, name: str = "X") -> Space:
        if self._fixed is not None and objects is self._fixed[0]:
            return self._fixed[1]
        return self._space(_as_objects(objects, name))

    def spaces(self, first: Any, second: Any) -> tuple[Space, Space]:
        first, second = _as_objects(first, "X"), _as_objects(second, "Y")
        both = self._space(first + second)
        return both.take(slice(0, len(first))), both.take(slice(len(first), len(both)))

    def _space(self, objects: list[Any]) -> "FunctionSpace":
        copies = first_equal(map(_identity, objects))
        firsts, members = np.unique(copies, return_inverse=True)
        distinct = [_unshared(objects[first]) for first in firsts]
        self._check(distinct)
        size = len(distinct)
        memory = np.full((size, size), np.nan) if size <= _REMEMBERED_OBJECTS else None
        return FunctionSpace(self, np.fromiter(distinct, object, size), members, memory)

    def _check(self, objects: list[Any]) -> None:
        """K(x, x) = 1 for every object, and symmetry on a few pairs."""
        expected = float(self.is_similarity)
        for item in objects:
            if not abs((value := _number(self.function(item, item))) - expected) <= _ROUNDING:
                raise InputError(
                    f"{self._name} gives {value:g} for {item!r:.60} and itself; "
                    "a similarity must give 1 and a distance 0"
                )
        for rows in np.random.default_rng(0).integers(len(objects), size=(_SYMMETRY_CHECKS, 2)):
            one, other = objects[rows[0]], objects[rows[1]]
            forward, back = self.distances([one, other], [other, one])
            if not math.isclose(forward, back, rel_tol=_ROUNDING, abs_tol=_ROUNDING * self.is_similarity):
                raise InputError(
                    f"{self._name} is not symmetric: swapping {one!r:.60} and {other!r:.60} changes it from "
                    f"{self.function(one, other):g} to {self.function(other, one):g}"
                )

    def distances(self, ones: Any, others: Any) -> Floats:
        """The function's values on pairs of objects as distances: −log of a similarity."""
        values = np.fromiter(map(_number, map(self.function, ones, others)), np.float64, len(ones))
        fine = (values >= -_ROUNDING) & (values <= (1 + _ROUNDING if self.is_similarity else np.inf))
        if not fine.all():
            pair = fine.argmin()
            rule = "a similarity lies in [0, 1]" if self.is_similarity else "a distance is 0 or more"
            raise InputError(
                f"{self._name} gives {values[pair]:g} for {ones[pair]!r:.60} and {others[pair]!r:.60}, "
                f"but {rule}"
            )
        with np.errstate(divide="ignore"):
            return (-np.log(values.clip(0, 1)) if self.is_similarity else values.clip(min=0)) + 0.0

    @property
    def _name(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)

    def __repr__(self) -> str:
        return (
            f"Custom({'similarity' if self.is_similarity else 'distance'}={self._name}, scale={self.scale!r})"
        )


@dataclass(eq=False)
class FunctionSpace(Space):
    """`members` of a list of distinct objects, whose distances are evaluated when first needed."""

    kernel: Custom
    objects: NDArray[np.object_]
    members: Indices
    memory: Floats | None

    def __len__(self) -> int:
        return len(self.members)

    def take(self, rows: Indices | slice) -> Self:
        return type(self)(self.kernel, self.objects, self.members[rows], self.memory)

    def distances(self, other: Self) -> Floats:
        if other.objects is self.objects:
            return self._between(self.members[:, None], other.members[None, :])
        columns = other.objects[other.members]
        with _calling:
            block = [self.kernel.distances([self.objects[row]] * len(other), columns) for row in self.members]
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
            values = self.kernel.distances(self.objects[low], self.objects[high])
            if self.memory is not None:
                self.memory[low, high] = values
        found[missing] = values[places]
        return found


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise InputError(f"the kernel's function must return one number, not {value!r:.60}") from None


def _as_objects(objects: Any, name: str) -> list[Any]:
    """Rows of a frame with several columns become dictionaries."""
    if hasattr(objects, "columns") and len(objects.columns) > 1:
        objects = objects.to_dicts() if hasattr(objects, "to_dicts") else objects.to_dict("records")
    return as_list(objects, name, "objects")


def _unshared(item: Any) -> Any:
    """Distances are evaluated late, by when the user may have changed a container."""
    return copy(item) if isinstance(item, list | dict | set | np.ndarray) else item


def _identity(item: Any) -> Hashable:
    """Equal only for objects that are interchangeable."""
    if isinstance(item, str):
        return item
    try:
        return pickle.dumps(item)
    except (pickle.PicklingError, TypeError, AttributeError):
        return id(item)
