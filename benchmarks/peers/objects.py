"""Each library's own route from objects to rows of length 1, or to all their distances."""

import warnings
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import Any

import numpy as np


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]


def tfidf(texts: list[str]) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(sublinear_tf=True).fit_transform(texts)


@cache
def _sentence_model() -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")


def sentence_vectors(texts: list[str]) -> np.ndarray:
    return _sentence_model().encode(texts, normalize_embeddings=True)


def subtree_vectors(graphs: list[Any]) -> Any:
    from networkx import weisfeiler_lehman_subgraph_hashes
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.preprocessing import normalize

    warnings.filterwarnings("ignore", "The hashes produced")
    hashes = (weisfeiler_lehman_subgraph_hashes(graph, iterations=3).values() for graph in graphs)
    return normalize(DictVectorizer().fit_transform(Counter(chain(*nodes)) for nodes in hashes))


def bit_vectors(smiles: list[str]) -> Any:
    from rdkit import Chem, rdBase
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    with rdBase.BlockLogs():
        molecules = list(map(Chem.MolFromSmiles, smiles))
        return GetMorganGenerator(2, fpSize=2048).GetFingerprints(molecules, numThreads=0)


def max_min(vectors: Any, n: int, seed: int = 0) -> list[int]:
    from rdkit.SimDivFilters.rdSimDivPickers import MaxMinPicker

    return list(MaxMinPicker().LazyBitVectorPick(vectors, len(vectors), n, seed=seed))


def chords(vectors: Any) -> np.ndarray:
    """The distances between rows of length 1."""
    cosines = vectors @ vectors.T
    return np.sqrt(np.maximum(2 - 2 * (cosines.toarray() if hasattr(cosines, "toarray") else cosines), 0))


def all_pairs(objects: list[Any], distance: Callable[[Any, Any], float]) -> np.ndarray:
    matrix = np.zeros((len(objects), len(objects)))
    for row, one in enumerate(objects):
        matrix[row, :row] = matrix[:row, row] = [distance(one, other) for other in objects[:row]]
    return matrix
