"""Typical sets where the distribution is known: a coin, a survey, a Gaussian and its images under maps."""

import numpy as np
import pandas as pd
from scipy import stats

from kentropy.studies.typical_theory.meanings import two_meanings
from kentropy.typical_sets.band import TypicalSet
from kentropy.typical_sets.coins import Tosses

_BIAS = 0.8
_EPSILON = 0.1
_LENGTHS = (10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)
_DIMENSIONS = (1, 3, 10, 30, 100, 300, 1000)
_DEVIATION = 2.0
_RESPONDENTS = 100_000


def run() -> dict[str, pd.DataFrame]:
    random = np.random.default_rng(0)
    return {
        "typical_coin": pd.concat([_coin(10), _coin(100)]),
        "typical_coin_sets": pd.DataFrame([_sets(n, random) for n in _LENGTHS]),
        "typical_survey": _survey(random),
        "typical_shell": pd.DataFrame([_shell(dimension, random) for dimension in _DIMENSIONS]),
        **two_meanings(),
    }


def _coin(n: int) -> pd.DataFrame:
    tosses = Tosses(n, _BIAS)
    return pd.DataFrame(
        {
            "n": n,
            "heads": range(n + 1),
            "probability": np.exp2(-n * tosses.rates),
            "sequences": np.exp2(tosses.log_counts),
            "mass": tosses.masses,
            "typical": tosses.typical(_EPSILON).astype(int),
            "mass_within_10_heads": [tosses.masses[max(k - 10, 0) : k + 11].sum() for k in range(n + 1)],
        }
    )


def _sets(n: int, random: np.random.Generator) -> dict[str, float]:
    """The typical set at a fixed ε and at one that shrinks, beside the smallest set with 99% of the mass."""
    tosses, shrinking = Tosses(n, _BIAS), n**-0.4
    low, median, high = np.quantile(tosses.rates[random.binomial(n, _BIAS, 2000)], [0.05, 0.5, 0.95])
    typical = tosses.typical(_EPSILON)
    mass = tosses.masses[typical].sum()
    return {
        "n": n,
        "entropy": tosses.entropy,
        "rate_5": low,
        "rate_50": median,
        "rate_95": high,
        "epsilon": _EPSILON,
        "typical_mass": mass,
        "typical_bits": tosses.log_typical_size(_EPSILON),
        "likeliest_is_typical": int(typical[tosses.rates.argmin()]),
        "bits_over_smallest_of_equal_mass": (
            tosses.log_typical_size(_EPSILON) - tosses.log_smallest_size(mass) if mass < 0.9999 else np.nan
        ),
        "shrinking_epsilon": shrinking,
        "shrinking_mass": tosses.masses[tosses.typical(shrinking)].sum(),
        "shrinking_size_rate": tosses.log_typical_size(shrinking) / n,
        "smallest_size_rate": tosses.log_smallest_size(0.99) / n,
    }


def _survey(random: np.random.Generator) -> pd.DataFrame:
    """100 independent questions with majorities from 60% to 95%, by the number of majority answers given."""
    majorities = np.linspace(0.6, 0.95, 100)
    agreements, masses = np.zeros(_RESPONDENTS, int), np.ones(1)
    for majority in majorities:
        agreements += random.random(_RESPONDENTS) < majority
        masses = np.convolve(masses, [1 - majority, majority])
    # The likeliest person with k majority answers gives them to the k most lopsided questions.
    odds = np.cumsum(np.log(majorities / (1 - majorities))[::-1])
    likeliest = np.exp(np.log(1 - majorities).sum() + np.append(0.0, odds))
    return pd.DataFrame(
        {
            "majority_answers": range(101),
            "respondents": np.bincount(agreements, minlength=101),
            "expected_respondents": _RESPONDENTS * masses,
            "highest_probability": likeliest,
            "rank": stats.rankdata(-likeliest, "min"),
        }
    )


def _shell(dimension: int, random: np.random.Generator) -> dict[str, float]:
    rows = random.normal(0, _DEVIATION, (4000, dimension))
    radii = np.linalg.norm(rows, axis=1) / _DEVIATION
    typical = TypicalSet.from_density(lambda x: -0.5 * np.square(x / _DEVIATION).sum(axis=1), rows[:2000])
    low, high = np.quantile(radii, [0.05, 0.95])
    return {
        "dimension": dimension,
        "radius": radii.mean(),
        "radius_5": low,
        "radius_95": high,
        "radius_over_root_d": radii.mean() / np.sqrt(dimension),
        "width": radii.std(),
        "epsilon": typical.epsilon,
        "new_rows_in_band": typical.contains(rows[2000:]).mean(),
        "mode_is_typical": int(typical.contains(np.zeros((1, dimension)))[0]),
    }
