"""What the audit recomputes of this study's tables."""

import math

from kentropy.audit.cells import accept_settings, check_row, grouped
from kentropy.audit.essay import ESSAY, POINTS, numbered, prove, rows_at
from kentropy.audit.evidence import Checks, Evidence, divergence_of
from kentropy.audit.folder import Table, row_label
from kentropy.audit.scores import Choice


def _size(evidence: Evidence) -> int:
    return evidence.parameters("worked_example")["n"]


def _summary(table: Table, evidence: Evidence) -> None:
    weight_columns = [column for column in table.columns if column.startswith("weight_")]
    accept_settings(table, "scale", *weight_columns)
    for position, row in enumerate(table.rows):
        with evidence.ledger.reading(table.file, row_label(position)):
            spread, atoms = (rows_at(row[key].strip("{}").split(",")) for key in ("diverse_set", "coreset"))
            weights = [float(row[column]) for column in weight_columns if row[column]]
            diverse = Choice(ESSAY, spread, None, float(row["scale"]))
            coreset = Choice(ESSAY, atoms, weights, diverse.scale)
            prove(table, position, diverse, "diverse", _size(evidence), evidence)
            prove(table, position, coreset, "coreset", _size(evidence), evidence)
            scores = {"entropy": diverse.entropy, "effective_count": math.exp(diverse.entropy)}
            check_row(table, position, scores | {"divergence": divergence_of(coreset)}, evidence.ledger)


def _points(table: Table, evidence: Evidence) -> None:
    accept_settings(table, "scale", "row", "weight")
    for (scale, job), members in grouped(numbered(table), "scale", "set").items():
        # A scale that the config lists twice is tabulated twice.
        weights = {int(member["row"]): float(member["weight"]) for member in members}
        for member in members:
            weight = weights[int(member["row"])] if job == "coreset" else 1 / len(weights)
            expected = {"x": POINTS[int(member["row"])], "weight": weight}
            check_row(table, member["position"], expected, evidence.ledger)
        if job != "sample":
            choice = Choice(ESSAY, list(weights), list(weights.values()), float(scale))
            prove(table, members[0]["position"], choice, job, _size(evidence), evidence)


CHECKS: Checks = {
    "worked_example": _summary,
    "worked_example_points": _points,
    "worked_example_path": _points,
}
