"""Scores for whole documents: the highest is the one to label next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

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
    """One entry a document. Its words, and the line of its file on which it begins, may be unknown."""

    names: list[str]
    lengths: list[int]
    scores: Floats
    texts: list[str] | None = None
    lines: list[int] | None = None


def score_documents(
    labelled: Sequence[Document],
    unlabelled: Sequence[Document],
    *,
    criterion: str = "jsd",
    members: int = 5,
    seed: int = 0,
) -> Floats:
    """Train a committee on `labelled`, and score each of `unlabelled` by its tokens' mean disagreement."""
    from kentropy.committee.trees import Committee

    if criterion not in CRITERIA:
        raise InputError(f"criterion must be one of {', '.join(CRITERIA)}, not {criterion!r}")
    if not labelled or not unlabelled:
        raise InputError(
            f"there are {len(labelled)} labelled and {len(unlabelled)} unlabelled documents; need both"
        )
    corpus = Corpus([*labelled, *unlabelled])
    committee = Committee(corpus, range(len(labelled)), members, seed)
    return mean_disagreement(committee, np.arange(len(unlabelled)) + len(labelled), criterion)


def mean_disagreement(committee: "Committee", documents: Indices, criterion: str) -> Floats:
    """The mean disagreement over the tokens of each of those documents of the committee's corpus."""

    def score(piece: Indices) -> Floats:
        lengths = committee.corpus.lengths[piece]
        by_token = CRITERIA[criterion](committee.probabilities(piece))
        return np.add.reduceat(by_token, np.cumsum(lengths) - lengths) / lengths

    return np.concatenate(parallel_map(score, committee.pieces(documents), "Scoring documents"))


def highest_first(scores: Floats) -> Indices:
    """Positions by falling score, the earlier first among equals."""
    return np.argsort(-scores, kind="stable")
