"""Embeddings are compared by direction, so their lengths do not matter."""

import numpy as np

import kentropy as ke

random = np.random.default_rng(0)
topics = random.choice(4, size=1000, p=[0.6, 0.25, 0.1, 0.05])
embeddings = random.normal(size=(4, 64))[topics] + 0.5 * random.normal(size=(1000, 64))
embeddings *= random.uniform(0.1, 10, size=(1000, 1))

diverse = ke.diverse(embeddings, 4, kernel=ke.Cosine())
print("Topics of the diverse rows:", np.sort(topics[diverse.indices]))

coreset = ke.coreset(embeddings, 20, kernel=ke.Cosine())
print("Share of each topic in the data:   ", np.bincount(topics) / len(topics))
print("Share of each topic in the coreset:", np.bincount(topics[coreset.indices], coreset.weights).round(3))
