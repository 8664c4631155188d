"""The likeliest sequence of labels in which each may follow the one before."""

import numpy as np

from kentropy.committee.entities import is_entity_tag, split_tag
from kentropy.runtime.arrays import Floats, Indices, Mask
from kentropy.runtime.jit import jit


def decode(probabilities: Floats, starts_sentence: Mask, allowed: Mask) -> Indices:
    """A label's number for each row of `probabilities`, given `allowed_steps`."""
    scores = np.log(np.maximum(probabilities, 1e-12))
    codes = np.empty(len(scores), dtype=np.intp)
    _viterbi(scores, starts_sentence, allowed, np.zeros(scores.shape, dtype=np.intp), codes)
    return codes


def allowed_steps(labels: list[str], codes: Indices, starts_sentence: Mask) -> Mask:
    """Whether each label (column) may follow each other (row), or begin a sentence (last row).

    A tag that continues an entity must follow one of its type, unless the labelled tokens show otherwise.
    """
    tags = [split_tag(label) for label in labels]
    continuing = [
        is_entity_tag(label) and prefix in "IEL" for label, (prefix, _) in zip(labels, tags, strict=True)
    ]
    allowed = np.array(
        [
            [
                not continues or (prefix in "BI" and kind == tag[1])
                for continues, tag in zip(continuing, tags, strict=True)
            ]
            for prefix, kind in [*tags, ("O", "")]
        ]
    )
    allowed[np.where(starts_sentence, -1, np.roll(codes, 1)), codes] = True
    return allowed


@jit
def _viterbi(scores: Floats, starts_sentence: Mask, allowed: Mask, sources: Indices, codes: Indices) -> None:
    tokens, labels = scores.shape
    for token in range(tokens):
        starts = starts_sentence[token]
        for label in range(labels):
            best = 0.0 if token == 0 and allowed[labels, label] else -np.inf
            for previous in range(labels if token else 0):
                if allowed[labels if starts else previous, label] and scores[token - 1, previous] > best:
                    best, sources[token, label] = scores[token - 1, previous], previous
            scores[token, label] += best
    last = 0
    for label in range(labels):
        if scores[tokens - 1, label] > scores[tokens - 1, last]:
            last = label
    for token in range(tokens - 1, -1, -1):
        codes[token] = last
        last = sources[token, last]
