import tracemalloc

import mpmath
import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from scipy.spatial.distance import jensenshannon

import kentropy as ke


def exact_jsd(rows, weights):
    """The definition, with enough digits for denormals beside 1."""
    with mpmath.workdps(400):

        def normalised(values):
            values = [mpmath.mpf(float(value)) for value in values]
            return [value / sum(values) for value in values]

        def entropy(values):
            return -sum(value * mpmath.log(value, 2) for value in values if value)

        rows, weights = [normalised(row) for row in rows], normalised(weights)
        mixture = [mpmath.fdot(weights, column) for column in zip(*rows, strict=True)]
        return float(entropy(mixture) - mpmath.fdot(weights, map(entropy, rows)))


def sparse_committee(*shape):
    random = np.random.default_rng(0)
    P = random.random(shape) * (random.random(shape) < 0.4)
    P[..., 0] += 1e-3
    return P / P.sum(axis=-1, keepdims=True)


def test_reference_values():
    assert ke.jensen_shannon([[0.3, 0.3, 0.4], [0.5, 0.5, 0]]) == pytest.approx(0.23645279766, abs=1e-11)
    assert ke.jensen_shannon([[0.5, 0.5, 0], [0, 0.5, 0.5]]) == pytest.approx(0.5, abs=1e-15)


def test_two_members_match_scipy_over_many_blocks():
    P = sparse_committee(2, 9000, 15)
    np.testing.assert_allclose(ke.jensen_shannon(P), jensenshannon(*P, base=2, axis=1) ** 2, atol=1e-14)


ENTRIES = st.sampled_from([0, 5e-324, 1e-310, 1e-300, 1e-45, 1e-17]) | st.floats(0, 1)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.data(), st.integers(1, 5), st.integers(1, 6), st.sampled_from([np.float32, np.float64]))
def test_matches_high_precision_and_stays_in_bounds(data, members, labels, dtype):
    P = data.draw(arrays(float, (members, labels), elements=ENTRIES))
    P[P.sum(axis=1) < 1e-3, 0] = 1
    P = (P / P.sum(axis=1, keepdims=True)).astype(dtype)
    weights = data.draw(arrays(float, members, elements=ENTRIES))
    weights[-1] += weights.sum() < 1e-3
    value = ke.jensen_shannon(P, weights)
    assert value == pytest.approx(exact_jsd(P, weights), rel=1e-11, abs=1e-22)
    assert 0 <= value <= stats.entropy(weights, base=2) + 1e-15


@pytest.mark.parametrize("offset", [2.0**-10, 2.0**-30, 2.0**-50])
def test_nearly_equal_members_keep_their_digits(offset):
    P = [[0.25 + offset, 0.75 - offset], [0.25 - offset, 0.75 + offset]]
    assert ke.jensen_shannon(P) == pytest.approx(exact_jsd(P, [1, 1]), rel=1e-13, abs=0)


def test_a_denormal_difference_is_seen():
    assert ke.jensen_shannon([[1, 1e-310], [1, 0]]) == pytest.approx(0.5e-310, rel=1e-9, abs=0)


@pytest.mark.parametrize("criterion", ["jensen_shannon", "vote_entropy"])
def test_agreement_is_exactly_zero_and_disjoint_members_reach_the_bound(criterion):
    weights = [0.1, 0.7, 0.2]
    assert not getattr(ke, criterion)([sparse_committee(500, 15)] * 3, weights).any()
    assert getattr(ke, criterion)(np.eye(3), weights) == pytest.approx(
        stats.entropy(weights, base=2), abs=1e-15
    )


def test_vote_entropy_counts_weighted_votes():
    P, weights = sparse_committee(7, 200, 5), np.arange(1.0, 8)
    expected = [stats.entropy(np.bincount(votes, weights), base=2) for votes in P.argmax(axis=2).T]
    np.testing.assert_allclose(ke.vote_entropy(P, weights), expected, atol=1e-14)


