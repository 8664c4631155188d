"""Pretrained vectors for words, which say what an unseen word is like."""

import numpy as np

from kentropy.kernels.texts import SentenceEmbedding
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import serial_blas

# The ridge penalty, for vectors of length about 1.
_PENALTY = 1.0


def embed_words(words: list[str], model: str) -> Floats:
    """A row for each word, from a sentence-transformers model that sees it alone."""
    vectors = SentenceEmbedding(model).embed(words).astype(float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors - vectors.mean(axis=0)


@serial_blas(scipy=False)
def traits_from_vectors(vectors: Floats, seen: Indices, traits: Floats) -> Floats:
    """Every word's traits, by ridge regression from those of the words `seen`."""
    known, mean = vectors[seen], traits.sum(axis=0) / max(len(seen), 1)
    gram = known.T @ known + _PENALTY * np.eye(vectors.shape[1])
    return (mean + vectors @ np.linalg.solve(gram, known.T @ (traits - mean))).astype(np.float32)
