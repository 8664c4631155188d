"""Tables of fixed examples, whose rows follow from a formula."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from kentropy.audit.cells import Near, accept_settings, check_row
from kentropy.audit.folder import Row, Table
from kentropy.audit.scores import Choice, Data
from kentropy.audit.studies.essay import ESSAY
from kentropy.audit.studies.evidence import Checks, Evidence, divergence_of

_BIAS, _EPSILON = 0.8, 0.1
# No study's fixed example is larger, so no cell can ask for more work than this.
_LARGEST = 1000


def _by_row(
    formula: Callable[[Row], dict[str, Any]], settings: str, table: Table, evidence: Evidence
) -> None:
    for position, row in enumerate(table.rows):
        if expected := formula(row):
            check_row(table, position, expected, evidence.ledger)
    accept_settings(table, *settings.split())


def _bounded(cell: str) -> int:
    if not 0 < int(cell) <= _LARGEST:
        raise ValueError(f"{cell} is not a size from 1 to {_LARGEST}")
    return int(cell)


def _coin(row: Row) -> dict[str, Any]:
    n, heads = _bounded(row["n"]), int(row["heads"])
    chances = [_BIAS**k * (1 - _BIAS) ** (n - k) for k in range(n + 1)]
    masses = [math.comb(n, k) * chance for k, chance in enumerate(chances)]
    entropy = -_BIAS * math.log2(_BIAS) - (1 - _BIAS) * math.log2(1 - _BIAS)
    # Five heads in a hundred from the mean are exactly ε away.
    typical = abs(-math.log2(chances[heads]) / n - entropy) <= _EPSILON + 1e-12
    return {
        "probability": chances[heads],
        "sequences": float(math.comb(n, heads)),
        "mass": masses[heads],
        "typical": int(typical),
        "mass_within_10_heads": sum(masses[max(heads - 10, 0) : heads + 11]),
    }


def _star(dimension: int, arm: float, power: int) -> Data:
    return Data(arm * np.vstack([np.zeros(dimension), np.eye(dimension), -np.eye(dimension)]), power)


def _stars(table: Table, evidence: Evidence) -> None:
    star = cache(_star)

    def formula(row: Row) -> dict[str, Any]:
        data = star(_bounded(row["dimension"]), math.sqrt(0.5), {"laplace": 1, "gaussian": 2}[row["kernel"]])
        scale = float(row["relative_scale"])
        return {
            "divergence": divergence_of(Choice(data, [0], None, scale)),
            "over_a_third": int(scale > 1 / 3),
        }

    _by_row(formula, "dimension relative_scale", table, evidence)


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
    _by_row(partial(_quantity, values), "", table, evidence)


def _extreme_scales(table: Table, evidence: Evidence) -> None:
    values = {}
    for name, scale in {"tiny": 1e-5, "moderate": 0.3, "huge": 1e12}.items():
        divergence = Choice(ESSAY, [3, 9, 15, 18], [0.325, 0.325, 0.25, 0.1], scale).divergence
        values |= {f"divergence_{name}": divergence, f"scaled_divergence_{name}": scale * divergence}
        values[f"entropy_{name}"] = ESSAY.entropy(scale)
    _by_row(partial(_quantity, values), "", table, evidence)


def _quantity(values: dict[str, float], row: Row) -> dict[str, Any]:
    return {"value": values[row["quantity"]]} if row["quantity"] in values else {}


def _dpp_volume(row: Row) -> dict[str, Any]:
    a, b, c, d = (float(row[key]) for key in ("first_x", "first_y", "second_x", "second_y"))
    return {"determinant": (a * d - b * c) ** 2, "squared_area": (a * d - b * c) ** 2}


def _dpp_kernel(table: Table, evidence: Evidence) -> None:
    points = [(float(row["x"]), float(row["y"])) for row in evidence.folder.table("dpp_points").rows]
    scale = evidence.parameters("dpp_behaviour")["scale"]

    def formula(row: Row) -> dict[str, Any]:
        distance = math.dist(points[int(row["row"])], points[int(row["column"])])
        return {"value": math.exp(-((distance / scale) ** 2) / 2)}

    _by_row(formula, "row column", table, evidence)


def _overlap(row: Row) -> dict[str, Any]:
    similarity = math.exp(-((float(row["distance"]) / float(row["bandwidth"])) ** 2) / 4)
    rounding = Near(0.0, 0, 1e-12)
    return {"overlap": similarity, "similarity": similarity, "error": rounding, "log_peak_error": rounding}


def _limits(table: Table, evidence: Evidence) -> None:
    """The rows of the twenty points on a line, with every fifth point as an atom."""
    everything, atoms = ESSAY.distances(np.arange(len(ESSAY))), np.arange(0, len(ESSAY), 5)
    to_atoms, median = everything[:, atoms], np.median(everything[everything > 0])
    nearest = to_atoms.min(axis=1).mean()
    weights = np.bincount(to_atoms.argmin(axis=1)) / len(ESSAY)
    energy = 2 * to_atoms.mean(axis=0) @ weights - everything.mean() - weights @ to_atoms[atoms] @ weights
    for position, row in enumerate(table.rows):
        if (row["source"], row["dataset"]) == ("fixed", "twenty on a line"):
            scale = float(row["relative_scale"]) * median
            scaled, count = (
                scale * Choice(ESSAY, atoms, weights, scale).divergence,
                math.exp(ESSAY.entropy(scale)),
            )
            expected = {
                "scaled_divergence": scaled,
                "nearest_atom_distance": nearest,
                "energy_distance": energy,
            }
            expected |= {"rows": len(ESSAY), "effective_count": count, "effective_share": count / len(ESSAY)}
            for column, limit in (("medoid_error", nearest), ("energy_error", energy)):
                expected[column] = Near(abs(scaled / limit - 1), 1e-9, 1e-12)
            check_row(table, position, expected, evidence.ledger)
            table.checked["relative_scale"].add(position)


CHECKS: Checks = {
    "typical_coin": partial(_by_row, _coin, "n heads"),
    "reference_stars": _stars,
    "reference_concavity": _concavity,
    "reference_scores": _extreme_scales,
    "dpp_volume": partial(_by_row, _dpp_volume, "first_x first_y second_x second_y"),
    "dpp_kernel": _dpp_kernel,
    "smoothing_overlap": partial(_by_row, _overlap, "dimension bandwidth distance"),
    "limits": _limits,
}
