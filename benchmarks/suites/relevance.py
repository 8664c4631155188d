"""Relevant but varied: `quality` beside pyversity, by the variety that each keeps at the same relevance."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from scipy import special, stats
from scipy.sparse.csgraph import minimum_spanning_tree
from sklearn.datasets import load_breast_cancer, load_digits, load_sample_image
from sklearn.feature_extraction.image import extract_patches_2d
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize, scale

import kentropy as ke
from benchmarks.harness import Row, timed
from benchmarks.inputs import embeddings, nci_smiles, texts
from benchmarks.real_tables import fashion

_CANDIDATES, _QUERIES = 300, 4
_MULTIPLES = np.geomspace(0.001, 30, 20)
_DIVERSITIES = np.linspace(0.05, 0.95, 20)
_PAIRS = "the closest pair", "nearest picks", "all pairs", "the spanning tree"
# How much relevance is given up, as a share of what MMR's most varied setting gives up.
_SACRIFICES = np.array([0.1, 0.25, 0.5])


def collections() -> Iterator[tuple[str, np.ndarray]]:
    """The inputs that the scale's rule was chosen on. Vectors have length 1: pyversity uses the cosine."""
    pixels = load_digits().data
    yield "digits", normalize(pixels - pixels.mean(axis=0))
    words = ke.Tanimoto(bits=1024).fingerprints(nci_smiles()[:3000])[0]
    yield "NCI molecules", normalize(np.unpackbits(words.view(np.uint8), axis=1).astype(float))
    random = np.random.default_rng(0)
    copied = embeddings(600)[random.integers(600, size=2000)]
    yield "embeddings with near-copies", normalize(copied + 0.5 * random.normal(size=copied.shape))
    yield "texts", TfidfVectorizer(max_features=1000).fit_transform(texts(2000)).toarray()


def held_out() -> Iterator[tuple[str, np.ndarray]]:
    """No setting may be chosen on these."""
    images = fashion()[0][:3000]
    yield "held out, Fashion-MNIST", normalize(images - images.mean(axis=0))
    documented = (getattr(module, name) for module in (np, special, stats) for name in module.__all__)
    docstrings = sorted({each.__doc__ for each in documented if callable(each) and each.__doc__})
    yield "held out, docstrings", TfidfVectorizer(max_features=2000).fit_transform(docstrings).toarray()
    patches = extract_patches_2d(load_sample_image("china.jpg"), (12, 12), max_patches=3000, random_state=0)
    yield "held out, photograph patches", normalize(scale(patches.reshape(len(patches), -1).astype(float)))
    yield "held out, breast cancer table", normalize(scale(load_breast_cancer().data))


def trade(vectors: np.ndarray, relevance: np.ndarray, picks: Any) -> tuple[float, ...]:
    """Mean relevance, and the mean cosine of each of `_PAIRS`. The tree counts each near-copy once."""
    block = vectors[picks] @ vectors[picks].T
    cosines = block[~np.eye(len(picks), dtype=bool)].reshape(len(picks), -1)
    tree = 2 - minimum_spanning_tree(2 - block).data.mean()
    return relevance[picks].mean(), cosines.max(), cosines.max(axis=1).mean(), cosines.mean(), tree


def frontiers(vectors: np.ndarray, relevance: np.ndarray, n: int) -> np.ndarray:
    """Those cosines at the same relevances, averaged, for us, MMR and the greedy DPP."""
    from pyversity import diversify

    sweeps = [
        [ke.diverse(vectors, n, kernel="cosine", quality=k * relevance, method="search") for k in _MULTIPLES],
        *([diversify(vectors, relevance, n, name, d) for d in _DIVERSITIES] for name in ("mmr", "dpp")),
    ]
    top = trade(vectors, relevance, np.argsort(-relevance)[:n])
    curves = [np.array(sorted([top, *(trade(vectors, relevance, s.indices) for s in one)])) for one in sweeps]
    levels = top[0] - _SACRIFICES * (top[0] - curves[1][0, 0])
    return np.array([[np.interp(levels, one[:, 0], one[:, k]).mean() for k in range(1, 5)] for one in curves])


def queries(vectors: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows nearest to a random one, as a search returns them, with their cosines to it."""
    for query in np.random.default_rng(1).choice(len(vectors), _QUERIES, replace=False):
        cosines = vectors @ vectors[query]
        found = np.argsort(-cosines)[1 : _CANDIDATES + 1]
        yield vectors[found], cosines[found]


def run() -> Iterator[Row]:
    from pyversity import diversify

    for name, vectors in chain(collections(), held_out()):
        for n in 5, 20, 50:
            ours, mmr, dpp = np.mean([frontiers(*query, n) for query in queries(vectors)], axis=0)
            found, scores = next(queries(vectors))
            yield Row(
                "relevant but varied",
                "Python",
                f"{name}: {_CANDIDATES} candidates, N = {n}",
                timed(lambda x=found, q=scores, n=n: ke.diverse(x, n, kernel="cosine", quality=q), 3).seconds,
                baseline="pyversity MMR",
                baseline_seconds=timed(lambda x=found, q=scores, n=n: diversify(x, q, n, "mmr"), 3).seconds,
                quality="cosine "
                + ", ".join(
                    f"of {what} {one:.3f} (MMR {other:.3f}, DPP {third:.3f})"
                    for what, one, other, third in zip(_PAIRS, ours, mmr, dpp, strict=True)
                ),
                quality_met=bool((ours <= mmr).all()),
            )
