"""Diverse subsets and weighted coresets by similarity-sensitive entropy."""

from importlib import import_module
from typing import Any

# First, so that it sees the source files before any other module is read from them.
import_module("kentropy.sources")

__version__ = "0.1.0"

# Names load on first use, so that `kentropy --help` does not wait for numba.
_HOMES = {
    "InputError": "errors",
    "Kernel": "kernels.base",
    "Laplace": "kernels.euclidean",
    "Gaussian": "kernels.euclidean",
    "Summary": "kernels.summary",
    "Precomputed": "kernels.precomputed",
    "Distances": "kernels.precomputed",
    "Pullback": "kernels.pullback",
    "Cosine": "kernels.cosine",
    "Tfidf": "kernels.texts",
    "SentenceEmbedding": "kernels.texts",
    "Tanimoto": "kernels.molecules",
    "WeisfeilerLehman": "kernels.graphs",
    "Custom": "kernels.custom",
    "typicality": "scores",
    "entropy": "scores",
    "cross_entropy": "scores",
    "divergence": "scores",
    "Selection": "selection",
    "diverse": "diversity.api",
    "coreset": "coresets.api",
    "fit_weights": "coresets.api",
    "score_curve": "curves",
    "DiverseSelector": "selectors",
    "CoresetSelector": "selectors",
    "DPP": "baselines.dpp",
    "kde_coreset": "baselines.kde",
    "jensen_shannon": "committee.disagreement",
    "vote_entropy": "committee.disagreement",
    "find_concavity_violation": "properness",
    "TypicalSet": "typical_sets.band",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kentropy' has no attribute {name!r}")
    return getattr(import_module(f"kentropy.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
