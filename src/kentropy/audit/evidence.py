"""What a table can be recomputed from."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtrit

from kentropy.audit.cells import Near, accept_settings, check_row
from kentropy.audit.folder import Folder, Row, Table
from kentropy.audit.ledger import Ledger
from kentropy.audit.optima import Prover
from kentropy.audit.samples import AuditedSample
from kentropy.audit.scores import Choice
from kentropy.audit.selections import TOLERANCE, Cell
from kentropy.audit.sharded import AuditedShards
from kentropy.runtime.errors import InputError


@dataclass(frozen=True)
class Evidence:
    folder: Folder
    samples: Mapping[str, AuditedSample]
    cells: Mapping[str, list[Cell]]
    prover: Prover
    ledger: Ledger
    sharded: Sequence[AuditedShards] = ()

    def parameters(self, study: str) -> dict[str, Any]:
        return self.folder.record(f"provenance/tabulate_{study}.json")["parameters"]


Checks = dict[str, Callable[[Table, Evidence], None]]


def check_each(
    formula: Callable[[Row], dict[str, Any]], settings: str, table: Table, evidence: Evidence
) -> None:
    """`formula` gives a row's other cells from those in `settings`, a list of columns split by spaces."""
    for position, row in enumerate(table.rows):
        if expected := formula(row):
            check_row(table, position, expected, evidence.ledger)
    accept_settings(table, *settings.split())


def check_witnessed(
    formula: Callable[[str, dict[str, Any]], Any],
    table: Table,
    evidence: Evidence,
    key: str = "quantity",
    value: str = "value",
) -> None:
    """`formula` gives the value of each row that has a witness, from its name and that witness."""
    for position, row in enumerate(table.rows):
        if row.get("witness"):
            check_row(
                table, position, {value: formula(row[key], json.loads(row["witness"]))}, evidence.ledger
            )


def bounded(cell: str, largest: int) -> int:
    """A size, with `largest` that of the study's own example, so that no cell can ask for more work."""
    if not 0 < int(cell) <= largest:
        raise InputError(f"{cell} is not a size from 1 to {largest}")
    return int(cell)


def divergence_of(choice: Choice) -> Near:
    """D_K is a difference, and is only as accurate as its terms."""
    return Near(choice.divergence, 0, TOLERANCE * abs(choice.cross_entropy))


def interval(values: Sequence[float]) -> tuple[float, float, float]:
    """The mean and the ends of its 95% Student t interval, over the values that are not NaN."""
    known = np.array([value for value in values if value == value])
    mean = float(known.sum() / len(known)) if len(known) else np.nan
    if len(known) < 2:
        return mean, np.nan, np.nan
    variance = np.square(known - mean).sum() / (len(known) - 1)
    reach = float(stdtrit(len(known) - 1, 0.975) * np.sqrt(variance / len(known)))
    return mean, mean - reach, mean + reach


def named_value(values: Mapping[str, Any], row: Row, key: str = "quantity") -> dict[str, Any]:
    """A formula for tables of names and values."""
    return {"value": values[row[key]]} if row[key] in values else {}
