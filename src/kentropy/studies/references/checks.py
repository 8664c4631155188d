"""What the audit recomputes of this study's tables."""

import math
from collections.abc import Mapping
from functools import cache, partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist, squareform

from kentropy.audit.cells import Near, accept_settings, check_row, grouped
from kentropy.audit.essay import ATOMS, ESSAY, POINTS, WEIGHTS, numbered, prove, rows_at
from kentropy.audit.evidence import (
    Checks,
    Evidence,
    bounded,
    check_each,
    check_witnessed,
    divergence_of,
    named_value,
)
from kentropy.audit.folder import Row, Table
from kentropy.audit.scores import Choice, Data
from kentropy.studies.references import inputs
from kentropy.studies.references.search_checks import (
    cluster_values,
    on_concavity,
    on_plane,
    on_scales,
    regret,
)


@cache
def _best_sets(scale: float, order: int) -> list[list[int]]:
    """The diverse sets that tie for the best, in the order of their rows. Order -1 reverses the sample."""
    rows = np.array([*combinations(range(len(POINTS)), 4)])
    subsets = POINTS[::order][rows]
    crowding = np.exp(-np.abs(subsets[:, :, None] - subsets[:, None]) / scale).sum(axis=2)
    redundancies = np.log(crowding).mean(axis=1)
    return rows[redundancies < redundancies.min() + 1e-13].tolist()


def _reference(table: Table, evidence: Evidence) -> None:
    check_witnessed(
        lambda _, found: int(found["rows"] == _best_sets(0.75, found["order"])[0]), table, evidence
    )
    accept_settings(table, "scale")
    for (scale,), rows in grouped(numbered(table), "scale").items():
        found: Mapping[str, Any] = {row["quantity"]: row for row in rows}
        if "entropy" not in found:
            tied = len(_best_sets(float(scale), 1))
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
        if (
            best := evidence.prover.best(ESSAY, "coreset", 4, float(scale))
        ) is not None and "relative_gap" in found:
            # The proof's bound exceeds the gap that brute force finds by at most the proof's tolerance.
            gap = Near((coreset.cross_entropy - best) / coreset.divergence, 0, 1e-6)
            check_row(table, found["relative_gap"]["position"], {"value": gap}, evidence.ledger)
        for quantity, value in {
            "entropy": diverse.entropy,
            "effective_count": math.exp(diverse.entropy),
            "exp_of_rounded_entropy": math.exp(round(diverse.entropy, 3)),
            "divergence": divergence_of(coreset),
        }.items():
            check_row(table, found[quantity]["position"], {"value": value}, evidence.ledger)


def _star(dimension: int, arm: float, power: int) -> Data:
    return Data(arm * inputs.star(dimension), power)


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
    cluster = Data(squareform(pdist(inputs.sparse_cluster()[0])), is_matrix=True)
    check_each(partial(named_value, values | cluster_values(cluster)), "", table, evidence)
    check_witnessed(partial(on_concavity, cluster), table, evidence)


def _scales(table: Table, evidence: Evidence) -> None:
    apart = math.log(Choice(Data([0, 100]), [0, 1], None, 1).redundancy)
    check_each(partial(named_value, {"log_redundancy_at_100_scales": apart}), "", table, evidence)
    check_witnessed(on_scales, table, evidence)


def _scores(table: Table, evidence: Evidence) -> None:
    check_witnessed(on_plane, table, evidence)
    p, q, triangle = inputs.P, inputs.Q, np.exp(-squareform([3, 4, 5]) / inputs.TRIANGLE_SCALE)
    entropy, copied = -p @ np.log(triangle @ p), Data(inputs.COPIED)
    best = max(combinations(range(6), 4), key=lambda rows: Choice(copied, rows, None, 100).entropy)
    gaps = np.abs(POINTS[:, None] - POINTS)
    excess, skewed = np.bincount(ATOMS, WEIGHTS, len(POINTS)) - 1 / len(POINTS), np.array([0.7, 0.3])
    values = {
        "triangle_typicality": triangle[0] @ q,
        "triangle_entropy": entropy,
        "triangle_cross_entropy": entropy + regret(triangle, p, q),
        "triangle_divergence": regret(triangle, p, q),
        "triangle_tangent_term": abs(1 - q @ (triangle @ p / (triangle @ q))),
        "identity_divergence": skewed @ np.log(skewed / [0.4, 0.6]),
        "copies_in_formula_optimum": 4 - len({*copied.first_copies[list(best)]}),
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
    "reference_scales": _scales,
}
