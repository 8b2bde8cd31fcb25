"""Teach Numba the vector and pointer types, and the primitives on them.

A primitive has no separate typing rule: its result's type is found by emitting it once, aside.
"""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.datamodel import models
from numba.core.errors import TypingError
from numba.core.types.abstract import Type
from numba.core.types.misc import VarArg, unliteral
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, register_model

from hb_runtime.lanes import WIDTH
from hb_runtime.native.pointers import Bools, Ints, Reals, Singles
from hb_runtime.native.primitives import FUNCTIONS, OPERATORS, Emitter
from hb_runtime.native.values import BOOL, BYTE, INT, REAL, SINGLE, Address, Mismatch, Value


class NativeType(Type):
    """A vector or a pointer, which Numba holds as one LLVM value."""

    def __init__(self, name: str, llvm: Any, stored: Any = None) -> None:
        super().__init__(f"hb.{name}")
        self.llvm = llvm
        self.stored = stored


register_model(NativeType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))

_SCALARS = {types.boolean: BOOL, types.int64: INT, types.float64: REAL}
_VECTORS = [
    NativeType(f"Vector[{scalar}]", ir.VectorType(element, WIDTH))
    for scalar, element in _SCALARS.items()
]
_POINTERS = {
    kind: NativeType(kind.__name__, stored.as_pointer(), stored)
    for kind, stored in ((Reals, REAL), (Singles, SINGLE), (Ints, INT), (Bools, BYTE))
}
_LLVM_TYPES = _SCALARS | {kind: kind.llvm for kind in (*_VECTORS, *_POINTERS.values())}

PARAMETER_TYPES = {bool: types.boolean, int: types.int64, float: types.float64} | _POINTERS


def define(
    function: Callable[..., Any],
    typing_rule: Callable[[tuple[Any, ...]], Any],
    lowering: Callable[..., Any],
    patterns: tuple[tuple[Any, ...], ...] = ((VarArg(types.Any),),),
) -> None:
    """Register a function. `typing_rule` gives the signature for argument types, or None."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(function)

        def generic(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            return None if keywords else typing_rule(tuple(map(_plain, args)))

    infer_global(function, types.Function(Template))
    for pattern in patterns:
        lower_builtin(function, *pattern)(lowering)


def _plain(kind: Any) -> Any:
    """Literals and narrow ints all count as int64."""
    return types.int64 if isinstance(kind, types.Integer) else unliteral(kind)


def _operands(builder: Any, kinds: tuple[Any, ...], args: Any) -> list[Value | Address]:
    return [
        Address(builder, arg, kind.stored) if kind in _POINTERS.values() else Value(builder, arg)
        for kind, arg in zip(kinds, args, strict=True)
    ]


@functools.cache
def _signature(emit: Emitter, kinds: tuple[Any, ...]) -> Any:
    if not all(kind in _LLVM_TYPES for kind in kinds):
        return None
    prototype = ir.FunctionType(ir.VoidType(), [_LLVM_TYPES[kind] for kind in kinds])
    aside = ir.Function(ir.Module(), prototype, "aside")
    builder = ir.IRBuilder(aside.append_basic_block())
    try:
        result = emit(*_operands(builder, kinds, aside.args))
    except Mismatch as mismatch:
        raise TypingError(str(mismatch)) from None
    if result is None:
        return signature(types.none, *kinds)
    if isinstance(result, Address):
        return signature(kinds[0], *kinds)
    return signature(next(k for k, t in _LLVM_TYPES.items() if t == result.llvm.type), *kinds)


def _operator_signature(emit: Emitter, kinds: tuple[Any, ...]) -> Any:
    """Operators on scalars alone are Numba's own."""
    return _signature(emit, kinds) if any(isinstance(k, NativeType) for k in kinds) else None


def _lowering(emit: Emitter) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, call: Any, args: Any) -> Any:
        result = emit(*_operands(builder, call.args, args))
        return context.get_dummy_value() if result is None else result.llvm

    return lower


_OPERAND_PATTERNS = (
    (NativeType,),
    (NativeType, NativeType),
    (NativeType, types.Integer, types.Any),
    *((NativeType, scalar) for scalar in (types.Boolean, types.Integer, types.Float)),
    *((scalar, NativeType) for scalar in (types.Boolean, types.Integer, types.Float)),
)

for _function, _emit in FUNCTIONS.items():
    define(_function, functools.partial(_signature, _emit), _lowering(_emit))
for _function, _emit in OPERATORS.items():
    _rule = functools.partial(_operator_signature, _emit)
    define(_function, _rule, _lowering(_emit), _OPERAND_PATTERNS)
