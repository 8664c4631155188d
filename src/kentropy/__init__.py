"""Diverse subsets and weighted coresets by similarity-sensitive entropy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# First, so that it sees the source files before any other module is read from them.
import_module("kentropy.runtime.sources")

__version__ = "0.1.0"

if TYPE_CHECKING:
    from kentropy.api.coreset import coreset as coreset
    from kentropy.api.coreset import fit_weights as fit_weights
    from kentropy.api.curves import score_curve as score_curve
    from kentropy.api.diverse import diverse as diverse
    from kentropy.api.files import Files as Files
    from kentropy.api.scores import cross_entropy as cross_entropy
    from kentropy.api.scores import divergence as divergence
    from kentropy.api.scores import entropy as entropy
    from kentropy.api.scores import entropy_estimate as entropy_estimate
    from kentropy.api.scores import find_concavity_violation as find_concavity_violation
    from kentropy.api.scores import typicality as typicality
    from kentropy.api.selection import Selection as Selection
    from kentropy.baselines.dpp.process import DPP as DPP
    from kentropy.baselines.kde.coreset import kde_coreset as kde_coreset
    from kentropy.committee.disagreement import jensen_shannon as jensen_shannon
    from kentropy.committee.disagreement import vote_entropy as vote_entropy
    from kentropy.kernels.base import Kernel as Kernel
    from kentropy.kernels.base import Space as Space
    from kentropy.kernels.cosine import Cosine as Cosine
    from kentropy.kernels.custom import Custom as Custom
    from kentropy.kernels.euclidean import Gaussian as Gaussian
    from kentropy.kernels.euclidean import Laplace as Laplace
    from kentropy.kernels.graphs import WeisfeilerLehman as WeisfeilerLehman
    from kentropy.kernels.matern import Matern as Matern
    from kentropy.kernels.metrics import Mahalanobis as Mahalanobis
    from kentropy.kernels.metrics import Manhattan as Manhattan
    from kentropy.kernels.molecules import Tanimoto as Tanimoto
    from kentropy.kernels.precomputed import Distances as Distances
    from kentropy.kernels.precomputed import Precomputed as Precomputed
    from kentropy.kernels.pullback import Pullback as Pullback
    from kentropy.kernels.summary import Summary as Summary
    from kentropy.kernels.texts import SentenceEmbedding as SentenceEmbedding
    from kentropy.kernels.texts import Tfidf as Tfidf
    from kentropy.runtime.errors import InputError as InputError
    from kentropy.selectors import CoresetSelector as CoresetSelector
    from kentropy.selectors import DiverseSelector as DiverseSelector
    from kentropy.selectors import Resampler as Resampler
    from kentropy.store.layout import snakefile as snakefile
    from kentropy.typical_sets.band import TypicalSet as TypicalSet

# Names load on first use, so that `kentropy --help` does not wait for numba.
_HOMES = {
    "InputError": "runtime.errors",
    "Kernel": "kernels.base",
    "Space": "kernels.base",
    "Laplace": "kernels.euclidean",
    "Gaussian": "kernels.euclidean",
    "Manhattan": "kernels.metrics",
    "Mahalanobis": "kernels.metrics",
    "Matern": "kernels.matern",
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
    "typicality": "api.scores",
    "entropy": "api.scores",
    "entropy_estimate": "api.scores",
    "cross_entropy": "api.scores",
    "divergence": "api.scores",
    "Selection": "api.selection",
    "Files": "api.files",
    "diverse": "api.diverse",
    "coreset": "api.coreset",
    "fit_weights": "api.coreset",
    "score_curve": "api.curves",
    "DiverseSelector": "selectors",
    "CoresetSelector": "selectors",
    "Resampler": "selectors",
    "DPP": "baselines.dpp.process",
    "kde_coreset": "baselines.kde.coreset",
    "jensen_shannon": "committee.disagreement",
    "vote_entropy": "committee.disagreement",
    "find_concavity_violation": "api.scores",
    "snakefile": "store.layout",
    "TypicalSet": "typical_sets.band",
}

__all__ = list(_HOMES)


# Hidden from type checkers, so that a misspelt name is an error there too.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'kentropy' has no attribute {name!r}")
        return getattr(import_module(f"kentropy.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
