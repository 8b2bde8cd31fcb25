"""LLVM values with Python's operators, so that code that emits a formula reads like the formula."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from llvmlite import ir

from hb_runtime.lanes import WIDTH

BOOL = ir.IntType(1)
BYTE = ir.IntType(8)
INT32 = ir.IntType(32)
INT = ir.IntType(64)
SINGLE = ir.FloatType()
REAL = ir.DoubleType()

_WIDENING = (BOOL, INT, REAL)

Operand: TypeAlias = "Value | float"
_Operator: TypeAlias = Callable[["Value", Operand], "Value"]


class Mismatch(TypeError):
    """An operation was given kinds of value that it does not serve."""


def _arithmetic(on_ints: str, on_reals: str, least: Any = INT) -> tuple[_Operator, _Operator]:
    """An operator and its reflection, from the names of their instructions."""

    def emit(left: Operand, right: Operand) -> Value:
        a, b = alike(left, right, least=least)
        instruction = on_reals if a.element == REAL else on_ints
        if not instruction:
            raise Mismatch("bitwise operators take ints or bools")
        return a.derived(getattr(a.builder, instruction)(a.llvm, b.llvm))

    return emit, lambda right, left: emit(left, right)


def _comparison(symbol: str) -> _Operator:
    def emit(left: Value, right: Operand) -> Value:
        a, b = alike(left, right)
        if a.element == REAL:
            compare = a.builder.fcmp_unordered if symbol == "!=" else a.builder.fcmp_ordered
        else:
            compare = a.builder.icmp_signed if a.element == INT else a.builder.icmp_unsigned
        return a.derived(compare(symbol, a.llvm, b.llvm))

    return emit


class Value:
    """A scalar or a vector, and the builder in which operations on it are emitted."""

    def __init__(self, builder: Any, llvm: Any) -> None:
        self.builder = builder
        self.llvm = llvm
        self.is_vector = isinstance(llvm.type, ir.VectorType)
        self.element = llvm.type.element if self.is_vector else llvm.type

    __add__, __radd__ = _arithmetic("add", "fadd")
    __sub__, __rsub__ = _arithmetic("sub", "fsub")
    __mul__, __rmul__ = _arithmetic("mul", "fmul")
    __truediv__, __rtruediv__ = _arithmetic("", "fdiv", least=REAL)
    __and__, __rand__ = _arithmetic("and_", "", least=BOOL)
    __or__, __ror__ = _arithmetic("or_", "", least=BOOL)
    __xor__, __rxor__ = _arithmetic("xor", "", least=BOOL)
    __lshift__, __rlshift__ = _arithmetic("shl", "")
    __rshift__, __rrshift__ = _arithmetic("ashr", "")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))
    equals, differs = map(_comparison, ("==", "!="))

    def __neg__(self) -> Value:
        return self.derived(self.builder.fneg(self.llvm)) if self.element == REAL else 0 - self

    def __invert__(self) -> Value:
        return self ^ (True if self.element == BOOL else -1)

    def derived(self, llvm: Any) -> Value:
        return Value(self.builder, llvm)

    def shaped(self, element: Any) -> Any:
        """The type with this value's lanes and another element."""
        return ir.VectorType(element, self.llvm.type.count) if self.is_vector else element

    def cast(self, instruction: str, element: Any) -> Value:
        return self.derived(getattr(self.builder, instruction)(self.llvm, self.shaped(element)))

    def widened(self, element: Any) -> Value:
        """The same number as a bool, an int or a real, whichever `element` is."""
        if self.element == element:
            return self
        if _WIDENING.index(self.element) > _WIDENING.index(element):
            raise Mismatch(f"{self.element} does not widen to {element}")
        if element == INT:
            return self.cast("zext", INT)
        return self.cast("sitofp" if self.element == INT else "uitofp", REAL)

    def scalar(self, element: Any) -> Value:
        """This value, which must not be a vector, widened."""
        if self.is_vector:
            raise Mismatch("a scalar is needed, not a vector")
        return self.widened(element)

    def vector(self) -> Value:
        """This vector, or this scalar in every lane."""
        if self.is_vector:
            return self
        blank = ir.Constant(ir.VectorType(self.element, WIDTH), ir.Undefined)
        seed = self.builder.insert_element(blank, self.llvm, INT32(0))
        return self.derived(seed).shuffled([0] * WIDTH)

    def shuffled(self, lanes: list[int]) -> Value:
        order = ir.Constant(ir.VectorType(INT32, len(lanes)), lanes)
        return self.derived(self.builder.shuffle_vector(self.llvm, self.llvm, order))

    def constant(self, number: float, element: Any) -> Value:
        """A constant with this value's lanes."""
        scalar = element(float(number) if element == REAL else int(number))
        if not self.is_vector:
            return self.derived(scalar)
        return self.derived(ir.Constant(self.shaped(element), [scalar] * self.llvm.type.count))


