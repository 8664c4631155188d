"""A vector type for jitted code, since numba neither vectorises `exp` nor keeps a tile in registers.

A vector holds two machine registers of float32 or float64. It supports `+`, `-`, `*` and `/` with another
vector, or with a number on the right. Positions index an array as if it were flat and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

# Follows the processor that numba compiles for, which is also what keys the cache of compiled code.
_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
VECTOR_BYTES = 128 if "+avx512f" in _FEATURES.split(",") else 64
_I32 = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.bits, self.lanes = dtype, dtype.bitwidth, VECTOR_BYTES * 8 // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(
            manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.lanes)
        )


def _repeat(builder: Any, scalar: Any, lanes: int) -> Any:
    single = builder.insert_element(ir.VectorType(scalar.type, lanes)(None), scalar, _I32(0))
    return builder.shuffle_vector(single, single, ir.VectorType(_I32, lanes)(None))


def _as_vector(context: Any, builder: Any, value: Any, given: Any, kind: Vector) -> Any:
    if given == kind:
        return value
    return _repeat(builder, context.cast(builder, value, given, kind.dtype), kind.lanes)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    shape = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)


def _llvm(name: str) -> Callable[..., Any]:
    return lambda builder, kind, *values: _call(
        builder, f"llvm.{name}.v{kind.lanes}f{kind.bits}", values[0].type, *values
    )


def _lanewise(emit: Callable[..., Any], *given: Any) -> Any:
    kind = given[0]

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, given, strict=True)
        return emit(builder, kind, *(_as_vector(context, builder, *pair, kind) for pair in pairs))

    return kind(*given), generate


def _unary(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda typing, a: _lanewise(emit, a))


def _binary(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda typing, a, b: _lanewise(emit, a, b))


def _define_operator(symbol: Any, instruction: str) -> None:
    @type_callable(symbol)
    def result_type(context: Any) -> Any:
        return lambda a, b: a if isinstance(a, Vector) and (a == b or isinstance(b, types.Number)) else None

    @lower_builtin(symbol, Vector, types.Any)
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, right = signature.args
        return getattr(builder, instruction)(values[0], _as_vector(context, builder, values[1], right, kind))


for _symbol, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _symbol), _instruction)


def _power_of_two(builder: Any, kind: Vector, whole: Any) -> Any:
    # Adding 2^fraction_bits leaves the biased exponent in the lowest bits, ready to shift into place.
    fraction_bits, bias = (23, 127) if kind.bits == 32 else (52, 1023)
    integers = ir.VectorType(ir.IntType(kind.bits), kind.lanes)
    biased = builder.bitcast(builder.fadd(whole, whole.type(2.0**fraction_bits + bias)), integers)
    return builder.bitcast(builder.shl(biased, integers(fraction_bits)), whole.type)


sqrt = _unary(_llvm("sqrt"))
absolute = _unary(_llvm("fabs"))
rint = _unary(_llvm("rint"))
power_of_two = _unary(_power_of_two)
minimum = _binary(lambda builder, kind, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
maximum = _binary(lambda builder, kind, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
fma = intrinsic(lambda typing, a, b, c: _lanewise(_llvm("fmuladd"), a, b, c))


@intrinsic
def if_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, kind: Vector, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return _lanewise(emit, a, b, then, otherwise)


@intrinsic
def splat(typing: Any, like: Any, value: Any) -> Any:
    """`value` in every lane, at the precision of the array or vector `like`."""
    kind = Vector(like.dtype)
    return kind(like, value), lambda context, builder, _, values: _as_vector(
        context, builder, values[1], value, kind
    )


@intrinsic
def lanes(typing: Any, like: Any) -> Any:
    """Lanes in a vector at the precision of the array or vector `like`."""
    return types.intp(like), lambda context, *_: context.get_constant(types.intp, Vector(like.dtype).lanes)


def _address(context: Any, builder: Any, array: Any, values: Any) -> Any:
    data = context.make_array(array)(context, builder, values[0]).data
    pointer = context.get_value_type(Vector(array.dtype)).as_pointer()
    return builder.bitcast(builder.gep(data, [values[1]]), pointer)


@intrinsic
def load(typing: Any, array: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values), align=1)

    return (Vector(array.dtype)(array, types.intp), generate) if array.layout == "C" else None


@intrinsic
def store(typing: Any, array: Any, position: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, values), align=1)

    return (types.void(array, types.intp, Vector(array.dtype)), generate) if array.layout == "C" else None


def _masked(builder: Any, action: str, kind: Vector, count: Any, address: Any, vector: Any) -> Any:
    """LLVM's masked load or store of the first `count` lanes, which touches no memory beyond them."""
    counts = _repeat(builder, builder.trunc(count, _I32), kind.lanes)
    mask = builder.icmp_signed("<", counts.type(list(range(kind.lanes))), counts)
    name = f"llvm.masked.{action}.v{kind.lanes}f{kind.bits}.p0"
    if action == "load":
        return _call(builder, name, vector.type, address, _I32(1), mask, vector)
    return _call(builder, name, ir.VoidType(), vector, address, _I32(1), mask)


@intrinsic
def load_first(typing: Any, array: Any, position: Any, count: Any) -> Any:
    """`count` entries, with zeros in the other lanes."""
    kind = Vector(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zeros = context.get_value_type(kind)(None)
        return _masked(builder, "load", kind, values[2], _address(context, builder, array, values), zeros)

    return (kind(array, types.intp, types.intp), generate) if array.layout == "C" else None


@intrinsic
def store_first(typing: Any, array: Any, position: Any, vector: Any, count: Any) -> Any:
    kind = Vector(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        _masked(builder, "store", kind, values[3], _address(context, builder, array, values), values[2])

    return (types.void(array, types.intp, kind, types.intp), generate) if array.layout == "C" else None


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """The place of the lowest set bit of a 64-bit word."""
    return types.intp(word), lambda context, builder, _, values: builder.cttz(values[0], ir.IntType(1)(0))


def _reduction(combine: Callable[..., Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rest = values[0]
        while (half := rest.type.count // 2) > 0:
            picks = [ir.VectorType(_I32, half)(list(range(start, start + half))) for start in (0, half)]
            rest = combine(builder, *(builder.shuffle_vector(rest, rest, pick) for pick in picks))
        return builder.extract_element(rest, _I32(0))

    return intrinsic(lambda typing, vector: (vector.dtype(vector), generate))


total = _reduction(lambda builder, a, b: builder.fadd(a, b))
largest = _reduction(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
