"""What the audit recomputes of this study's tables."""

import math
from collections.abc import Mapping
from functools import cache, partial
from itertools import combinations
from typing import Any

import numpy as np

from kentropy.audit.cells import accept_settings, check_row, grouped
from kentropy.audit.essay import ATOMS, ESSAY, POINTS, WEIGHTS, numbered, prove, rows_at
from kentropy.audit.evidence import Checks, Evidence, bounded, check_each, divergence_of, named_value
from kentropy.audit.folder import Row, Table
from kentropy.audit.scores import Choice, Data


def _reference(table: Table, evidence: Evidence) -> None:
    accept_settings(table, "scale")
    for (scale,), rows in grouped(numbered(table), "scale").items():
        found: Mapping[str, Any] = {row["quantity"]: row for row in rows}
        if "entropy" not in found:
            subsets = np.array([*combinations(POINTS, 4)])
            crowding = np.exp(-np.abs(subsets[:, :, None] - subsets[:, None]) / float(scale)).sum(axis=2)
            redundancies = np.log(crowding).mean(axis=1)
            tied = int(np.sum(redundancies < redundancies.min() + 1e-13))
            for row in rows:
                if row["quantity"] == "tied_sets":
                    check_row(table, row["position"], {"value": tied}, evidence.ledger)
            continue
        spread, atoms, weights = (
            [found[f"{name}_{place}"] for place in (1, 2, 3, 4)] for name in ("diverse", "atom", "weight")
        )
        table.checked["value"].update(row["position"] for row in spread + atoms + weights)
        diverse = Choice(ESSAY, rows_at([row["value"] for row in spread]), None, float(scale))
        masses = [row["value"] for row in weights]
        coreset = Choice(ESSAY, rows_at([row["value"] for row in atoms]), masses, float(scale))
        prove(table, spread[0]["position"], diverse, "diverse", 4, evidence)
        prove(table, atoms[0]["position"], coreset, "coreset", 4, evidence)
        for quantity, value in {
            "entropy": diverse.entropy,
            "effective_count": math.exp(diverse.entropy),
            "exp_of_rounded_entropy": math.exp(round(diverse.entropy, 3)),
            "divergence": divergence_of(coreset),
        }.items():
            check_row(table, found[quantity]["position"], {"value": value}, evidence.ledger)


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
    check_each(partial(named_value, values), "", table, evidence)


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
    check_each(partial(named_value, values), "", table, evidence)


CHECKS: Checks = {
    "reference_essay": _reference,
    "reference_stars": _stars,
    "reference_concavity": _concavity,
    "reference_scores": _scores,
}