@dataclass(frozen=True)
class Address:
    """A pointer, and the type in which its elements are stored."""

    builder: Any
    llvm: Any
    stored: Any


def alike(*operands: Operand, least: Any = BOOL) -> list[Value]:
    """The operands in one type: the widest element among them, and vectors if any is one."""
    values = [operand for operand in operands if isinstance(operand, Value)]
    model = max(values, key=lambda value: value.is_vector)
    element = max(least, *map(_element, operands), key=_WIDENING.index)

    def converted(operand: Operand) -> Value:
        if not isinstance(operand, Value):
            return model.constant(operand, element)
        return operand.widened(element).vector() if model.is_vector else operand.widened(element)

    return [converted(operand) for operand in operands]


def _element(operand: Operand) -> Any:
    if isinstance(operand, Value):
        return operand.element
    return {bool: BOOL, int: INT, float: REAL}[type(operand)]


def select(condition: Value, a: Operand, b: Operand) -> Value:
    condition, chosen, other = condition.widened(BOOL), *alike(condition, a, b)[1:]
    return chosen.derived(chosen.builder.select(condition.llvm, chosen.llvm, other.llvm))


def minimum(a: Value, b: Value) -> Value:
    # The inner choice is one instruction, and already passes on a NaN in b.
    return select(a.differs(a), a, select(a < b, a, b))


def maximum(a: Value, b: Value) -> Value:
    return select(a.differs(a), a, select(a > b, a, b))


def mask_bits(mask: Value) -> Value:
    """An int whose bit l is lane l of the mask."""
    mask = mask.widened(BOOL)
    if mask.is_vector:
        mask = mask.derived(mask.builder.bitcast(mask.llvm, ir.IntType(WIDTH)))
    return mask.cast("zext", INT)


def any_lane(mask: Value) -> Value:
    return mask_bits(mask).differs(0)


def unless(rare: Value, usual: Value, instead: Callable[[], Value]) -> Value:
    """`usual`, or, behind a branch that is expected not to be taken, what `instead` emits."""
    builder = usual.builder
    before = builder.block
    with builder.if_then(rare.llvm, likely=False):
        replacement, branch = instead(), builder.block
    merged = builder.phi(usual.llvm.type)
    merged.add_incoming(usual.llvm, before)
    merged.add_incoming(replacement.llvm, branch)
    return usual.derived(merged)


def call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """Call an external function or an intrinsic, declaring it if this is the first call."""
    function = builder.module.globals.get(name)
    if function is None:
        function = ir.Function(
            builder.module, ir.FunctionType(result, [a.type for a in args]), name
        )
    return builder.call(function, args)


def suffix(kind: Any) -> str:
    """A type as the names of intrinsics spell it."""
    if isinstance(kind, ir.VectorType):
        return f"v{kind.count}{kind.element.intrinsic_name}"
    return str(kind.intrinsic_name)


def real_intrinsic(name: str) -> Callable[..., Value]:
    """The LLVM intrinsic of this name, which takes and gives reals."""

    def emit(*operands: Operand) -> Value:
        values = alike(*operands, least=REAL)
        model = values[0]
        kind = model.llvm.type
        args = (value.llvm for value in values)
        return model.derived(call(model.builder, f"llvm.{name}.{suffix(kind)}", kind, *args))

    return emit


fabs, copysign, floor = map(real_intrinsic, ("fabs", "copysign", "floor"))
