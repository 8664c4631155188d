"""Disagreement, and a trained committee, in NumPy, SciPy and scikit-learn."""

from pathlib import Path

import numpy as np


def scipy_jsd(P: np.ndarray) -> np.ndarray:
    from scipy.special import entr

    return (entr(P.mean(axis=0)).sum(axis=1) - np.einsum("mtl->t", entr(P)) / len(P)) / np.log(2)


def numpy_jsd(P: np.ndarray) -> np.ndarray:
    """Quicker than SciPy, but it checks nothing and cancels when members are nearly equal."""
    mixture, logs = P.mean(axis=0), P + 1e-300
    own = np.einsum("mtl,mtl->t", P, np.log2(logs, out=logs)) / len(P)
    return own - np.einsum("tl,tl->t", mixture, np.log2(mixture + 1e-300))


def numpy_votes(P: np.ndarray) -> np.ndarray:
    _, tokens, labels = P.shape
    votes = np.bincount((P.argmax(axis=2) + labels * np.arange(tokens)).ravel(), minlength=tokens * labels)
    shares = np.arange(len(P) + 1) / len(P)
    return (-shares * np.log2(shares + 1e-300))[votes].reshape(tokens, labels).sum(axis=1)


def forest_scores(labelled: Path, pool: Path) -> np.ndarray:
    """Mean JSD in each document of `pool`, among five forests on the words around a token."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.feature_extraction import DictVectorizer

    def read(path: Path) -> tuple[list[dict], list[str], np.ndarray]:
        documents = [text.split() for text in path.read_text().split("-DOCSTART-")[1:]]
        words, tags = ([cell for cells in documents for cell in cells[column::2]] for column in (0, 1))
        traits = [
            {"word": word.lower(), "end": word[-3:], "capital": word.istitle(), "last": last, "next": coming}
            for last, word, coming in zip(["", *words], words, [*words[1:], ""], strict=False)
        ]
        return traits, tags, np.array([len(cells) // 2 for cells in documents])

    (traits, tags, _), (others, _, lengths), encoder = read(labelled), read(pool), DictVectorizer()
    known, unknown = encoder.fit_transform(traits), encoder.transform(others)
    for matrix in known, unknown:
        matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    forests = (RandomForestClassifier(10, max_samples=0.5, n_jobs=-1, random_state=seed) for seed in range(5))
    by_token = numpy_jsd(np.array([forest.fit(known, tags).predict_proba(unknown) for forest in forests]))
    return np.add.reduceat(by_token, np.cumsum(lengths) - lengths) / lengths
