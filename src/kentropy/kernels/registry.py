"""Kernels by the names that the command and the pipeline use. Cheap to import."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from kentropy.runtime.errors import InputError
from kentropy.runtime.user_code.loading import load_function

if TYPE_CHECKING:
    from kentropy.kernels.base import Kernel

# Each kernel's name, and the kind of object that `tables.objects` reads for it.
KERNELS = {
    "laplace": "table",
    "gaussian": "table",
    "manhattan": "table",
    "mahalanobis": "table",
    "matern": "table",
    "summary": "table",
    "cosine": "embeddings",
    "tfidf": "texts",
    "sentences": "texts",
    "tanimoto": "molecules",
    "wl": "graphs",
    "precomputed": "matrix",
    "distances": "matrix",
}
# The kinds of object that can be read in pieces.
PIECEWISE_KINDS = ("table", "embeddings", "molecules")
_VARIANTS = ("tanimoto:packed", "matern:0.5", "matern:1.5", "matern:2.5")

KERNEL_HELP = (
    "what 'similar' means: laplace, gaussian, manhattan, mahalanobis, matern[:NU] or summary (tables), "
    "cosine (embeddings), tfidf or "
    "sentences[:MODEL] (texts), tanimoto[:packed] (molecules), wl[:ATTRIBUTE] (graphs), precomputed or "
    "distances (a square matrix), or FILE.py:FUNCTION (your own). Default: by the file's type"
)


def kind_of(name: str) -> str:
    """The kind of object that the named kernel compares; "function" for FILE.py:FUNCTION."""
    if kernel_files(name):
        return "function"
    base, colon, option = name.partition(":")
    takes_option = base.lower() in ("sentences", "wl") or name.lower() in _VARIANTS
    if base.lower() not in KERNELS or (colon and not (option and takes_option)):
        known = ", ".join([*KERNELS, *_VARIANTS])
        raise InputError(f"unknown kernel {name!r}; choose from {known}, or FILE.py:FUNCTION")
    return KERNELS[base.lower()]


def kernel_files(name: str | None) -> list[str]:
    """The user's own source file, if the name is FILE.py:FUNCTION."""
    path = (name or "").rpartition(":")[0]
    return [path] if path.endswith(".py") else []


def make_kernel(name: str, scale: float | None = None, objects: Any = None) -> "Kernel":
    """The named kernel. `objects` is the matrix for a matrix's kernel, or what a function compares."""
    from kentropy.kernels import (
        cosine,
        custom,
        euclidean,
        graphs,
        matern,
        metrics,
        molecules,
        precomputed,
        summary,
        texts,
    )

    if kind_of(name) == "function":
        return custom.users_kernel(load_function(name), objects, scale)
    base, _, option = name.partition(":")
    builders: dict[str, Callable[[], Kernel]] = {
        "laplace": euclidean.Laplace,
        "gaussian": euclidean.Gaussian,
        "manhattan": metrics.Manhattan,
        "mahalanobis": metrics.Mahalanobis,
        "matern": lambda: matern.Matern(nu=float(option or 1.5)),
        "summary": summary.Summary,
        "cosine": cosine.Cosine,
        "tfidf": texts.Tfidf,
        "sentences": lambda: texts.SentenceEmbedding(option or texts.DEFAULT_MODEL),
        "tanimoto": lambda: molecules.Tanimoto(packed=bool(option)),
        "wl": lambda: graphs.WeisfeilerLehman(node_label=option or "label"),
        "precomputed": lambda: precomputed.Precomputed(objects),
        "distances": lambda: precomputed.Distances(objects),
    }
    kernel = builders[base.lower()]()
    return kernel if scale is None else kernel.with_scale(scale)
