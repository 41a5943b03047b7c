"""Eight single-precision numbers as one numba value, with ``+``, ``-`` and ``*``.

numba does not vectorise an FFT's butterflies, because it cannot tell that their strided arrays do not overlap. LLVM
maps this type to whichever vector registers the processor has. Nothing here checks an index.
"""

import operator
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_api: Any = extending
_POINTER: Any = types.CPointer(types.float32)  # type: ignore[no-untyped-call]


class _Lanes(types.Type):
    pass


_LANES = _Lanes("lanes")
_api.register_model(_Lanes)(lambda manager, kind: _api.models.PrimitiveModel(manager, kind, _VECTOR))


def _pointer(_: Any, array: Any) -> Any:
    """Where a contiguous float32 array starts. Passing this on counts no references, so the array must stay in use."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return _POINTER(array), emit


def _address(builder: Any, arguments: Any) -> Any:
    return builder.bitcast(builder.gep(arguments[0], [arguments[1]]), _VECTOR.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(ir.IntType(32), LANES), picks))


def _load(_: Any, start: Any, index: Any) -> Any:
    """The eight numbers from ``start[index]`` on."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(_address(builder, arguments), align=4)

    return _LANES(_POINTER, types.intp), emit


def _store(_: Any, start: Any, index: Any, value: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(builder, arguments), align=4)

    return types.void(_POINTER, types.intp, _LANES), emit


def _spread(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        one = builder.insert_element(ir.Constant(_VECTOR, None), arguments[0], ir.IntType(32)(0))
        return _shuffle(builder, one, one, [0] * LANES)

    return _LANES(types.float32), emit


def _root(_: Any, value: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(builder.module.declare_intrinsic(f"llvm.sqrt.v{LANES}f32", fnty=kind), arguments)

    return _LANES(_LANES), emit


def _transpose(_: Any, rows: Any) -> Any:
    """A tuple of eight values, with lane j of value i moved to lane i of value j."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = [builder.extract_value(arguments[0], index) for index in range(LANES)]
        for bit in (1, 2, 4):  # Swap this bit of the value's number with the same bit of the lane's.
            low = [LANES + lane - bit if lane & bit else lane for lane in range(LANES)]
            high = [pick + bit for pick in low]
            values = [
                _shuffle(builder, values[index & ~bit], values[index | bit], high if index & bit else low)
                for index in range(LANES)
            ]
        return context.make_tuple(builder, signature.return_type, values)

    return rows(rows), emit


def _define(operation: Any, instruction: str) -> None:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=("contract",))

    _api.type_callable(operation)(lambda _: lambda left, right: _LANES if left == right == _LANES else None)
    _api.lower_builtin(operation, _Lanes, _Lanes)(emit)


pointer, load, store, spread, root, transpose = map(
    _api.intrinsic, (_pointer, _load, _store, _spread, _root, _transpose)
)
_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
