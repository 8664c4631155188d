"""Each feature on a small input in a new process, with nothing compiled and then with its code cached."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, Run, command, python
from benchmarks.inputs import clusters

_SET_UP = "import numpy as np, kentropy as ke; X = np.load('points.npy'); "
_CALLS = {
    "divergence": "ke.divergence(X, X[:20])",
    "diverse, search": "ke.diverse(X, 20, method='search')",
    "diverse, exact": "ke.diverse(X[:40], 4, method='exact')",
    "diverse, exact on the line": "ke.diverse(X[:, 0], 8, method='exact')",
    "coreset, search": "ke.coreset(X, 20, method='search')",
    "coreset, exact": "ke.coreset(X[:20], 3, method='exact')",
    "fit_weights": "ke.fit_weights(X, range(20))",
    "scikit-learn selector": "ke.CoresetSelector(20).fit(X)",
    "k-DPP": "ke.DPP.from_features(X).sample(3)",
    "KDE coreset": "ke.kde_coreset(X, 20)",
    "search for a violation of concavity": "ke.find_concavity_violation(X[:100], kernel=ke.Gaussian(1))",
    "vote_entropy": "ke.vote_entropy(np.full((3, 100, 4), 0.25))",
}
_EXAMPLES = Path(__file__).parents[2] / "examples" / "data"
_COMMANDS = {
    "score": ["score", "points.npy"],
    "curve": ["curve", "points.npy", "-n", "16"],
    "typical": ["typical", "points.npy"],
    "committee": ["committee", "--probabilities", "probabilities.npy"],
    "k_medoids": ["coreset", "points.npy", "-n", "20", "--method", "k_medoids"],
    "herding": ["coreset", "points.npy", "-n", "20", "--method", "herding"],
    "embeddings": ["diverse", str(_EXAMPLES / "embeddings.jsonl"), "-n", "3", "--kernel", "cosine"],
    "texts": ["diverse", str(_EXAMPLES / "reviews.txt"), "-n", "3", "--kernel", "tfidf"],
    "molecules": ["diverse", str(_EXAMPLES / "molecules.smi"), "-n", "3"],
    "graphs": ["diverse", str(_EXAMPLES / "graphs.jsonl"), "-n", "3", "--kernel", "wl"],
}


def _row(feature: str, interface: str, start: Callable[..., Run]) -> Row:
    cold, _, warm = start(cold=True), start(), start()
    return Row(feature, interface, "at most 2,000 rows", warm.seconds, warm.peak_mb, cold.seconds)


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "points.npy", clusters(2000, 4, 9))
        np.save(folder / "probabilities.npy", np.random.default_rng(9).dirichlet(np.ones(15), (5, 2000)))
        for feature, call in _CALLS.items():
            yield _row(feature, "Python", partial(python, ["-c", _SET_UP + call], folder=folder))
        for feature, arguments in _COMMANDS.items():
            yield _row(feature, "command", partial(command, arguments, folder=folder))
