"""The typical sets of a coin and a survey, by counting."""

import math
from functools import partial
from typing import Any

import numpy as np
from scipy.special import betaln, logsumexp

from kentropy.audit.cells import Near
from kentropy.audit.evidence import Checks, Evidence, bounded, check_each
from kentropy.audit.folder import Row, Table

_BIAS, _EPSILON = 0.8, 0.1
_ENTROPY = -_BIAS * math.log2(_BIAS) - (1 - _BIAS) * math.log2(1 - _BIAS)


def _coin(row: Row) -> dict[str, Any]:
    n, heads = bounded(row["n"], 1000), int(row["heads"])
    chances = [_BIAS**k * (1 - _BIAS) ** (n - k) for k in range(n + 1)]
    masses = [math.comb(n, k) * chance for k, chance in enumerate(chances)]
    # Five heads in a hundred from the mean are exactly ε away.
    typical = abs(-math.log2(chances[heads]) / n - _ENTROPY) <= _EPSILON + 1e-12
    return {
        "probability": chances[heads],
        "sequences": float(math.comb(n, heads)),
        "mass": masses[heads],
        "typical": int(typical),
        "mass_within_10_heads": sum(masses[max(heads - 10, 0) : heads + 11]),
    }


def _coin_sets(row: Row) -> dict[str, Any]:
    """Sequences are counted by their tails, so the likeliest come first. The percentiles are simulated."""
    n = bounded(row["n"], 100_000)
    tails = np.arange(n + 1)
    log_counts = -math.log(n + 1) - betaln(tails + 1, n - tails + 1)
    log_chances = tails * math.log(1 - _BIAS) + (n - tails) * math.log(_BIAS)
    masses = np.exp(log_counts + log_chances)
    typical, shrinking = (
        np.abs(log_chances / n / math.log(2) + _ENTROPY) <= epsilon + 1e-12 for epsilon in (_EPSILON, n**-0.4)
    )

    def bits(logs: Any) -> float:
        return float(logsumexp(logs)) / math.log(2)

    def smallest(mass: float) -> float:
        whole = int(np.argmax(masses.cumsum() >= mass))
        rest = math.log(mass - masses[:whole].sum()) - log_chances[whole]
        return bits([*log_counts[:whole], math.log(math.ceil(math.exp(rest) - 1e-9)) if rest < 36 else rest])

    mass, size = masses[typical].sum(), bits(log_counts[typical])
    values = {"entropy": _ENTROPY, "epsilon": _EPSILON, "typical_mass": mass, "typical_bits": size}
    values |= {"shrinking_epsilon": n**-0.4, "shrinking_mass": masses[shrinking].sum()}
    values |= {
        "shrinking_size_rate": bits(log_counts[shrinking]) / n,
        "smallest_size_rate": smallest(0.99) / n,
    }
    if mass < 0.9999:
        values["bits_over_smallest_of_equal_mass"] = size - smallest(mass)
    # The logs of factorials of 100,000 are good to about 1e-10.
    return {name: Near(value, 1e-8) for name, value in values.items()} | {
        "likeliest_is_typical": int(typical[0])
    }


def _survey(table: Table, evidence: Evidence) -> None:
    """100,000 people answer 100 independent questions, whose majorities run from 95% down to 60%."""
    majorities = np.linspace(0.95, 0.6, 100)
    masses = np.ones(1)
    for majority in majorities:
        masses = np.append(masses * (1 - majority), 0) + np.append(0, masses * majority)

    def formula(row: Row) -> dict[str, Any]:
        count = int(row["majority_answers"])
        highest = majorities[:count].prod() * (1 - majorities[count:]).prod()
        return {
            "expected_respondents": 1e5 * masses[count],
            "highest_probability": highest,
            "rank": 101 - count,
        }

    check_each(formula, "majority_answers", table, evidence)


CHECKS: Checks = {
    "typical_coin": partial(check_each, _coin, "n heads"),
    "typical_coin_sets": partial(check_each, _coin_sets, "n"),
    "typical_survey": _survey,
}
