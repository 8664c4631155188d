"""What the audit recomputes of this study's tables."""

import math

import numpy as np

from kentropy.audit.cells import check_row
from kentropy.audit.essay import ESSAY, POINTS
from kentropy.audit.evidence import Checks, Evidence, divergence_of
from kentropy.audit.folder import Table
from kentropy.audit.scores import Choice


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


CHECKS: Checks = {
    "ordinary_scores": _ordinary_scores,
}
