"""What is particular to each kind of object."""

import subprocess
import sys
import tracemalloc
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

import kentropy as ke
from kentropy.kernels.projection import plane_coordinates
from kentropy.kernels.texts import words
from kentropy.runtime.threads import thread_count
from kentropy.solvers.diversity.fingerprints import far_apart

repeatable = settings(derandomize=True, deadline=None, max_examples=40)


def distances(kernel, first, second=None):
    rows, columns = kernel.spaces(first, first if second is None else second)
    return rows.distances(columns)


@repeatable
@given(arrays(float, (7, 5), elements=st.sampled_from([0, 0, 0, 1, -1, 1e-9, 50000, 50000.001])))
def test_sparse_distances_survive_cancellation(points):
    found = distances(ke.Laplace(), sparse.coo_array(points), points[:3])
    np.testing.assert_allclose(found, cdist(points, points[:3]), rtol=1e-11)


def test_sparse_rows_are_never_made_dense():
    columns = np.random.default_rng(0).choice(2**40, 50)[np.random.default_rng(1).integers(50, size=1500)]
    matrix = sparse.csr_array((np.ones(1500), columns, np.arange(0, 1501, 5)), shape=(300, 2**40))
    stored = matrix.indices.copy()
    ke.coreset(matrix, 5, method="fast")
    tracemalloc.start()
    chosen = ke.coreset(matrix, 5, method="fast")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(chosen.indices) == 5
    assert peak < 20e6
    np.testing.assert_array_equal(matrix.indices, stored)


def test_cosine_ignores_length_at_any_magnitude():
    found = distances(ke.Cosine(), np.array([[3e200, 4e200], [3e-200, 4e-200], [-3, -4], [0, 0]]))
    np.testing.assert_allclose(found[0], [0, 0, 2, np.sqrt(2)], atol=1e-15)


