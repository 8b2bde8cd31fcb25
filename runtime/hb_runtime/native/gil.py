"""The calls of Python's C API in a kernel: releasing the GIL, and taking it back to poll."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir

from hb_runtime.native.machine import C_API_PREFIX, POLL_CALLBACK
from hb_runtime.native.polling import POLL_BUDGET
from hb_runtime.native.values import BYTE, INT, Value, call, unless

_POINTER = BYTE.as_pointer()
_VOID = ir.VoidType()


@contextmanager
def release_gil(builder: Any) -> Iterator[None]:
    thread_state = _call_c_api(builder, "PyEval_SaveThread", _POINTER)
    yield
    _call_c_api(builder, "PyEval_RestoreThread", _VOID, thread_state)


def emit_poll(budget: Value) -> Value:
    builder = budget.builder
    return unless(
        budget < 0, budget, lambda: budget.derived(builder.call(_define_poll(builder.module), []))
    )


def _define_poll(module: Any) -> Any:
    """A function that calls the callback. An exception stays set, for ctypes to raise."""
    if (function := module.globals.get("hb_poll")) is None:
        function = ir.Function(module, ir.FunctionType(INT, []), "hb_poll")
        function.linkage = "internal"
        function.attributes.add("cold")  # keeps register spills out of the loop
        function.attributes.add("noinline")
        builder = ir.IRBuilder(function.append_basic_block())
        thread_state = _call_c_api(builder, "PyGILState_GetThisThreadState", _POINTER)
        with builder.if_then(builder.icmp_unsigned("==", thread_state, _POINTER(None))):
            builder.ret(INT(-1))  # a daemon thread has outlived the interpreter
        _call_c_api(builder, "PyEval_RestoreThread", _VOID, thread_state)
        callback = ir.GlobalVariable(module, BYTE, POLL_CALLBACK)
        result = _call_c_api(builder, "PyObject_CallNoArgs", _POINTER, callback)
        _call_c_api(builder, "Py_DecRef", _VOID, result)
        _call_c_api(builder, "PyEval_SaveThread", _POINTER)
        has_raised = builder.icmp_unsigned("==", result, _POINTER(None))
        builder.ret(builder.select(has_raised, INT(-1), INT(POLL_BUDGET)))
    return function


def _call_c_api(builder: Any, name: str, result: Any, *args: Any) -> Any:
    return call(builder, C_API_PREFIX + name, result, *args)
