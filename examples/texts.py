"""Texts by their words. With the `sentences` extra, `ke.SentenceEmbedding()` compares them by meaning."""

from pathlib import Path

import kentropy as ke

reviews = (Path(__file__).parent / "data" / "reviews.txt").read_text().splitlines()

coreset = ke.coreset(reviews, 5, kernel=ke.Tfidf())
for row, weight in zip(coreset.indices, coreset.weights, strict=True):
    print(f"{weight:.0%}  {reviews[row]}")
