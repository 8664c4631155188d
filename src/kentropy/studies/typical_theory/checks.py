"""The typical sets of a coin and a survey, by counting."""

import math
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import betaln, logsumexp

from kentropy.audit.cells import Near, check_row
from kentropy.audit.evidence import Checks, Evidence, bounded, check_each
from kentropy.audit.folder import Row, Table
from kentropy.runtime.arrays import Floats, Mask

_BIAS, _EPSILON = 0.8, 0.1
_ENTROPY = -_BIAS * math.log2(_BIAS) - (1 - _BIAS) * math.log2(1 - _BIAS)


@cache
def _simulated() -> tuple[dict[int, Any], dict[int, Floats]]:
    """The study's random numbers again: heads for each number of tosses, and radii for each dimension."""
    random = np.random.default_rng(0)
    heads = {
        n: random.binomial(n, _BIAS, 2000) for n in (10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)
    }
    for _question in range(100):
        random.random(100_000)
    dimensions = (1, 3, 10, 30, 100, 300, 1000)
    return heads, {d: np.linalg.norm(random.standard_normal((4000, d)), axis=1) for d in dimensions}


def _in_band(values: Any, held_out: Floats) -> Mask:
    """Between the 100th least and the 100th greatest of 2,000."""
    ordered = np.sort(held_out)
    return (ordered[99] <= values) & (values <= ordered[-100])


def _shell(row: Row) -> dict[str, Any]:
    dimension = int(row["dimension"])
    radii = _simulated()[1][dimension]
    rates = np.sort(radii[:2000] ** 2) / 2 / dimension
    return {
        "radius": radii.mean(),
        "radius_5": np.percentile(radii, 5),
        "radius_95": np.percentile(radii, 95),
        "radius_over_root_d": radii.mean() / math.sqrt(dimension),
        "width": radii.std(),
        "epsilon": (rates[-100] - rates[99]) / 2,
        "new_rows_in_band": _in_band(radii[2000:], radii[:2000]).mean(),
        "mode_is_typical": int(_in_band(0.0, radii[:2000])),
    }


def _meanings(table: Table, evidence: Evidence) -> None:
    """An image's density is the source's over |det J|, and its mass is the ring's."""
    rows, angles = np.random.default_rng(0).normal(size=(2000, 2)), np.arange(128) * math.pi / 64
    inner, outer = np.sqrt(-2 * np.log([0.95, 0.05]))
    circle = outer * np.column_stack([np.cos(angles), np.sin(angles)])
    maps: dict[str, Any] = {
        "linear": (lambda x: x @ [[1.5, 0.6], [0, 0.7]], lambda x: 0),
        "radial": (lambda x: x * np.hypot(*x.T)[:, None], lambda x: np.log(np.square(x).sum(axis=1))),
        "exponential": (lambda x: np.exp(0.8 * x), lambda x: 0.8 * x.sum(axis=1)),
    }
    surprise, typicality = np.square(rows).sum(axis=1) / 2, np.exp(-cdist(rows, rows)).mean(axis=1)
    points = evidence.folder.table("typical_meanings_points").rows
    for position, row in enumerate(table.rows):
        forward, log_jacobian = maps[row["map"]]
        after, image = surprise + log_jacobian(rows), forward(rows)
        transported = [float(point["kernel_transported"]) for point in points if point["map"] == row["map"]]
        expected = {
            "image_mass": math.exp(-(inner**2) / 2) - math.exp(-(outer**2) / 2),
            "level_set_range": np.ptp(log_jacobian(circle)),
            "verdicts_changed": np.mean(_in_band(after, after) != _in_band(surprise, surprise)),
            "transported_typicality_change": np.abs(transported - typicality[: len(transported)]).max(),
            "fresh_typicality_change": np.abs(np.exp(-cdist(image, image)).mean(axis=1) - typicality).max(),
        }
        check_row(
            table, position, {name: Near(v, 1e-9, 1e-11) for name, v in expected.items()}, evidence.ledger
        )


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
    """Sequences are counted by their tails, so the likeliest come first."""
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
    rates = -log_chances[n - _simulated()[0][n]] / n / math.log(2)
    values |= {f"rate_{share}": np.percentile(rates, share) for share in (5, 50, 95)}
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
    "typical_shell": partial(check_each, _shell, "dimension"),
    "typical_meanings": _meanings,
}
