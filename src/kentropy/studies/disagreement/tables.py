"""Jensen-Shannon divergence and vote entropy on fixed committees, beside independent values."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy

from kentropy.committee.disagreement import jensen_shannon, vote_entropy
from kentropy.studies.witnesses import Measurements, tabulate

_REFERENCE = [[0.3, 0.3, 0.4], [0.5, 0.5, 0]]
_SHIFTED = np.array([[0.5, 0.5, 0], [0, 0.5, 0.5]])
_WEIGHTS = np.array([0.5, 0.25, 0.125, 0.125])


def run() -> pd.DataFrame:
    return tabulate([*_small_cases(), *_sparse_cases()], "case")


def _small_cases() -> Measurements:
    yield "reference", jensen_shannon(_REFERENCE)
    yield "reference_by_scipy", jensenshannon(*_REFERENCE) ** 2 / np.log(2)
    yield "shifted", jensen_shannon(_SHIFTED)
    without_zeros = [row[row > 0] for row in _SHIFTED]
    yield (
        "shifted_by_name",
        jensen_shannon(without_zeros, labels=[np.flatnonzero(row).tolist() for row in _SHIFTED]),
    )
    yield "shifted_without_zeros", jensen_shannon(without_zeros)
    yield "disjoint", jensen_shannon(np.eye(len(_WEIGHTS)), _WEIGHTS)
    yield "barely_different", jensen_shannon([[0.5, 0.5], [0.5 + 1e-12, 0.5 - 1e-12]])
    yield (
        "votes_two_to_one_to_one",
        vote_entropy([[0.6, 0.4, 0], [0.5, 0.2, 0.3], [0, 1, 0], [0.3, 0.3, 0.4]]),
    )


def _sparse_cases() -> Measurements:
    """100 tokens over 15 labels, most of them zero."""
    P = np.random.default_rng(0).dirichlet(np.full(15, 0.05), (len(_WEIGHTS), 100))
    P[P < 1e-3] = 0
    P /= P.sum(axis=2, keepdims=True)
    scores = jensen_shannon(P, _WEIGHTS)
    by_definition = entropy(np.tensordot(_WEIGHTS, P, 1), base=2, axis=1) - _WEIGHTS @ entropy(
        P, base=2, axis=2
    )
    yield "sparse_error", np.abs(scores - by_definition).max().round(13), {"found": scores}
    yield "nearly_equal_lowest", jensen_shannon([P[0], P[0] + 1e-17 * P[1]]).min()
    yield "sparse_highest", scores.max(), {"found": scores}
    yield "agreeing_highest", jensen_shannon([P[0]] * len(_WEIGHTS), _WEIGHTS).max()
