"""What every kernel owes the solvers, checked against distances that are worked out independently."""

import pickle
from collections import Counter
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import gamma, kv
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils import _safe_indexing as take

import kentropy as ke
from kentropy.api.inputs import resolve
from kentropy.audit.summary_kernel import summary_coordinates, summary_distances

# Every case has ten objects. Object 9 repeats object 2, and object 0 is empty wherever that has a meaning.
ROWS = np.array([0, 1, 2, 3, 4, 5, 6, 7, 8, 2])
RANDOM = np.random.default_rng(5)
POINTS = (RANDOM.normal(size=(9, 6)) * (RANDOM.random((9, 6)) < 0.7) * (np.arange(9) > 0)[:, None])[ROWS]
TEXTS = take(
    [
        "",
        "The cat sat on the mat.",
        "A dog, a dog and a cat",
        "dog bites man",
        "Man bites the dog twice; dog sues",
        "naïve café on the hill",
        "the hill, the mat, the man",
        "quantum chromodynamics",
        "a cat on a hill",
    ],
    ROWS,
)
SMILES = take(
    ["C", "CCO", "CCCO", "c1ccccc1O", "c1ccccc1N", "CC(=O)O", "CC(=O)Oc1ccccc1C(=O)O", "CCN", "C1CCCCC1O"],
    ROWS,
)
GRAPHS = take(
    [
        nx.Graph(),
        nx.path_graph(4),
        nx.path_graph(7),
        nx.star_graph(4),
        nx.cycle_graph(5),
        nx.wheel_graph(6),
        nx.lollipop_graph(3, 3),
        nx.balanced_tree(2, 2),
        nx.ladder_graph(4),
    ],
    ROWS,
)


def chords(vectors):
    """√(2 − 2 cos), where empty rows are equal, and at right angles to the rest."""
    vectors = np.column_stack([vectors, ~vectors.any(axis=1)])
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return cdist(units, units)


def subtree_counts(graphs, rounds=3):
    """Weisfeiler-Lehman colours as nested tuples, with no hashing."""
    counts = []
    for graph in graphs:
        colours, seen = dict.fromkeys(graph, ()), Counter({(): len(graph)})
        for _ in range(rounds):
            colours = {v: (colours[v], tuple(sorted(colours[w] for w in graph[v]))) for v in graph}
            seen.update(colours.values())
        counts.append(seen)
    return np.array([[seen[colour] for colour in sum(counts, Counter())] for seen in counts], dtype=float)


def morgan(smiles):
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    return [generator.GetFingerprint(Chem.MolFromSmiles(text)) for text in smiles]


def manhattan(one, other):
    return np.abs(one - other).sum()


def cauchy(one, other):
    return 1 / (1 + np.sum((one - other) ** 2))


@cache
def cases():
    """Name: objects, kernel, distances."""
    euclidean, bits = cdist(POINTS, POINTS), POINTS > 0
    jaccard = np.sqrt(cdist(bits, bits, "jaccard"))
    vectors = morgan(SMILES)
    tanimoto = np.sqrt(1 - np.array([DataStructs.BulkTanimotoSimilarity(one, vectors) for one in vectors]))
    tfidf = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\w+").fit_transform(TEXTS).toarray()
    columns = {name: POINTS[:, place] * 10**place for place, name in enumerate("abc")}
    ranked = summary_coordinates(POINTS)
    standard = (POINTS / POINTS.std(axis=0))[:, :3]
    few = POINTS[:, :3]
    precision = np.linalg.inv(np.cov(few.T, ddof=0))
    return {
        "laplace": (POINTS, ke.Laplace(), euclidean),
        "gaussian": (POINTS, ke.Gaussian(), euclidean),
        "sparse": (sparse.csr_array(POINTS), None, euclidean),
        "pandas": (pd.DataFrame(columns), "laplace", cdist(standard, standard)),
        "polars": (pl.DataFrame(columns), ke.Laplace(), cdist(standard, standard)),
        "manhattan": (POINTS, "manhattan", cdist(POINTS, POINTS, "cityblock")),
        "mahalanobis": (few, ke.Mahalanobis(), cdist(few, few, "mahalanobis", VI=precision)),
        "matern": (POINTS, ke.Matern(), euclidean),
        "frame matern": (pd.DataFrame(columns), "matern:2.5", cdist(standard, standard)),
        "summary": (POINTS, ke.Summary(), summary_distances(ranked, ranked)),
        "cosine": (POINTS, ke.Cosine(), chords(POINTS)),
        "listed cosine": (pd.Series(list(POINTS)).to_numpy(), ke.Cosine(), chords(POINTS)),
        "sparse cosine": (sparse.csc_matrix(POINTS), "cosine", chords(POINTS)),
        "frame cosine": (pd.DataFrame({"kind": list("ab") * 5, "v": list(POINTS)}), "cosine", chords(POINTS)),
        "tfidf": (TEXTS, ke.Tfidf(), chords(tfidf)),
        "smiles": (SMILES, ke.Tanimoto(), tanimoto),
        "bit vectors": (vectors, None, tanimoto),
        "bits": (bits, ke.Tanimoto(), jaccard),
        "sparse bits": (sparse.csr_array(bits), ke.Tanimoto(), jaccard),
        "packed bits": (np.packbits(bits, axis=1), ke.Tanimoto(packed=True), jaccard),
        "graphs": (GRAPHS, None, chords(subtree_counts(GRAPHS))),
        "similarities": (np.arange(10), ke.Precomputed(np.exp(-euclidean)), euclidean),
        "distances": (np.arange(10), ke.Distances(euclidean), euclidean),
        "own distance": (POINTS, manhattan, cdist(POINTS, POINTS, "cityblock")),
        "own similarity": (POINTS, ke.Custom(cauchy), np.log1p(euclidean**2)),
    }


