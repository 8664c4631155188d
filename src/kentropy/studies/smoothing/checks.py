"""What the audit recomputes of this study's tables."""

import math
from functools import partial
from typing import Any

import numpy as np

from kentropy.audit.cells import Near
from kentropy.audit.essay import ATOMS, POINTS, WEIGHTS
from kentropy.audit.evidence import Checks, Evidence, check_each
from kentropy.audit.folder import Row, Table
from kentropy.audit.scores import Choice, Data, equal


def _smoothed_likelihood(table: Table, evidence: Evidence) -> None:
    from scipy.special import logsumexp

    def likelihood(regime: str, width: float) -> float:
        atoms, weights = POINTS[ATOMS], WEIGHTS
        if regime == "every row kept":
            atoms, weights = POINTS, equal(len(POINTS))
        widths = np.array([width, 0.2, 0.2, 0.2] if regime == "per atom" else [width])
        logs = (
            np.log(weights / widths / math.sqrt(2 * math.pi)) - ((POINTS[:, None] - atoms) / widths) ** 2 / 2
        )
        return float(logsumexp(logs, axis=1).mean())

    def formula(row: Row) -> dict[str, Any]:
        widths = float(row["bandwidth"]) * np.exp([-1e-4, 0, 1e-4])
        below, value, above = (likelihood(row["regime"], width) for width in widths)
        return {"log_likelihood": value, "slope": Near((above - below) / 2e-4, 1e-8, 1e-8)}

    check_each(formula, "bandwidth", table, evidence)


def _smoothed_entropy(row: Row) -> dict[str, Any]:
    """The differential entropy is a sum over the bumps of a mean under each, here in units of the width."""
    width, offsets = float(row["bandwidth"]), np.linspace(-12, 12, 1201)
    bump = np.exp(-(offsets**2) / 2) / math.sqrt(2 * math.pi)
    apart = (POINTS[ATOMS, None] - POINTS[ATOMS])[:, None, :] / width + offsets[:, None]
    log_density = np.log(np.exp(-(apart**2) / 2) @ WEIGHTS / math.sqrt(2 * math.pi) / width)
    differential = float(-WEIGHTS @ log_density @ bump * 0.02)
    excess = differential - math.log(2 * math.pi * math.e * width**2) / 2
    entropy = Choice(Data(POINTS, 2), ATOMS, WEIGHTS, math.sqrt(2) * width).entropy
    values = {"differential_entropy": differential, "less_one_bump": excess, "entropy": entropy}
    values |= {"difference": abs(differential - entropy), "difference_less_one_bump": abs(excess - entropy)}
    return {name: Near(value, 1e-9, 1e-9) for name, value in values.items()}


def _overlap(row: Row) -> dict[str, Any]:
    similarity = math.exp(-((float(row["distance"]) / float(row["bandwidth"])) ** 2) / 4)
    rounding = Near(0.0, 0, 1e-12)
    return {"overlap": similarity, "similarity": similarity, "error": rounding, "log_peak_error": rounding}


CHECKS: Checks = {
    "smoothing_likelihood": _smoothed_likelihood,
    "smoothing_entropy": partial(check_each, _smoothed_entropy, "bandwidth"),
    "smoothing_overlap": partial(check_each, _overlap, "bandwidth distance"),
}
