from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from kentropy.committee.batches import diverse_batch

STORY = " ".join(f"word{number}" for number in range(40))
TEXTS = ["one thing", f"{STORY} today", f"{STORY} yesterday", "another matter", "something else"]
SCORES = [0.1, 0.9, 0.8, 0.5, 0.0]


def test_a_near_duplicate_gives_way_unless_diversity_counts_for_little():
    assert diverse_batch(TEXTS, SCORES, 2).tolist() == [1, 3]
    assert diverse_batch(TEXTS, SCORES, 2, diversity=0.1).tolist() == [1, 2]
    assert diverse_batch(TEXTS, SCORES, 3, diversity=0).tolist() == [1, 2, 3]


def test_copies_and_zero_scores_still_fill_the_batch():
    assert diverse_batch(["a", "a", "a", "b"], [0.1, 0.3, 0.2, 0], 3).tolist() == [1, 2, 3]
    assert len(set(diverse_batch(TEXTS, np.zeros(5), 4))) == 4


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 1000), st.integers(1, 4), st.sampled_from([0.3, 1, 5]))
def test_the_batch_is_the_best_by_brute_force(seed, n, diversity):
    random = np.random.default_rng(seed)
    texts = [
        " ".join([f"own{own}", *(f"w{word}" for word in random.integers(6, size=8))]) for own in range(9)
    ]
    scores = random.uniform(0.2, 1, len(texts))
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(texts).toarray()
    K = (10.0 * n) ** (vectors @ vectors.T - 1)

    def objective(rows):
        return np.mean(np.log(scores[list(rows)]) - diversity * np.log(K[np.ix_(rows, rows)].sum(axis=1)))

    best = max(combinations(range(len(texts)), n), key=objective)
    assert sorted(diverse_batch(texts, scores, n, diversity=diversity)) == list(best)


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ([1, 2], {}, "5 rows"),
        ([1, -1, 1, 1, 1], {}, r"scores\[1\]"),
        (SCORES, {"diversity": -1}, "diversity"),
    ],
)
def test_bad_arguments(scores, options, message):
    with pytest.raises(ValueError, match=message):
        diverse_batch(TEXTS, scores, 2, **options)
