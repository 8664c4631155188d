"""What the audit recomputes of this study's tables."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

import numpy as np

from kentropy.audit.cells import Near, check_table, grouped
from kentropy.audit.evidence import Checks, Evidence, interval
from kentropy.audit.folder import Row, Table

_TOKEN_POINTS = 9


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
    "active_learning_curves": _learning_curves,
    "active_learning": _learning_gains,
}
