"""Runs where the `sentences` extra is installed; the first run downloads the default model."""

import numpy as np
import pytest

import kentropy as ke
from kentropy.kernels.texts import DEFAULT_MODEL
from kentropy.tables.objects import load

sentence_transformers = pytest.importorskip("sentence_transformers")

# Three topics, each in three sentences that share no word of substance.
TEXTS = [
    *("A puppy chased the ball.", "Dogs love playing fetch.", "My terrier barks at squirrels."),
    *("Share prices fell sharply.", "The stock market crashed.", "Investors lost money on equities."),
    *("Simmer the soup gently.", "Boil broth with vegetables.", "This stew recipe needs salt."),
]


def test_similarity_follows_the_models_cosine():
    model = sentence_transformers.SentenceTransformer(DEFAULT_MODEL)
    vectors = model.encode(TEXTS, normalize_embeddings=True).astype(float)
    squares = np.log(ke.SentenceEmbedding(scale=1.0)(TEXTS, TEXTS[2:4])) ** 2
    np.testing.assert_allclose(squares, 2 - 2 * vectors @ vectors[2:4].T, atol=1e-5)
    assert squares[2, 0] == 0


@pytest.mark.parametrize("job", [ke.diverse, ke.coreset])
@pytest.mark.parametrize("method", ["exact", "search"])
def test_one_sentence_is_chosen_from_each_topic(job, method, tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    dataset = load(tmp_path / "texts.txt", f"sentences:{DEFAULT_MODEL}")
    for objects, kernel in (TEXTS, ke.SentenceEmbedding()), (dataset.objects, dataset.kernel):
        assert (job(objects, 3, kernel=kernel, method=method).indices // 3).tolist() == [0, 1, 2]


def test_the_end_of_a_long_text_counts():
    opening = "This message and any attachments are confidential. " * 45
    texts = [opening + " ".join(TEXTS[start:stop] * 30) for start, stop in [(0, 2), (2, 3), (3, 6), (6, 9)]]
    distances = -np.log(ke.SentenceEmbedding(scale=1.0)(texts))
    assert 0 < distances[0, 1] < distances[0, 2:].min() and distances[2, 3] > 0.3
