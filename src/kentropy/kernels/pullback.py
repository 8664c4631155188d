"""A kernel carried into other coordinates."""

from collections.abc import Callable
from typing import Any, Self

from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError


class Pullback(Kernel):
    """K(u, v) = kernel(function(u), function(v)), where `function` maps a whole collection at once.

    For data f(x), pass the inverse of f: scores and selections are then those of x under `kernel`. Solvers
    see the wrapped kernel's own space, so they keep its fast paths, such as the exact method on the line.
    """

    def __init__(self, kernel: Kernel, function: Callable[[Any], Any]) -> None:
        if not isinstance(kernel, Kernel):
            raise InputError(
                f"the first argument must be a kernel, such as Laplace(scale=1.0), not {kernel!r}"
            )
        if not callable(function):
            raise InputError(f"the second argument must be a function of the objects, not {function!r}")
        super().__init__(kernel.scale)
        self.kernel, self.function, self.power = kernel, function, kernel.power

    def space(self, objects: Any, name: str = "X") -> Space:
        return self.kernel.space(self._mapped(objects, name), f"function({name})")

    def spaces(self, first: Any, second: Any) -> tuple[Space, Space]:
        return self.kernel.spaces(self._mapped(first, "X"), self._mapped(second, "Y"))

    def with_scale(self, scale: float) -> Self:
        return type(self)(self.kernel.with_scale(scale), self.function)

    def exponents(self, distances: Floats) -> Floats:
        return self.kernel.exponents(distances)

    def similarities(self, distances: Floats, complement: bool = False) -> Floats:
        return self.kernel.similarities(distances, complement)

    def _mapped(self, objects: Any, name: str) -> Any:
        mapped = self.function(objects)
        if _count(mapped) != _count(objects):
            raise InputError(
                f"the function must return one object for each of the {_count(objects)} in {name}, "
                f"but returned {_count(mapped)}"
            )
        return mapped

    def __repr__(self) -> str:
        return f"Pullback({self.kernel!r}, {getattr(self.function, '__name__', self.function)})"


def _count(objects: Any) -> int:
    """Sparse matrices have a shape but no length; a scalar has neither."""
    if shape := getattr(objects, "shape", None):
        return shape[0]
    return len(objects) if hasattr(objects, "__len__") and shape is None else 1
