"""Compiled loops over distributions of shape (members, tokens, labels), with a token in each vector lane.

Both criteria fill `scores` for the tokens from `first` on. They return -1, or where the earliest row that is
not a distribution lies, as `token * members + member`, counting tokens from `first`.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.polynomial import Chebyshev, Polynomial

from kentropy import simd
from kentropy.arrays import Floats
from kentropy.jit import jit

LANES = simd.VECTOR_BYTES // 8
# Probabilities are held multiplied by this, so that denormals become ordinary numbers.
_LIFT = 2.0**500
# Stands in for zero: far below the smallest lifted probability, so it adds nothing to the result.
_FLOOR = 2.0**-700
_SMALLEST = float(np.finfo(float).tiny)
_LOG_2 = float(np.log(2))
_MANTISSA_BITS = 52
# 2 (atanh(s) - s) / s³ in powers of s², highest first. Economised to 7 terms: full precision for |s| <= 0.2.
_TAYLOR = Polynomial(2 / np.arange(3, 31, 2))
_ATANH_SERIES = tuple(_TAYLOR.convert([0, 0.04], Chebyshev).truncate(7).convert(kind=Polynomial).coef[::-1])


@jit(fastmath={"contract"})
def divergences(
    P: Floats, first: int, weights: Floats, heaviest: int, tolerance: float, scores: Floats
) -> int:
    """Σ w_i KL(p_i ‖ m) in bits, from the terms p log(p/m) - p + m. None is negative, so nothing cancels."""
    members, size = len(P), P.shape[2] * LANES
    tile, totals = np.empty((members, size)), np.empty((members, LANES))
    mixture, terms = np.empty(size), np.empty(size)
    for start in range(0, len(scores), LANES):
        fault = _load_tile(P, first + start, first + len(scores), tolerance, tile, totals)
        if fault >= 0:
            return start * members + fault
        for member in range(members):
            simd.store(totals, member * LANES, simd.splat(tile, _LIFT) / simd.load(totals, member * LANES))
        for at in range(0, size, LANES):
            # Offsets from one member make the mixture exact where all agree.
            base = simd.fma(
                simd.load(tile, heaviest * size + at), simd.load(totals, heaviest * LANES), _FLOOR
            )
            mixed = base
            for member in range(members):
                own = simd.fma(simd.load(tile, member * size + at), simd.load(totals, member * LANES), _FLOOR)
                simd.store(tile, member * size + at, own)
                mixed = simd.fma(own - base, weights[member], mixed)
            simd.store(mixture, at, mixed)
            simd.store(terms, at, simd.splat(tile, 0.0))
        for member in range(members):
            _fetch_next_tile(P, member, first + start)
            weight = weights[member]
            for at in range(size):
                excess, nearby = _excess(tile[member, at], mixture[at])
                terms[at] += weight * (excess + (mixture[at] - nearby))
        _add_up(terms, _LIFT * _LOG_2, scores[start:])
    return -1


@jit(fastmath={"contract"})
def vote_entropies(P: Floats, first: int, weights: Floats, tolerance: float, scores: Floats) -> int:
    """The entropy in bits of the weighted votes, each for its member's first likeliest label."""
    members, size = len(P), P.shape[2] * LANES
    tile, totals, tally = np.empty((members, size)), np.empty((members, LANES)), np.empty(size)
    for start in range(0, len(scores), LANES):
        fault = _load_tile(P, first + start, first + len(scores), tolerance, tile, totals)
        if fault >= 0:
            return start * members + fault
        zero, cast = simd.splat(tile, 0.0), 0.0
        for at in range(0, size, LANES):
            simd.store(tally, at, zero)
        for member in range(members):
            _fetch_next_tile(P, member, first + start)
            highest, vote = zero, simd.splat(tile, weights[member])
            for at in range(0, size, LANES):
                highest = simd.maximum(highest, simd.load(tile, member * size + at))
            for at in range(0, size, LANES):
                given = simd.if_less(simd.load(tile, member * size + at), highest, 0.0, vote)
                simd.store(tally, at, simd.load(tally, at) + given)
                vote = vote - given
            cast += weights[member]
        for at in range(size):
            # Dividing gives a unanimous vote a share of exactly 1, whose term is 0 like that of no vote.
            share = tally[at] / cast if tally[at] > _SMALLEST else 1.0
            excess, nearby = _excess(share, 1.0)
            tally[at] = (nearby - share) - excess
        _add_up(tally, _LOG_2, scores[start:])
    return -1


