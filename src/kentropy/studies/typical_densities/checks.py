"""What the audit recomputes of this study's tables."""

from statistics import fmean

from kentropy.audit.cells import check_table, grouped
from kentropy.audit.evidence import Checks, Evidence
from kentropy.audit.folder import Table


def _digits_summary(table: Table, evidence: Evidence) -> None:
    scores = ("likelihood_auroc", "typicality_auroc", "too_likely", "too_unlikely")
    groups = grouped(evidence.folder.table("typical_digits").rows, "model", "inputs")
    rows = (
        {"model": model, "inputs": inputs}
        | {name: fmean(float(run[name]) for run in runs) for name in scores}
        for (model, inputs), runs in groups.items()
    )
    check_table(table, ("model", "inputs"), rows, evidence.ledger)


CHECKS: Checks = {
    "typical_digits_summary": _digits_summary,
}
