"""From distances to similarities, a vector at a time."""

import math
from typing import Any

from kentropy.runtime import simd
from kentropy.runtime.arrays import Floats
from kentropy.runtime.jit import INNER, jit

_TAYLOR = tuple(1 / math.factorial(order) for order in range(14))
# ln 2 in two parts, the first short enough that whole multiples of it are exact in float32.
_LN2_HIGH, _LN2_LOW = 0.693359375, -2.1219444005469058277e-4
# Below this z, 1 - K would cancel. Above the other, z² could overflow float32.
MATERN_SERIES_BELOW, MATERN_LARGEST = 0.25, 1e15


@jit(forceinline=True, **INNER)
def similarity(distance: Any, rate: float, power: int, complement: bool) -> Any:
    """K, or 1 - K, for a vector of distances, each to a few units in the last place."""
    single = simd.lanes(distance) == simd.VECTOR_BYTES // 4
    exponent = distance * -rate
    if power == 2:
        exponent = exponent * exponent * -0.5
    # At this floor the power of two below is exactly zero.
    exponent = simd.maximum(exponent, -88.0 if single else -709.0)
    halvings = simd.rint(exponent * (1 / math.log(2)))
    rest = simd.fma(halvings, -_LN2_LOW, simd.fma(halvings, -_LN2_HIGH, exponent))
    degree = 6 if single else 12
    series = simd.splat(rest, _TAYLOR[degree])
    for order in range(degree - 1, 0, -1):
        series = simd.fma(series, rest, _TAYLOR[order])
    factor = simd.power_of_two(halvings)
    if complement:
        return simd.fma(series * rest, factor * -1.0, simd.splat(rest, 1.0) - factor)
    return simd.fma(series * rest, factor, factor)


@jit(allocates=False)
def apply_matern(values: Floats, rate: float, rise: Any, series: Any, complement: bool) -> None:
    """As `apply`, for K = (1 + a z + b z²) exp(-z). `rise` is (a, b), and `series` that of (1 - K) / z."""
    lanes = simd.lanes(values)
    for start in range(0, len(values), lanes):
        count = min(lanes, len(values) - start)
        z = simd.minimum(simd.load_first(values, start, count) * rate, MATERN_LARGEST)
        factor = simd.fma(simd.fma(z, rise[1], rise[0]), z, 1.0)
        result = factor * similarity(z, 1.0, 1, False)
        if complement:
            near = simd.splat(z, 0.0)
            for coefficient in series:
                near = simd.fma(near, z, coefficient)
            result = simd.if_less(z, MATERN_SERIES_BELOW, near * z, simd.splat(z, 1.0) - result)
        simd.store_first(values, start, result, count)


@jit(allocates=False)
def apply(values: Floats, rate: float, power: int, complement: bool) -> None:
    """Replace distances by similarities."""
    lanes = simd.lanes(values)
    whole = len(values) - len(values) % lanes
    for start in range(0, whole, lanes):
        simd.store(values, start, similarity(simd.load(values, start), rate, power, complement))
    tail = simd.load_first(values, whole, len(values) - whole)
    simd.store_first(values, whole, similarity(tail, rate, power, complement), len(values) - whole)
