"""Tables that summarise runs which store no selections. The runs themselves are mostly taken as given."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

import numpy as np

from kentropy.audit.cells import Near, check_row, check_table, grouped, number
from kentropy.audit.folder import Row, Table
from kentropy.audit.scores import Data
from kentropy.audit.studies.evidence import Checks, Evidence, interval

_MATCHED = 1e-7
_TOKEN_POINTS = 9


def _shortfall(table: Table, evidence: Evidence) -> None:
    """The smallest problems go first, since brute force may run out of its allowance."""
    subsamples: dict[tuple[str, str], Data] = {}
    for position, row in sorted(enumerate(table.rows), key=lambda item: int(item[1]["n"])):
        exact, score = number(row["exact_score"]), number(row["score"])
        relative = 0.0 if score == exact else np.float64(score - exact) / abs(exact)
        expected: dict[str, Any] = {"shortfall": score - exact, "relative_shortfall": relative}
        # The problems on the line are drawn by the study, and are beyond brute force.
        sample = None if row["job"] == "line" else evidence.samples.get(row["dataset"])
        if sample is not None:
            expected["scale"] = scale = float(row["grid_scale"]) * sample.description["default_scale"]
        if sample is not None and sample.data is not None and row["exhaustive"] == "True":
            if (key := (row["dataset"], row["rows"])) not in subsamples:
                order = np.random.default_rng(0).permutation(len(sample.data))
                subsamples[key] = sample.data.take(np.sort(order[: int(row["rows"])]))
            data, n = subsamples[key], int(row["n"])
            best = evidence.prover.best(data, row["job"], n, scale) if n < len(data.distinct) else None
            if best is not None and row["job"] == "diverse":
                expected["exact_score"] = Near(best, 1e-8)
            elif best is not None:
                expected["exact_score"] = Near(best - data.entropy(scale), 0, 1e-8 * abs(best) + 1e-13)
        check_row(table, position, expected, evidence.ledger)


def _shortfall_summary(table: Table, evidence: Evidence) -> None:
    keys, rows = ("job", "method", "grid_scale", "n"), []
    proved = [row for row in evidence.folder.table("shortfall").rows if row["exhaustive"] == "True"]
    for key, runs in grouped(proved, *keys).items():
        values = [float(run["relative_shortfall"]) for run in runs if run["relative_shortfall"]]
        rows.append(
            dict(zip(keys, key, strict=True))
            | {"runs": len(runs), "matched": sum(value <= _MATCHED for value in values)}
            | {"mean_relative_shortfall": Near(interval(values)[0], 1e-9, 1e-15)}
            | {"worst_relative_shortfall": max(values, default=None)}
        )
    check_table(table, keys, rows, evidence.ledger)


def _digits_summary(table: Table, evidence: Evidence) -> None:
    scores = ("likelihood_auroc", "typicality_auroc", "too_likely", "too_unlikely")
    groups = grouped(evidence.folder.table("typical_digits").rows, "model", "inputs")
    rows = (
        {"model": model, "inputs": inputs}
        | {name: fmean(float(run[name]) for run in runs) for name in scores}
        for (model, inputs), runs in groups.items()
    )
    check_table(table, ("model", "inputs"), rows, evidence.ledger)


def _learning_points(rows: list[Row]) -> Iterator[dict[str, Any]]:
    """Each run's F1, and its gain over random choice, at the costs that all runs cover."""
    runs = grouped(sorted(rows, key=lambda row: int(row["round"])), "strategy", "seed")
    for cost, count in (("documents", len({row["round"] for row in rows})), ("tokens", _TOKEN_POINTS)):
        spent = {key: [float(row[cost]) for row in run] for key, run in runs.items()}
        lowest, highest = max(map(min, spent.values())), min(map(max, spent.values()))
        if highest <= lowest:
            continue
        costs = np.unique(np.linspace(lowest, highest, count).round())
        f1: dict[Any, Any] = {
            key: np.interp(costs, spent[key], [float(row["f1"]) for row in run]) for key, run in runs.items()
        }
        for strategy, seed in runs:
            for at, labelled in enumerate(costs):
                own = f1[strategy, seed][at]
                place = {"cost": cost, "strategy": strategy, "seed": seed, "labelled": int(labelled)}
                yield place | {"f1": own, "gain": own - f1["random", seed][at], "first": at == 0}


def _check_intervals(table: Table, points: list[Any], keys: tuple[str, ...], evidence: Evidence) -> None:
    rows = []
    for key, group in grouped(points, *keys).items():
        rows.append(dict(zip(keys, key, strict=True)) | {"seeds": len(group)})
        for name in ("f1", "gain"):
            for suffix, value in zip(
                ("", "_low", "_high"), interval([each[name] for each in group]), strict=True
            ):
                rows[-1][name + suffix] = Near(value, 1e-9, 1e-12)
    check_table(table, keys, rows, evidence.ledger)


def _learning_curves(table: Table, evidence: Evidence) -> None:
    points = list(_learning_points(evidence.folder.table("active_learning_runs").rows))
    _check_intervals(table, points, ("cost", "strategy", "labelled"), evidence)


def _learning_gains(table: Table, evidence: Evidence) -> None:
    points = _learning_points(evidence.folder.table("active_learning_runs").rows)
    curves = grouped((point for point in points if not point["first"]), "cost", "strategy", "seed").values()
    means = [
        curve[0] | {name: fmean(point[name] for point in curve) for name in ("f1", "gain")}
        for curve in curves
    ]
    _check_intervals(table, means, ("cost", "strategy"), evidence)


CHECKS: Checks = {
    "shortfall": _shortfall,
    "shortfall_summary": _shortfall_summary,
    "typical_digits_summary": _digits_summary,
    "active_learning_curves": _learning_curves,
    "active_learning": _learning_gains,
}
