"""A batch of documents that are both disputed and unlike one another."""

import math
from collections.abc import Sequence

import numpy as np

from kentropy.api.diverse import diverse
from kentropy.committee.ranking import highest_first
from kentropy.kernels.gaussian_profile import GaussianProfile
from kentropy.kernels.texts import Tfidf
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.validation import check_count, check_per_row, refuse_where

# Scores below this share of the highest count as that share, since 0 has no logarithm.
_LOWEST_SHARE = 1e-12


def diverse_batch(
    texts: Sequence[str], scores: Floats, n: int, *, diversity: float = 1.0, seed: int = 0
) -> Indices:
    """Positions of `n` texts, highest score first, with a high `diversity` · H_K + mean log score.

    At the default, that is the product of the scores, each divided by its soft count of copies in the batch.
    At 0 it is the `n` highest scores.
    """
    texts = list(texts)
    scores = check_per_row(scores, len(texts), "scores")
    refuse_where(scores < 0, scores, "scores", "disagreement cannot be negative")
    if not 0 <= diversity < math.inf:
        raise InputError(f"diversity must be finite and not negative, not {diversity}")
    check_count(n, len(texts))
    order = highest_first(scores)
    if diversity == 0:
        return order[:n]
    quality = np.log(np.maximum(scores[order] / (scores.max() or 1), _LOWEST_SHARE)) / diversity
    # Texts with no word in common then add up to a tenth of a copy, whatever the size of the batch.
    kernel = GaussianProfile(Tfidf(), scale=1 / math.sqrt(math.log(10 * n)))
    chosen = diverse([texts[position] for position in order], n, kernel=kernel, quality=quality, seed=seed)
    return order[np.sort(chosen.indices)]
