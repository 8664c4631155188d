"""The comparison: its rows for the grid's stored selections, and all three of its summaries."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from kentropy.audit.cells import Near, check_row, check_table, grouped, number
from kentropy.audit.folder import Table
from kentropy.audit.optima import fit_supports
from kentropy.audit.samples import Sample
from kentropy.audit.scores import Choice, Data, euclidean
from kentropy.audit.studies.evidence import Checks, Evidence, divergence_of, interval
from kentropy.studies.comparison.measures import CELL, MEASURES, OURS

_ENTRY = ("measure", "method", "weights")
_RIDGE, _TIED = 0.1, 1e-6


def _runs(table: Table, evidence: Evidence) -> None:
    """Methods outside the grid, and samples that the study cut down, leave no selection to recompute from."""
    stored: dict[tuple[Any, ...], Any] = {
        (name, cell["method"], f"{cell['grid_scale']:.12g}", cell["n"], cell["seed"]): cell
        for name, cells in evidence.cells.items()
        for cell in cells
    }

    @cache
    def mean_pair(data: Data, scale: float | None) -> float:
        """The mean distance, or with a scale the mean of 1 − K."""
        return (
            sum(_unlike(data, data.distances(rows), scale).sum() for rows in data.blocks()) / len(data) ** 2
        )

    @cache
    def held_out(name: str) -> Data | None:
        arrays, power = evidence.samples[name].arrays, evidence.samples[name].description["power"]
        whole = "points" in arrays and 0 < len(arrays.get("held_out", [])) <= most_rows
        return Data(arrays["held_out"], power) if whole else None

    most_rows = evidence.parameters("comparison")["max_rows"] if stored else 0
    for position, row in enumerate(table.rows):
        place = {key: int(row[key]) for key in ("n", "seed")}
        cell = stored.get(
            (row["dataset"], row["method"], f"{float(row['grid_scale']):.12g}", *place.values())
        )
        if cell is None:
            continue
        sample = evidence.samples[row["dataset"]]
        if (
            (data := sample.data) is None
            or len(data) > most_rows
            or not evidence.prover.can_score(data, len(data))
        ):
            continue
        even = Choice(data, cell["indices"], None, cell["scale"])
        expected = {key: cell[key] for key in ("grid_scale", "scale", "n", "seed")} | {"rows": len(data)}
        expected |= _of_rows(even)
        if row["weights"] == "own":
            choice = Choice(data, cell["indices"], cell["weights"], cell["scale"])
            expected |= _of_weights(choice, mean_pair(data, None), mean_pair(data, choice.scale))
            expected |= _on_held_out(choice, sample, held_out(row["dataset"]))
        else:
            expected |= _refitted(even)
        check_row(table, position, expected, evidence.ledger)


def _unlike(data: Data, distances: Any, scale: float | None) -> Any:
    return distances if scale is None else -np.expm1(-data.exponents(distances, scale))


def _of_rows(even: Choice) -> dict[str, Any]:
    pairs = even.distances[even.rows][np.triu_indices(len(even.rows), 1)]
    return {
        "entropy": even.entropy,
        "closest_pair": pairs.min() if len(pairs) else None,
        "coverage_radius": even.distances.min(axis=1).max(),
    }


def _of_weights(choice: Choice, mean_distance: float, mean_unlike: float) -> dict[str, Any]:
    data, rows, weights = choice.data, choice.rows, choice.weights

    def discrepancy(block: Any, mean: float) -> float:
        return 2 * block.mean(axis=0) @ weights - mean - weights @ block[rows] @ weights

    energy = discrepancy(choice.distances, mean_distance) if math.isfinite(mean_distance) else math.nan
    mmd = math.sqrt(max(discrepancy(_unlike(data, choice.distances, choice.scale), mean_unlike), 0))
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


def _on_held_out(choice: Choice, sample: Sample, held_out: Data | None) -> dict[str, Any]:
    if held_out is None:
        return {}
    data, rows = choice.data, choice.rows
    measures = {
        "held_out_divergence": divergence_of(Choice(data, rows, choice.weights, choice.scale, held_out))
    }
    if "held_out_labels" in sample.arrays:
        # Weighted kernel ridge classification, at the default scale.
        scale, labels = sample.description["default_scale"], sample.arrays["labels"][rows]
        classes, masses = np.unique(labels), len(rows) * choice.weights[:, None]
        within = np.exp(-data.exponents(choice.distances[rows], scale))
        fitted = np.linalg.solve(
            masses * within + _RIDGE * np.eye(len(rows)), masses * (labels[:, None] == classes)
        )
        votes = np.exp(-data.exponents(euclidean(held_out.values, data.values[rows]), scale)) @ fitted
        tied = (
            votes
            >= votes.max(axis=1, keepdims=True) - 1e-9 * np.abs(votes).max(axis=1, keepdims=True) - 1e-300
        )
        accuracy = np.mean(classes[votes.argmax(axis=1)] == sample.arrays["held_out_labels"])
        measures["accuracy"] = Near(accuracy, 1e-9, np.mean(tied.sum(axis=1) > 1))
    return measures


def _refitted(even: Choice) -> dict[str, Any]:
    """The refitted weights are not stored, but the D_K that they reach can be found again."""
    exponents = even.data.exponents(even.distances, even.scale).T
    value = float(fit_supports(exponents[None], even.rows[None])[0])
    if math.isnan(value):
        return {}
    return {"divergence": Near(value - even.data.entropy(even.scale), 0, 1e-7 * abs(value) + 1e-13)}


def _contests(evidence: Evidence) -> Iterator[dict[str, Any]]:
    """For each cell, measure and entrant, the mean over seeds and our lead on the same seeds."""
    for cell, rows in grouped(evidence.folder.table("comparison").rows, *CELL).items():
        entrants = grouped(rows, "method", "weights")
        for name, measure in MEASURES.items():
            ours = {row["seed"]: number(row[name]) for row in entrants.get((measure.ours, "own"), [])}
            for (method, weights), runs in entrants.items():
                pairs = [(ours.get(row["seed"], math.nan), float(row[name])) for row in runs if row[name]]
                if pairs and (measure.weighted or weights == "own"):
                    leads = [0.0 if a == b else measure.sign * (a - b) for a, b in pairs]
                    figures = *interval([value for _, value in pairs]), *interval(leads)
                    entry = dict(zip((*CELL, *_ENTRY), (*cell, name, method, weights), strict=True))
                    entry |= zip(
                        ("mean", "low", "high", "lead", "lead_low", "lead_high"), figures, strict=True
                    )
                    yield entry | {
                        "seeds": len(pairs),
                        "outcome": "" if method == measure.ours else _outcome(entry),
                    }


def _outcome(entry: dict[str, Any]) -> str:
    margin = (_TIED * abs(entry["mean"]) if math.isfinite(entry["mean"]) else 0.0) + 1e-14
    if entry["lead_low"] > margin or entry["lead_high"] < -margin:
        return "clear win" if entry["lead"] > 0 else "clear loss"
    if abs(entry["lead"]) > margin:
        return "win" if entry["lead"] > 0 else "loss"
    return "" if math.isnan(entry["lead"]) else "tie"


def _against_baselines(evidence: Evidence) -> list[dict[str, Any]]:
    return [entry for entry in _contests(evidence) if entry["outcome"] and entry["method"] not in OURS]


def _intervals(table: Table, evidence: Evidence) -> None:
    def to_six_digits(entry: dict[str, Any]) -> dict[str, Any]:
        noise = 1e-12 * max(
            (abs(entry[key]) for key in ("mean", "lead") if math.isfinite(entry[key])), default=0
        )
        return {key: Near(v, 6e-6, noise + 1e-15) if isinstance(v, float) else v for key, v in entry.items()}

    rows = (
        to_six_digits(entry) | {"grid_scale": float(entry["grid_scale"])} for entry in _contests(evidence)
    )
    check_table(table, (*CELL, *_ENTRY), rows, evidence.ledger)


def _summary(table: Table, evidence: Evidence) -> None:
    rows = []
    for key, entries in grouped(_against_baselines(evidence), *_ENTRY).items():
        count = Counter(entry["outcome"] for entry in entries)
        rows.append(
            dict(zip(_ENTRY, key, strict=True))
            | {"ours": MEASURES[key[0]].ours, "cells": len(entries), "ties": count["tie"]}
            | {"wins": count["win"] + count["clear win"], "losses": count["loss"] + count["clear loss"]}
            | {"clear_wins": count["clear win"], "clear_losses": count["clear loss"]}
        )
    check_table(table, _ENTRY, rows, evidence.ledger)


def _losses(table: Table, evidence: Evidence) -> None:
    def tally(entries: list[dict[str, Any]], key: str) -> str:
        counts = sorted(
            Counter(entry[key] for entry in entries).items(), key=lambda item: (-item[1], item[0])
        )
        return ", ".join(f"{name} ({count})" for name, count in counts)

    rows = []
    for (name,), entries in grouped(_against_baselines(evidence), "measure").items():
        cells = grouped(entries, *CELL).values()
        strongest = [sorted(cell, key=lambda entry: entry["lead"]) for cell in cells]
        lost = [cell for cell in strongest if cell[0]["outcome"].endswith("loss")]
        row = {"measure": name, "ours": MEASURES[name].ours, "cells": len(cells), "lost": len(lost)}
        row["clearly_lost"] = sum(any(entry["outcome"] == "clear loss" for entry in cell) for cell in cells)
        row["lost_on"] = tally([cell[0] for cell in lost], "dataset")
        # Where two baselines lead by the same amount, rounding decides which one is named.
        if any(
            len(cell) > 1
            and math.isclose(cell[0]["lead"], cell[1]["lead"], rel_tol=1e-9)
            and cell[0]["method"] != cell[1]["method"]
            for cell in lost
        ):
            evidence.ledger.skip(table.file, "lost_to, where baselines tie for the lead", name)
        else:
            row["lost_to"] = tally([cell[0] for cell in lost], "method")
        rows.append(row)
    check_table(table, ["measure"], rows, evidence.ledger)


CHECKS: Checks = {
    "comparison": _runs,
    "comparison_intervals": _intervals,
    "comparison_summary": _summary,
    "comparison_losses": _losses,
}
