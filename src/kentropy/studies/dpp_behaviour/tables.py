"""How a DPP behaves: its kernel, volumes, sizes and repulsion, and its picks beside random and H_K ones."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from kentropy.api.baselines import dpp, random
from kentropy.api.diverse import diverse
from kentropy.baselines.dpp.process import DPP
from kentropy.kernels.euclidean import Gaussian
from kentropy.runtime.arrays import Floats
from kentropy.studies.witnesses import Measurement, Measurements, tabulate

_CLUSTER_CENTRES = np.array([[0.2, 0.25], [0.5, 0.8], [0.8, 0.3]])
_VECTOR = np.array([1.5, 0.2])
_PARTNERS = {"similar": np.array([1.4, 0.3]), "different": np.array([0.3, 1.5])}
_IDENTITY_DRAWS = 2000


def run(points: int, n: int, scale: float, draws: int, repeats: int, seed: int) -> dict[str, pd.DataFrame]:
    rng, kernel = np.random.default_rng(seed), Gaussian(scale)
    clusters = np.repeat(np.arange(3), 10)
    shown = _CLUSTER_CENTRES[clusters] + 0.07 * rng.standard_normal((len(clusters), 2))
    rows, columns = np.indices((len(shown), len(shown))).reshape(2, -1)
    square = rng.random((points, 2))
    return {
        "dpp_points": pd.DataFrame({"cluster": clusters, "x": shown[:, 0], "y": shown[:, 1]}),
        "dpp_kernel": pd.DataFrame({"row": rows, "column": columns, "value": kernel(shown).ravel()}),
        "dpp_volume": _volumes(),
        **_statistics(square, kernel, draws, rng),
        **_picks(square, n, kernel, repeats),
        "dpp_identities": tabulate(_identities(), "identity", "error"),
        "dpp_marginal": pd.DataFrame(
            {"item": [0, 1], "diagonal": [3, 1], "probability": DPP(np.diag([3.0, 1.0])).marginals()}
        ),
    }


def _volumes() -> pd.DataFrame:
    """det L_Y, as the odds of a pair against the empty set, beside the squared area of its parallelogram."""
    process, records = DPP.from_features([_VECTOR, *_PARTNERS.values()]), []
    for item, (name, (x, y)) in enumerate(_PARTNERS.items(), start=1):
        determinant = np.exp(process.log_probability([0, item]) - process.log_probability([]))
        records.append(
            {"pair": name, "first_x": _VECTOR[0], "first_y": _VECTOR[1], "second_x": x, "second_y": y}
            | {"determinant": determinant, "squared_area": (_VECTOR[0] * y - _VECTOR[1] * x) ** 2}
        )
    table = pd.DataFrame(records)
    return table.assign(ratio=table.determinant / table.determinant.min())


def _memberships(process: DPP, draws: int, rng: np.random.Generator) -> Floats:
    """A row for each sample, with 1 for the items in it."""
    return np.array(
        [np.bincount(process.sample(None, rng), minlength=len(process)) for _ in range(draws)], float
    )


def _statistics(
    points: Floats, kernel: Gaussian, draws: int, rng: np.random.Generator
) -> dict[str, pd.DataFrame]:
    process = DPP(kernel(points))
    members, marginal = _memberships(process, draws, rng), process.marginal_kernel()
    sizes, exact = members.sum(axis=1).astype(int), process.size_probabilities()
    histogram = pd.DataFrame(
        {
            "size": range(len(exact)),
            "sampled": np.bincount(sizes, minlength=len(exact)) / draws,
            "exact": exact,
        }
    ).assign(sampled_mean=sizes.mean(), trace=np.trace(marginal))
    upper = np.triu_indices(len(points), 1)
    independent = np.outer(marginal.diagonal(), marginal.diagonal())[upper]
    pairs = pd.DataFrame(
        {"distance": pdist(points), "sampled": (members.T @ members / draws)[upper]}
        | {"exact": independent - marginal[upper] ** 2, "independent": independent}
    )
    pairs = pairs[pairs.distance < 4 * kernel.length]
    bins = pairs.groupby(np.floor(pairs.distance * 4 / kernel.length)).mean()
    return {
        "dpp_sizes": histogram[(histogram.exact > 1e-4) | (histogram.sampled > 0)],
        "dpp_repulsion": bins[["sampled", "exact"]]
        .div(bins.independent, axis=0)
        .assign(distance=bins.distance),
    }


def _picks(points: Floats, n: int, kernel: Gaussian, repeats: int) -> dict[str, pd.DataFrame]:
    methods: dict[str, Any] = {"random": random, "dpp": dpp, "diverse": diverse}
    picks, closest = pd.DataFrame(points, columns=["x", "y"]), []
    for name, method in methods.items():
        chosen = [method(points, n, kernel=kernel, seed=seed) for seed in range(repeats)]
        picks[name] = np.isin(np.arange(len(points)), chosen[0].indices)
        closest += [
            {"method": name, "seed": seed, "closest_pair": each.closest_pair, "entropy": each.entropy}
            for seed, each in enumerate(chosen)
        ]
    return {"dpp_picks": picks, "dpp_closest": pd.DataFrame(closest)}


def _against(name: str, found: Any, right: Any, unit: Any = 1) -> Measurement:
    return name, np.max(np.abs(found - right) / unit), {"found": found}


def _identities() -> Measurements:
    """The library against determinants of all 64 subsets of six fixed items."""
    rng = np.random.default_rng(0)
    features = rng.standard_normal((6, 6))
    matrix, subsets = features @ features.T, [list(s) for k in range(7) for s in combinations(range(6), k)]
    determinants = np.array([np.linalg.det(matrix[np.ix_(s, s)]) for s in subsets])
    chances = determinants / determinants.sum()
    members = np.array([np.isin(range(6), s) for s in subsets], dtype=float)
    together, process = members.T * chances @ members, DPP(matrix)
    marginal, singles = process.marginal_kernel(), process.marginals()
    yield _against("probability", np.exp([process.log_probability(s) for s in subsets]), chances)
    yield _against("marginal kernel", marginal, matrix @ np.linalg.inv(np.eye(6) + matrix))
    yield _against("single", singles, together.diagonal())
    yield _against("pair", np.triu(np.outer(singles, singles) - marginal**2, 1), np.triu(together, 1))
    yield _against("size", process.expected_size, np.trace(together))
    lengths = np.linalg.norm(features, axis=1)
    rebuilt = DPP.from_features(features / lengths[:, None], quality=lengths)
    yield _against("quality", rebuilt.marginal_kernel(), marginal)
    drawn = _memberships(process, _IDENTITY_DRAWS, rng)
    errors = np.sqrt(together * (1 - together) / _IDENTITY_DRAWS)
    yield _against("sampler, in standard errors", drawn.T @ drawn / _IDENTITY_DRAWS, together, errors)
    triples = members.sum(axis=1) == 3
    expected = chances[triples] @ members[triples] / chances[triples].sum()
    yield _against("scaled", np.array([DPP(matrix * by).marginals(3) for by in (1e-100, 1, 1e100)]), expected)
