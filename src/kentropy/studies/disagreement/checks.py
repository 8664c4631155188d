"""What the audit recomputes of this study's tables."""

import math
from functools import partial
from typing import Any

import numpy as np

from kentropy.audit.cells import Near
from kentropy.audit.evidence import Checks, Evidence, check_each, check_witnessed, named_value
from kentropy.audit.folder import Table


def _disagreement(table: Table, evidence: Evidence) -> None:
    def bits(chances: Any) -> float:
        return -sum(chance * math.log2(chance) for chance in chances if chance)

    def disagreement(members: Any, weights: Any = (0.5, 0.5)) -> float:
        return bits(np.dot(weights, members)) - np.dot(weights, [*map(bits, members)])

    weights = [0.5, 0.25, 0.125, 0.125]
    sparse = np.random.default_rng(0).dirichlet(np.full(15, 0.05), (4, 100)).swapaxes(0, 1)
    sparse[sparse < 1e-3] = 0
    sparse /= sparse.sum(axis=2, keepdims=True)
    scores = np.array([disagreement(token, weights) for token in sparse])

    def on_sparse(case: str, witness: dict[str, Any]) -> Near:
        return Near(
            np.abs(witness["found"] - scores).max() if case == "sparse_error" else scores.max(), 0, 1e-13
        )

    check_witnessed(on_sparse, table, evidence, "case")
    values = {
        "agreeing_highest": Near(max(disagreement([token[0]] * 4, weights) for token in sparse), 0, 1e-14),
        "nearly_equal_lowest": Near(min(disagreement([a, a + 1e-17 * b]) for a, b, *_ in sparse), 0, 1e-14),
        # Members δ from (1/2, 1/2) differ by δ²/2 nats, and 0.5 + 1e-12 holds δ to four digits.
        "barely_different": Near(1e-24 / 2 / math.log(2), 1e-3),
        **dict.fromkeys(("reference", "reference_by_scipy"), disagreement([[0.3, 0.3, 0.4], [0.5, 0.5, 0]])),
        **dict.fromkeys(("shifted", "shifted_by_name"), disagreement([[0.5, 0.5, 0], [0, 0.5, 0.5]])),
        "shifted_without_zeros": disagreement([[0.5, 0.5], [0.5, 0.5]]),
        "disjoint": disagreement(np.eye(4), weights),
        "votes_two_to_one_to_one": bits([0.5, 0.25, 0.25]),
    }
    check_each(partial(named_value, values, key="case"), "", table, evidence)


CHECKS: Checks = {
    "disagreement": _disagreement,
}
