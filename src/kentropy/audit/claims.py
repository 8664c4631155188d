"""Each claim's measured value and verdict, from the cells that its evidence names."""

import math
import operator
import re
from contextlib import chdir
from pathlib import Path
from urllib.parse import parse_qsl

from kentropy.audit.cells import Near, accept_settings, agrees, check_row, number
from kentropy.audit.folder import Folder, Row, row_label
from kentropy.audit.ledger import Ledger
from kentropy.pipeline.job_code import code_hash
from kentropy.runtime.errors import InputError
from kentropy.studies.claims.claim import Claim, all_claims
from kentropy.studies.folders import modules_called, study_folders

_FILE, _RECORD = "tables/claims.csv", "provenance/tabulate_claims.json"
_EVIDENCE = re.compile(r"(\w+)\.csv(?:\?([^#]*))?#(\w+)(?:([<>]=?)(\S+))?(?: \(.*\))?")
_RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def check_claims(folder: Folder, ledger: Ledger, home: Path | None = None) -> None:
    """Runs after the other checks, to know which cells they recomputed. The code in `home` is trusted."""
    table = folder.table("claims")
    parameters = folder.record(_RECORD)["parameters"] if folder.has(_RECORD) else {}
    studies = study_folders(home, parameters.get("studies"))
    stated = {(claim.statement, str(claim.cells)): claim for claim in all_claims(studies)}
    with chdir(home or "."):
        is_this_version = parameters.get("topics_hash") == code_hash(*modules_called("claims", studies))
    accept_settings(table, "expected", "tolerance")
    for position, row in enumerate(table.rows):
        place, before = row_label(position), len(ledger.failures)
        with ledger.reading(_FILE, place):
            claim = stated.pop((row["claim"], row["evidence"].partition(" ")[0]), None)
            definition = claim and {"expected": float(claim.expected), "tolerance": float(claim.tolerance)}
            if definition and (is_this_version or all(agrees(row[k], v) for k, v in definition.items())):
                check_row(table, position, {key: Near(v, 0) for key, v in definition.items()}, ledger)
            elif is_this_version:
                ledger.fail(_FILE, place, "the code that made this table states no such claim")
            else:
                ledger.skip(_FILE, "what is expected: this version of kentropy states it otherwise", place)
            values, recomputed = _evidence(folder, row["evidence"])
            check_row(table, position, _judged(row, values, claim), ledger)
            if row["verdict"] == "fails":
                ledger.fail(_FILE, place, f"the claim fails: {row['claim']}")
            if not recomputed:
                ledger.skip(_FILE, "the claim follows from its cells, but those were not recomputed", place)
        ledger.agreed["claims judged again from their cells"] += len(ledger.failures) == before
    for statement, _ in stated if is_this_version else ():
        ledger.fail(_FILE, "", f"lacks the claim: {statement}")


def _evidence(folder: Folder, evidence: str) -> tuple[list[float], bool]:
    rows, column = addressed(folder, evidence)
    checked = folder.table(evidence.partition(".")[0]).checked[column]
    return [number(row[column]) for row in rows.values()], checked.issuperset(rows)


def addressed(folder: Folder, evidence: str) -> tuple[dict[int, Row], str]:
    """The rows that an address names, by position, and its column. Under a test, that holds 1 or 0."""
    if not (parts := _EVIDENCE.fullmatch(evidence)):
        raise InputError(f"{evidence!r} names no cells")
    name, query, column, relation, bound = parts.groups()
    where = parse_qsl(query or "", keep_blank_values=True)
    rows = {
        at: row
        for at, row in enumerate(folder.table(name).rows)
        if all(same_value(row[key], wanted) for key, wanted in where)
    }
    for at, row in rows.items() if relation else ():
        rows[at] = row | {column: str(int(_RELATIONS[relation](number(row[column]), float(bound))))}
    return rows, column


def same_value(cell: str, wanted: str) -> bool:
    try:
        return cell == wanted or math.isclose(float(cell), float(wanted), rel_tol=1e-12)
    except ValueError:
        return False


def _judged(row: Row, values: list[float], claim: Claim | None) -> dict[str, object]:
    if not values or any(map(math.isnan, values)):
        return {"measured": None, "verdict": "fails"}
    differs = row["verdict"] == "differs" if claim is None else bool(claim.differs)
    # Of another version's claim that differs, only the cells can be checked.
    is_corrected = claim is not None and differs
    expected = claim.instead if claim is not None and differs else float(row["expected"])
    errors = {value: 0.0 if value == expected else abs(value - expected) for value in values}
    worst = max(errors.values())
    # Cells on either side of the expected value can tie for the worst.
    tied = [
        value for value, error in errors.items() if error >= worst - 1e-15 * abs(expected) or error == worst
    ]
    measured = min(tied, key=lambda value: abs(value - number(row["measured"])))
    holds = worst <= float(row["tolerance"])
    verdict = "holds" if holds else "fails"
    if differs and holds == is_corrected:
        verdict = "differs"
    return {"measured": Near(measured, 1e-12), "verdict": verdict}
