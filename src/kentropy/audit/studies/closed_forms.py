"""Tables of fixed examples, whose rows follow from a formula."""

import math
from functools import cache, partial
from typing import Any

import numpy as np

from kentropy.audit.cells import Near
from kentropy.audit.folder import Row, Table
from kentropy.audit.scores import Choice, Data
from kentropy.audit.studies.essay import ATOMS, ESSAY, POINTS, WEIGHTS
from kentropy.audit.studies.evidence import Checks, Evidence, bounded, check_each, divergence_of


def _star(dimension: int, arm: float, power: int) -> Data:
    return Data(arm * np.vstack([np.zeros(dimension), np.eye(dimension), -np.eye(dimension)]), power)


def _stars(table: Table, evidence: Evidence) -> None:
    star = cache(_star)

    def formula(row: Row) -> dict[str, Any]:
        data = star(
            bounded(row["dimension"], 1000), math.sqrt(0.5), {"laplace": 1, "gaussian": 2}[row["kernel"]]
        )
        scale = float(row["relative_scale"])
        return {
            "divergence": divergence_of(Choice(data, [0], None, scale)),
            "over_a_third": int(scale > 1 / 3),
        }

    check_each(formula, "dimension relative_scale", table, evidence)


def _concavity(table: Table, evidence: Evidence) -> None:
    """Masses in hundredths are repeated rows."""
    chord, ends = Data(np.repeat([0, 4, 5], [1, 1, 98])), np.array([[0.88, 0.1, 0.02], [0.8, 0.2, 0]])
    first, second, middle = (Choice(chord, [0, 1, 2], w, 1).cross_entropy for w in (*ends, ends.mean(axis=0)))
    masses = Data(np.repeat([0, 1.75], [99, 1]), 2)
    values = {
        "three_points": Choice(Data([0, 2.5], 2), [0, 1], [0.998, 0.002], math.sqrt(0.5), masses).divergence,
        "gaussian_star": Choice(_star(10, 1, 2), [0], None, 1).divergence,
        "laplace_star": Choice(_star(200, 3, 1), [0], None, 1).divergence,
        "chord_first": first,
        "chord_second": second,
        "chord_middle": middle,
        "above_chord": middle - (first + second) / 2,
    }
    check_each(partial(_quantity, values), "", table, evidence)


def _scores(table: Table, evidence: Evidence) -> None:
    """The rest of this table is the fast path's own rounding error, and the outcome of its searches."""
    gaps = np.abs(POINTS[:, None] - POINTS)
    excess, skewed = np.bincount(ATOMS, WEIGHTS, len(POINTS)) - 1 / len(POINTS), np.array([0.7, 0.3])
    values = {
        "scipy_energy_distance_squared": -excess @ gaps @ excess,
        "outlier_divergence": Choice(Data([0, 1e6]), [0], None, 1).divergence,
        "offset_similarity": math.exp(-(50000.001 - 50000) / 0.001),
        "identity_effective_count": math.exp(-skewed @ np.log(skewed)),
        "overlapping_effective_count": math.exp(-skewed @ np.log(skewed + 0.2 * skewed[::-1])),
    }
    for name, scale in {"tiny": 1e-5, "moderate": 0.3, "huge": 1e12}.items():
        divergence = Choice(ESSAY, ATOMS, WEIGHTS, scale).divergence
        values |= {f"divergence_{name}": divergence, f"scaled_divergence_{name}": scale * divergence}
        values[f"entropy_{name}"] = ESSAY.entropy(scale)
    check_each(partial(_quantity, values), "", table, evidence)


def _quantity(values: dict[str, float], row: Row, key: str = "quantity") -> dict[str, Any]:
    return {"value": values[row[key]]} if row[key] in values else {}


