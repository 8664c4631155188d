"""The essay's example at its own three scales, whatever scales the config gives the worked example."""

import numpy as np
import pandas as pd

from kentropy.api.coreset import coreset
from kentropy.api.diverse import diverse
from kentropy.datasets.generators import worked_example
from kentropy.kernels.euclidean import Laplace
from kentropy.kernels.precomputed import Distances
from kentropy.studies.coordinate_maps import MAPS
from kentropy.studies.references.identities import every_redundancy
from kentropy.studies.witnesses import Measurements, tabulate


def measure() -> pd.DataFrame:
    parts = {scale: _solve(scale) for scale in (0.15, 0.3, 1.5)} | {0.75: _tie(0.75)}
    table = pd.concat([tabulate(part).assign(scale=scale) for scale, part in parts.items()])
    return table[["scale", "quantity", "value", "witness"]]


def _solve(scale: float) -> Measurements:
    sample = worked_example()
    spread = diverse(sample, 4, kernel=Laplace(scale), method="exact")
    weighted = coreset(sample, 4, kernel=Laplace(scale), method="exact")
    for place, row in enumerate(np.sort(spread.indices), start=1):
        yield f"diverse_{place}", sample[row]
    yield "entropy", spread.entropy
    yield "effective_count", np.exp(spread.entropy)
    yield "exp_of_rounded_entropy", np.exp(round(spread.entropy, 3))
    for place, atom in enumerate(np.argsort(weighted.indices), start=1):
        yield f"atom_{place}", sample[weighted.indices[atom]]
        yield f"weight_{place}", weighted.weights[atom]
    yield "divergence", weighted.divergence
    yield "relative_gap", np.inf if weighted.gap is None else weighted.gap / weighted.divergence


def _tie(scale: float) -> Measurements:
    for order in (1, -1):
        sample = worked_example()[::order, None]
        subsets, redundancies = every_redundancy(sample, 4, scale)
        tied = subsets[redundancies < redundancies.min() + 1e-13]
        yield "tied_sets", len(tied)
        for change in (MAPS["rescaling"], MAPS["logistic"], MAPS["reversing"]):
            kernel = Distances(change.distances(change.forward(sample)), scale)
            rows = np.sort(diverse(np.arange(len(sample)), 4, kernel=kernel, method="exact").indices)
            yield "tie_goes_to_first", np.array_equal(rows, tied[0]), {"rows": rows, "order": order}
