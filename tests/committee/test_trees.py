from dataclasses import replace
from itertools import pairwise, product

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from kentropy.committee.corpus import Corpus, Document
from kentropy.committee.decoding import allowed_steps, decode
from kentropy.committee.entities import entity_f1, entity_spans
from kentropy.committee.ranking import mean_disagreement, score_documents
from kentropy.committee.synthetic import generate_corpus
from kentropy.committee.trees import Committee


@pytest.fixture(scope="module")
def documents():
    return generate_corpus(160)


@pytest.fixture(scope="module")
def committee(documents):
    return Committee(Corpus(documents), range(40), members=3)


@pytest.mark.parametrize(
    "labels", ["B-A I-A B-A O B-B", "I-A I-A B-A O I-B", "B-A E-A S-A O S-B", "B_A L_A U_A O U_B"]
)
def test_notations_mark_the_same_spans(labels):
    assert entity_spans(labels.split(), [0]) == {(0, 2, "A"), (2, 3, "A"), (4, 5, "B")}


def test_entities_end_with_their_sentence_or_type():
    assert entity_spans(["PER", "PER", "PER", "LOC"], [0, 2]) == {(0, 2, "PER"), (2, 3, "PER"), (3, 4, "LOC")}


def test_f1_needs_exact_spans():
    # One of the two entities is found, among three guesses.
    assert entity_f1(["B-A", "I-A", "O", "B-B"], ["B-A", "O", "B-A", "B-B"], [0]) == pytest.approx(0.4)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.booleans(), max_size=4), st.integers(0, 1000))
def test_decoding_finds_the_best_valid_sequence(breaks, seed):
    labels, starts = ["O", "B-A", "I-A", "B-B"], np.array([True, *breaks])
    P = np.random.default_rng(seed).dirichlet(np.ones(4), len(starts))

    def is_valid(codes):
        steps = zip(pairwise([0, *codes]), starts, strict=True)
        return all(code != 2 or (previous in (1, 2) and not start) for (previous, code), start in steps)

    valid = filter(is_valid, product(range(4), repeat=len(P)))
    best = max(valid, key=lambda codes: P[np.arange(len(P)), codes].prod())
    assert tuple(decode(P, starts, allowed_steps(labels, np.array([0]), np.array([True])))) == best


def test_the_generated_corpus_has_15_labels(documents):
    assert len({label for document in documents for label in document.labels}) == 15


def test_the_committee_learns(committee):
    corpus, test = committee.corpus, range(40, 160)
    starts = np.flatnonzero(corpus.starts_sentence[corpus.positions(test)])
    assert entity_f1(corpus.labels(test), committee.tag(test), starts) > 0.5


def test_a_score_is_the_mean_jsd_of_the_tokens(committee):
    pool = np.arange(40, 160)
    assert len(committee.pieces(pool)) > 1
    scores = mean_disagreement(committee, pool, "jsd")
    for position in (0, 57, 119):
        P = committee.probabilities([pool[position]])
        jsd = stats.entropy(P.mean(axis=0), base=2, axis=1) - stats.entropy(P, base=2, axis=2).mean(axis=0)
        assert scores[position] == pytest.approx(jsd.mean(), rel=1e-9)


def test_scores_ignore_the_thread_count_and_the_labels_of_the_pool(documents, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("kentropy.committee.trees._TOKENS_WORTH_THREADS", 0)
        expected = score_documents(documents[:8], documents[8:], members=2)
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        scores = score_documents(
            documents[:8], [replace(own, labels=None) for own in documents[8:]], members=2
        )
    finally:
        numba.set_num_threads(threads)
    np.testing.assert_array_equal(scores, expected)


def test_two_labelled_tokens_are_enough():
    scores = score_documents([Document("a", ["Ann", "ran"], ["B-PER", "O"])], [Document("b", ["Bob"])])
    assert 0 <= scores[0] <= 1


def test_one_label_is_refused():
    with pytest.raises(ValueError, match="every labelled token is 'O'"):
        score_documents([Document("a", ["it", "ran"], ["O", "O"])], [Document("b", ["Bob"])])


def test_a_column_of_words_is_not_taken_for_labels():
    words = list(map(str, range(400)))
    with pytest.raises(ValueError, match="400 different labels"):
        score_documents([Document("a", words, words)], [Document("b", ["Bob"])])
