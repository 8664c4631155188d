"""The probes' errors and D_K under the summary kernel, from each run's rows and weights."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from kentropy.audit.cells import Near, accept_settings, check_row, check_table, grouped
from kentropy.audit.evidence import Checks, Evidence, divergence_of
from kentropy.audit.folder import Table
from kentropy.audit.scores import Choice, Data
from kentropy.audit.summary_kernel import DEFAULT_SCALE, summary_coordinates, summary_distances
from kentropy.datasets.bundled import load_bundled
from kentropy.runtime.arrays import Floats

_FAMILIES = "means", "squares", "products", "shares", "boxes", "waves", "model"


def _probes(points: Floats) -> Iterator[tuple[str, Floats]]:
    """Each family as (rows, probes), centred and in standard deviations."""
    (count, width), random = points.shape, np.random.default_rng(0)
    first = random.integers(width, size=64)
    second = (first + random.integers(1, width, size=64)) % width
    directions, phases = random.normal(size=(64, width)), random.uniform(0, 2 * np.pi, 64)
    upper, lower = random.choice(count, (2, 64), p=np.full(count, 1 / count))
    below = points[:, first] <= points[upper, first]
    families = (
        points,
        points**2,
        points[:, first] * points[:, second],
        below,
        below & (points[:, second] >= points[lower, second]),
        np.cos(1.5 * points @ directions.T / np.sqrt(width) + phases),
    )
    for name, values in zip(_FAMILIES, families, strict=False):
        values = values[:, values.var(axis=0) > 1e-12]
        yield name, (values - values.mean(axis=0)) / values.std(axis=0)
    yield "model", _predictions(points)


def _predictions(points: Floats) -> Floats:
    from sklearn.ensemble import GradientBoostingRegressor

    target = max(range(points.shape[1]), key=lambda column: len(set(points[:, column])))
    inputs, random = np.delete(points, target, axis=1), np.random.default_rng(0)
    model = GradientBoostingRegressor(n_estimators=40, max_features="sqrt", max_depth=4, random_state=0)
    model.fit(inputs, points[:, target])
    values = np.empty((len(points), 16))
    for probe, row in enumerate(random.integers(len(points), size=16)):
        changed, fixed = inputs.copy(), random.permutation(inputs.shape[1]) < inputs.shape[1] // 2
        changed[:, fixed] = inputs[row, fixed]
        values[:, probe] = model.predict(changed)
    return (values - values.mean(axis=0)) / np.sqrt(values.var(axis=0).mean())


def _runs(table: Table, evidence: Evidence) -> None:
    @cache
    def opened(name: str) -> tuple[Data, dict[str, Floats]] | None:
        own = name.removeprefix("file:")
        points = load_bundled(name)[0] if own == name else evidence.samples[own].arrays["points"]
        points = points[
            np.random.default_rng(0).permutation(len(points))[: evidence.parameters("fidelity")["most_rows"]]
        ]
        points = points[:, points.min(axis=0) < points.max(axis=0)]
        points = (points - points.mean(axis=0)) / points.std(axis=0)
        data = Data(summary_coordinates(points), metric=summary_distances)
        return (data, dict(_probes(points))) if evidence.prover.can_score(data, len(data)) else None

    for position, row in enumerate(table.rows):
        if found := opened(row["table"]):
            rows, weights = np.array(row["rows"].split(), int), np.array(row["weights"].split(), float)
            # The waves are computed in single precision.
            expected: dict[str, Any] = {
                name: Near(np.sqrt(int(row["n"]) * np.mean((weights @ values[rows]) ** 2)), 1e-6, 1e-5)
                for name, values in found[1].items()
            }
            expected["divergence"] = divergence_of(Choice(found[0], rows, weights, DEFAULT_SCALE))
            check_row(table, position, expected, evidence.ledger)
    accept_settings(table, "table", "method", "n", "seed", "rows", "weights")


def _summary(table: Table, evidence: Evidence) -> None:
    rows = []
    for (method, n), runs in grouped(evidence.folder.table("fidelity").rows, "method", "n").items():
        logs = np.log([[max(float(run[name] or "nan"), 1e-3) for name in _FAMILIES] for run in runs])
        means = np.exp([*np.nanmean(logs, axis=0), np.nanmean(logs, axis=1).mean()])
        rows.append({"method": method, "n": int(n)} | dict(zip([*_FAMILIES, "all"], means, strict=True)))
    check_table(table, ["method", "n"], rows, evidence.ledger)


CHECKS: Checks = {"fidelity": _runs, "fidelity_summary": _summary}
