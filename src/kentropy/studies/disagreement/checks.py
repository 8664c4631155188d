"""What the audit recomputes of this study's tables."""

import math
from functools import partial
from typing import Any

import numpy as np

from kentropy.audit.evidence import Checks, Evidence, check_each, named_value
from kentropy.audit.folder import Table


def _disagreement(table: Table, evidence: Evidence) -> None:
    def bits(chances: Any) -> float:
        return -sum(chance * math.log2(chance) for chance in chances if chance)

    def disagreement(members: Any, weights: Any = (0.5, 0.5)) -> float:
        return bits(np.dot(weights, members)) - np.dot(weights, [*map(bits, members)])

    values = {
        **dict.fromkeys(("reference", "reference_by_scipy"), disagreement([[0.3, 0.3, 0.4], [0.5, 0.5, 0]])),
        **dict.fromkeys(("shifted", "shifted_by_name"), disagreement([[0.5, 0.5, 0], [0, 0.5, 0.5]])),
        "shifted_without_zeros": disagreement([[0.5, 0.5], [0.5, 0.5]]),
        "disjoint": disagreement(np.eye(4), [0.5, 0.25, 0.125, 0.125]),
        "votes_two_to_one_to_one": bits([0.5, 0.25, 0.25]),
    }
    check_each(partial(named_value, values, key="case"), "", table, evidence)


CHECKS: Checks = {
    "disagreement": _disagreement,
}
