"""A committee of gradient-boosted taggers, each trained on its own sample of the labelled sentences."""

from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import ThreadpoolController

from kentropy.committee.corpus import Corpus, number
from kentropy.committee.decoding import allowed_steps, decode
from kentropy.committee.features import Lexicon, held_out_features, label_traits
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import parallel_map

_DETECTOR = {"max_iter": 20, "max_leaf_nodes": 20, "learning_rate": 0.35}
_NAMER = {"max_iter": 8, "max_leaf_nodes": 5, "learning_rate": 0.4}
# Where the committee gives the other labels less than this in all, they share it by frequency.
_WORTH_NAMING = 0.1
_PIECE_TOKENS = 1 << 13
# With fewer, training is mostly Python, and threads only contend for the GIL.
_TOKENS_WORTH_THREADS = 12_000
_MOST_LABELS, _MOST_MEMBERS = 300, 1000


class Committee:
    """Members that each give every token a distribution over `labels`, commonest label first.

    A member works in two stages: one model detects tokens whose label is not the commonest, and another
    names their label. Boosting grows a tree for each label, and most tokens need only the first stage's.
    """

    def __init__(
        self, corpus: Corpus, labelled: Sequence[int] | Indices, members: int = 5, seed: int = 0
    ) -> None:
        if not 2 <= members <= _MOST_MEMBERS:
            raise InputError(
                f"a committee needs at least 2 members, and the limit is {_MOST_MEMBERS:,}, not {members}"
            )
        if seed < 0:
            raise InputError(f"seed must not be negative, but is {seed}")
        names = corpus.labels(labelled)
        self.labels = [label for label, _ in Counter(names).most_common()]
        if len(self.labels) < 2:
            raise InputError(
                f"every labelled token is {self.labels[0]!r}: label a document that has entities"
            )
        if len(self.labels) > _MOST_LABELS:
            raise InputError(
                f"there are {len(self.labels):,} different labels, such as {self.labels[-1]!r}; the limit "
                f"is {_MOST_LABELS}: check the label column"
            )
        codes = number([*self.labels, *names])[len(self.labels) :]
        positions, traits = corpus.positions(labelled), label_traits(self.labels)
        self.corpus = corpus
        self._lexicon = Lexicon(corpus, positions, codes, traits)
        self._allowed = allowed_steps(self.labels, codes, corpus.starts_sentence[positions])
        self._rare_shares = np.bincount(codes)[1:] / np.count_nonzero(codes)
        features = held_out_features(corpus, positions, codes, traits)
        sentences = np.cumsum(corpus.starts_sentence[positions]) - 1

        def train(member: int) -> tuple[_Model, _Model]:
            random = np.random.default_rng([seed, member])
            rows = _half_sample(sentences, random)
            rare = rows[codes[rows] > 0]
            if len(rare) == 0:
                rare = np.flatnonzero(codes)
            return (
                _Model(features[rows], np.minimum(codes[rows], 1), 2, _DETECTOR, random),
                _Model(features[rare], codes[rare] - 1, len(self.labels) - 1, _NAMER, random),
            )

        threaded = len(codes) >= _TOKENS_WORTH_THREADS
        self._members = parallel_map(train, range(members), "Training the committee", threaded)

    def probabilities(self, documents: Sequence[int] | Indices) -> Floats:
        """(members, tokens, labels) for those documents of the corpus, end to end."""
        features = self._lexicon.features(self.corpus.positions(documents))
        detected = np.array([detector.predict(features) for detector, _ in self._members])
        named = detected[:, :, 1].mean(axis=0) > _WORTH_NAMING
        probabilities = detected[:, :, 1:] * np.append(0, self._rare_shares)
        probabilities[:, :, 0] = detected[:, :, 0]
        if named.any():
            candidates = features[named]
            for own, shares, (_, namer) in zip(probabilities, detected, self._members, strict=True):
                own[named, 1:] = shares[named, 1:] * namer.predict(candidates)
        return probabilities

    def tag(self, documents: Sequence[int] | Indices) -> list[str]:
        """The likeliest valid labels of those documents' tokens, by the members' mean."""

        def tag_piece(piece: Indices) -> Indices:
            starts = self.corpus.starts_sentence[self.corpus.positions(piece)]
            return decode(self.probabilities(piece).mean(axis=0), starts, self._allowed)

        return [self.labels[code] for code in np.concatenate(parallel_map(tag_piece, self.pieces(documents)))]

    def pieces(self, documents: Sequence[int] | Indices) -> list[Indices]:
        """`documents` in runs short enough that a run's probabilities are small."""
        documents = np.asarray(documents)
        runs = np.cumsum(self.corpus.lengths[documents]) // _PIECE_TOKENS
        return np.split(documents, np.flatnonzero(np.diff(runs)) + 1)


class _Model:
    """Boosted trees whose output has a column for every class, including those that training lacked."""

    def __init__(
        self,
        features: Floats,
        codes: Indices,
        classes: int,
        settings: dict[str, Any],
        random: np.random.Generator,
    ) -> None:
        self._classes, self._seen = classes, np.unique(codes)
        self._trees = HistGradientBoostingClassifier(
            **settings,
            max_bins=31,
            max_features=0.5,
            min_samples_leaf=4,
            l2_regularization=1.0,
            early_stopping=False,
            random_state=int(random.integers(1 << 31)),
        )
        if len(self._seen) > 1:
            with _one_thread():
                self._trees.fit(features, codes)

    def predict(self, features: Floats) -> Floats:
        probabilities = np.zeros((len(features), self._classes))
        with _one_thread():
            probabilities[:, self._seen] = self._trees.predict_proba(features) if len(self._seen) > 1 else 1
        return probabilities


def _half_sample(sentences: Indices, random: np.random.Generator) -> Indices:
    """The tokens of half the sentences, which varies about as much as a bootstrap and costs half."""
    # Few sentences may mean a file without blank lines, which is sampled by token instead.
    units = sentences if sentences[-1] >= 10 else np.arange(len(sentences))
    return np.flatnonzero(random.permutation(units[-1] + 1)[units] % 2 == 0)


def _one_thread() -> AbstractContextManager[Any]:
    """scikit-learn's sums round differently on more threads. This limits the calling thread alone."""
    return _openmp().limit(limits=1)


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")
