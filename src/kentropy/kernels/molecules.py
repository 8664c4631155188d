"""Molecules, compared by the Tanimoto similarity of their fingerprints."""

from itertools import chain
from typing import Any

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.bit_planes import Words
from kentropy.kernels.fingerprints import MOST_BITS, FingerprintSpace
from kentropy.kernels.sequences import abridged, as_list
from kentropy.kernels.sparse import is_sparse
from kentropy.runtime.arrays import Mask
from kentropy.runtime.errors import InputError
from kentropy.runtime.extras import require
from kentropy.runtime.threads import parallel_map, spans
from kentropy.runtime.validation import as_array

_BATCH = 256


class Tanimoto(Kernel):
    """Laplace on √(1 − T), T being the Tanimoto similarity. T itself would make D_K improper.

    The objects are SMILES or RDKit molecules, which get Morgan fingerprints of this `radius` and number of
    `bits`; RDKit bit vectors; or a matrix of zeros and ones, which needs no RDKit. With `packed=True`, a
    matrix holds unsigned integers whose bits are the fingerprints, as `fingerprints` returns them.
    """

    def __init__(
        self, scale: float | None = None, *, radius: int = 2, bits: int = 2048, packed: bool = False
    ) -> None:
        super().__init__(scale)
        for name, value, least in ("radius", radius, 0), ("bits", bits, 1):
            if not isinstance(value, int | np.integer) or value < least:
                raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}")
        self.radius, self.bits, self.packed = int(radius), int(bits), packed

    def fingerprints(self, molecules: Any, name: str = "X") -> tuple[Words, Mask]:
        """The packed fingerprints of the molecules that RDKit can parse, and which those are."""
        items = as_list(molecules, name, "molecules")
        chemistry, structures = require("rdkit.Chem"), require("rdkit.DataStructs")
        morgan = require("rdkit.Chem.rdFingerprintGenerator").GetMorganGenerator(
            self.radius, fpSize=self.bits
        )
        parsed = np.ones(len(items), dtype=bool)

        def as_bytes(span: slice) -> list[bytes]:
            vectors = items[span]
            if not all(isinstance(item, structures.ExplicitBitVect) for item in vectors):
                batch = [_molecule(item, chemistry) for item in items[span]]
                parsed[span] = [molecule is not None for molecule in batch]
                vectors = morgan.GetFingerprints([molecule for molecule in batch if molecule is not None])
            return list(map(structures.BitVectToBinaryText, vectors))

        with require("rdkit.rdBase").BlockLogs():
            rows = list(chain(*parallel_map(as_bytes, spans(len(items), _BATCH), "Fingerprinting")))
        widths = sorted(set(map(len, rows))) or [-(-self.bits // 8)]
        if len(widths) > 1:
            raise InputError(f"{name} mixes fingerprints of {8 * widths[0]} and {8 * widths[-1]} bits")
        return _as_words(np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), widths[0])), parsed

    def space(self, objects: Any, name: str = "X") -> FingerprintSpace:
        if is_sparse(objects):
            _check_width(objects.shape[-1])
            rows = objects.tocsr()
            parts = spans(rows.shape[0], (1 << 22) // max(rows.shape[1], 1)) or [slice(0, 0)]
            return FingerprintSpace.of(
                np.vstack([_pack(rows[part].toarray(), name, part.start) for part in parts])
            )
        if _is_matrix(objects):
            matrix = as_array(objects, name)
            if not self.packed:
                return FingerprintSpace.of(_pack(matrix, name))
            if matrix.dtype.kind != "u" or matrix.size == 0:
                raise InputError(
                    f"packed fingerprints are rows of unsigned integers, but {name} holds {matrix.dtype}"
                )
            return FingerprintSpace.of(_as_words(np.ascontiguousarray(matrix).view(np.uint8)))
        items = as_list(objects, name, "molecules")
        words, parsed = self.fingerprints(items, name)
        if not parsed.all():
            failures = [f"{name}[{row}] = {items[row]!r:.60}" for row in np.flatnonzero(~parsed)]
            raise InputError(
                f"RDKit cannot parse {abridged(failures)}. Tanimoto().fingerprints tells which to keep"
            )
        return FingerprintSpace.of(words)

    def spaces(self, first: Any, second: Any) -> tuple[Space, Space]:
        spaces = self.space(first), self.space(second, "Y")
        widths = [64 * space.words.shape[1] for space in spaces]
        if widths[0] != widths[1]:
            raise InputError(
                f"the fingerprints of X have up to {widths[0]} bits, and those of Y up to {widths[1]}"
            )
        return spaces


def _molecule(item: Any, chemistry: Any) -> Any:
    """None for anything that is not a molecule. RDKit would read a blank as one without atoms."""
    if not isinstance(item, str):
        return item if isinstance(item, chemistry.Mol) else None
    return chemistry.MolFromSmiles(item) if item.strip() and item.isascii() else None


def _is_matrix(objects: Any) -> bool:
    if isinstance(objects, list | tuple):
        return bool(objects) and isinstance(objects[0], list | tuple | np.ndarray)
    shape: Any = getattr(objects, "shape", ())
    return len(shape) == 2 and (shape[1] > 1 or np.asarray(objects).dtype.kind in "biuf")


def _pack(matrix: Any, name: str, first_row: int = 0) -> Words:
    if matrix.dtype.kind not in "biuf" or matrix.ndim != 2 or matrix.size == 0:
        raise InputError(
            f"{name} must be a matrix of zeros and ones, not {matrix.dtype} with shape {matrix.shape}"
        )
    bits = matrix.astype(bool, copy=False)
    if bits is not matrix and (wrong := bits != matrix).any():
        row, column = np.unravel_index(wrong.argmax(), wrong.shape)
        raise InputError(
            f"{name} holds {matrix[row, column]} in row {first_row + row}, column {column}, but "
            "bits are 0 or 1; if they are packed, use Tanimoto(packed=True) or tanimoto:packed"
        )
    return _as_words(np.packbits(bits, axis=1, bitorder="little"))


def _as_words(octets: Any) -> Words:
    """A copy of rows of bytes, padded to whole words."""
    _check_width(8 * octets.shape[1])
    words = np.zeros((len(octets), -(-octets.shape[1] // 8)), np.uint64)
    words.view(np.uint8)[:, : octets.shape[1]] = octets
    return words


def _check_width(bits: int) -> None:
    if bits > MOST_BITS:
        raise InputError(f"fingerprints of {bits:,} bits exceed the limit of {MOST_BITS:,}; fold them first")
