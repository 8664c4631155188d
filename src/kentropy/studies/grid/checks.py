"""The grid's tables, which follow from the stored samples and selections alone."""

from collections.abc import Iterable, Iterator
from itertools import chain
from statistics import fmean

import numpy as np

from kentropy.audit.cells import Near, check_table, grouped
from kentropy.audit.evidence import Checks, Evidence
from kentropy.audit.folder import Table
from kentropy.audit.samples import AuditedSample
from kentropy.audit.selections import Cell
from kentropy.store.selections import spec_of
from kentropy.studies.axes import method_columns, sample_columns

_SETTING = ("dataset", "method", "scale_unit", "grid_scale", "scale", "n")
_PLACE = ("dataset", "method", "grid_scale", "n", "seed")
_COPIED = (*_SETTING, "seed", "entropy", "redundancy", "cross_entropy", "divergence", "exhaustive", "gap")


def _cells(evidence: Evidence) -> list[Cell]:
    return list(chain.from_iterable(evidence.cells.values()))


def _with_axes(rows: Iterable[Cell], evidence: Evidence) -> Iterator[Cell]:
    """Results from before there were axes have none of these columns, and no `scale_meaning`."""
    descriptions = [sample.description for sample in evidence.samples.values()]
    by_sample = sample_columns(each for each in descriptions if "scale_meaning" in each)
    specs = {cell["method"]: spec_of(cell) for cell in _cells(evidence)}
    by_method = method_columns(specs, next(iter(by_sample.values()), ()))
    for row in rows:
        yield by_sample.get(row["dataset"], {}) | by_method.get(row.get("method", ""), {}) | row


def _dimension(sample: AuditedSample) -> int | None:
    coordinates = sample.arrays.get("points")
    if coordinates is None and "dimension" in sample.description:
        coordinates = sample.arrays["vectors"]
    return None if coordinates is None else coordinates.shape[1]


def _datasets(table: Table, evidence: Evidence) -> None:
    rows = [
        {key: sample.description[key] for key in ("size", "kernel", "default_scale")}
        | {"dataset": name, "held_out": len(sample.arrays.get("held_out_rows", []))}
        | {"source": recipe.get("generator") or recipe.get("bundled") or "file"}
        | {"dimension": _dimension(sample)}
        for name, sample in evidence.samples.items()
        for recipe in [sample.description["recipe"]]
    ]
    check_table(table, ["dataset"], _with_axes(rows, evidence), evidence.ledger)


def _grid(table: Table, evidence: Evidence) -> None:
    rows = (
        {key: cell[key] for key in _COPIED}
        | {"selected": len(cell["indices"]), "effective_count": np.exp(cell["entropy"])}
        for cell in _cells(evidence)
    )
    check_table(table, _PLACE, _with_axes(rows, evidence), evidence.ledger)


def _chosen_rows(table: Table, evidence: Evidence) -> None:
    rows = (
        {key: cell[key] for key in _PLACE}
        | {"row": int(evidence.samples[name].arrays["rows"][index]), "weight": weight}
        for name, cells in evidence.cells.items()
        for cell in cells
        for index, weight in zip(cell["indices"], cell["weights"], strict=True)
    )
    check_table(table, [*_PLACE, "row"], _with_axes(rows, evidence), evidence.ledger)


def _summary(table: Table, evidence: Evidence) -> None:
    rows = []
    for setting, cells in grouped(_cells(evidence), *_SETTING).items():
        divergences = [cell["divergence"] for cell in cells]
        rows.append(
            dict(zip(_SETTING, setting, strict=True))
            | {"seeds": len(cells), "effective_count": fmean(np.exp(cell["entropy"]) for cell in cells)}
            | {"divergence": Near(fmean(divergences), 0, 1e-9 * max(map(abs, divergences)))}
        )
    check_table(table, _PLACE[:-1], _with_axes(rows, evidence), evidence.ledger)


CHECKS: Checks = {"datasets": _datasets, "grid": _grid, "grid_rows": _chosen_rows, "grid_summary": _summary}
