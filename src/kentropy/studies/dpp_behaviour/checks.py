"""What the audit recomputes of this study's tables."""

import math
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np

from kentropy.audit.cells import Near
from kentropy.audit.evidence import Checks, Evidence, check_each, check_witnessed
from kentropy.audit.folder import Row, Table
from kentropy.audit.scores import Data


def _dpp_volume(row: Row) -> dict[str, Any]:
    a, b, c, d = (float(row[key]) for key in ("first_x", "first_y", "second_x", "second_y"))
    square, least = (a * d - b * c) ** 2, (1.5 * 0.3 - 0.2 * 1.4) ** 2
    return {"determinant": square, "squared_area": square, "ratio": square / least}


def _dpp_marginal(row: Row) -> dict[str, Any]:
    """Under a diagonal L the items are independent, with odds L_ii."""
    return {"probability": float(row["diagonal"]) / (1 + float(row["diagonal"]))}


def _dpp_identities(table: Table, evidence: Evidence) -> None:
    """What the library gave, against squared volumes of every subset of the six feature vectors."""
    features = np.random.default_rng(0).standard_normal((6, 6))
    subsets = [list(subset) for size in range(7) for subset in combinations(range(6), size)]
    volumes = np.array([np.prod(np.linalg.svd(features[rows])[1]) ** 2 if rows else 1 for rows in subsets])

    def chance(*items: int, size: int | None = None) -> float:
        allowed = np.array([size in (None, len(rows)) for rows in subsets])
        return volumes @ (allowed & [{*items} <= {*rows} for rows in subsets]) / (volumes @ allowed)

    together = np.reshape([chance(*pair) for pair in product(range(6), repeat=2)], (6, 6))
    marginal = np.eye(6) - np.linalg.inv(np.eye(6) + features @ features.T)
    right = {
        "probability": volumes / volumes.sum(),
        **dict.fromkeys(("marginal kernel", "quality"), marginal),
        "single": together.diagonal(),
        "pair": np.triu(together, 1),
        "size": together.trace(),
        "sampler, in standard errors": together,
        "scaled": np.array([chance(item, size=3) for item in range(6)]),
    }

    def error(name: str, witness: dict[str, Any]) -> Near:
        unit = np.sqrt(together * (1 - together) / 2000) if name.startswith("sampler") else 1
        return Near(np.max(np.abs(witness["found"] - right[name]) / unit), 1e-9, 1e-13)

    check_witnessed(error, table, evidence, "identity", "error")


def _dpp_kernel(table: Table, evidence: Evidence) -> None:
    points = [(float(row["x"]), float(row["y"])) for row in evidence.folder.table("dpp_points").rows]
    scale = evidence.parameters("dpp_behaviour")["scale"]

    def formula(row: Row) -> dict[str, Any]:
        distance = math.dist(points[int(row["row"])], points[int(row["column"])])
        return {"value": math.exp(-((distance / scale) ** 2) / 2)}

    check_each(formula, "row column", table, evidence)


def _dpp_sizes(table: Table, evidence: Evidence) -> None:
    """Each eigenvector of L is kept with probability λ / (1 + λ)."""
    square = Data([[row["x"], row["y"]] for row in evidence.folder.table("dpp_picks").rows], 2)
    if not evidence.prover.can_score(square, len(square) * (1 + len(square) // 200)):
        return
    scale = evidence.parameters("dpp_behaviour")["scale"]
    values = np.linalg.eigvalsh(np.exp(-square.exponents(square.distances(np.arange(len(square))), scale)))
    kept, chances = values / (1 + values), np.ones(1)
    for chance in kept:
        chances = np.convolve(chances, [1 - chance, chance])
    check_each(
        lambda row: {"exact": Near(chances[int(row["size"])], 1e-9, 1e-10), "trace": kept.sum()},
        "size",
        table,
        evidence,
    )


CHECKS: Checks = {
    "dpp_volume": partial(check_each, _dpp_volume, "first_x first_y second_x second_y"),
    "dpp_marginal": partial(check_each, _dpp_marginal, "item diagonal"),
    "dpp_identities": _dpp_identities,
    "dpp_kernel": _dpp_kernel,
    "dpp_sizes": _dpp_sizes,
}
