"""Scores for documents, sentences or single items: the highest is the one to label next."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from kentropy.committee.corpus import Corpus, Document
from kentropy.committee.disagreement import CRITERIA
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import parallel_map

if TYPE_CHECKING:
    from kentropy.committee.trees import Committee


@dataclass(frozen=True)
class Scored:
    """One entry a `unit`. `places` are the columns that say which it is. Its words may be unknown."""

    unit: str
    places: dict[str, list[Any]]
    lengths: list[int]
    scores: Floats
    texts: list[str] | None = None


def score_documents(
    labelled: Sequence[Document],
    unlabelled: Sequence[Document],
    *,
    criterion: str = "jsd",
    members: int = 5,
    seed: int = 0,
    word_vectors: str | None = None,
) -> Floats:
    """Train a committee on `labelled`, and score each of `unlabelled` by its tokens' mean disagreement.

    To rank sentences, pass those of `Document.sentences`. `word_vectors` names a sentence-transformers model.
    """
    by_token = score_tokens(
        labelled, unlabelled, criterion=criterion, members=members, seed=seed, word_vectors=word_vectors
    )
    return _means(by_token, np.array([len(document.tokens) for document in unlabelled]))


def score_tokens(
    labelled: Sequence[Document],
    unlabelled: Sequence[Document],
    *,
    criterion: str = "jsd",
    members: int = 5,
    seed: int = 0,
    word_vectors: str | None = None,
) -> Floats:
    """As `score_documents`, but the disagreement on each token of `unlabelled`, end to end."""
    from kentropy.committee.trees import Committee
    from kentropy.committee.word_vectors import embed_words

    if criterion not in CRITERIA:
        raise InputError(f"criterion must be one of {', '.join(CRITERIA)}, not {criterion!r}")
    if not labelled or not unlabelled:
        raise InputError(
            f"there are {len(labelled)} labelled and {len(unlabelled)} unlabelled documents; need both"
        )
    corpus = Corpus(
        [*labelled, *unlabelled], partial(embed_words, model=word_vectors) if word_vectors else None
    )
    committee = Committee(corpus, range(len(labelled)), members, seed)
    return _disagreement(committee, np.arange(len(unlabelled)) + len(labelled), criterion)


def mean_disagreement(committee: "Committee", documents: Indices, criterion: str) -> Floats:
    """The mean disagreement over the tokens of each of those documents of the committee's corpus."""
    return _means(_disagreement(committee, documents, criterion), committee.corpus.lengths[documents])


def _disagreement(committee: "Committee", documents: Indices, criterion: str) -> Floats:
    def score(piece: Indices) -> Floats:
        return CRITERIA[criterion](committee.probabilities(piece))

    return np.concatenate(parallel_map(score, committee.pieces(documents), "Scoring documents"))


def _means(by_token: Floats, lengths: Indices) -> Floats:
    return np.add.reduceat(by_token, np.cumsum(lengths) - lengths) / lengths


def highest_first(scores: Floats) -> Indices:
    """Positions by falling score, the earlier first among equals."""
    return np.argsort(-scores, kind="stable")
