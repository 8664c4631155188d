"""What the audit recomputes of this study's tables."""

import json
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist
from scipy.stats import norm

from kentropy.audit.cells import Near, check_row
from kentropy.audit.essay import ESSAY, prove
from kentropy.audit.evidence import Checks, Evidence, check_each
from kentropy.audit.folder import Row, Table
from kentropy.audit.scores import Choice, Data
from kentropy.runtime.arrays import Floats
from kentropy.studies.check_inputs import plane
from kentropy.studies.coordinate_maps import MAPS


def _changes(table: Table, evidence: Evidence) -> None:
    """The fixed inputs. A transported kernel's selections are scored in the original coordinates."""
    inputs = {"twenty on a line": ESSAY, "twenty in a plane": Data(plane())}
    for position, row in enumerate(table.rows):
        if row["source"] != "fixed" or not row.get("witness"):
            continue
        data, forward, found = inputs[row["dataset"]], MAPS[row["map"]].forward, json.loads(row["witness"])
        before = _choices(data, found["before"])
        expected: dict[str, Any] = {"kde_change": Near(_kde_change(data.values, forward), 0, 1e-8)}
        for label, moved in (("transported", data), ("fresh", Data(forward(data.values)))):
            after = _choices(moved, found[label])
            expected |= {
                f"{label}_{name}": Near(value, 0, 1e-12) for name, value in _gaps(before, after).items()
            }
        check_row(table, position, expected, evidence.ledger)
        for job, choice in zip(("diverse", "coreset"), before, strict=True):
            prove(table, position, choice, job, 4, evidence)


def _choices(data: Data, pair: list[dict[str, Any]]) -> list[Choice]:
    return [Choice(data, each["rows"], each["weights"], np.median(pdist(data.values)) / 2) for each in pair]


def _gaps(before: list[Choice], after: list[Choice]) -> dict[str, float]:
    old, new = (np.bincount(pair[1].rows, pair[1].weights, len(pair[1].data)) for pair in (before, after))
    return {
        "entropy_change": abs(after[0].entropy - before[0].entropy),
        "divergence_change": abs(after[1].divergence - before[1].divergence),
        "diverse_rows_changed": len({*after[0].rows} ^ {*before[0].rows}) / 2,
        "coreset_rows_changed": len({*after[1].rows} ^ {*before[1].rows}) / 2,
        "weight_moved": np.abs(new - old).sum() / 2,
    }


def _kde_change(rows: Floats, forward: Any) -> float:
    """With the Jacobian from central differences."""
    count, dimension = rows.shape

    def density(points: Floats) -> Floats:
        width = np.sqrt(points.var(axis=0).mean()) * count ** (-1 / (dimension + 4))
        return norm.pdf(points[:, None], points, width).prod(axis=2).mean(axis=1)

    slopes = np.stack([forward(rows + step) - forward(rows - step) for step in 1e-5 * np.eye(dimension)], 1)
    ratios = density(forward(rows)) * np.abs(np.linalg.det(slopes / 2e-5)) / density(rows)
    return float(np.abs(np.log(ratios)).mean() / dimension)


def _entropy_shift(row: Row) -> dict[str, Any]:
    """E log |f′(X)| for X from N(0.5, 1), by the trapezium rule."""
    x = np.linspace(-11.5, 12.5, 241)
    slopes = {"exponential": np.exp(x), "logistic": 0.25 / np.cosh(x / 2) ** 2}
    # The first release called the rescaling "affine".
    slopes |= dict.fromkeys(("rescaling", "affine"), np.full_like(x, 3))
    shift = np.average(np.log(slopes[row["map"]]), weights=np.exp(-((x - 0.5) ** 2) / 2))
    error = float(row["shift"]) - float(row["mean_log_jacobian"])
    return {"shift": shift, "mean_log_jacobian": shift, "error": error}


CHECKS: Checks = {
    "reparameterisation": _changes,
    "reparameterisation_entropy": partial(check_each, _entropy_shift, ""),
}