@jit(no_cpython_wrapper=True)
def _load_tile(P: Floats, first: int, stop: int, tolerance: float, tile: Floats, totals: Floats) -> int:
    """Fill `tile` as (members, labels × lanes) and `totals` with its sums. Spare lanes repeat a token."""
    members, size = tile.shape
    faults = zero = simd.splat(tile, 0.0)
    for member in range(members):
        for lane in range(0, LANES, 4):
            t0, t1 = np.uintp(min(first + lane, stop - 1)), np.uintp(min(first + lane + 1, stop - 1))
            t2, t3 = np.uintp(min(first + lane + 2, stop - 1)), np.uintp(min(first + lane + 3, stop - 1))
            for label in range(P.shape[2]):
                p0, p1 = P[member, t0, label], P[member, t1, label]
                p2, p3 = P[member, t2, label], P[member, t3, label]
                at = label * LANES + lane
                tile[member, np.uintp(at)], tile[member, np.uintp(at + 1)] = p0, p1
                tile[member, np.uintp(at + 2)], tile[member, np.uintp(at + 3)] = p2, p3
    for member in range(members):
        total = least = zero
        for at in range(member * size, (member + 1) * size, LANES):
            total, least = total + simd.load(tile, at), simd.minimum(least, simd.load(tile, at))
        total = simd.if_less(least, 0.0, np.nan, total)
        simd.store(totals, member * LANES, total)
        faults = simd.if_less(simd.maximum(total - 1.0, zero - total + 1.0), tolerance, faults, 1.0)
    for place in range(LANES * members if simd.total(faults) else 0):
        if not abs(totals[place % members, place // members] - 1) < tolerance:
            return place
    return -1


@jit(inline="always")
def _fetch_next_tile(P: Floats, member: int, token: int) -> None:
    """The processor does not foresee reads that hop between members, and would wait on memory for each."""
    start = (member * P.shape[1] + token + LANES) * P.shape[2]
    for position in range(start, start + LANES * P.shape[2], 8):
        _prefetch(P, position)


@intrinsic
def _prefetch(typing: Any, array: Any, position: Any) -> Any:
    """A hint to cache an entry of a C-ordered array. It is harmless past the end."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        # For reading, kept in the second-level cache, as data.
        arguments = [address, *map(cgutils.int32_t, (0, 2, 1))]
        shape = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0"), arguments)

    return types.void(array, types.intp), generate


@jit(no_cpython_wrapper=True)
def _add_up(terms: Floats, unit: float, scores: Floats) -> None:
    """Each lane's sum over the labels, in that unit."""
    total = simd.splat(terms, 0.0)
    for at in range(0, len(terms), LANES):
        total = total + simd.load(terms, at)
    simd.store(terms, 0, total / unit)
    for lane in range(min(LANES, len(scores))):
        scores[lane] = terms[lane]


@jit(inline="always")
def _excess(own: float, mixed: float) -> Any:
    """p log(p/m) - p + m', and m', which is m doubled or halved until it is near p. Runs in vector lanes."""
    own_bits, mixed_bits = np.float64(own).view(np.int64), np.float64(mixed).view(np.int64)
    octaves = (own_bits - mixed_bits + (1 << (_MANTISSA_BITS - 1))) >> _MANTISSA_BITS
    nearby = np.int64(mixed_bits + (octaves << _MANTISSA_BITS)).view(np.float64)
    # log(p/m') is 2 atanh of this.
    contrast = (own - nearby) / (own + nearby)
    square = contrast * contrast
    series = _ATANH_SERIES[0]
    for coefficient in _ATANH_SERIES[1:]:
        series = series * square + coefficient
    near = contrast * (own - nearby + own * square * series)
    return near + own * (np.int32(octaves) * _LOG_2), nearby
