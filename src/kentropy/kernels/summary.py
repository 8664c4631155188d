"""The kernel of a summary, under which a coreset matches its data's moments and each column's distribution.

    d(x, y) = √(s² + ‖u(x) − u(y)‖₂²) − s + ‖r(x) − r(y)‖₁

u is the row itself, and r its ranks in each column, both in units that are learnt from the data. The first
term is smooth, which favours means, spreads and correlations. The second is blind to heavy tails.
"""

from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.copying import PIECE_ENTRIES
from kentropy.kernels.euclidean import EuclideanSpace, as_rows, unit_for
from kentropy.kernels.panels import Norm
from kentropy.kernels.sparse import is_sparse
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.jit import jit
from kentropy.runtime.threads import parallel_map, spans
from kentropy.runtime.validation import check_rows, check_weights

# Between two random rows: the root mean square of ‖u(x) − u(y)‖, and the mean of ‖r(x) − r(y)‖. They make d
# about 1. More weight on the values matches moments better, and on the ranks, distribution functions.
VALUE_SPREAD, RANK_SPREAD = 3.6, 0.15
# s. At 0 the first term would be the Euclidean distance, and far above VALUE_SPREAD it sees only the means.
SOFTENING = 7.2
# One column has d = |u(x) − u(y)| + |r(x) − r(y)|, so K is Laplace on a line, where D_K is never negative.
LINE_SPREAD = 0.5
# Wide enough that D_K is close to the energy distance, which does not draw rows to the centre.
DEFAULT_SCALE = 12.0
# A column's ranks are linear between its quantiles at this many equal steps.
QUANTILE_STEPS = 255
# Ranks F enter as log((F + m) / (1 − F + m)), which makes the tails count for more, down to a share of m.
TAIL_MARGIN = 0.02
# A new row is taken to be no farther than this, which keeps its squares finite.
_FARTHEST = 1e100


