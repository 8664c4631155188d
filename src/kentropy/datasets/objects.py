"""Turns a stored sample back into objects and their kernel."""

from collections.abc import Mapping
from typing import Any

from kentropy.kernels.base import Kernel
from kentropy.kernels.euclidean import Gaussian, Laplace


def open_objects(description: Mapping[str, Any], arrays: Mapping[str, Any]) -> tuple[Any, Any, Kernel]:
    """The objects, the held-out objects or None, and the kernel."""
    kernel = {"laplace": Laplace, "gaussian": Gaussian}[description["kernel"]]()
    return arrays["points"], arrays.get("held_out"), kernel