@repeatable
@given(st.integers(1, 600), st.integers(1, 200), st.floats(0, 1), st.integers(0, 99))
def test_fingerprints_of_any_width_match_jaccard(rows, bits, density, seed):
    matrix = np.random.default_rng(seed).random((rows, bits)) < density
    space = ke.Tanimoto().space(matrix)
    np.testing.assert_allclose(space.distances(space) ** 2, cdist(matrix, matrix, "jaccard"), atol=1e-15)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It's 9 o'clock!", ["it", "s", "9", "o", "clock"]),
        ("It's Stra\u00dfe, cafe\u0301", ["it", "s", "strasse", "caf\u00e9"]),
        ("東京へ go 🙂", ["東", "京", "へ", "go", "🙂"]),
        ("नमस्ते दुनिया", ["नमस्ते", "दुनिया"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


def test_ascii_is_split_as_any_other_text_is():
    text = "".join(f"a{chr(code)}B " for code in range(128))
    assert [*words(text), "é"] == words(text + "é")


def test_words_that_x_never_used_still_count():
    found = distances(ke.Tfidf(), ["red fox", "blue fox"], ["red fox", "red fox jumps", "owl", ""])[0]
    assert found[0] == 0 < found[1] < found[2] == pytest.approx(found[3])


def test_texts_that_are_all_empty_are_one_text():
    assert ke.entropy(["", " ", "?"], kernel=ke.Tfidf()) == 0


def test_graph_distance_sees_labels_and_direction_but_not_node_names():
    path = nx.path_graph(4)
    renamed = nx.Graph([("c", "d"), ("b", "a"), ("b", "c")])
    coloured, bonded = path.copy(), path.copy()
    coloured.nodes[0]["label"] = "N"
    bonded.edges[0, 1]["label"] = 2
    others = [coloured, bonded, nx.DiGraph(path.edges), nx.MultiGraph([*path.edges, (0, 1)])]
    found = distances(ke.WeisfeilerLehman(), [path, renamed, *others])
    assert found[0, 1] == 0
    assert (found[1:, 1:] + np.eye(5) > 0).all()
    assert not distances(
        ke.WeisfeilerLehman(node_label=None, edge_label=None), [path, coloured, bonded]
    ).any()
    fan_out = nx.DiGraph([(0, 1), (0, 2)])
    assert distances(ke.WeisfeilerLehman(), [fan_out], [fan_out.reverse()]) > 0


def test_a_function_meets_each_pair_once_apart_from_its_checks():
    calls = Counter()

    def gap(one, other):
        calls[frozenset((one, other))] += 1
        return abs(one - other)

    space = ke.Custom(distance=gap).space(range(60))
    calls.clear()
    space.distances(space)
    space.take(slice(5, 50)).distances(space)
    assert len(calls) == sum(calls.values()) == 60 * 59 // 2


def test_objects_that_a_function_cannot_tell_apart_are_copies():
    names = ["ab", "AB", "xy", "Ab", "ay", "XY"]
    kernel = ke.Custom(distance=lambda one, other: sum(map(str.__ne__, one.lower(), other.lower())))
    assert kernel.space(names).first_copies().tolist() == [0, 0, 2, 0, 4, 2]


def test_a_later_change_to_the_objects_does_not_reach_a_selection():
    def choose(baskets):
        return ke.Selection.of(baskets, [0], kernel=lambda one, other: len(one ^ other))

    baskets = [{place, place // 3, 99} for place in range(40)]
    expected, chosen = choose(baskets).divergence, choose(baskets)
    for basket in baskets:
        basket.clear()
    assert chosen.divergence == expected


def test_a_name_stands_for_its_kernel():
    points = np.random.default_rng(0).normal(size=(12, 2))
    by_matrix = ke.coreset(cdist(points, points), 3, kernel="distances")
    assert by_matrix.indices.tolist() == ke.coreset(points, 3, kernel="laplace").indices.tolist()


def test_a_series_with_blanks_or_labels_is_a_table():
    assert np.isfinite(ke.entropy(pd.Series([1.0, np.nan, 4.0, 2.0])))
    assert ke.entropy(pd.Series(list("abab")), kernel=ke.Laplace(1e-3)) == pytest.approx(np.log(2))


def test_plane_coordinates_recover_a_plane():
    points = np.random.default_rng(0).normal(size=(300, 2))
    np.testing.assert_allclose(pdist(plane_coordinates(ke.Laplace().space(points))), pdist(points), atol=1e-9)
    unrelated = plane_coordinates(ke.Precomputed(np.eye(3)).space([0, 1, 2]))
    np.testing.assert_allclose(pdist(unrelated), 1)


FRAME = pd.DataFrame({"a": [1.0, 2.5, 4.0], "b": [10.0, 0.5, 30.0]})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ke.entropy(["a b", "c"]), "kernel=Tfidf"),
        (lambda: ke.entropy("one text", kernel="tfidf"), "not a single str"),
        (lambda: ke.entropy(["a", None], kernel="tfidf"), r"X\[1\] is None"),
        (lambda: ke.entropy([1, 2], kernel=ke.Laplace), "kernel must be"),
        (lambda: ke.entropy([1, 2], kernel="rbf"), "unknown kernel 'rbf'"),
        (lambda: ke.entropy([[1, 2], [np.nan, 0]], kernel="cosine"), "nan in row 1, column 0"),
        (lambda: ke.divergence(np.eye(3), np.eye(2), kernel="cosine"), "3 columns but Y has 2"),
        (lambda: ke.entropy(sparse.csr_array([[0, np.inf]])), "inf in row 0, column 1"),
        (lambda: ke.divergence(sparse.eye(3), sparse.eye(2)), "3 columns but Y has 2"),
        (lambda: ke.entropy(["CC", "C1C", ""], kernel="tanimoto"), r"X\[1\] = 'C1C', X\[2\] = ''"),
        (lambda: ke.entropy([[0, 1], [3, 0]], kernel="tanimoto"), "3 in row 1, column 0"),
        (lambda: ke.entropy(nx.path_graph(3), kernel="wl"), "not a single graph"),
        (lambda: ke.entropy([nx.path_graph(3)], kernel="wl:colour"), "attribute 'colour'"),
        (lambda: ke.entropy([1, 2], kernel=lambda a, b: a * b), "gives 4 for 2 and itself"),
        (lambda: ke.entropy([1, 2], kernel=lambda a, b: max(a - b, 0)), "not symmetric"),
        (lambda: ke.entropy([1, 2], kernel=lambda a, b: 1 + abs(a - b)), r"lies in \[0, 1\]"),
        (lambda: ke.entropy([1, 2], kernel=lambda a, b: None), "must return one number"),
        (lambda: ke.divergence(FRAME, FRAME.to_numpy()), "needs a DataFrame"),
        (lambda: ke.divergence(FRAME, FRAME[["a"]]), "no column 'b'"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("module", "kernel", "distribution"),
    [("rdkit", "tanimoto", "rdkit"), ("sentence_transformers", "sentences:any", "sentence-transformers")],
)
def test_a_missing_extra_names_its_install_command(monkeypatch, module, kernel, distribution):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f"python -m pip install {distribution}$"):
        ke.entropy(["CC", "CO"], kernel=kernel)


def test_arrays_load_no_optional_library():
    code = "import sys, kentropy.api.inputs; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pandas", "polars", "sklearn", "rdkit", "networkx", "duckdb"} & set(loaded.split())


@repeatable
@given(st.integers(1, 600), st.integers(1, 130), st.floats(0, 1), st.floats(0, 1), st.integers(0, 99))
def test_fingerprints_far_apart_are_distinct_and_no_closer_than_farthest_points(
    rows, bits, density, share, seed
):
    matrix = np.random.default_rng(seed).random((rows, bits)) < density
    space, count = ke.Tanimoto().space(matrix), 1 + int(share**3 * (rows - 1))
    picks = far_apart(space.words, space.rows, space.planes, count)
    sample = space.farthest_points(np.full(rows, np.inf), count)[0]
    assert len(set(picks)) == count
    assert pdist(matrix[picks], "jaccard").min(initial=1) >= pdist(matrix[sample], "jaccard").min(initial=1)


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_the_summary_kernel_makes_no_copy_of_the_rows_beside_its_own_coordinates(precision):
    points = np.random.default_rng(0).normal(size=(40_000, 100)).astype(precision)
    ke.Summary().space(points[:10])
    tracemalloc.start()
    learnt = ke.Summary().learn(points)
    learning = tracemalloc.get_traced_memory()[1]
    placed = learnt.space(points).points
    placing = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    per_thread = 3e6 * thread_count()
    assert learning < per_thread + 3e6 and placing < placed.nbytes + per_thread + 3e6
