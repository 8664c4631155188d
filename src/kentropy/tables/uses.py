"""What a column may be used for, and how each use turns its cells into coordinates.

Units are comparable: between two random rows a standardised number differs by 2 in the mean square, and two
different labels differ by exactly that much.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from kentropy.runtime.arrays import Floats, Indices, Mask
from kentropy.runtime.errors import InputError
from kentropy.tables.parse import Column, Spelling
from kentropy.tables.table import Table

NUMBER, DATE, VECTOR, CATEGORY, TICK_BOX = "number", "date", "vector", "category", "tick-box"
DURATION, POSITION, CIRCULAR = "duration", "position", "circular"
ID, FREE_TEXT, LEFT_OUT = "ID", "free text", "left out"
CONSTANT, EMPTY, SPARSE = "constant", "empty", "mostly blank"


@dataclass
class Use:
    """A column that is carried along and not measured. Subclasses measure theirs."""

    name: str
    kind: str
    blanks: int = 0
    # Differences in the column are multiplied by this.
    weight: float = 1.0

    @property
    def sources(self) -> list[str]:
        """The table's columns that it reads."""
        return [self.name]

    @property
    def width(self) -> int:
        return 0

    def read(self, table: Table) -> np.ndarray:
        """The column's cells in the form that `place` takes."""
        raise TypeError(f"column {self.name!r} is not measured")

    def place(self, values: np.ndarray, coordinates: Floats) -> None:
        """Set the coordinates, `width` to a row, and NaN for a blank."""
        raise TypeError(f"column {self.name!r} is not measured")

    def unseen(self, table: Table) -> Mask:
        """The rows whose cell is new in a way that no coordinate shows."""
        return np.zeros(len(table), bool)


@dataclass(kw_only=True)
class Constant(Use):
    """A column with one `value`, as its `reader` gives it."""

    reader: Use
    value: Floats | int = 0

    def unseen(self, table: Table) -> Mask:
        if not table.has(self.name):
            return super().unseen(table)
        if isinstance(self.reader, Labels):
            return self.reader.unseen(table)
        values = self.reader.read(table).reshape(len(table), -1)
        # A number that was stored as float32 is still the same number.
        margin = 1e-7 if self.reader.kind in (NUMBER, VECTOR) else 0
        return np.any(~np.isclose(values, self.value, rtol=margin, atol=0) & ~np.isnan(values), axis=1)


@dataclass
class Quantity(Use):
    """Numbers, dates or vectors."""

    spelling: Spelling = field(default_factory=Spelling)
    centre: Floats = field(default_factory=lambda: np.zeros(1))
    spread: float = 1.0
    two_valued: bool = False

    @property
    def width(self) -> int:
        return len(self.centre)

    def read(self, table: Table) -> Floats:
        column = Column(table, self.name, self.spelling)
        if self.kind == VECTOR:
            values = column.vectors()
        elif self.kind in (DATE, DURATION):
            values = column.dates(required=True)
        else:
            values = column.numbers(required=True)
        if values is None or values.size != len(values) * self.width:
            raise InputError(f"column {self.name!r} must hold lists of {self.width} numbers")
        return values

    def standardise(self, values: Floats, scratch: Floats) -> None:
        """`scratch` is as large as the coordinates, and spares a long column fresh memory."""
        filled = values.reshape(len(values), -1)
        filled = filled[~np.isnan(filled[:, 0])] if self.blanks else filled
        # Dividing by a power of two is exact, and keeps the squares of 1e200 and 1e-200 in range.
        low, high = filled.min(), filled.max()
        size = math.ldexp(0.5, math.frexp(max(high, -low))[1])
        self.two_valued = self.kind == NUMBER and low < high and _only(filled, low, high)
        if self.two_valued:
            # 0 and 1 say what no and yes say, however rare one of them is.
            self.centre, self.spread = np.array([low / 2 + high / 2]), (high / 2 - low / 2) * math.sqrt(2)
            return
        deviations = np.divide(filled, size, out=scratch[: len(filled)] if self.width == 1 else None)
        centre = deviations.mean(axis=0)
        deviations -= centre
        self.centre = centre * size
        self.spread = math.sqrt(np.square(deviations, out=deviations).sum() / len(filled)) * size or 1.0

    def place(self, values: Floats, coordinates: Floats) -> None:
        np.subtract(values.reshape(len(values), -1), self.centre, out=coordinates)
        coordinates /= self.spread / self.weight

    def restore(self, coordinates: Floats) -> list[tuple[str, np.ndarray]]:
        """Undoes `place` and `read`: names, with values in the column's own units."""
        return self._as_typed(coordinates * (self.spread / self.weight) + self.centre)

    def _as_typed(self, values: Floats) -> list[tuple[str, np.ndarray]]:
        if self.kind == DATE:
            return [(self.name, np.round(values[:, 0] * 86_400_000).astype("M8[ms]"))]
        if self.width == 1:
            return [(self.name + " (days)" * (self.kind == DURATION), values[:, 0])]
        return [(f"{self.name}[{entry}]", own) for entry, own in enumerate(values.T)]


def _only(values: Floats, low: float, high: float) -> bool:
    """The first few rows nearly always settle it."""
    return all(((part == low) | (part == high)).all() for part in (values[:1000], values))


@dataclass
class Labels(Use):
    """A category or a tick-box. Where `blank_counts`, a blank is an answer like any other."""

    labels: list[str] = field(default_factory=list)
    blank_counts: bool = False
    most_width: int = 0

    @property
    def _count(self) -> int:
        return len(self.labels) + self.blank_counts

    @property
    def width(self) -> int:
        return 1 if self._count <= 2 else min(self._count, self.most_width)

    def unseen(self, table: Table) -> Mask:
        return self.read(table) >= len(self.labels)

    def read(self, table: Table) -> Indices:
        labels, codes = Column(table, self.name).labels()
        known = {label: place for place, label in enumerate(self.labels)}
        return np.array([*(known.get(label, self._count) for label in labels), -1], dtype=np.intp)[codes]

    def corners(self) -> Floats:
        """Where each label lies."""
        if self._count <= 2:
            return np.array([[-1.0], [1.0]])[: self._count] / math.sqrt(2)
        if self._count == self.width:
            return np.eye(self.width)
        # Random directions are nearly at right angles, in far fewer coordinates.
        corners = np.random.default_rng(0).normal(size=(self._count, self.width))
        return corners / np.linalg.norm(corners, axis=1, keepdims=True)

    def place(self, values: Indices, coordinates: Floats) -> None:
        """A label that was not seen in fitting lies at the origin, equally far from all that were."""
        corners = self.corners() * self.weight
        blank = corners[-1] if self.blank_counts else np.full(self.width, np.nan)
        np.vstack([corners, np.zeros(self.width), blank]).T.take(values, 1, coordinates.T, mode="wrap")