@pytest.mark.parametrize("labels", [1, 2, 17, 300])
def test_tied_votes_go_to_the_first_label_with_any_number_of_labels(labels):
    P = np.random.default_rng(0).integers(1, 3, (5, 37, labels))
    expected = [stats.entropy(np.bincount(votes), base=2) for votes in P.argmax(axis=2).T]
    np.testing.assert_allclose(ke.vote_entropy(P / P.sum(axis=2, keepdims=True)), expected, atol=1e-14)


def test_shapes_and_layouts_agree_and_the_input_is_untouched():
    P = sparse_committee(3, 4, 5, 6)
    original, expected = P.copy(), ke.jensen_shannon(P.reshape(3, 20, 6)).reshape(4, 5)
    for same in (P, np.asfortranarray(P), P.tolist(), list(P)):
        np.testing.assert_array_equal(ke.jensen_shannon(same), expected)
    np.testing.assert_array_equal(P, original)
    np.testing.assert_allclose(ke.jensen_shannon(P.astype(np.float16)), expected, atol=2e-3)
    assert ke.jensen_shannon(np.empty((3, 0, 6))).shape == (0,)


def test_members_with_different_labels_are_aligned():
    first, second = {"O": 0.5, "B-PER": 0.5}, {"B-LOC": 0.5, "O": 0.5}
    half = pytest.approx(0.5)
    assert ke.jensen_shannon([first, second]) == half
    assert ke.jensen_shannon([pd.Series(first), pd.Series(second)]) == half
    assert ke.jensen_shannon([pd.DataFrame([first]), pd.DataFrame([second])])[0] == half
    assert ke.jensen_shannon([[0.5, 0.5], [0.5, 0.5]], labels=[list(first), np.array(list(second))]) == half
    assert ke.jensen_shannon([[0.2, 0.8], [0.8, 0, 0.2]], labels=[["a", "b"], ["b", "c", "a"]]) == 0


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([1.1, -0.1], "label 1 is negative"),
        ([1, -1e-320], "label 1 is negative"),
        ([np.nan, 1], "label 0 is NaN"),
        ([0, np.inf], "label 1 is infinite"),
        ([0.5, 0.499], "sum to 0.999,"),
        ([0, 0], "sum to 0,"),
    ],
)
@pytest.mark.parametrize("criterion", ["jensen_shannon", "vote_entropy"])
def test_errors_name_the_member_and_token(criterion, row, cause):
    P = np.full((3, 30_000, 2), 0.5)
    P[2, 25_000] = P[0, 29_000] = row
    with pytest.raises(ValueError, match=f"member 2, token 25000: .*{cause}"):
        getattr(ke, criterion)(P)


@pytest.mark.parametrize(
    ("P", "options", "message"),
    [
        ([], {}, "no members"),
        ([0.5, 0.5], {}, "members, ..., labels"),
        ([[1.0], [0.5, 0.5]], {}, "labels="),
        ([[[1.0]], [[1.0], [1.0]]], {}, "same tokens"),
        (np.ma.masked_equal(np.eye(2), 1), {}, "masked"),
        ([["a"], ["b"]], {}, "not probabilities"),
        ([{"a": 1.0}, [1.0]], {}, "some members name"),
        (np.eye(2), {"labels": [["a", "a"], ["a", "b"]]}, "member 0"),
        (np.eye(2), {"labels": ["a", "b"]}, "one list of names"),
        (np.eye(2), {"weights": [1, -1]}, "weights"),
        (np.eye(2), {"weights": [1]}, "weights"),
    ],
)
def test_bad_arguments(P, options, message):
    with pytest.raises(ValueError, match=message):
        ke.jensen_shannon(P, **options)


@pytest.mark.parametrize("order", ["C", "F"])
def test_memory_does_not_follow_the_pool(order):
    P = np.full((10, 400, 100, 15), 1 / 15, dtype=np.float32, order=order)
    ke.jensen_shannon(P[:, 0])
    tracemalloc.start()
    scores = ke.jensen_shannon(P)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < scores.nbytes + 1.5e6 * numba.get_num_threads()
