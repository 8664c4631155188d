"""Sentences chosen by the committee beside random ones, at equal tokens labelled, on LitBank's entity files.

Set LITBANK to their folder. Word vectors need sentence-transformers.
"""

import os
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.stats import t as student

from benchmarks.harness import Row, timed
from kentropy.committee.conll import read_labelled
from kentropy.committee.corpus import Corpus
from kentropy.committee.entities import entity_f1
from kentropy.committee.ranking import highest_first, mean_disagreement
from kentropy.committee.trees import Committee
from kentropy.committee.word_vectors import embed_words
from kentropy.kernels.texts import DEFAULT_MODEL

_SEEDS, _TEST_BOOKS, _POOL_BOOKS, _MEMBERS = 10, 15, 40, 4
# Tokens labelled after each round. The first are random, and shared by both strategies.
_BUDGETS = 2000, 4000, 6000, 8000


def curves(corpus: Corpus, books: np.ndarray, seed: int) -> np.ndarray:
    """Entity F1 on held-out books after each later round, for JSD and for random sentences."""
    random = np.random.default_rng(seed)
    places = random.permutation(books.max() + 1)[books]
    test = np.flatnonzero(places < _TEST_BOOKS)
    pool = random.permutation(np.flatnonzero((places >= _TEST_BOOKS) & (places < _TEST_BOOKS + _POOL_BOOKS)))
    truth, starts = (
        corpus.labels(test),
        np.flatnonzero(corpus.starts_sentence[corpus.positions(test)]).tolist(),
    )

    def train(order: np.ndarray, budget: int) -> tuple[Committee, int]:
        count = int(np.searchsorted(np.cumsum(corpus.lengths[order]), budget, side="right"))
        return Committee(corpus, np.sort(order[:count]), _MEMBERS, seed), count

    (committee, count), order, scores = train(pool, _BUDGETS[0]), pool.copy(), []
    for budget in _BUDGETS[1:]:
        order[count:] = order[count:][highest_first(mean_disagreement(committee, order[count:], "jsd"))]
        committee, count = train(order, budget)
        scores.append(
            [entity_f1(truth, one.tag(test), starts) for one in (committee, train(pool, budget)[0])]
        )
    return np.array(scores)


def run() -> Iterator[Row]:
    if "LITBANK" not in os.environ:
        return
    split = [document.sentences() for document in read_labelled([os.environ["LITBANK"]])[0]]
    books = np.repeat(np.arange(len(split)), [len(sentences) for sentences in split])
    for name, embed in ("no word vectors", None), ("word vectors", partial(embed_words, model=DEFAULT_MODEL)):
        corpus = Corpus([sentence for sentences in split for sentence in sentences], embed)
        runs = [timed(partial(curves, corpus, books, seed), 1, warm=False) for seed in range(_SEEDS)]
        f1 = np.array([one.result for one in runs])
        gains = (f1[..., 0] - f1[..., 1]).mean(axis=1)
        reach = student.ppf(0.975, _SEEDS - 1) * gains.std(ddof=1) / np.sqrt(_SEEDS)
        jsd, random = (" ".join(f"{value:.3f}" for value in curve) for curve in f1.mean(axis=0).T)
        yield Row(
            "committee of sentences",
            "Python",
            f"LitBank, {name}: {_BUDGETS[1]:,} to {_BUDGETS[-1]:,} tokens",
            float(np.median([one.seconds for one in runs])),
            quality=f"F1 {jsd} (random {random}), mean gain {gains.mean():+.3f} ± {reach:.3f}",
            quality_met=bool(gains.mean() > reach),
        )
