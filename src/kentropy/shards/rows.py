"""Encoded rows that remember where in the data set they came from."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from kentropy.runtime.arrays import Floats, Indices


@dataclass(frozen=True)
class Rows:
    """A row's mass is its sample weight or, in a sample, that of all the rows that it stands for."""

    objects: Any
    positions: Indices
    masses: Floats
    quality: Floats
    groups: Indices

    def __len__(self) -> int:
        return len(self.positions)

    def take(self, rows: Indices) -> Self:
        return type(self)(*(getattr(self, part.name)[rows] for part in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(*(np.concatenate([getattr(rows, part.name) for rows in parts]) for part in fields(cls)))

    def including(self, others: Self) -> Self:
        """In the data's order, with those of `others` that it lacks. They stand for no row."""
        added = others.take(np.flatnonzero(~np.isin(others.positions, self.positions)))
        added.masses[:] = 0.0
        both = self.joined([self, added])
        return both.take(np.argsort(both.positions, kind="stable"))
