"""Each row of the comparison, from the selection that it holds."""

import math
from functools import cache
from typing import Any

import numpy as np

from kentropy.audit.cells import Near, accept_settings, check_row, grouped
from kentropy.audit.evidence import Evidence, divergence_of
from kentropy.audit.folder import Row, Table, row_label
from kentropy.audit.judges import accuracy, read_selection, unlike
from kentropy.audit.samples import AuditedSample
from kentropy.audit.scores import Choice, Data, equal, log_typicality
from kentropy.audit.selections import kkt_problems, shape_problems
from kentropy.progress import track
from kentropy.runtime.arrays import Indices


class _Compared:
    """A sample and its held-out rows, each cut at random to `most_rows`."""

    def __init__(self, sample: AuditedSample, data: Data, most_rows: int) -> None:
        def cut(total: int) -> Indices:
            return np.sort(np.random.default_rng(0).permutation(total)[:most_rows])

        arrays, kept = sample.arrays, cut(len(data))
        self.data, self.is_whole = data.take(kept), len(kept) == len(data)
        self.default_scale = sample.description["default_scale"]
        self.held_out, self.labels, self.held_out_labels = None, None, None
        if "points" in arrays and "held_out" in arrays:
            spare = cut(len(arrays["held_out"]))
            self.held_out = Data(arrays["held_out"][spare], data.power)
            if "labels" in arrays:
                self.labels, self.held_out_labels = arrays["labels"][kept], arrays["held_out_labels"][spare]


def check_runs(table: Table, evidence: Evidence) -> None:
    @cache
    def opened(name: str) -> _Compared | None:
        if (data := evidence.samples[name].data) is None:
            return None
        compared = _Compared(evidence.samples[name], data, evidence.parameters("comparison")["max_rows"])
        return compared if evidence.prover.can_score(compared.data, len(compared.data)) else None

    @cache
    def mean_pair(data: Data, scale: float | None) -> float:
        """The mean distance, or with a scale the mean of 1 − K."""
        return sum(unlike(data, data.distances(rows), scale).sum() for rows in data.blocks()) / len(data) ** 2

    @cache
    def measured(compared: _Compared, indices: str, masses: str, scale: float) -> tuple[Any, list[str]]:
        data, (rows, weights) = compared.data, read_selection(indices, masses)
        choice = Choice(data, rows, weights, scale)
        measures = {"rows": len(data)} | _of_rows(choice) | _on_held_out(choice, compared)
        return measures | _of_weights(choice, mean_pair(data, None), mean_pair(data, scale)), kkt_problems(
            choice
        )

    grid = {name: grouped(cells, "grid_scale", "n", "seed") for name, cells in evidence.cells.items()}
    ledger = evidence.ledger

    def check(position: int, row: Row, place: str) -> None:
        cells = grid[row["dataset"]][float(row["grid_scale"]), int(row["n"]), int(row["seed"])]
        check_row(table, position, {"scale": cells[0]["scale"]}, ledger)
        if row["refused"] or (compared := opened(row["dataset"])) is None:
            return
        if problems := _selection_problems(row, compared, cells):
            ledger.record("selections rescored", table.file, place, problems)
            return
        measures, kkt = measured(compared, row["indices"], row["masses"], cells[0]["scale"])
        check_row(table, position, measures, ledger)
        if row["weights"] == "refitted" or row["method"] == "coreset":
            ledger.record("KKT conditions", table.file, place, kkt)

    accept_settings(table, "grid_scale", "n", "seed", "indices", "masses")
    with track(f"Auditing {table.file}", len(table.rows)) as advance:
        for position, row in enumerate(table.rows):
            with ledger.reading(table.file, row_label(position)):
                check(position, row, row_label(position))
            advance(1)


def _selection_problems(row: Row, compared: _Compared, cells: list[dict[str, Any]]) -> list[str]:
    rows, weights = read_selection(row["indices"], row["masses"])
    method = row["method"] if row["weights"] == "own" else "refitted"
    held = {"indices": rows, "weights": weights, "n": int(row["n"]), "method": method}
    problems = list(shape_problems(held, len(compared.data), compared.data))
    for cell in cells if compared.is_whole else ():
        if cell["method"] == method and not (
            cell["indices"] == rows and np.allclose(cell["weights"], weights)
        ):
            problems.append("it does not hold the grid's selection for this cell")
    return problems


def _of_rows(choice: Choice) -> dict[str, Any]:
    within, count = choice.distances[choice.rows], len(choice.rows)
    pairs = within[np.triu_indices(count, 1)]
    return {
        "entropy": -log_typicality(choice.data.exponents(within, choice.scale), equal(count)).mean(),
        "closest_pair": pairs.min() if len(pairs) else None,
        "coverage_radius": choice.distances.min(axis=1).max(),
    }


def _of_weights(choice: Choice, mean_distance: float, mean_unlike: float) -> dict[str, Any]:
    data, rows, weights = choice.data, choice.rows, choice.weights

    def discrepancy(block: Any, mean: float) -> float:
        return 2 * block.mean(axis=0) @ weights - mean - weights @ block[rows] @ weights

    energy = discrepancy(choice.distances, mean_distance) if math.isfinite(mean_distance) else math.nan
    mmd = math.sqrt(max(discrepancy(unlike(data, choice.distances, choice.scale), mean_unlike), 0))
    measures = {
        "divergence": divergence_of(choice),
        "energy_distance": Near(energy, 0, 1e-9 * mean_distance),
        # The root of a difference has half its digits.
        "mmd": Near(mmd, 0, 1e-7 * math.sqrt(mean_unlike)),
    }
    if not data.is_matrix and data.values.shape[1] == 1:
        from scipy.stats import wasserstein_distance

        line = data.values[:, 0]
        measures["wasserstein"] = Near(
            wasserstein_distance(line, line[rows], None, weights), 0, 1e-9 * np.ptp(line)
        )
    return measures


def _on_held_out(choice: Choice, compared: _Compared) -> dict[str, Any]:
    if (held_out := compared.held_out) is None:
        return {}
    data, rows = choice.data, choice.rows
    measures = {
        "held_out_divergence": divergence_of(Choice(data, rows, choice.weights, choice.scale, held_out))
    }
    if compared.labels is not None:
        labels = compared.labels, compared.held_out_labels
        measures["accuracy"] = accuracy(choice, held_out, *labels, compared.default_scale)
    return measures