def _entropy_shift(row: Row) -> dict[str, Any]:
    """E log |f′(X)| for X from N(0.5, 1), by the trapezium rule."""
    x = np.linspace(-11.5, 12.5, 241)
    slopes = {"affine": np.full_like(x, 3), "exponential": np.exp(x), "logistic": 0.25 / np.cosh(x / 2) ** 2}
    shift = np.average(np.log(slopes[row["map"]]), weights=np.exp(-((x - 0.5) ** 2) / 2))
    error = float(row["shift"]) - float(row["mean_log_jacobian"])
    return {"shift": shift, "mean_log_jacobian": shift, "error": error}


def _dpp_volume(row: Row) -> dict[str, Any]:
    a, b, c, d = (float(row[key]) for key in ("first_x", "first_y", "second_x", "second_y"))
    return {"determinant": (a * d - b * c) ** 2, "squared_area": (a * d - b * c) ** 2}


def _dpp_kernel(table: Table, evidence: Evidence) -> None:
    points = [(float(row["x"]), float(row["y"])) for row in evidence.folder.table("dpp_points").rows]
    scale = evidence.parameters("dpp_behaviour")["scale"]

    def formula(row: Row) -> dict[str, Any]:
        distance = math.dist(points[int(row["row"])], points[int(row["column"])])
        return {"value": math.exp(-((distance / scale) ** 2) / 2)}

    check_each(formula, "row column", table, evidence)


def _overlap(row: Row) -> dict[str, Any]:
    similarity = math.exp(-((float(row["distance"]) / float(row["bandwidth"])) ** 2) / 4)
    rounding = Near(0.0, 0, 1e-12)
    return {"overlap": similarity, "similarity": similarity, "error": rounding, "log_peak_error": rounding}


def _disagreement(table: Table, evidence: Evidence) -> None:
    def bits(chances: Any) -> float:
        return -sum(chance * math.log2(chance) for chance in chances if chance)

    def disagreement(members: Any, weights: Any = (0.5, 0.5)) -> float:
        return bits(np.dot(weights, members)) - np.dot(weights, [*map(bits, members)])

    values = {
        **dict.fromkeys(("reference", "reference_by_scipy"), disagreement([[0.3, 0.3, 0.4], [0.5, 0.5, 0]])),
        **dict.fromkeys(("shifted", "shifted_by_name"), disagreement([[0.5, 0.5, 0], [0, 0.5, 0.5]])),
        "shifted_without_zeros": disagreement([[0.5, 0.5], [0.5, 0.5]]),
        "disjoint": disagreement(np.eye(4), [0.5, 0.25, 0.125, 0.125]),
        "votes_two_to_one_to_one": bits([0.5, 0.25, 0.25]),
    }
    check_each(partial(_quantity, values, key="case"), "", table, evidence)


def _dpp_sizes(table: Table, evidence: Evidence) -> None:
    """Each eigenvector of L is kept with probability λ / (1 + λ)."""
    square = Data([[row["x"], row["y"]] for row in evidence.folder.table("dpp_picks").rows], 2)
    if not evidence.prover.can_score(square, len(square) * (1 + len(square) // 200)):
        return
    scale = evidence.parameters("dpp_behaviour")["scale"]
    values = np.linalg.eigvalsh(np.exp(-square.exponents(square.distances(np.arange(len(square))), scale)))
    kept, chances = values / (1 + values), np.ones(1)
    for chance in kept:
        chances = np.convolve(chances, [1 - chance, chance])
    check_each(
        lambda row: {"exact": Near(chances[int(row["size"])], 1e-9, 1e-10), "trace": kept.sum()},
        "size",
        table,
        evidence,
    )


CHECKS: Checks = {
    "reference_stars": _stars,
    "reference_concavity": _concavity,
    "reference_scores": _scores,
    "dpp_volume": partial(check_each, _dpp_volume, "first_x first_y second_x second_y"),
    "dpp_kernel": _dpp_kernel,
    "reparameterisation_entropy": partial(check_each, _entropy_shift, ""),
    "smoothing_overlap": partial(check_each, _overlap, "bandwidth distance"),
    "disagreement": _disagreement,
    "dpp_sizes": _dpp_sizes,
}
