"""How fast D_K from a continuous distribution falls. The rates are measured slopes, not theorems."""

from collections.abc import Iterator
from functools import partial

from kentropy.studies.claims.claim import Claim, bounded, cells


def claims() -> Iterator[Claim]:
    rate, name = partial(cells, "convergence_rates", "rate"), "From a normal distribution on the line, D_K"
    statement = f"{name} to a coreset falls faster than N^-1.5 from N = 4 to 32: the slope's upper limit"
    yield bounded(statement, cells("convergence_rates", "high", method="coreset"), "<", -1.5)
    yield Claim(f"{name} to random rows falls about as 1/N: the slope", rate(method="random"), -1, 0.25)
    yield Claim(
        f"{name} to a whole sample falls about as 1/M: the slope", rate(method="whole sample"), -1, 0.25
    )
    yield bounded(f"{name} is positive for every subset", cells("convergence", "divergence"), ">", 0)
