"""How much the members of a committee disagree about each token."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from kentropy.arrays import Floats
from kentropy.committee import mixture
from kentropy.committee.members import Predictions
from kentropy.threads import parallel_map, spans
from kentropy.validation import check_weights

# A block of this many probabilities stays in a core's cache from one pass to the next.
_BLOCK_ENTRIES = 1 << 16
# How far from 1 a row may sum: float32 and six printed decimals pass, a missing label does not.
_SUM_TOLERANCE = 1e-4
# Blocks hold a multiple of this many tokens, so that no vector loop has a remainder.
_LANES = 32
_SMALLEST = np.finfo(float).tiny


def jensen_shannon(P: Any, weights: Any = None, *, labels: Sequence[Sequence[Hashable]] | None = None) -> Any:
    """H(Σ w_i p_i) - Σ w_i H(p_i) in bits: within [0, H(w)], and exactly 0 where the members agree.

    `P` has shape (members, ..., labels) and the result has shape (...), or is a float. `weights` has one
    entry a member and is rescaled to sum to 1. If members know different labels, pass a list of arrays and
    name each one's columns in `labels`; data frames and dictionaries are aligned by their own names.
    """
    return _disagreement(Predictions(P, labels), weights, voting=False)


def vote_entropy(P: Any, weights: Any = None, *, labels: Sequence[Sequence[Hashable]] | None = None) -> Any:
    """The entropy, in bits, of the members' weighted votes. Arguments are those of `jensen_shannon`.

    A member votes for its likeliest label, the first if several tie.
    """
    return _disagreement(Predictions(P, labels), weights, voting=True)


CRITERIA = {"jsd": jensen_shannon, "vote-entropy": vote_entropy}


def _disagreement(predictions: Predictions, weights: Any, voting: bool) -> Floats | float:
    members = len(predictions.arrays)
    shares = check_weights(weights, members, "weights")
    heaviest = int(shares.argmax())
    precision = max(
        np.finfo(array.dtype).eps if array.dtype.kind == "f" else 0 for array in predictions.arrays
    )
    tolerance = max(_SUM_TOLERANCE, 4 * float(precision))
    scores = np.zeros(predictions.token_count)

    def score(span: slice) -> tuple[int, int] | None:
        block = predictions.block(span)
        totals, scratch = np.zeros((members, block.shape[2])), np.zeros(block.shape[2])
        if not mixture.sum_rows(block, tolerance, totals):
            token, member = np.argwhere(~(np.abs(totals.T - 1) <= tolerance))[0].tolist()
            return member, span.start + token
        if voting:
            tally = np.zeros(block.shape[1:])
            mixture.tally_votes(block, shares, scratch, tally)
            # Dividing gives a unanimous vote a share of exactly 1.
            tally /= tally.sum(axis=0)
            scores[span] -= np.einsum("lt,lt->t", tally, np.log2(np.maximum(tally, _SMALLEST)))
        else:
            mixture.add_divergences(block, totals, shares, heaviest, scratch, scores[span])
        return None

    pieces = spans(
        len(scores), max(1, _BLOCK_ENTRIES // (members * len(predictions.labels) * _LANES)) * _LANES
    )
    for fault in parallel_map(score, pieces, "Scoring disagreement"):
        if fault is not None:
            raise predictions.fault(*fault)
    # Members with no label in common reach H(w), and rounding can carry them just past it.
    np.minimum(scores, _weight_entropy(np.delete(shares, heaviest)), out=scores)
    return scores.reshape(predictions.token_shape) if predictions.token_shape else float(scores[0])


def _weight_entropy(lighter: Floats) -> float:
    """H(w) in bits from all weights but the heaviest, which may itself have rounded to 1."""
    lighter, rest = lighter[lighter > 0], lighter.sum()
    return 0.0 - (lighter * np.log2(lighter)).sum() - (1 - rest) * np.log1p(-rest) / np.log(2)
