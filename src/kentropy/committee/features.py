"""Turns tokens into a few dozen numbers, on which trees are far quicker than on a column for each word."""

import numpy as np

from kentropy.committee.corpus import Corpus, number
from kentropy.committee.entities import split_tag
from kentropy.committee.word_vectors import traits_from_vectors
from kentropy.runtime.arrays import Floats, Indices

_FOLDS = 5
# Imaginary occurrences with the average labels, added to those of each word.
_SMOOTHING = 0.5
# Tokens two away are described only by spelling, count and the commonest prefixes.
_DISTANT_COLUMNS = 7


class Lexicon:
    """How the labelled occurrences of each word, and of each ending, were labelled."""

    def __init__(self, corpus: Corpus, positions: Indices, codes: Indices, traits: Floats) -> None:
        """`codes` numbers the labels at `positions`; `traits` is `label_traits` of those labels."""
        self._corpus = corpus
        self._words = _average_traits(corpus.words, positions, codes, traits)
        self._endings = _average_traits(corpus.endings, positions, codes, traits)
        if corpus.vectors is not None:
            seen = np.flatnonzero(self._words[:, 0])
            guesses = traits_from_vectors(corpus.vectors, seen, self._words[seen, 1:])
            self._words = np.hstack([self._words, guesses])

    def features(self, positions: Indices) -> Floats:
        """A row for each token, describing it and its neighbours. `positions` runs in reading order."""
        corpus = self._corpus
        own = np.column_stack(
            [
                corpus.shapes[positions],
                corpus.capital_shares[positions].astype(np.float32),
                corpus.frequencies[positions].astype(np.float32),
                self._words[corpus.words[positions]],
            ]
        )
        # The last row stands for the edge of the sentence.
        padded = np.vstack([own, np.full((1, own.shape[1]), -1, dtype=np.float32)])
        columns = [own, self._endings[corpus.endings[positions], 1:]]
        sentences = corpus.sentences[positions]
        for step in (-2, -1, 1, 2):
            moved = np.arange(len(positions)) + step
            inside = (moved >= 0) & (moved < len(positions)) & (np.roll(sentences, -step) == sentences)
            seen = padded if abs(step) == 1 else padded[:, :_DISTANT_COLUMNS]
            columns.append(seen[np.where(inside, moved, -1)])
        return np.hstack(columns, dtype=np.float64)


def held_out_features(corpus: Corpus, positions: Indices, codes: Indices, traits: Floats) -> Floats:
    """Features of labelled tokens from a lexicon of the other folds, so that their names look new too."""
    folds = np.arange(len(positions)) * _FOLDS // len(positions)
    return np.vstack(
        [
            Lexicon(corpus, positions[~held], codes[~held], traits).features(positions[held])
            for held in (folds == fold for fold in np.unique(folds))
        ]
    )


def label_traits(labels: list[str]) -> Floats:
    """For each label, indicators of its prefix and of its type. The first label is the commonest."""
    prefixes, types = zip(*map(split_tag, labels), strict=True)
    prefix_codes, type_codes = number(prefixes), number(types)
    return np.hstack(
        [np.eye(prefix_codes.max() + 1)[prefix_codes], np.eye(type_codes.max() + 1)[type_codes, 1:]]
    )


def _average_traits(keys: Indices, positions: Indices, codes: Indices, traits: Floats) -> Floats:
    """For each key, its labelled count and then its smoothed mean traits."""
    seen, slots = np.unique(keys[positions], return_inverse=True)
    counts = np.bincount(slots * len(traits) + codes, minlength=len(seen) * len(traits))
    counts = counts.reshape(len(seen), len(traits))
    # Whole numbers, so the product is exact on any number of threads.
    totals, occurrences = counts @ traits, counts.sum(axis=1, keepdims=True)
    prior = totals.sum(axis=0) / max(occurrences.sum(), 1)
    table = np.tile(np.append(0, prior).astype(np.float32), (keys.max() + 1, 1))
    table[seen] = np.hstack([occurrences, (totals + _SMOOTHING * prior) / (occurrences + _SMOOTHING)])
    return table
