"""From a Python function to unoptimised LLVM IR, by Numba's type inference and lowering."""

import functools
from types import FunctionType
from typing import Any

from llvmlite import ir
from numba.core import compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from hb_runtime.native.bindings import PARAMETER_TYPES, NativeType, define
from hb_runtime.native.fingerprint import is_helper, references
from hb_runtime.native.gil import release_gil
from hb_runtime.native.kernels import RAISED
from hb_runtime.native.machine import ENTRY
from hb_runtime.native.values import BOOL, BYTE, INT


class _Sources(JITCodeLibrary):  # type: ignore[misc]
    """A library that only collects IR, which is then optimised once and as a whole."""

    def __init__(self, name: str) -> None:
        super().__init__(cpu_target.target_context.codegen(), name)
        self.sources: dict[str, None] = {}  # in order, and each once

    def add_ir_module(self, module: Any) -> None:
        # Numba promises LLVM that ints never overflow ("no signed wrap"), but ours may.
        self.sources[str(module).replace(" nsw ", " ")] = None

    def add_linking_library(self, library: Any) -> None:
        if isinstance(library, _Sources):
            self.sources |= library.sources
        else:  # a built-in that Numba implements in Python
            self.sources[library.get_llvm_str()] = None


def lower(function: FunctionType, kinds: tuple[type, ...]) -> list[str]:
    """Modules of IR that together define ENTRY, a C function with this function's parameters."""
    with global_compiler_lock:
        compiled = _compiled(function, tuple(PARAMETER_TYPES[kind] for kind in kinds), types.int64)
        return [str(_entry(compiled)), *compiled.library.sources]


def _compiled(function: FunctionType, args: tuple[Any, ...], result: Any = None) -> Any:
    _define_helpers_of(function)
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.forceinline = True
    flags.error_model = "numpy"
    contexts = cpu_target.typing_context, cpu_target.target_context
    library = _Sources(function.__name__)
    return compiler.compile_extra(*contexts, function, args, result, flags, {}, library)


def _define_helpers_of(function: FunctionType) -> None:
    for value in references(function).values():
        if is_helper(value):
            _define_helper(value)


@functools.cache
def _define_helper(function: FunctionType) -> None:
    version = functools.cache(functools.partial(_compiled, function))

    def lower_call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        compiled = version(signature.args)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, signature, args)

    _define_helpers_of(function)
    define(function, lambda args: version(args).signature, lower_call)


def _entry(compiled: Any) -> Any:
    """The module of the C function, which adapts ctypes' arguments to Numba's convention."""
    context, kinds = compiled.target_context, compiled.signature.args
    module = context.create_module(ENTRY)
    passed = [
        BYTE.as_pointer() if isinstance(kind, NativeType) else context.get_data_type(kind)
        for kind in kinds
    ]
    entry = ir.Function(module, ir.FunctionType(INT, passed), ENTRY)
    builder = ir.IRBuilder(entry.append_basic_block())

    def received(kind: Any, arg: Any) -> Any:
        if isinstance(kind, NativeType):
            # In NumPy's ABI, the address of the data comes straight after the object's header.
            field = builder.gep(arg, [INT(object.__basicsize__)])
            return builder.load(builder.bitcast(field, kind.llvm.as_pointer()))
        return builder.trunc(arg, BOOL) if kind == types.boolean else arg

    args = [received(kind, arg) for kind, arg in zip(kinds, entry.args, strict=True)]
    body = context.declare_function(module, compiled.fndesc)
    with release_gil(builder):
        status, code = context.call_conv.call_function(builder, body, types.int64, kinds, args)
    builder.ret(builder.select(status.is_error, INT(RAISED), code))
    return module
