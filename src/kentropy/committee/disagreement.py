"""How much the members of a committee disagree about each token."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from kentropy.committee import loops
from kentropy.committee.members import Predictions
from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import parallel_map, spans
from kentropy.runtime.validation import check_weights

# A block of this many probabilities stays in a core's cache from one pass to the next.
_BLOCK_ENTRIES = 1 << 15
# How far from 1 a row may sum: float32 and six printed decimals pass, a missing label does not.
_SUM_TOLERANCE = 1e-4


def jensen_shannon(P: Any, weights: Any = None, *, labels: Sequence[Sequence[Hashable]] | None = None) -> Any:
    """H(Σ w_i p_i) - Σ w_i H(p_i) in bits: within [0, H(w)], and exactly 0 where the members agree.

    It is summed from the terms p log(p/m) - p + m, m being the mixture. None is negative, so zeros and nearly
    equal members lose no accuracy. Tokens are read in blocks, so memory does not grow with their number.
    SciPy's `jensenshannon` is the square root of this, in nats.

    Args:
        P: probabilities of shape (members, ..., labels). The result has shape (...), or is a float. A row is
            rescaled if it sums to within 1e-4 of 1 (0.004 in float16). Any other row, a negative entry or a
            NaN raises an `InputError` that names the member and token.
        weights: one for each member, rescaled to sum to 1.
        labels: if members know different labels, pass a list of arrays as P and name each one's columns here.
            Data frames and dictionaries are aligned by their own names.
    """
    return _disagreement(Predictions(P, labels), weights, voting=False)


def vote_entropy(P: Any, weights: Any = None, *, labels: Sequence[Sequence[Hashable]] | None = None) -> Any:
    """The entropy, in bits, of the members' weighted votes. Arguments are those of `jensen_shannon`.

    A member votes for its likeliest label, the first if several tie.
    """
    return _disagreement(Predictions(P, labels), weights, voting=True)


CRITERIA = {"jsd": jensen_shannon, "vote-entropy": vote_entropy}


def _disagreement(predictions: Predictions, weights: Any, voting: bool) -> Floats | float:
    members = predictions.member_count
    shares = check_weights(weights, members, "weights")
    heaviest = int(shares.argmax())
    tolerance = max(_SUM_TOLERANCE, 4 * predictions.precision)
    scores = np.empty(math.prod(predictions.token_shape))

    def score(span: slice) -> InputError | None:
        block = predictions.block(span)
        totals = np.einsum("mtl->mt", block)
        if not (block.min() >= 0 and np.abs(totals - 1).max() < tolerance):
            valid = (block >= 0).all(axis=2) & (np.abs(totals - 1) < tolerance)
            token, member = np.argwhere(~valid.T)[0].tolist()
            return predictions.fault(member, span.start + token)
        if voting:
            scores[span] = loops.vote_entropies(block, shares)
        else:
            scores[span] = loops.divergences(block, totals, shares, heaviest)
        return None

    pieces = spans(len(scores), _BLOCK_ENTRIES // (members * len(predictions.labels)))
    # The earliest fault is raised, whichever thread finds one first.
    for fault in filter(None, parallel_map(score, pieces, "Scoring disagreement")):
        raise fault
    # Members with no label in common reach H(w), and rounding can carry them just past it.
    np.minimum(scores, _weight_entropy(shares.tolist()), out=scores)
    return scores.reshape(predictions.token_shape) if predictions.token_shape else float(scores[0])


def _weight_entropy(weights: list[float]) -> float:
    """H(w) in bits from all weights but the heaviest, which may itself have rounded to 1."""
    lighter = sorted(filter(None, weights))[:-1]
    rest = sum(lighter)
    return 0.0 - sum(own * math.log2(own) for own in lighter) - (1 - rest) * math.log1p(-rest) / math.log(2)
