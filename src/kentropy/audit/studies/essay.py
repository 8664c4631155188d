"""The tables about the essay's twenty points. They hold their own selections, which are proved again."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from kentropy.audit.cells import Near, accept_settings, check_row, grouped
from kentropy.audit.folder import Row, Table, row_label
from kentropy.audit.scores import Choice, Data, equal
from kentropy.audit.selections import kkt_problems, optimum_problems
from kentropy.audit.studies.evidence import Checks, Evidence, check_each, divergence_of
from kentropy.datasets.generators import worked_example

POINTS = worked_example()
ESSAY = Data(POINTS)
# The essay's coreset, with its weights rounded.
ATOMS, WEIGHTS = np.array([3, 9, 15, 18]), np.array([0.325, 0.325, 0.25, 0.1])


def _rows_at(points: Sequence[Any]) -> list[int]:
    return [POINTS.tolist().index(float(point)) for point in points]


def _prove(table: Table, position: int, choice: Choice, job: str, n: int, evidence: Evidence) -> None:
    ledger, place = evidence.ledger, row_label(position)
    count = len(set(choice.rows))
    if count != len(choice.rows) or count > n or (job == "diverse" and count < n):
        ledger.fail(table.file, place, f"the {job} selection has {count} distinct rows for N = {n}")
    if not (choice.weights.min() >= 0 and abs(choice.weights.sum() - 1) <= 1e-12):
        ledger.fail(table.file, place, f"the weights {choice.weights.tolist()} are not on the simplex")
    if job == "coreset":
        ledger.record("KKT conditions", table.file, place, kkt_problems(choice))
    if (problems := optimum_problems(evidence.prover, choice, job, n)) is None:
        ledger.skip(table.file, "that the selection is the best: beyond brute force", place)
    else:
        ledger.record("optima proved again", table.file, place, problems)


def _size(evidence: Evidence) -> int:
    return evidence.parameters("worked_example")["n"]


def _summary(table: Table, evidence: Evidence) -> None:
    weight_columns = [column for column in table.columns if column.startswith("weight_")]
    accept_settings(table, "scale", *weight_columns)
    for position, row in enumerate(table.rows):
        with evidence.ledger.reading(table.file, row_label(position)):
            spread, atoms = (_rows_at(row[key].strip("{}").split(",")) for key in ("diverse_set", "coreset"))
            weights = [float(row[column]) for column in weight_columns if row[column]]
            diverse = Choice(ESSAY, spread, None, float(row["scale"]))
            coreset = Choice(ESSAY, atoms, weights, diverse.scale)
            _prove(table, position, diverse, "diverse", _size(evidence), evidence)
            _prove(table, position, coreset, "coreset", _size(evidence), evidence)
            scores = {"entropy": diverse.entropy, "effective_count": math.exp(diverse.entropy)}
            check_row(table, position, scores | {"divergence": divergence_of(coreset)}, evidence.ledger)


def _numbered(table: Table) -> list[dict[str, Any]]:
    return [{**row, "position": position} for position, row in enumerate(table.rows)]


def _points(table: Table, evidence: Evidence) -> None:
    accept_settings(table, "scale", "row", "weight")
    for (scale, job), members in grouped(_numbered(table), "scale", "set").items():
        # A scale that the config lists twice is tabulated twice.
        weights = {int(member["row"]): float(member["weight"]) for member in members}
        for member in members:
            weight = weights[int(member["row"])] if job == "coreset" else 1 / len(weights)
            expected = {"x": POINTS[int(member["row"])], "weight": weight}
            check_row(table, member["position"], expected, evidence.ledger)
        if job != "sample":
            choice = Choice(ESSAY, list(weights), list(weights.values()), float(scale))
            _prove(table, members[0]["position"], choice, job, _size(evidence), evidence)


def _reference(table: Table, evidence: Evidence) -> None:
    accept_settings(table, "scale")
    for (scale,), rows in grouped(_numbered(table), "scale").items():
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
        diverse = Choice(ESSAY, _rows_at([row["value"] for row in spread]), None, float(scale))
        masses = [row["value"] for row in weights]
        coreset = Choice(ESSAY, _rows_at([row["value"] for row in atoms]), masses, float(scale))
        _prove(table, spread[0]["position"], diverse, "diverse", 4, evidence)
        _prove(table, atoms[0]["position"], coreset, "coreset", 4, evidence)
        for quantity, value in {
            "entropy": diverse.entropy,
            "effective_count": math.exp(diverse.entropy),
            "exp_of_rounded_entropy": math.exp(round(diverse.entropy, 3)),
            "divergence": divergence_of(coreset),
        }.items():
            check_row(table, found[quantity]["position"], {"value": value}, evidence.ledger)


def _ordinary_scores(table: Table, evidence: Evidence) -> None:
    scale = evidence.parameters("ordinary_scores")["scale"]
    for position, row in enumerate(table.rows):
        choice = Choice(ESSAY, [int(text) for text in row["rows"].split()], None, scale)
        expected = {
            "spread": POINTS[choice.rows].std(),
            "shannon_entropy": math.log(len(choice.rows)),
            "cross_entropy": -np.log(np.bincount(choice.rows, choice.weights, len(POINTS))).mean(),
            "entropy": choice.entropy,
            "divergence": divergence_of(choice),
        }
        check_row(table, position, expected, evidence.ledger)


def _smoothed_likelihood(table: Table, evidence: Evidence) -> None:
    from scipy.special import logsumexp

    def likelihood(regime: str, width: float) -> float:
        atoms, weights = POINTS[ATOMS], WEIGHTS
        if regime == "every row kept":
            atoms, weights = POINTS, equal(len(POINTS))
        widths = np.array([width, 0.2, 0.2, 0.2] if regime == "per atom" else [width])
        logs = (
            np.log(weights / widths / math.sqrt(2 * math.pi)) - ((POINTS[:, None] - atoms) / widths) ** 2 / 2
        )
        return float(logsumexp(logs, axis=1).mean())

    def formula(row: Row) -> dict[str, Any]:
        widths = float(row["bandwidth"]) * np.exp([-1e-4, 0, 1e-4])
        below, value, above = (likelihood(row["regime"], width) for width in widths)
        return {"log_likelihood": value, "slope": Near((above - below) / 2e-4, 1e-8, 1e-8)}

    check_each(formula, "bandwidth", table, evidence)


def _smoothed_entropy(row: Row) -> dict[str, Any]:
    """The differential entropy is a sum over the bumps of a mean under each, here in units of the width."""
    width, offsets = float(row["bandwidth"]), np.linspace(-12, 12, 1201)
    bump = np.exp(-(offsets**2) / 2) / math.sqrt(2 * math.pi)
    apart = (POINTS[ATOMS, None] - POINTS[ATOMS])[:, None, :] / width + offsets[:, None]
    log_density = np.log(np.exp(-(apart**2) / 2) @ WEIGHTS / math.sqrt(2 * math.pi) / width)
    differential = float(-WEIGHTS @ log_density @ bump * 0.02)
    excess = differential - math.log(2 * math.pi * math.e * width**2) / 2
    entropy = Choice(Data(POINTS, 2), ATOMS, WEIGHTS, math.sqrt(2) * width).entropy
    values = {"differential_entropy": differential, "less_one_bump": excess, "entropy": entropy}
    values |= {"difference": abs(differential - entropy), "difference_less_one_bump": abs(excess - entropy)}
    return {name: Near(value, 1e-9, 1e-9) for name, value in values.items()}


CHECKS: Checks = {
    "worked_example": _summary,
    "worked_example_points": _points,
    "worked_example_path": _points,
    "reference_essay": _reference,
    "ordinary_scores": _ordinary_scores,
    "smoothing_likelihood": _smoothed_likelihood,
    "smoothing_entropy": partial(check_each, _smoothed_entropy, "bandwidth"),
}
