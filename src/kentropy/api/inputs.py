"""Turns what users hold into objects and a kernel that compares them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from kentropy.api.files import is_stored
from kentropy.kernels.base import Kernel
from kentropy.kernels.cosine import Cosine
from kentropy.kernels.custom import Custom
from kentropy.kernels.euclidean import EuclideanKernel, Laplace
from kentropy.kernels.metrics import RowKernel
from kentropy.kernels.pullback import Pullback
from kentropy.kernels.registry import kind_of, make_kernel
from kentropy.kernels.summary import Summary
from kentropy.kernels.texts import SentenceEmbedding, Tfidf
from kentropy.runtime.errors import InputError
from kentropy.tables.frames import is_frame

if TYPE_CHECKING:
    from kentropy.tables.encode import Encoding


def resolve(objects: Any, kernel: Any, weights: Any = None, dates: bool = True) -> tuple[Any, Kernel]:
    """The objects as the kernel takes them, and the kernel, which may still lack a scale.

    `kernel` may also be a name, a function or None. What is learnt from the objects (a table's encoding, the
    rarity of words, ranks under the `weights`) goes into the kernel, so that it treats later objects alike.
    Without `dates`, a frame's dates are not measured.
    """
    if is_stored(objects, kernel):
        from kentropy.api.stored import Stored

        objects, kernel, _ = Stored(objects, kernel).loaded()
    if (
        isinstance(objects, EncodedRows)
        and isinstance(kernel, Pullback)
        and isinstance(kernel.function, _Encoder)
    ):
        return objects, Pullback(resolve(np.asarray(objects), kernel.kernel, weights)[1], kernel.function)
    if kernel is None:
        kernel = default_kernel(objects)
    elif isinstance(kernel, str):
        name, kernel = kernel, make_kernel(kernel, objects=objects)
        if kind_of(name) == "matrix":
            return np.arange(len(objects)), kernel
    elif isinstance(kernel, type) or not callable(kernel):
        raise InputError(
            f"kernel must be a kernel such as Laplace(scale=1.0), a name or a function, not {kernel!r}"
        )
    elif not isinstance(kernel, Kernel):
        kernel = Custom.of(kernel, objects)

    if isinstance(kernel, Tfidf):
        return kernel.vectorise(objects)
    if isinstance(kernel, SentenceEmbedding):
        return objects, kernel
    encoder = None
    if isinstance(kernel, EuclideanKernel | Cosine | Summary | RowKernel) and is_frame(
        frame := _as_frame(objects)
    ):
        objects, encoder = _encoded(frame, kernel, dates)
        kernel = kernel.for_columns(encoder.encoding.columns) if isinstance(kernel, Summary) else kernel
    kernel = kernel.learn(objects, weights)
    return objects, kernel if encoder is None else Pullback(kernel, encoder)


def default_kernel(objects: Any) -> Kernel:
    """Graphs and molecules have one natural kernel. Strings do not: they may be texts or SMILES."""
    listed = isinstance(objects, list | tuple) or getattr(objects, "ndim", None) == 1
    first = next(iter(objects), None) if listed else None
    if hasattr(first, "adjacency"):
        return make_kernel("wl")
    if type(first).__module__.startswith("rdkit."):
        return make_kernel("tanimoto")
    if isinstance(first, str) and not hasattr(objects, "to_frame"):
        raise InputError(
            f"X holds strings such as {first!r:.60}: say how to compare them, with kernel=Tfidf() for texts, "
            "Tanimoto() for SMILES or Custom(...)"
        )
    return Laplace()


def _as_frame(objects: Any) -> Any:
    """A series is a table of one column, unless it is plain numbers without blanks."""
    if is_frame(objects) or not hasattr(objects, "to_frame"):
        return objects
    values = np.asarray(objects)
    return objects if values.dtype.kind in "biuf" and not np.isnan(values).any() else objects.to_frame()


class EncodedRows(np.ndarray):
    """Rows that are in a table's encoding already, which tells them from raw numbers."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Arithmetic gives plain arrays and numbers."""
        return array[()] if return_scalar else np.asarray(array)


@dataclass(frozen=True, repr=False)
class _Encoder:
    encoding: "Encoding"

    def __call__(self, objects: Any) -> Any:
        if isinstance(objects, EncodedRows):
            return np.asarray(objects)
        frame = objects.to_frame() if hasattr(objects, "to_frame") and not is_frame(objects) else objects
        if is_frame(frame):
            return self.encoding.transform(frame)
        # Raw numbers beside standardised ones would give a wrong score, not an error.
        raise InputError(
            f"this kernel compares rows of a table, so it needs a DataFrame, not {type(objects).__name__}"
        )

    def __repr__(self) -> str:
        return f"<{'; '.join(self.encoding.describe())}>"


def on_table(kernel: Kernel, encoding: "Encoding") -> Kernel:
    """For frames, which are first put into that encoding."""
    return Pullback(kernel, _Encoder(encoding))


def _encoded(frame: Any, kernel: Kernel, dates: bool) -> tuple[EncodedRows, _Encoder]:
    from kentropy.tables.embeddings import embedding_features
    from kentropy.tables.encode import features
    from kentropy.tables.undated import undated

    if isinstance(kernel, Cosine):
        matrix, encoding = embedding_features(frame)
    else:
        matrix, encoding = features(frame, mark_blanks=isinstance(kernel, Summary))
    if not dates:
        matrix, encoding = undated(frame, matrix, encoding)
    return matrix.view(EncodedRows), _Encoder(encoding)
