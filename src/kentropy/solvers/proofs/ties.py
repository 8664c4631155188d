"""The tie rule: of the subsets within `TIE_TOLERANCE` of the lowest value, the first in row order wins."""

from typing import NamedTuple

from kentropy.runtime.arrays import Indices
from kentropy.runtime.jit import jit
from kentropy.solvers.problems import TIE_TOLERANCE

# Values this close, relatively, may differ by rounding alone.
ROUNDING = 1e-12


class Window(NamedTuple):
    """A subset is worth finding if it scores under `low`, or at most `high` and comes before `rows`."""

    low: float
    high: float
    rows: Indices


@jit
def comes_before(rows: Indices, rival: Indices) -> bool:
    """Whether `rows`, once sorted, come before the sorted `rival`."""
    for position, limit in enumerate(rival):
        below = level = 0
        for row in rows:
            below += row < limit
            level += row == limit
        if below > position:
            return True
        if below + level <= position:
            return False
    return False


class Standings:
    """The best subsets found so far. The order in which they are added does not matter."""

    def __init__(self, value: float, rows: Indices) -> None:
        self._tied = [(value, rows)]
        self._issued: set[tuple[float, float]] = set()

    def add(self, value: float, rows: Indices) -> None:
        self._tied.append((value, rows))
        high = self._limits()[1]
        self._tied = [entry for entry in self._tied if entry[0] <= high]

    def leader(self) -> tuple[float, Indices]:
        return min(self._tied, key=lambda entry: entry[1].tolist())

    def window(self) -> Window:
        (low, high), (value, rows) = self._limits(), self.leader()
        self._issued.add((low, value))
        return Window(low, high, rows)

    def needs_recount(self) -> bool:
        """Whether a subset that is tied now may have been passed over for a leader that no longer is."""
        high = self._limits()[1]
        issued, self._issued = self._issued, set()
        return any(low <= high < value for low, value in issued)

    def _limits(self) -> tuple[float, float]:
        lowest = min(value for value, _ in self._tied)
        return lowest - ROUNDING * abs(lowest), lowest + TIE_TOLERANCE * abs(lowest)
