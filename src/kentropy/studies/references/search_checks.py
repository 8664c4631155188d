"""What the library's searches found, scored again from the rows and weights that they stored."""

import math
from itertools import combinations
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist, pdist

from kentropy.audit.cells import Near
from kentropy.audit.evidence import divergence_of
from kentropy.audit.scores import Choice, Data
from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.studies.check_inputs import plane
from kentropy.studies.references import inputs

Witness = dict[str, Any]


def _choice(data: Data, found: Witness) -> Choice:
    return Choice(data, found["rows"], found["weights"], found["scale"])


def regret(similarities: Floats, p: Floats, q: Floats) -> float:
    """D_K between two distributions on the same objects."""
    ratios = similarities @ p / (similarities @ q)
    return float(1 + p[p > 0] @ np.log(ratios[p > 0]) - q[q > 0] @ ratios[q > 0])


def on_plane(quantity: str, found: Witness) -> Any:
    if quantity == "copies_picked_of_4":
        return 4 - len({tuple(row) for row in inputs.COPIED[found["rows"]]})
    choice = _choice(Data(plane()), found)
    between = cdist(plane(), plane())
    subsets = np.array([*combinations(range(len(between)), 5 if quantity.startswith("redundancy") else 4)])
    match quantity:
        case "redundancy_over_enumeration":
            crowding = np.exp(-between / 0.7)[subsets[:, :, None], subsets[:, None]].sum(axis=2)
            return Near(choice.redundancy - np.log(crowding).mean(axis=1).min(), 0, 1e-13)
        case "cost_over_k_medoids":
            least = between[subsets].min(axis=1).mean(axis=1).min()
            return Near(choice.distances.min(axis=1).mean() - least, 0, 1e-13)
        case "kkt_residual":
            return Near(choice.kkt_residual, 0, 1e-12)
        case "ordinary_cross_entropy":
            return -np.log(np.bincount(choice.rows, choice.weights, len(between))).mean()
    raise KeyError(quantity)


def cluster_values(cluster: Data) -> dict[str, Any]:
    """`cluster` holds the distances within the sparse cluster's data set."""
    rows, weights = [*range(99), len(cluster) - 1], np.append(np.full(99, 0.75 / 99), 0.25)
    values: dict[str, Any] = {}
    for name, part in {"median": slice(None, None, 4), "spacing": slice(3000, -1)}.items():
        block = cluster.values[part, part]
        scale = values[f"cluster_half_{name}"] = float(np.median(block[np.triu_indices(len(block), 1)])) / 2
        values[f"cluster_divergence_at_{name}"] = divergence_of(Choice(cluster, rows, weights, scale))
    # The library takes that spacing from a sample of the cluster's rows.
    return values | {"cluster_comparison_scale": Near(values["cluster_half_spacing"], 0.02)}


def on_concavity(cluster: Data, quantity: str, found: Witness) -> Any:
    if quantity.startswith("cluster_optimised"):
        return divergence_of(_choice(cluster, found))
    similarities = _similarities(quantity.removesuffix("_search"), found)
    if "rows" not in found:
        return 0.0 if _curves_down(similarities) else -math.inf
    p, q = np.array(found["p"]), np.array(found["q"])
    if min(p.min(), q.min()) < 0 or not np.allclose([p.sum(), q.sum()], 1, rtol=0, atol=1e-12):
        raise InputError(f"the witness of {quantity} is not two distributions")
    return Near(regret(similarities[np.ix_(found["rows"], found["rows"])], p, q), 1e-9, 1e-13)


def _similarities(name: str, found: Witness) -> Floats:
    if name in ("line", "pullback"):
        line = inputs.lines()[found["input"]]
        return np.exp(-np.abs(line[:, None] - line) / found["scale"])
    if name == "three_points":
        return np.exp(-((inputs.THREE_POINTS[:, None] - inputs.THREE_POINTS) ** 2))
    if name == "gaussian_star":
        return np.exp(-cdist(inputs.star(10), inputs.star(10), "sqeuclidean") / 2)
    if name == "laplace_star":
        return np.exp(-cdist(inputs.star(200, 3), inputs.star(200, 3)))
    return inputs.other_similarities()[name]


def _curves_down(similarities: Floats) -> bool:
    """The audit's own search: whether the Hessian of H_K has no positive eigenvalue at 50 distributions."""
    count = len(similarities)
    along_simplex = np.eye(count) - 1 / count
    for q in np.random.default_rng(0).dirichlet(np.full(count, 0.5), 50):
        shares = similarities / (similarities @ q)[:, None]
        hessian = shares.T * q @ shares - shares - shares.T
        if np.linalg.eigvalsh(along_simplex @ hessian @ along_simplex)[-1] > 1e-10 * np.abs(hessian).max():
            return False
    return True


def on_scales(quantity: str, found: Witness) -> Any:
    points = inputs.plain_mixture()
    if quantity.endswith("over_median"):
        return found["scale"] / np.median(pdist(points))
    if quantity.startswith("spread_class"):
        return Near(sum(w for row, w in zip(found["rows"], found["weights"], strict=True) if row % 2))
    farthest = found["farthest"]
    between = cdist(points, points)
    if not any(_farthest_points(between, start, len(farthest)) == {*farthest} for start in farthest):
        raise InputError(f"the witness of {quantity} holds no farthest-point sample")
    spacing = pdist(points[farthest]).min()
    if quantity.startswith("closest_pair"):
        return pdist(points[found["rows"]]).min() / spacing
    chosen, other = (Choice(Data(points), rows, None, spacing / 16) for rows in (found["rows"], farthest))
    return (
        chosen.redundancy / other.redundancy if quantity.startswith("redundancy") else np.exp(chosen.entropy)
    )


def _farthest_points(between: Floats, start: int, count: int) -> set[int]:
    rows = [start]
    while len(rows) < count:
        rows.append(int(between[rows].min(axis=0).argmax()))
    return set(rows)
