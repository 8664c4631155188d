"""The scores at small and large ℓ, on the two fixed inputs and on rows drawn from each sample."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from kentropy.audit.cells import Near, check_row
from kentropy.audit.essay import ESSAY
from kentropy.audit.evidence import Checks, Evidence
from kentropy.audit.folder import Row, Table
from kentropy.audit.scores import Choice, Data, log_typicality
from kentropy.runtime.arrays import Floats


class _Input:
    """Some rows, their distances, and the study's two random weightings of them."""

    def __init__(self, data: Data) -> None:
        self.data, self.distances = data, data.distances(np.arange(len(data)))
        self.median = float(np.median(self.distances[np.triu_indices(len(data), 1)]))
        self.p, self.q = np.random.default_rng(0).dirichlet(np.full(len(data), 3.0), 2)

    def entropy(self, weights: Floats, scale: float) -> float:
        return -float(weights @ log_typicality(self.distances / scale, weights))

    def cross_entropy(self, scale: float) -> float:
        log_p, log_q = (log_typicality(self.distances / scale, each) for each in (self.p, self.q))
        return -float(self.p @ log_q + self.q @ np.expm1(log_p - log_q))


def _check(formula: Callable[[_Input, Row], dict[str, Any]], table: Table, evidence: Evidence) -> None:
    @cache
    def opened(source: str, name: str) -> _Input | None:
        if source == "fixed":
            plane = Data(np.random.default_rng(3).normal(size=(20, 2)))
            return _Input({"twenty on a line": ESSAY, "twenty in a plane": plane}[name])
        rows = np.unique(evidence.samples[name].arrays["points"].astype(float), axis=0)
        order = np.random.default_rng(0).permutation(len(rows))
        data = Data(rows[order[: evidence.parameters("limits")["most_rows"]]])
        return _Input(data) if evidence.prover.can_score(data, 200 * len(data)) else None

    for position, row in enumerate(table.rows):
        if found := opened(row["source"], row["dataset"]):
            check_row(table, position, formula(found, row), evidence.ledger)


def _limits(given: _Input, row: Row) -> dict[str, Any]:
    data, p, q, count = given.data, given.p, given.q, len(given.data)
    scale = float(row["relative_scale"]) * given.median
    atoms = np.arange(0, count, math.ceil(count / 4))
    to_atoms = given.distances[:, atoms]
    weights, nearest = np.bincount(to_atoms.argmin(axis=1)) / count, to_atoms.min(axis=1).mean()
    energy = (
        2 * to_atoms.mean(axis=0) @ weights - given.distances.mean() - weights @ to_atoms[atoms] @ weights
    )
    choice, effective = Choice(data, atoms, weights, scale), math.exp(data.entropy(scale))
    # These are differences, and only as accurate as their terms.
    scaled = Near(scale * choice.divergence, 1e-9, 1e-12 * scale * abs(choice.cross_entropy))
    energy = Near(energy, 1e-9, 1e-13 * given.distances.mean())
    cross_entropy, entropy = given.cross_entropy(scale), given.entropy(p, scale)
    return {
        "relative_scale": float(row["relative_scale"]),
        "rows": count,
        "scaled_divergence": scaled,
        "nearest_atom_distance": nearest,
        "energy_distance": energy,
        "effective_count": effective,
        "effective_share": effective / count,
        "medoid_error": _error(scaled, Near(nearest)),
        "energy_error": _error(scaled, energy),
        "shannon_error": _error(Near(entropy), Near(-p @ np.log(p))),
        "kl_error": _error(Near(cross_entropy - entropy), Near(p @ np.log(p / q))),
    }


def _error(value: Near, limit: Near) -> Near:
    ratio = np.divide(value.value, limit.value)
    return Near(
        abs(ratio - 1), 1e-9, 1e-11 + (value.absolute + abs(ratio) * limit.absolute) / abs(limit.value)
    )


def _tangent(given: _Input, row: Row) -> dict[str, Any]:
    step, scale = float(row["step"]), given.median / 2
    behind, here, ahead = (given.entropy(given.q + t * (given.p - given.q), scale) for t in (-step, 0, step))
    exact, numerical = given.cross_entropy(scale), here + (ahead - behind) / (2 * step)
    # Dividing by the step magnifies rounding.
    slack = 1e-14 / step
    return {
        "step": step,
        "closed_form": exact,
        "numerical": Near(numerical, 0, slack),
        "error": Near(abs(numerical - exact), 0, slack),
    }


CHECKS: Checks = {"limits": partial(_check, _limits), "limits_tangent": partial(_check, _tangent)}
