"""What the audit recomputes of this study's tables."""

import math
from functools import partial
from typing import Any

import numpy as np

from kentropy.audit.cells import Near
from kentropy.audit.evidence import Checks, Evidence, check_each
from kentropy.audit.folder import Row, Table
from kentropy.audit.scores import Data


def _dpp_volume(row: Row) -> dict[str, Any]:
    a, b, c, d = (float(row[key]) for key in ("first_x", "first_y", "second_x", "second_y"))
    return {"determinant": (a * d - b * c) ** 2, "squared_area": (a * d - b * c) ** 2}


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
    "dpp_kernel": _dpp_kernel,
    "dpp_sizes": _dpp_sizes,
}