@pytest.fixture(params=cases())
def case(request):
    return cases()[request.param]


def similarities(distances, kernel):
    if nu := getattr(getattr(kernel, "kernel", kernel), "nu", None):
        z = np.sqrt(2 * nu) * distances / kernel.scale
        with np.errstate(invalid="ignore"):
            return np.where(z > 0, 2 ** (1 - nu) / gamma(nu) * z**nu * kv(nu, z), 1.0)
    return np.exp(-((distances / kernel.scale) ** kernel.power) / kernel.power)


def entropy(K, rows):
    return -np.log(K[np.ix_(rows, rows)].mean(axis=1)).mean()


def divergence(K, rows, weights):
    p, q = K.mean(axis=1), K[:, rows] @ weights
    return 1 + np.log(p / q).mean() - weights @ (p / q)[rows]


def test_the_space_has_the_right_distances_and_copies(case):
    objects, kernel, expected = case
    objects, kernel = resolve(objects, kernel)
    space = kernel.space(objects)
    block = space.distances(space)
    np.testing.assert_allclose(block, expected, rtol=1e-12, atol=1e-14)
    assert block.flags.c_contiguous
    np.testing.assert_array_equal(block, block.T)
    np.testing.assert_array_equal(block == 0, expected < 1e-14)
    np.testing.assert_array_equal(space.first_copies(), (block == 0).argmax(axis=1))
    rows = np.array([7, 0, 7, 3])
    np.testing.assert_array_equal(
        space.take(rows).distances(space.take(slice(1, None, 3))), block[rows, 1::3]
    )
    assert (np.diag(kernel.with_scale(0.3)(objects)) == 1).all()


@pytest.mark.parametrize("method", ["exact", "search"])
def test_diverse_rows_are_those_of_brute_force(case, method):
    objects, kernel, distances = case
    chosen = ke.diverse(objects, 3, kernel=kernel, method=method)
    K = similarities(distances, chosen.kernel) - np.eye(10)

    def redundancy(rows):
        return np.log1p(K[np.ix_(rows, rows)].sum(axis=1)).mean()

    # A search passes over the empty graph.
    rows = [row for row in range(10) if method == "exact" or objects is not GRAPHS or len(GRAPHS[row])]
    assert chosen.exhaustive == (method == "exact")
    assert chosen.redundancy == pytest.approx(redundancy(chosen.indices), rel=1e-8, abs=0)
    assert chosen.redundancy == pytest.approx(min(map(redundancy, combinations(rows, 3))), rel=1e-8, abs=0)


@pytest.mark.parametrize("method", ["exact", "search"])
def test_a_coreset_matches_brute_force(case, method):
    objects, kernel, distances = case
    chosen = ke.coreset(objects, 2, kernel=kernel, method=method)
    K = similarities(distances, chosen.kernel)

    def best(rows):
        fit = minimize(lambda w: divergence(K, list(rows), np.r_[w, 1 - w]), 0.5, bounds=[(1e-9, 1 - 1e-9)])
        return fit.fun

    assert chosen.divergence == pytest.approx(divergence(K, chosen.indices, chosen.weights), abs=1e-12)
    optimum = min(map(best, combinations(range(10), 2)))
    assert chosen.divergence == pytest.approx(optimum, rel=1e-6 if method == "exact" else 0.05)


def test_a_selections_kernel_scores_subsets_on_the_same_terms(case):
    objects, kernel, distances = case
    chosen = ke.coreset(objects, 4, kernel=kernel, method="fast")
    kernel, subset = pickle.loads(pickle.dumps(chosen.kernel)), take(objects, chosen.indices)
    K = similarities(distances, kernel)
    assert ke.entropy(subset, kernel=kernel) == pytest.approx(entropy(K, chosen.indices))
    assert ke.divergence(objects, subset, kernel=kernel, y_weights=chosen.weights) == pytest.approx(
        chosen.divergence
    )


def test_scores_learn_from_the_data_and_not_from_the_subset(case):
    objects, kernel, distances = case
    rows, weights = np.array([1, 4, 6]), np.full(3, 1 / 3)
    K = similarities(distances, ke.Selection.of(objects, rows, kernel=kernel).kernel)
    assert ke.divergence(objects, take(objects, rows), kernel=kernel) == pytest.approx(
        divergence(K, rows, weights)
    )
    np.testing.assert_allclose(
        ke.typicality(take(objects, rows), objects, kernel=kernel), K[rows].mean(axis=1)
    )
