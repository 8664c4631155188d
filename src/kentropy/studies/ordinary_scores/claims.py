"""Ordinary entropy and cross-entropy cannot choose a subset."""

import math
from collections.abc import Iterator

from kentropy.studies.claims.claim import Claim, cells


def claims() -> Iterator[Claim]:
    yield Claim(
        "Shannon entropy is log N for every subset compared with H_K",
        cells("ordinary_scores", "shannon_entropy"),
        math.log(4),
        1e-12,
    )
    yield Claim(
        "Ordinary cross-entropy is infinite for every subset compared with D_K",
        cells("ordinary_scores", "cross_entropy"),
        math.inf,
    )
