"""NumPy expressions for scalar terms, which become arrays along the indices that are open."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from hb.ir import build
from hb.ir.bounds import at_most, in_range, linear
from hb.ir.nodes import At, Const, Node, Op, bits, extent, is_size
from hb.targets.names import Names
from hb.targets.python import syntax
from hb.targets.python.syntax import NUMPY_TYPES
from hb.targets.text import ATOM, Lines, Text

_FUNCTIONS = {
    **{"min": "np.minimum", "max": "np.maximum", "div": "np.floor_divide", "select": "np.where"},
    **{"to_int": "rt.to_int", "shift": "rt.shift_right"},
}
_LONGEST = 56  # characters in an expression that is not given a name


@dataclass(frozen=True)
class Code:
    """An expression with one leading axis for each of `axes`, in the order they were opened."""

    source: Text
    axes: tuple[Node, ...] = ()
    is_view: bool = False
    is_plain: bool = False  # a Python number, which neither wraps nor divides by zero

    @property
    def text(self) -> str:
        return self.source.text

    @property
    def atom(self) -> str:
        return self.source.within(ATOM)


@dataclass(frozen=True)
class Range:
    """The values that an open index takes: all below `length`, or the slice named `block`."""

    length: str
    block: str | None = None
    is_ragged: bool = False


def call(function: str, *arguments: str, axes: tuple[Node, ...] = ()) -> Code:
    return Code(Text(f"{function}({', '.join(arguments)})"), axes)


class Values:
    def __init__(self, names: Names, used_by: dict[Node, list[Node]]) -> None:
        self.names = names
        self.used_by = used_by
        self.out = Lines()
        self.codes: dict[Node, Code] = {}
        self.unnamed: dict[Node, None] = {}  # defined in this block, and not yet read
        self.ranges: dict[Node, Range] = {}
        self.scope = 0
        self.mask: Code | None = None  # where the code being written is really reached
        self.fitting: set[tuple[Node, ...]] = set()  # shapes for which there is known to be room
        self.wanted_names: dict[Node, str] = {}

    @contextmanager
    def inside(self) -> Iterator[None]:
        saved = self.codes, self.unnamed, self.ranges, self.scope, self.mask
        self.codes, self.unnamed, self.ranges = dict(self.codes), {}, dict(self.ranges)
        yield
        self.codes, self.unnamed, self.ranges, self.scope, self.mask = saved

    def bind(self, variable: Node, code: Code) -> None:
        self.codes[variable] = code
        self.scope |= bits([variable])

    def take(self, variable: Node, name: str) -> None:
        """Say that a parameter is held in `name`. Sizes are Python's own ints."""
        self.bind(variable, Code(Text(name), is_plain=is_size(variable)))

    def code(self, node: Node) -> Code:
        if isinstance(node, Const):
            return Code(syntax.literal(node.value), is_plain=True)
        self.unnamed.pop(node, None)
        return self.codes[node] if node in self.codes else self.formula(node)

    def text(self, node: Node) -> str:
        return self.code(node).text

    def typed(self, node: Node) -> Code:
        code = self.code(node)
        return call(NUMPY_TYPES[node.dtype], code.text) if code.is_plain else code

    def name_for(self, node: Node) -> str:
        return self.wanted_names.pop(node, None) or self.names.fresh(node.name)

    def assigned(self, name: str, code: Code) -> Code:
        if name != code.text:
            self.out.add(f"{name} = {code.text}")
        return replace(code, source=Text(name))

    def define(self, node: Node, code: Code) -> None:
        """Keep an expression for its one reader, unless it deserves a name."""
        is_shared = len(self.used_by.get(node, ())) > 1
        is_short_view = code.is_view and not node.shape and len(code.text) < 24
        deserves = is_shared or (node.name and not code.is_view) or len(code.text) > _LONGEST
        if deserves and not is_short_view and not code.text.isidentifier():
            code = self.assigned(self.name_for(node), code)
        elif not code.text.isidentifier() and not is_short_view:
            self.unnamed[node] = None
        self.codes[node] = code

    def settle(self, nodes: Iterable[Node]) -> None:
        """Compute now the expressions that wait for a reader, ahead of a loop or an update."""
        for node in list(nodes):
            if node in self.unnamed:
                self.codes[node] = self.assigned(self.name_for(node), self.code(node))

    # Axes

    def joint_axes(self, codes: Iterable[Code | None]) -> tuple[Node, ...]:
        present = {axis for code in codes if code for axis in code.axes}
        return tuple(index for index in self.ranges if index in present)

    def aligned(self, code: Code, axes: Sequence[Node]) -> Text:
        """The expression, ready to broadcast along `axes`."""
        if not code.axes:
            return code.source
        parts = [":" if axis in code.axes else "None" for axis in axes[axes.index(code.axes[0]) :]]
        while parts and parts[-1] == ":":
            parts.pop()
        return Text(f"{code.atom}[{', '.join(parts)}]") if parts else code.source

    def filled(self, code: Code, axes: tuple[Node, ...], own: Sequence[Node] = ()) -> Code:
        """The expression with the whole length of each of `axes`."""
        if code.axes == axes:
            return code
        sizes = [*(self.ranges[axis].length for axis in axes), *map(self.text, own)]
        return call("rt.spread", self.aligned(code, axes).text, *sizes, axes=axes)

    def open(self, index: Node, block: str | None = None) -> Code | None:
        """Open an index. If its range differs from place to place, give where it is in range."""
        if self.ranges.pop(index, None):  # it hides an outer index, and all that came of that
            self.codes = {x: code for x, code in self.codes.items() if index not in code.axes}
            self.mask = None if self.mask and index in self.mask.axes else self.mask
        size = self.code(extent(index))
        if size.axes:
            size = self.assigned(self.names.fresh("stop"), size)
            length = self.assigned(self.names.fresh("most"), call(f"{size.text}.max", "initial=0"))
            self.ranges[index] = Range(length.text, is_ragged=True)
        elif block:
            self.ranges[index] = Range(f"{block}.stop - {block}.start", block)
        else:
            is_sure = at_most(build.const(0), extent(index))
            self.ranges[index] = Range(size.text if is_sure else f"max({size.text}, 0)")
        ends = f"{block}.start, {block}.stop" if block else self.ranges[index].length
        self.bind(index, call("np.arange", ends, axes=(index,)))
        return self.applied("lt", [self.codes[index], size]) if size.axes else None

    # Formulas

    def formula(self, node: Node) -> Code:
        if isinstance(node, At):
            return self._read(node)
        assert isinstance(node, Op), node
        name, codes = node.op, [self.code(arg) for arg in node.args]
        if all(code.is_plain for code in codes) and name in ("add", "sub", "mul", "neg"):
            is_small = all(abs(arg.value) < 2**32 for arg in node.args if isinstance(arg, Const))
            if name != "mul" and is_small:
                return replace(self.applied(name, codes), is_plain=True)
            codes[0] = self.typed(node.args[0])
        elif name in ("min", "max") and node.dtype == "int" and not self.joint_axes(codes):
            least = call(name, *(code.text for code in codes))
            return replace(least, is_plain=any(code.is_plain for code in codes))
        elif name == "select" and not codes[0].axes and not self.joint_axes(codes):
            return Code(
                syntax.choice(codes[0].source, *(self.typed(x).source for x in node.args[1:]))
            )
        elif name == "mul" and node.args[0] is node.args[1]:
            return Code(Text(f"{codes[0].atom}**2", syntax.POWER), codes[0].axes)
        return self.applied(name, codes)

    def applied(self, name: str, codes: Sequence[Code]) -> Code:
        axes = self.joint_axes(codes)
        args = [self.aligned(code, axes) for code in codes]
        if source := syntax.operation(name, args, is_scalar=not axes):
            return Code(source, axes)
        if name == "to_real" and axes:
            return call(f"{args[0].within(ATOM)}.astype", "float", axes=axes)
        function = "np.float64" if name == "to_real" else _FUNCTIONS.get(name, f"np.{name}")
        return call(function, *(arg.text for arg in args), axes=axes)

    def _read(self, node: At) -> Code:
        array = self.code(node.array)
        is_safe = all(map(in_range, node.indices, node.array.shape))
        slices = [self._slice(*pair) for pair in zip(node.indices, node.array.shape, strict=True)]
        along = [*array.axes, *(axis for found in slices if found for axis in found[1])]
        if is_safe and all(slices) and len(set(along)) == len(along):
            return self._sliced(array, [found[0] for found in slices if found], along)
        indices = list(node.indices)
        places = [call("np.arange", self.ranges[x].length, axes=(x,)) for x in array.axes]
        whole_row: tuple[Node, ...] = ()
        if slices[-1] == (":", (indices[-1],)) and (places or indices[1:]):
            others = self.joint_axes(
                [*places, *map(self.code, indices[:-1]), self.code(indices[-1])]
            )
            if others[-1] is indices[-1] and along.count(indices[-1]) == 1:
                if not any(index.uses(indices[-1]) for index in indices[:-1]):
                    whole_row = (indices.pop(),)
        places += map(self.code, indices)
        axes = self.joint_axes(places)
        texts = [self.aligned(place, axes).text for place in places]
        is_safe = is_safe and not any(self.ranges[axis].is_ragged for axis in axes)
        listed = ", ".join(texts)
        source = f"{array.atom}[{listed}]" if is_safe else f"rt.gather({array.text}, {listed})"
        return Code(Text(source), axes + whole_row, is_view=bool(whole_row) and not axes)

    def _slice(self, index: Node, size: Node) -> tuple[str, tuple[Node, ...]] | None:
        """The index as a number or a slice, with the axis that it runs along."""
        along = [axis for axis in self.ranges if index.uses(axis)]
        if index in self.ranges:
            found = self.ranges[index]
            return found.block or (":" if extent(index) is size else f":{found.length}"), (index,)
        if not self.code(index).axes:
            return self.text(index), ()
        form = linear(index)
        if len(along) == 1 and form.keys() <= {along[0], None} and form.get(along[0]) == 1:
            found, shift = self.ranges[along[0]], form.get(None, 0)
            if found.block:
                return f"{found.block}.start + {shift} : {found.block}.stop + {shift}", (along[0],)
            if not found.is_ragged:
                return f"{shift} : {found.length} + {shift}", (along[0],)
        return None

    def _sliced(self, array: Code, slices: list[str], along: list[Node]) -> Code:
        parts = [":"] * len(array.axes) + slices
        while parts and parts[-1] == ":":
            parts.pop()
        source = Text(f"{array.atom}[{', '.join(parts)}]") if parts else array.source
        axes = tuple(index for index in self.ranges if index in along)
        if axes != tuple(along):
            order = ", ".join(str(along.index(axis)) for axis in axes)
            turned = "T" if len(axes) == 2 else f"transpose({order})"
            source = Text(f"{source.within(ATOM)}.{turned}")
        return Code(source, axes, is_view=bool(axes) and array.text.isidentifier())