class SummarySpace(EuclideanSpace):
    """Each point is u(x) followed by r(x)."""

    @property
    def norm(self) -> Norm:
        width = self.points.shape[1] // 2
        return Norm(width, SOFTENING) if width > 1 else Norm(0)

    def line(self) -> Floats | None:
        return self.points.sum(axis=1, dtype=float) if self.points.shape[1] == 2 else None

    def values(self) -> EuclideanSpace:
        """The rows at their plain Euclidean distances, up to a common factor."""
        return EuclideanSpace(np.ascontiguousarray(self.points[:, : self.points.shape[1] // 2]))

    def farthest_points(self, nearest: Floats, count: int) -> tuple[Indices, Floats]:
        return Space.farthest_points(self, nearest, count)


@dataclass(frozen=True)
class _Coordinates:
    """u(x) = (x − centre) · stretch, and r(x) is interpolated between the ranks of a column's knots."""

    centre: Floats
    stretch: float
    knots: Floats  # (columns, QUANTILE_STEPS + 1), with repeats
    ranks: Floats

    @classmethod
    def learn(
        cls, points: Any, unit: float, masses: Floats, columns: Indices | None, emphasis: Floats | None
    ) -> Self:
        equal = np.ptp(masses) == 0
        surveys = parallel_map(
            lambda axis: _survey(_floats(points[:, axis]) / unit, None if equal else masses),
            range(points.shape[1]),
            "Ranking columns",
            threaded=len(points) > 10_000,
        )
        knots, ranks, variances = (np.array(part) for part in zip(*surveys, strict=True))
        ranks = np.log((ranks + TAIL_MARGIN) / (1 - ranks + TAIL_MARGIN))
        if columns is not None:
            ranks /= np.bincount(columns)[columns, None]
        if emphasis is not None:
            ranks *= emphasis[:, None]
        levels = (np.arange(QUANTILE_STEPS) + 0.5) / QUANTILE_STEPS
        mean_difference = 2 * np.sum(np.diff(ranks) * levels * (1 - levels))
        knots *= unit
        of_values, of_ranks = (VALUE_SPREAD, RANK_SPREAD) if len(surveys) > 1 else (LINE_SPREAD, LINE_SPREAD)
        stretch = of_values / (np.sqrt(2 * variances.sum()) * unit or 1.0)
        ranks *= of_ranks / (mean_difference or 1.0)
        return cls(knots[:, QUANTILE_STEPS // 2].copy(), stretch, knots, ranks)

    def of(self, points: Any, name: str) -> Space:
        width = len(self.centre)
        if points.shape[1] != width:
            raise InputError(f"{name} has {points.shape[1]} columns, but the kernel learnt from {width}")
        placed = np.empty((len(points), 2 * width))

        def fill(span: slice) -> None:
            _place(_floats(points[span]), self.centre, self.stretch, self.knots, self.ranks, placed[span])

        parallel_map(fill, spans(len(points), PIECE_ENTRIES // width))
        return SummarySpace(placed)


def _survey(values: Floats, masses: Floats | None) -> tuple[Floats, Floats, float]:
    """A column's quantiles; the mass below each, with half of that at it; and its variance."""
    if masses is None:
        values = np.sort(values)
        masses = np.full(len(values), 1 / len(values))
    else:
        order = np.argsort(values)
        order = order[masses[order] > 0]
        values, masses = values[order], masses[order]
    below = np.concatenate([[0.0], np.cumsum(masses)])
    # The margin keeps rounding from deciding where a level falls exactly between two rows.
    levels = np.arange(1, QUANTILE_STEPS) / QUANTILE_STEPS - 1e-9
    knots = values[np.concatenate([[0], np.searchsorted(below[1:], levels), [-1]])]
    ranks = (below[np.searchsorted(values, knots)] + below[np.searchsorted(values, knots, "right")]) / 2
    values -= knots[QUANTILE_STEPS // 2]
    values -= np.sum(masses * values)
    return knots, ranks, float(np.sum(masses * values * values))


@jit(allocates=False)
def _place(
    points: Floats, centre: Floats, stretch: float, knots: Floats, ranks: Floats, placed: Floats
) -> None:
    width = points.shape[1]
    for axis in range(width):
        at, rank = knots[axis], ranks[axis]
        for row in range(len(points)):
            value = points[row, axis]
            placed[row, axis] = min(max((value - centre[axis]) * stretch, -_FARTHEST), _FARTHEST)
            low, step = np.uintp(0), np.uintp((QUANTILE_STEPS + 1) // 2)
            while step:
                low += step * np.uintp(at[low + step] <= value)
                step >>= np.uintp(1)
            high = min(low + np.uintp(1), np.uintp(QUANTILE_STEPS))
            share = (value - at[low]) / (at[high] - at[low]) if at[low] < value < at[high] else 0.0
            placed[row, width + axis] = rank[low] + share * (rank[high] - rank[low])


class Summary(Kernel):
    """Laplace on a distance that counts both the values of a table's rows and their ranks in each column.

    It learns its units and ranks from the first data that it meets, and then treats any rows alike.
    For an encoded table, `columns` numbers the column of each coordinate, so that all columns count alike.
    Ranks do not show that a coordinate was stretched, so `emphasis` gives each one's factor.
    """

    def __init__(self, scale: float | None = None, columns: Any = None, emphasis: Any = None) -> None:
        super().__init__(DEFAULT_SCALE if scale is None else scale)
        self.columns = None if columns is None else check_rows(columns, np.size(columns), "columns")
        self.emphasis = None if emphasis is None else check_weights(emphasis, np.size(columns), "emphasis")
        self._coordinates: _Coordinates | None = None

    def for_columns(self, columns: Indices, emphasis: Floats | None = None) -> Self:
        """For an encoding's `columns`, of which there are none if nothing is measured."""
        return type(self)(self.scale, columns if len(columns) else None, emphasis)

    @property
    def has_learnt(self) -> bool:
        return self._coordinates is not None

    def learn(self, objects: Any, weights: Any = None) -> Self:
        """This kernel if it has learnt already, and otherwise a copy that has learnt from the rows."""
        if self._coordinates is not None:
            return self
        learnt, (points, unit) = copy(self), _rows(objects, "X")
        if self.columns is not None and len(self.columns) != points.shape[1]:
            raise InputError(f"X has {points.shape[1]} coordinates, but columns has {len(self.columns)}")
        masses = check_weights(weights, len(points), "sample_weight")
        learnt._coordinates = _Coordinates.learn(points, unit, masses, self.columns, self.emphasis)
        return learnt

    def learnt(self) -> dict[str, Any]:
        return {} if self._coordinates is None else dict(vars(self._coordinates))

    def space(self, objects: Any, name: str = "X") -> Space:
        coordinates = self.learn(objects)._coordinates
        assert coordinates is not None
        return coordinates.of(_rows(objects, name)[0], name)

    def spaces(self, first: Any, second: Any) -> tuple[Space, Space]:
        return Kernel.spaces(self.learn(first), first, second)


def _rows(objects: Any, name: str) -> tuple[Any, float]:
    """The user's own rows, checked but not copied, and a unit in which their squares are finite."""
    if is_sparse(objects):
        raise InputError(f"{name} is sparse, and the summary kernel needs dense rows: use Laplace")
    points = as_rows(objects, name)
    pieces = spans(len(points), PIECE_ENTRIES // points.shape[1])
    ranges = np.array(parallel_map(lambda span: (points[span].min(), points[span].max()), pieces), float)
    return points, unit_for(float(np.abs(ranges).max()), objects, name)


def _floats(values: Any) -> Floats:
    """A C-ordered float64 copy. Adding 0 turns −0 into 0, so that equal rows have equal bytes."""
    return np.asarray(np.add(values, 0.0, dtype=float, order="C"))
