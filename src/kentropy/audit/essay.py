"""The essay's sample and coreset, on which several studies' checks work."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kentropy.audit.evidence import Evidence
from kentropy.audit.folder import Table, row_label
from kentropy.audit.scores import Choice, Data
from kentropy.audit.selections import kkt_problems, optimum_problems
from kentropy.datasets.generators import worked_example

POINTS = worked_example()
ESSAY = Data(POINTS)
# The essay's coreset, with its weights rounded.
ATOMS, WEIGHTS = np.array([3, 9, 15, 18]), np.array([0.325, 0.325, 0.25, 0.1])


def rows_at(points: Sequence[Any]) -> list[int]:
    return [POINTS.tolist().index(float(point)) for point in points]


def prove(table: Table, position: int, choice: Choice, job: str, n: int, evidence: Evidence) -> None:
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


def numbered(table: Table) -> list[dict[str, Any]]:
    return [{**row, "position": position} for position, row in enumerate(table.rows)]
