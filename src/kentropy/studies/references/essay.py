"""The essay's example at its own three scales, whatever scales the config gives the worked example."""

import numpy as np
import pandas as pd

from kentropy.api.coreset import coreset
from kentropy.api.diverse import diverse
from kentropy.datasets.generators import worked_example
from kentropy.kernels.euclidean import Laplace
from kentropy.kernels.pullback import Pullback
from kentropy.studies.coordinate_maps import MAPS
from kentropy.studies.references import Measurements
from kentropy.studies.references.identities import every_redundancy


def measure() -> pd.DataFrame:
    rows = [(scale, *measured) for scale in (0.15, 0.3, 1.5) for measured in _solve(scale)]
    rows += [(0.75, *measured) for measured in _tie(0.75)]
    return pd.DataFrame(rows, columns=["scale", "quantity", "value"])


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
    for sample in (worked_example()[:, None], worked_example()[::-1, None]):
        subsets, redundancies = every_redundancy(sample, 4, scale)
        tied = subsets[redundancies < redundancies.min() + 1e-13]
        yield "tied_sets", len(tied)
        for change in (MAPS["affine"], MAPS["logistic"], MAPS["reversing"]):
            kernel = Pullback(Laplace(scale), change.inverse)
            chosen = diverse(change.forward(sample), 4, kernel=kernel, method="exact")
            yield "tie_goes_to_first", int(np.array_equal(np.sort(chosen.indices), tied[0]))
