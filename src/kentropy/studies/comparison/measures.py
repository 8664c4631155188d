"""The measures of the comparison, and which of our two methods answers for each."""

from typing import NamedTuple


class Measure(NamedTuple):
    """`sign` is 1 where higher is better and -1 where lower is. `weighted` says whether weights matter."""

    label: str
    ours: str
    sign: int
    weighted: bool = True


MEASURES = {
    "entropy": Measure("$H_K$", "diverse", 1, weighted=False),
    "closest_pair": Measure("closest pair", "diverse", 1, weighted=False),
    "coverage_radius": Measure("coverage radius", "diverse", -1, weighted=False),
    "divergence": Measure("$D_K$", "coreset", -1),
    "held_out_divergence": Measure("held-out $D_K$", "coreset", -1),
    "held_out_log_likelihood": Measure("held-out likelihood", "coreset", 1),
    "mmd": Measure("MMD", "coreset", -1),
    "energy_distance": Measure("energy distance", "coreset", -1),
    "wasserstein": Measure("Wasserstein (1-D)", "coreset", -1),
    "accuracy": Measure("classifier accuracy", "coreset", 1),
}
OURS = ("diverse", "coreset")
CELL = ["dataset", "grid_scale", "n"]
