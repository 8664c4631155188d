"""Reads each claim's cells and gives the verdict."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from kentropy.runtime.arrays import Floats
from kentropy.studies.claims.claim import Cells, Claim, all_claims
from kentropy.studies.folders import study_folders

_RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def run(
    tables: Mapping[str, pd.DataFrame] | None = None,
    topics_hash: str = "",
    studies: Sequence[str] | None = None,
) -> pd.DataFrame:
    """The claims of those studies. The workflow passes `topics_hash` so that editing a claim reruns this."""
    return judge(all_claims(study_folders(Path(), studies)), tables or {})


def judge(claims: Iterable[Claim], tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One row a claim. `measured` is the cell farthest from the right value; a blank cell, or none, fails."""
    rows = [_row(claim, _read(claim.cells, tables[claim.cells.table])) for claim in claims]
    return pd.DataFrame(rows, columns=["claim", "expected", "measured", "tolerance", "verdict", "evidence"])


def _read(cells: Cells, table: pd.DataFrame) -> Floats:
    for column, value in cells.where:
        numeric = not isinstance(value, str)
        table = table[np.isclose(table[column], value, 1e-12, 0) if numeric else table[column] == value]
    return table[cells.column].to_numpy(dtype=float)


def _row(claim: Claim, values: Floats) -> dict[str, str | float]:
    note = f"worst of {len(values)} cells" if len(values) > 1 else ""
    if not len(values):
        values, note = np.array([np.nan]), "no such row"
    elif claim.cells.test:
        relation, bound = claim.cells.test
        note = f"{note or 'the cell'} is {values.min() if '>' in relation else values.max():.6g}"
        values = _RELATIONS[relation](values, bound).astype(float)
    target = claim.instead if claim.differs else claim.expected
    with np.errstate(invalid="ignore"):
        errors = np.where(values == target, 0.0, np.abs(values - target))
    worst = errors.argmax()  # The first NaN, if there is one.
    verdict = "holds" if errors[worst] <= claim.tolerance else "fails"
    if verdict == "holds" and claim.differs:
        verdict, note = "differs", claim.differs
    return {
        "claim": claim.statement,
        "expected": claim.expected,
        "measured": values[worst],
        "tolerance": claim.tolerance,
        "verdict": verdict,
        "evidence": f"{claim.cells} ({note})" if note else str(claim.cells),
    }
