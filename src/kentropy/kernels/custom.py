"""The user's own similarity or distance function."""

import inspect
import math
import pickle
from collections.abc import Callable, Hashable
from copy import copy
from functools import partial
from typing import Any, Self

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.function_space import FunctionSpace
from kentropy.kernels.precomputed import Precomputed
from kentropy.kernels.pullback import Pullback
from kentropy.kernels.sequences import as_list, first_equal
from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError

Function = Callable[..., float]

# Up to this many objects (128 MB at most), no pair is evaluated twice.
_REMEMBERED_OBJECTS = 4096
_SYMMETRY_CHECKS = 32
_ROUNDING = 1e-6


class Custom(Kernel):
    """K from a symmetric function of two objects: either `similarity` or `distance`.

    A similarity lies in [0, 1], is 1 for equal objects, and is K itself. If it has an argument called
    `scale`, it is given the kernel's. If it has none, another scale than 1 makes the kernel K^(1/scale).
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
        self._unbound = function if self.is_similarity and _scale_argument(function) else None
        self._fixed: tuple[Any, dict[float | None, Space]] | None = None
        if scale is None and self.is_similarity:
            scale = _usual_scale(function)
        super().__init__(scale)
        self._bind()

    @property
    def takes_scale(self) -> bool:
        """Whether the function is given the scale, so that a space is good for one scale only."""
        return self._unbound is not None

    def with_scale(self, scale: float) -> Self:
        scaled = super().with_scale(scale)
        scaled._bind()
        return scaled

    def _bind(self) -> None:
        if self._unbound is not None:
            Kernel.__init__(self, self.scale or _usual_scale(self._unbound))
            self.function = partial(self._unbound, scale=self.scale)

    @classmethod
    def of(cls, function: Function, objects: Any, scale: float | None = None) -> Self:
        """Take the function for a similarity if it gives 1 for an object and itself, else for a distance."""
        first = _as_objects(objects, "X")[0]
        similarity = cls(function, scale=scale)
        if abs(_number(similarity.function(first, first)) - 1) <= _ROUNDING:
            return similarity
        if (argument := _scale_argument(function)) and argument.default is argument.empty:
            raise InputError(f"{similarity._name} takes a scale, so it must give 1 for an object and itself")
        return cls(distance=function, scale=scale)

    def fixed_on(self, objects: Any, distances: Floats | None) -> Self:
        """For objects that will not change: all calls on them share their distances, which may be known."""
        fixed, space = copy(self), self._space(_as_objects(objects, "X"))
        if distances is not None and space.memory is not None:
            space.memory[np.ix_(space.members, space.members)] = distances
        fixed._fixed = objects, {self.scale if self.takes_scale else None: space}
        return fixed

    def space(self, objects: Any, name: str = "X") -> Space:
        if self._fixed is None or objects is not self._fixed[0]:
            return self._space(_as_objects(objects, name))
        kept, scale = self._fixed[1], self.scale if self.takes_scale else None
        if scale not in kept:
            kept.clear()
            kept[scale] = self._space(_as_objects(objects, name))
        return kept[scale]

    def spaces(self, first: Any, second: Any) -> tuple[Space, Space]:
        first, second = _as_objects(first, "X"), _as_objects(second, "Y")
        both = self._space(first + second)
        return both.take(slice(0, len(first))), both.take(slice(len(first), len(both)))

    def _space(self, objects: list[Any]) -> FunctionSpace:
        copies = first_equal(map(_identity, objects))
        firsts, members = np.unique(copies, return_inverse=True)
        distinct = [_unshared(objects[first]) for first in firsts]
        self._check(distinct)
        size = len(distinct)
        memory = np.full((size, size), np.nan) if size <= _REMEMBERED_OBJECTS else None
        return FunctionSpace(self.distances, np.fromiter(distinct, object, size), members, memory)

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
        """The function's values on pairs as distances: −log of a similarity, times any scale that it took."""
        values = np.fromiter(map(_number, map(self.function, ones, others)), np.float64, len(ones))
        fine = (values >= -_ROUNDING) & (values <= (1 + _ROUNDING if self.is_similarity else np.inf))
        if not fine.all():
            pair = fine.argmin()
            rule = "a similarity lies in [0, 1]" if self.is_similarity else "a distance is 0 or more"
            raise InputError(
                f"{self._name} gives {values[pair]:g} for {ones[pair]!r:.60} and {others[pair]!r:.60}, "
                f"but {rule}"
            )
        unit = self.length if self.takes_scale else 1.0
        with np.errstate(divide="ignore"):
            return (-unit * np.log(values.clip(0, 1)) if self.is_similarity else values.clip(min=0)) + 0.0

    @property
    def _name(self) -> str:
        function = self._unbound or self.function
        return getattr(function, "__name__", type(function).__name__)

    def __repr__(self) -> str:
        return (
            f"Custom({'similarity' if self.is_similarity else 'distance'}={self._name}, scale={self.scale!r})"
        )


def users_kernel(given: Any, objects: Any, scale: float | None) -> Kernel:
    """What FILE.py:NAME names: a function of two objects, a kernel, or a kernel's class."""
    if not is_kernel(given):
        return Custom.of(given, objects, scale)
    try:
        kernel = given() if isinstance(given, type) else given
    except TypeError as error:
        raise InputError(f"cannot make a {given.__name__} without arguments: {error}") from None
    return kernel if scale is None else kernel.with_scale(scale)


def is_kernel(given: Any) -> bool:
    return issubclass(given, Kernel) if isinstance(given, type) else isinstance(given, Kernel)


def scale_meaning(kernel: Kernel) -> str:
    """Is "power" for a fixed similarity, whose scale ℓ makes it K^(1/ℓ), and otherwise "length"."""
    if isinstance(kernel, Pullback):
        return scale_meaning(kernel.kernel)
    is_fixed = isinstance(kernel, Custom) and kernel.is_similarity and not kernel.takes_scale
    return "power" if is_fixed or isinstance(kernel, Precomputed) else "length"


def _scale_argument(function: Function) -> inspect.Parameter | None:
    try:
        arguments = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return None
    return arguments["scale"] if "scale" in list(arguments)[2:] else None


def _usual_scale(function: Function) -> float:
    default = getattr(_scale_argument(function), "default", None)
    return float(default) if isinstance(default, int | float) else 1.0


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
