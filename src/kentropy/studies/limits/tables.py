"""The scores as ℓ shrinks and grows, against the classical quantities that they tend to."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.distance import cdist, pdist

from kentropy.api.scores import cross_entropy, divergence, entropy
from kentropy.datasets.samples import Sample
from kentropy.kernels.euclidean import Laplace
from kentropy.runtime.arrays import Floats
from kentropy.studies.check_inputs import point_sets

_ATOMS = 4


def run(most_rows: int, samples: Sequence[Sample]) -> dict[str, pd.DataFrame]:
    limits, tangents = [], []
    for labels, rows in point_sets(samples, most_rows):
        limits += [labels | result for result in _limits(rows)]
        tangents += [labels | result for result in _tangents(rows)]
    return {"limits": pd.DataFrame(limits), "limits_tangent": pd.DataFrame(tangents)}


def _two_distributions(count: int) -> Floats:
    return np.random.default_rng(0).dirichlet(np.full(count, 3.0), 2)


def _energy_distance(rows: Floats, atoms: Floats, weights: Floats) -> float:
    """2E‖X−Y‖ − E‖X−X′‖ − E‖Y−Y′‖. SciPy has it, as a square root, on the line only."""
    if rows.shape[1] == 1:
        return stats.energy_distance(rows[:, 0], atoms[:, 0], v_weights=weights) ** 2
    between = cdist(rows, atoms).mean(axis=0) @ weights
    return 2 * between - cdist(rows, rows).mean() - weights @ cdist(atoms, atoms) @ weights


def _limits(rows: Floats) -> Iterator[dict[str, float]]:
    """Each `_error` is relative to the limit. ℓ is a multiple of the median distance."""
    p, q = _two_distributions(len(rows))
    atoms = rows[:: -(-len(rows) // _ATOMS)]
    to_atoms = cdist(rows, atoms)
    weights = np.bincount(to_atoms.argmin(axis=1)) / len(rows)
    median, energy = np.median(pdist(rows)), _energy_distance(rows, atoms, weights)
    for power in range(-20, 21):
        relative_scale = 10.0 ** (power / 2)
        kernel = Laplace(relative_scale * median)
        scaled = kernel.length * divergence(rows, atoms, kernel=kernel, y_weights=weights)
        on_all_rows = divergence(rows, rows, kernel=kernel, x_weights=p, y_weights=q)
        count = np.exp(entropy(rows, kernel=kernel))
        yield {
            "relative_scale": relative_scale,
            "scaled_divergence": scaled,
            "nearest_atom_distance": to_atoms.min(axis=1).mean(),
            "energy_distance": energy,
            "shannon_error": abs(entropy(rows, kernel=kernel, weights=p) / stats.entropy(p) - 1),
            "kl_error": abs(on_all_rows / stats.entropy(p, q) - 1),
            "medoid_error": abs(scaled / to_atoms.min(axis=1).mean() - 1),
            "energy_error": abs(scaled / energy - 1),
            "rows": len(rows),
            "effective_count": count,
            "effective_share": count / len(rows),
        }


def _tangents(rows: Floats) -> Iterator[dict[str, float]]:
    """C_K against H_K(q) plus a central difference of H_K towards p."""
    p, q = _two_distributions(len(rows))
    kernel = Laplace(np.median(pdist(rows)) / 2)
    closed_form = cross_entropy(rows, rows, kernel=kernel, x_weights=p, y_weights=q)
    for power in range(-16, -2):
        step = 10.0 ** (power / 2)
        ends = q - step * (p - q), q, q + step * (p - q)
        if min(map(np.min, ends)) > 0:
            behind, here, ahead = (entropy(rows, kernel=kernel, weights=weights) for weights in ends)
            numerical = here + (ahead - behind) / (2 * step)
            error = abs(numerical - closed_form)
            yield {"step": step, "closed_form": closed_form, "numerical": numerical, "error": error}
