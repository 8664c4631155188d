"""The kernel and scale that suit what a coreset is for. docs/scales.md gives the reasons."""

from typing import Any, NamedTuple

import numpy as np

from kentropy.api.inputs import default_kernel, resolve
from kentropy.kernels.base import Kernel, KernelLike, Space
from kentropy.kernels.euclidean import Laplace
from kentropy.kernels.sparse import is_sparse
from kentropy.kernels.summary import Summary, SummarySpace
from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.runtime.validation import check_weights
from kentropy.scoring.scales import distinct_rows, median_distance, sampled_distances

PURPOSES = ("summary", "prototypes")
# The scales in typical distances, by the kernel's power. A wider Gaussian would see only the mean.
_SUMMARY_WIDTHS = {1: 8.0, 2: 1.0}
_PROTOTYPE_WIDTHS = {1: 1 / 64, 2: 1 / 8}


class Setting(NamedTuple):
    """Data as a coreset sees it. `is_default` is False if the user's own kernel and scale set the task."""

    objects: Any
    kernel: Kernel
    space: Space
    masses: Floats
    is_default: bool

    def on(self, space: Space, masses: Floats, purpose: str) -> "Setting":
        """For units of the rows. A summary of units is still one of the rows, and keeps their scale."""
        kernel = self.kernel
        if purpose == "prototypes" and self.is_default and not isinstance(self.space, SummarySpace):
            kernel = kernel.with_scale(_default_scale(distinct_rows(space, masses), purpose, kernel.power))
        return self._replace(kernel=kernel, space=space, masses=masses)


def setting_for(
    objects: Any, kernel: KernelLike, sample_weight: Any, purpose: str = "summary", dates: bool = True
) -> Setting:
    if not (isinstance(purpose, str) and purpose in PURPOSES):
        raise InputError(f"purpose must be {' or '.join(PURPOSES)}, not {purpose!r}")
    if isinstance(objects, Setting):
        return objects
    if kernel is None and purpose == "summary":
        is_table = isinstance(default_kernel(objects), Laplace) and not is_sparse(objects)
        kernel = Summary() if is_table else None
    objects, kernel = resolve(objects, kernel, sample_weight, dates)
    space = kernel.space(objects)
    masses = check_weights(sample_weight, len(space), "sample_weight")
    if kernel.scale is not None:
        return Setting(objects, kernel, space, masses, isinstance(space, SummarySpace))
    scale = _default_scale(distinct_rows(space, masses), purpose, kernel.power)
    return Setting(objects, kernel.with_scale(scale), space, masses, True)


def _default_scale(space: Space, purpose: str, power: int) -> float:
    if purpose == "prototypes":
        return _PROTOTYPE_WIDTHS[power] * median_distance(space)
    # Where most objects are near-duplicates the median is tiny, and the mean is not.
    return _SUMMARY_WIDTHS[power] * float(np.mean(sampled_distances(space)))
