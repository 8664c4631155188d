"""The tables of data sets in shards, which follow from their stored selections alone."""

from bisect import bisect_right
from itertools import accumulate
from math import exp

from kentropy.audit.cells import check_table
from kentropy.audit.evidence import Checks, Evidence
from kentropy.audit.folder import Table

_PLACE = ("dataset", "method", "grid_scale", "n", "seed")
_SCORES = ("entropy", "redundancy", "cross_entropy", "divergence_estimate", "divergence_error")


def _shards(table: Table, evidence: Evidence) -> None:
    rows = (
        {"dataset": each.description["name"], **shard} for each in evidence.sharded for shard in each.shards
    )
    check_table(table, ["dataset", "file"], rows, evidence.ledger)


def _grid(table: Table, evidence: Evidence) -> None:
    rows = (
        {key: cell[key] for key in (*_PLACE, "scale_unit", "scale", *_SCORES)}
        | {"selected": len(cell["indices"]), "effective_count": exp(cell["entropy"])}
        | {"kernel": each.description["kernel"]}
        for each in evidence.sharded
        for cell in each.cells
    )
    check_table(table, _PLACE, rows, evidence.ledger)


def _chosen_rows(table: Table, evidence: Evidence) -> None:
    rows = []
    for _, shards, cells in evidence.sharded:
        starts = [0, *accumulate(shard["rows"] for shard in shards)]
        for cell in cells:
            for row, weight in zip(cell["indices"], cell["weights"], strict=True):
                at = bisect_right(starts, row) - 1
                origin = {
                    "row": row,
                    "weight": weight,
                    "file": shards[at]["file"],
                    "file_row": row - starts[at],
                }
                rows.append({key: cell[key] for key in _PLACE} | origin)
    check_table(table, [*_PLACE, "row"], rows, evidence.ledger)


CHECKS: Checks = {"shards": _shards, "sharded_grid": _grid, "sharded_rows": _chosen_rows}
