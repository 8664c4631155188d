"""A data set as the pipeline stores it, and as studies receive it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kentropy.runtime.arrays import Floats
from kentropy.store.samples import read_arrays, read_description, write_sample

if TYPE_CHECKING:
    from kentropy.kernels.base import Kernel


@dataclass(frozen=True)
class Sample:
    """Selections index into `objects`. The held-out rows come from the same source and are never selected."""

    description: Mapping[str, Any]
    arrays: Mapping[str, Any]

    @property
    def name(self) -> str:
        return self.description["name"]

    @property
    def family(self) -> str:
        """The name of the config's entry, which gives several samples if it has lists or draws."""
        return self.description["recipe"].get("family", self.name)

    @property
    def axes(self) -> dict[str, Any]:
        """This sample's value for each list in its entry, and its `draw`, which is 0 without draws."""
        axes = self.description["recipe"].get("axes", {})
        return {**axes, "draw": axes.get("draw", 0)}

    @property
    def default_scale(self) -> float:
        """The scale that does not depend on N, of which a relative ℓ is a multiple."""
        return self.description["default_scale"]

    @property
    def points(self) -> Floats | None:
        """The `(M, d)` coordinates if the kernel's distance is Euclidean, and otherwise None."""
        return self.arrays.get("points")

    @property
    def labels(self) -> Any:
        """A class for each object, or None."""
        return self.arrays.get("labels")

    @property
    def held_out_labels(self) -> Any:
        return self.arrays.get("held_out_labels")

    @property
    def objects(self) -> Any:
        return self._opened[0]

    @property
    def held_out(self) -> Any:
        """Objects of the same kind, or None."""
        return self._opened[1]

    @property
    def kernel(self) -> "Kernel":
        """The data set's kernel at its default scale; `kernel.with_scale` gives any other."""
        return self._opened[2].with_scale(self.default_scale)

    @property
    def own_kernel(self) -> "Kernel":
        """The kernel as a user would name it, so that each method takes its own default scale."""
        return self._opened[2]

    def scale_at(self, scale_unit: str, grid_scale: float) -> float:
        """A value of the grid's ℓ in this sample's own units."""
        return grid_scale * self.default_scale if scale_unit == "relative" else grid_scale

    def __len__(self) -> int:
        return self.description["size"]

    @cached_property
    def _opened(self) -> tuple[Any, Any, "Kernel"]:
        from kentropy.datasets.objects import open_objects

        return open_objects(self.description, self.arrays)


def save_sample(sample: Sample, path: str | Path) -> None:
    write_sample(path, sample.description, sample.arrays)


def load_sample(path: str | Path) -> Sample:
    return Sample(read_description(path), read_arrays(path))


def load_samples(paths: Iterable[str | Path]) -> list[Sample]:
    """The data sets that could be read."""
    return [sample for sample in map(load_sample, paths) if "error" not in sample.description]
