"""Each row of the comparison, from the selection that it holds."""

import math
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from kentropy.audit import first_comparison
from kentropy.audit.cells import Near, accept_settings, check_row, grouped
from kentropy.audit.evidence import Checks, Evidence, divergence_of
from kentropy.audit.folder import Row, Table, row_label
from kentropy.audit.judges import accuracy, read_selection, unlike
from kentropy.audit.samples import AuditedSample
from kentropy.audit.scores import Choice, Data, equal, log_typicality
from kentropy.audit.selections import shape_problems
from kentropy.progress import track
from kentropy.runtime.arrays import Floats
from kentropy.studies.comparison import summary_checks
from kentropy.studies.comparison.splitting import split_rows


class _Compared:
    """The rows that methods chose from, and the held-out ones if the folder has their coordinates."""

    def __init__(self, sample: AuditedSample, data: Data, most_rows: int) -> None:
        arrays, self.scale = sample.arrays, sample.description["default_scale"]
        spare = len(arrays.get("held_out_rows", ()))
        self.kept, tested = split_rows(len(data), spare, most_rows)
        self.data, self.held_out, self.labels = data.take(self.kept), None, None
        if "points" in arrays:
            self.held_out = Data(arrays["held_out" if spare else "points"][tested], data.power)
            if "labels" in arrays and sample.description["recipe"].get("generator") != "mixture":
                truth = arrays["held_out_labels" if spare else "labels"][tested]
                self.labels = arrays["labels"][self.kept], truth
            among = [self.held_out.distances(rows) for rows in self.held_out.blocks()]
            self.mean_distance = sum(block.sum() for block in among) / len(tested) ** 2
            self.mean_unlike = (
                sum(unlike(data, block, self.scale).sum() for block in among) / len(tested) ** 2
            )

    def measures(self, rows: Any, weights: Floats) -> dict[str, Any]:
        within = self.data.distances(rows)[rows]
        pairs = within[np.triu_indices(len(rows), 1)]
        entropy = -log_typicality(self.data.exponents(within, self.scale), equal(len(rows))).mean()
        found = {"effective_count": math.exp(entropy), "closest_pair": pairs.min() if len(pairs) else None}
        return found | (
            {} if self.held_out is None else self._on_held_out(self.held_out, rows, weights, within)
        )

    def _on_held_out(self, held_out: Data, rows: Any, weights: Floats, within: Floats) -> dict[str, Any]:
        data, atoms = self.data, self.data.values[rows]
        across, choice = cdist(held_out.values, atoms), Choice(data, rows, weights, self.scale, held_out)
        energy = 2 * across.mean(axis=0) @ weights - self.mean_distance - weights @ within @ weights
        across_unlike, within_unlike = (unlike(data, block, self.scale) for block in (across, within))
        square = (
            2 * across_unlike.mean(axis=0) @ weights - self.mean_unlike - weights @ within_unlike @ weights
        )
        found = {
            "energy_distance": Near(energy, 0, 1e-9 * self.mean_distance),
            # The root of a difference has half its digits.
            "mmd": Near(math.sqrt(max(square, 0)), 0, 1e-7 * math.sqrt(self.mean_unlike)),
            "held_out_divergence": divergence_of(choice),
            "quantisation": across.min(axis=1).mean(),
            "coverage_radius": across.min(axis=1).max(),
            "accuracy": None if self.labels is None else accuracy(choice, held_out, *self.labels, self.scale),
            "wasserstein": None,
        }
        if atoms.shape[1] == 1:
            line = np.append(held_out.values, atoms)
            order, excess = np.argsort(line), np.append(equal(len(held_out)), -weights)
            area = np.abs(excess[order].cumsum()[:-1]) @ np.diff(line[order])
            found["wasserstein"] = Near(area, 0, 1e-9 * np.ptp(line))
        return found


def _runs(table: Table, evidence: Evidence) -> None:
    @cache
    def opened(name: str) -> _Compared | None:
        most_rows = evidence.parameters("comparison")["max_rows"]
        if (data := evidence.samples[name].data) is None:
            return None
        is_small = evidence.prover.can_score(data.take(np.arange(min(most_rows, len(data)))), most_rows)
        return _Compared(evidence.samples[name], data, most_rows) if is_small else None

    @cache
    def measured(compared: _Compared, indices: str, masses: str) -> dict[str, Any]:
        rows, weights = read_selection(indices, masses)
        found = compared.measures(np.searchsorted(compared.kept, rows), np.array(weights))
        return {name: value for name, value in found.items() if name in table.columns}

    grid = {
        name: grouped(cells, "method", "grid_scale", "n", "seed") for name, cells in evidence.cells.items()
    }

    def check(position: int, row: Row, place: str) -> None:
        recipe = evidence.samples[row["dataset"]].description["recipe"]
        origin = {"family": recipe.get("family", recipe["name"]), "draw": recipe.get("draw", 0)}
        check_row(table, position, origin, evidence.ledger)
        if not row["indices"] or (compared := opened(row["dataset"])) is None:
            return
        key = row["method"], float(row["grid_scale"] or "nan"), int(row["n"]), int(row["seed"])
        is_whole = len(compared.kept) == evidence.samples[row["dataset"]].description["size"]
        stored = grid.get(row["dataset"], {}).get(key, []) if is_whole and row["weights"] == "own" else []
        if problems := _selection_problems(row, compared, stored):
            evidence.ledger.record("selections rescored", table.file, place, problems)
            return
        scores = measured(compared, row["indices"], row["masses"])
        check_row(table, position, scores | {"rows": len(compared.kept)}, evidence.ledger)

    accept_settings(
        table, "grid_scale", "n", "seed", "indices", "masses", *summary_checks.swept_columns(table)
    )
    with track(f"Auditing {table.file}", len(table.rows)) as advance:
        for position, row in enumerate(table.rows):
            with evidence.ledger.reading(table.file, row_label(position)):
                check(position, row, row_label(position))
            advance(1)


def _selection_problems(row: Row, compared: _Compared, stored: list[dict[str, Any]]) -> list[str]:
    rows, weights = read_selection(row["indices"], row["masses"])
    if not np.isin(rows, compared.kept).all():
        return ["it holds a row that the methods could not choose"]
    places = np.searchsorted(compared.kept, rows)
    held = {"indices": places.tolist(), "weights": weights, "n": int(row["n"]), "method": "any"}
    problems = list(shape_problems(held, len(compared.kept), compared.data))
    if any(
        cell["indices"] != rows or not np.allclose(cell["weights"], weights)
        for cell in stored
        if "indices" in cell
    ):
        problems.append("it does not hold the grid's selection for this cell")
    if row["weights"] == "cells" and not problems:
        distances = compared.data.distances(places)
        # A row that is as near to two picks may go to either.
        nearest = distances <= distances.min(axis=1, keepdims=True) * (1 + 1e-9)
        least, most = nearest[nearest.sum(axis=1) == 1].sum(axis=0), nearest.sum(axis=0)
        counts = np.round(np.array(weights) * len(distances), 6)
        if not ((least <= counts) & (counts <= most)).all():
            problems.append("its masses are not the shares of the sample that are nearest to its rows")
    return problems


def _in_either_format(name: str, check: Any, table: Table, evidence: Evidence) -> None:
    is_current = "draw" in evidence.folder.table("comparison").columns
    (check if is_current else first_comparison.CHECKS[name])(table, evidence)


CHECKS: Checks = {
    name: partial(_in_either_format, name, check)
    for name, check in (summary_checks.CHECKS | {"comparison": _runs}).items()
}
