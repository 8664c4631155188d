"""How well weighted rows stand in for their data, by averages of functions that no solver is shown.

A probe is a function f of a row. Its error is |Σ w_j f(z_j) − mean f| · √N / sd f, which is about 1 for N
random rows. A family's error is the root mean square over its probes.
"""

import numpy as np

from kentropy.runtime.arrays import Floats, Indices, tally
from kentropy.runtime.threads import parallel_map, serial_blas, spans
from kentropy.runtime.validation import check_weights

FAMILIES = ("means", "squares", "products", "shares", "boxes", "waves")
_BLOCK_ENTRIES = 1 << 17
# A probe that varies less than this on standardised columns is a constant, with rounding noise.
_LEAST_VARIANCE = 1e-12


class Probes:
    """`count` random probes of each family, on the columns of `points`, with their moments under `masses`."""

    def __init__(self, points: Floats, masses: Floats | None = None, count: int = 64, seed: int = 0) -> None:
        self.points, self.masses = points, check_weights(masses, len(points))
        self._is_weighted, width = masses is not None, points.shape[1]
        self._pieces = spans(len(points), max(64, _BLOCK_ENTRIES // max(width, count)))
        random = np.random.default_rng(seed)
        self._first = random.integers(width, size=count)
        self._second = (self._first + random.integers(1, max(2, width), size=count)) % width
        self._directions = 1.5 * random.normal(size=(count, width)) / np.sqrt(width)
        self._phases = random.uniform(0, 2 * np.pi, (count, 1))
        upper, lower = random.choice(len(points), (2, count), p=self.masses)
        self._upper, self._lower = points[upper, self._first, None], points[lower, self._second, None]
        self._centre, self._spread = self._standardise()
        with serial_blas(scipy=False):
            parts = parallel_map(self._sums, self._pieces, "Probing")
        self._moments = {name: np.sum([part[name] for part in parts], axis=0) for name in FAMILIES}

    def _standardise(self) -> tuple[Floats, Floats]:
        def mean_of(power: int, centre: Floats) -> Floats:
            def add_rows(span: slice) -> Floats:
                offsets = (self.points[span] - centre) / reach
                return np.einsum("i,ij->j", self.masses[span], offsets**power)

            return np.sum(parallel_map(add_rows, self._pieces), axis=0)

        low, high = self.points.min(axis=0).astype(float), self.points.max(axis=0)
        reach = np.where(high > low, high - low, 1.0)
        centre = low + reach * mean_of(1, low)
        spread = reach * np.sqrt(mean_of(2, centre))
        return centre, np.where(spread > 0, spread, np.inf)

    def values(self, rows: Indices | slice) -> dict[str, Floats]:
        """Each family as `(probes, rows)`."""
        given = np.ascontiguousarray(self.points[rows].T)
        columns = (given - self._centre[:, None]) / self._spread[:, None]
        below = given[self._first] <= self._upper
        angles = (self._directions @ columns + self._phases).astype(np.float32)
        return {
            "means": columns,
            "squares": columns**2,
            "products": columns[self._first] * columns[self._second],
            "shares": below.astype(float),
            "boxes": (below & (given[self._second] >= self._lower)).astype(float),
            "waves": np.cos(angles).astype(float),
        }

    def _sums(self, span: slice) -> dict[str, Floats]:
        masses = self.masses[span]
        return {name: np.array([f @ masses, (f * f) @ masses]) for name, f in self.values(span).items()}

    def errors(self, indices: Indices, weights: Floats, size: int | None = None) -> dict[str, float]:
        """Each family's error, for a budget of `size` rows. A family of constants is left out."""
        errors = {}
        with serial_blas(scipy=False):
            for name, values in self.values(indices).items():
                mean, square = self._moments[name]
                variance = square - mean**2
                if (varies := variance > _LEAST_VARIANCE).any():
                    misses = (values @ weights - mean)[varies] ** 2 / variance[varies]
                    errors[name] = float(np.sqrt(misses.mean() * (size or len(indices))))
        return errors

    def worth(self, indices: Indices, weights: Floats) -> float:
        """How many random rows would do as well, by the geometric mean of the families' errors.

        The means are left out, since a summary all but solves for them. Random rows are drawn without
        replacement, so nothing is worth more than the data, unless its rows have sample weights.
        """
        errors = self.errors(indices, weights, size=1)
        judged = [error for name, error in errors.items() if name != "means"]
        variance = float(np.prod(judged) ** (2 / len(judged))) if judged else 0.0
        if not self._is_weighted:
            return len(self.points) / (1 + variance * (len(self.points) - 1))
        return 1 / variance if variance > _LEAST_VARIANCE**2 else np.inf


def distribution_gap(values: Floats, masses: Floats, indices: Indices, weights: Floats) -> float:
    """The largest gap between the distribution function of `values` and that of some of them."""
    if np.ptp(masses) == 0:
        ordered = np.sort(values)
    else:
        order = np.argsort(values)
        ordered, masses = values[order], masses[order]
    steps, places = np.unique(values[indices], return_inverse=True)
    theirs, own = (np.append(0.0, np.cumsum(part)) for part in (masses, tally(places, weights, len(steps))))
    below, through = (theirs[np.searchsorted(ordered, steps, side)] for side in ("left", "right"))
    return float(max(np.abs(below - own[:-1]).max(), np.abs(through - own[1:]).max()))
