"""The measures of the comparison, and the columns of its tables."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple


class Measure(NamedTuple):
    """`sign` is 1 where higher is better and -1 where lower is. `weighted` says whether weights matter.

    `reference` is the method that the others are set against, unless the config names one.
    """

    label: str
    reference: str = "coreset"
    sign: int = -1
    weighted: bool = True


MEASURES = {
    "energy_distance": Measure("Energy distance"),
    "mmd": Measure("MMD"),
    "held_out_divergence": Measure("Held-out $D_K$"),
    "probe_error": Measure("Probe error"),
    "wasserstein": Measure("Wasserstein"),
    "perplexity": Measure("Perplexity"),
    "accuracy": Measure("Accuracy", sign=1),
    "quantisation": Measure("Quantisation", weighted=False),
    "effective_count": Measure("Effective count", "diverse", 1, weighted=False),
    "closest_pair": Measure("Closest pair", "diverse", 1, weighted=False),
    "coverage_radius": Measure("Coverage radius", "diverse", weighted=False),
}
# A cell is one population and one N. An entrant is a method with one kind of weights.
CELL, ENTRANT = ["family", "axes", "n"], ["method", "weights"]
RUN = ["dataset", "draw", "seed", "grid_scale", "rows", "reference", "refused", "indices", "masses"]
LEVEL = 0.05
# Scores this close, relatively, are equal: the solvers fit weights no more finely.
TIED = 1e-6


def column_of(name: str) -> str:
    """A user's measure is FILE.py:FUNCTION, without the file's folder."""
    return PurePath(name).name


def measures_in(columns: Iterable[str]) -> dict[str, Measure]:
    """The user's own come first."""
    columns = list(columns)
    own = {name: Measure(name.rpartition(":")[2]) for name in columns if ":" in name}
    return own | {name: measure for name, measure in MEASURES.items() if name in columns}
