"""How crowded rows would be among the chosen ones."""

from typing import NamedTuple

import numpy as np

from kentropy.kernels.base import Space
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import parallel_map, spans
from kentropy.solvers.diversity.swaps import crowding

# More chosen rows than this are taken a tile at a time, so that a block stays in cache.
_MOST_ATOMS, _TILE = 1024, 512


class Ratings(NamedTuple):
    rows: Indices
    cells: Indices  # the slot of each row's nearest chosen row
    instead: Floats  # its log cost in that slot
    elsewhere: Floats  # its log cost in any other


def rate(
    space: Space, rows: Indices, chosen: Indices, length: float, power: int, summed: bool = True
) -> Ratings:
    """For `rows`, the log of the sum of K to the `chosen` ones, without and with the nearest."""
    tiles = [
        space.take(chosen[span])
        for span in spans(len(chosen), _TILE if len(chosen) > _MOST_ATOMS else _MOST_ATOMS)
    ]
    padded, everything = (
        np.resize(rows, -(-len(rows) // 32) * 32),
        np.array_equal(rows, np.arange(len(space))),
    )
    vectors_in_piece = max(2048, int(8192 / max(1.0, space.pair_cost())))

    def rate_piece(span: slice) -> Floats:
        # A slice of a space shares its data.
        part = space.take(span if everything and span.stop <= len(rows) else padded[span])
        found = [crowding(tile.distances(part), 1 / length, power, summed) for tile in tiles]
        return found[0] if len(found) == 1 else _merged(np.stack(found, axis=1), summed)

    pieces = spans(len(padded), 32 * max(1, vectors_in_piece // len(tiles[0])))
    found = parallel_map(rate_piece, pieces, "Rating")
    nearest, first, second, rest = np.concatenate(found, axis=1)[:, : len(rows)]
    scores = np.array([np.log(rest) - second, np.log1p(rest * np.exp(first - second)) - first], float)
    return Ratings(rows, nearest.astype(np.intp), *scores)


def _merged(found: Floats, summed: bool) -> Floats:
    """The `crowding` of all the tiles, from that of each."""
    nearests, firsts, seconds, rests = found
    best = firsts.argmin(axis=0), np.arange(firsts.shape[1])
    first, firsts[best] = firsts[best], np.inf
    second = np.minimum(firsts.min(axis=0), seconds[best])
    rest = (np.exp(second - firsts) + rests * np.exp(second - seconds)).sum(axis=0) if summed else rests[0]
    return np.array([nearests[best].astype(float) + best[0] * _TILE, first, second, rest])
