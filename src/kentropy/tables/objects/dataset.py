"""What opening a user's file gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.projection import plane_coordinates
from kentropy.kernels.summary import Summary
from kentropy.runtime.arrays import Floats, Indices
from kentropy.tables.encode import Encoding
from kentropy.tables.table import Table
from kentropy.tables.undated import undated


@dataclass(frozen=True)
class Dataset:
    """A file's objects and their kernel. Object i stands for row `rows[i]` of `table`.

    Every row has an object, except the molecules that cannot be parsed, which `description` names.
    `encoding` is there when the objects are a table's encoded rows. Other objects come from `columns`.
    """

    objects: Any
    kernel: Kernel
    table: Table
    description: list[str]
    rows: Indices
    encoding: Encoding | None = None
    columns: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        objects: Any,
        kernel: Kernel,
        table: Table,
        description: list[str],
        encoding: Encoding | None = None,
        columns: Sequence[str] = (),
    ) -> Self:
        """With an object for every row."""
        return cls(objects, kernel, table, description, np.arange(len(table)), encoding, columns)

    def __len__(self) -> int:
        return len(self.rows)

    def undated(self) -> Self:
        """With a table's dates no longer measured."""
        if self.encoding is None:
            return self
        objects, encoding = undated(self.table, self.objects, self.encoding)
        kernel = encoding.fitted(self.kernel) if isinstance(self.kernel, Summary) else self.kernel
        return replace(
            self, objects=objects, kernel=kernel, description=encoding.describe(), encoding=encoding
        )

    def take(self, indices: Indices) -> Any:
        """Those objects, in a form that the kernel takes."""
        indices = np.asarray(indices, dtype=np.intp)
        return self.objects.take(indices) if isinstance(self.objects, Space) else self.objects[indices]

    def coordinates(self) -> Floats:
        """Points to draw: a table's own, or two coordinates that follow the kernel's distances."""
        if self.encoding is not None:
            return np.asarray(self.objects)
        return plane_coordinates(self.kernel.space(self.objects))
