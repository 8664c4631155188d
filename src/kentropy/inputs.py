"""Turns what users hold into objects and a kernel that compares them."""

from typing import Any

from kentropy.kernels.base import Kernel
from kentropy.kernels.euclidean import Laplace


def resolve(objects: Any, kernel: Kernel | None) -> tuple[Any, Kernel]:
    """The objects as the kernel takes them, and the kernel, which may still lack a scale."""
    if kernel is not None and not isinstance(kernel, Kernel):
        raise ValueError(f"kernel must be a kernel object, such as Laplace(scale=1.0), not {kernel!r}")
    return objects, kernel or Laplace()


def resolve_pair(first: Any, second: Any, kernel: Kernel | None) -> tuple[Any, Any, Kernel]:
    """`resolve` for X and Y, which must come out comparable."""
    first, kernel = resolve(first, kernel)
    return first, resolve(second, kernel)[0], kernel
