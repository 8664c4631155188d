"""RDKit's bit vectors as words. RDKit pickles them in a third of the time that it takes to give their bytes.

A pickle holds its version, the number of bits and the number that are set, then the gap before each of those.
"""

import numpy as np
from numpy.typing import NDArray

from kentropy.arrays import Indices
from kentropy.errors import InputError
from kentropy.jit import jit
from kentropy.kernels.bit_planes import Words

_VERSION = -32
_HEADER = np.dtype([("version", "<i4"), ("bits", "<u4"), ("set", "<u4")])


class Pickles:
    """What `ExplicitBitVect.ToBinary` gave for each vector. `bits` are their lengths."""

    def __init__(self, pickles: list[bytes]) -> None:
        sizes = np.fromiter(map(len, pickles), np.intp, len(pickles))
        self._octets, self._starts = np.frombuffer(b"".join(pickles), np.uint8), np.cumsum(sizes) - sizes
        headers = self._octets[self._starts[:, None] + np.arange(_HEADER.itemsize)].view(_HEADER)[:, 0]
        if (headers["version"] != _VERSION).any():
            raise InputError("this RDKit stores bit vectors in a new way; pass their bits as a matrix")
        self.bits, self._counts = headers["bits"], headers["set"].astype(np.intp)

    def words(self, bits: int) -> Words:
        """For vectors of at most that many bits, which must be fewer than two million."""
        words = np.zeros((len(self._starts), -(-bits // 64)), np.uint64)
        _set_bits(self._octets, self._starts + _HEADER.itemsize, self._counts, words.view(np.uint8))
        return words


@jit
def _set_bits(octets: NDArray[np.uint8], starts: Indices, counts: Indices, rows: NDArray[np.uint8]) -> None:
    for row in range(len(rows)):
        place, bit = starts[row], -1
        for _ in range(counts[row]):
            # The low bits of a gap's first byte say how many more follow.
            code = np.intp(octets[place])
            if code & 1 == 0:
                gap, place = code >> 1, place + 1
            elif code & 2 == 0:
                gap, place = (code >> 2) + 64 * np.intp(octets[place + 1]) + 128, place + 2
            else:
                high = np.intp(octets[place + 1]) + 256 * np.intp(octets[place + 2])
                gap, place = (code >> 3) + 32 * high + 128 + 16384, place + 3
            bit += int(gap) + 1
            rows[row, bit >> 3] |= 1 << (bit & 7)
