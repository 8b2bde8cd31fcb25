"""From LLVM IR to object code for this processor, and from object code to an address."""

import ctypes
import functools
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from hb_runtime.blas import one_blas_thread
from hb_runtime.native.availability import NativeUnavailable, require
from hb_runtime.pool import raise_if_cancelled

ENTRY = "hb_entry"
DGEMM = "hb_dgemm"
POLL_CALLBACK = "hb_poll_callback"
C_API_PREFIX = "hb_"

_C_API_FUNCTIONS = (
    *("PyEval_SaveThread", "PyEval_RestoreThread", "PyGILState_GetThisThreadState"),
    *("PyObject_CallNoArgs", "Py_DecRef"),
)

# A process that loads cached code has not imported Numba, and a kernel does not hold the GIL.
_OUT_OF_REACH = ("numba", "_ZN", "NRT_", "Py", "_Py")

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()
llvm.add_symbol(POLL_CALLBACK, id(raise_if_cancelled))
for _name in _C_API_FUNCTIONS:
    _pointer = ctypes.cast(ctypes.pythonapi[_name], ctypes.c_void_p)
    llvm.add_symbol(C_API_PREFIX + _name, _pointer.value)


@functools.cache
def _processor() -> tuple[str, str]:
    """The name and the features of the processor."""
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every system
        features = ""
    return llvm.get_host_cpu_name(), features


def stops_at_avx2() -> bool:
    features = _processor()[1].split(",")
    return "+avx2" in features and "+avx512f" not in features


def has_fma() -> bool:
    """Whether the processor has a fused multiply-add, which only some x86 processors lack."""
    is_x86 = llvm.get_process_triple().startswith("x86")
    return not is_x86 or not {"+fma", "+fma4"}.isdisjoint(_processor()[1].split(","))


def description() -> str:
    """All that object code depends on, apart from its IR."""
    return repr((llvmlite.__version__, llvm.get_process_triple(), _processor()))


def assemble(sources: list[str]) -> bytes:
    """Link and optimise modules of IR. Only ENTRY can be called in the resulting object code."""
    # LLVM's global context never frees a type or a constant.
    with llvm.create_context() as context, llvm.parse_assembly(sources[0], context) as module:
        for source in sources[1:]:
            module.link_in(llvm.parse_assembly(source, context))
        return _compile_module(module)


def _compile_module(module: Any) -> bytes:
    target = _target_machine()
    module.data_layout = str(target.target_data)
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != ENTRY:
            symbol.linkage = "internal"
    module.verify()

    # Kernels bring their own vectors. Looking for more would only lengthen compiling.
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    passes = llvm.create_pass_builder(target, tuning)
    manager = passes.getModulePassManager()
    manager.run(module, passes)
    # In llvmlite 0.50, closing the manager does nothing, which leaks 80 KB for each kernel.
    llvm.ffi.lib.LLVMPY_DisposeNewModulePassManger(manager)
    manager.detach()

    for function in module.functions:
        if function.is_declaration and function.name.startswith(_OUT_OF_REACH):
            raise TypeError(f"a kernel cannot use a feature that calls {function.name}")
    return bytes(target.emit_object(module))


def load(code: bytes) -> Any:
    """An engine that holds the object code in executable memory, until it is collected."""
    if DGEMM.encode() in code:
        _link_dgemm()
    try:
        llvm.check_jit_execution()
    except OSError as refusal:
        raise NativeUnavailable(f"this system forbids new machine code ({refusal})") from refusal
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine


def _target_machine() -> Any:
    """A new one each time, because an engine takes ownership of it."""
    target = llvm.Target.from_triple(llvm.get_process_triple())
    name, features = _processor()
    # These are the relocations that LLVM's in-memory linker handles on each architecture.
    reloc = {"x86": "static", "ppc": "pic"}.get(target.name[:3], "default")
    return target.create_target_machine(name, features, opt=2, reloc=reloc, jit=True)


@functools.cache
def _link_dgemm() -> None:
    capsule = require("scipy.linalg.cython_blas").__pyx_capi__["dgemm"]
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    prototype = name_of(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    if not prototype.startswith(b"void (char *, char *, int *"):
        raise NativeUnavailable("SciPy's BLAS does not take 32-bit sizes")
    address = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, prototype)
    llvm.add_symbol(DGEMM, address)
    with one_blas_thread():  # if a limit is in force, this extends it to the BLAS just loaded
        pass
