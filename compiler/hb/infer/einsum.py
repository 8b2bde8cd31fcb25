"""`einsum("ij,jk->ik", a, b)` in index form."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hb.diagnostics import Span, counted
from hb.infer.broadcast import widened
from hb.infer.checked import build_sum_of_products
from hb.infer.context import Context
from hb.infer.elementwise import Operand
from hb.infer.sizes import Axis, axis_of
from hb.infer.values import Array, derived
from hb.ir import build
from hb.syntax import tree

_HINT = 'write one letter for each axis, as in `einsum("ij,jk->ik", a, b)`'


def einsum(context: Context, spec: tree.Text, operands: Sequence[Operand], span: Span) -> Array:
    inputs, output = _parsed(context, spec, len(operands))
    arrays = [context.number(*operand) for operand in operands]
    axes: dict[str, Axis] = {}
    for letters, array, (_, at) in zip(inputs, arrays, operands, strict=True):
        node = context.rank_exactly(array, len(letters), at, f'it stands for "{letters}"; {_HINT}')
        for position, letter in enumerate(letters):
            axis = axis_of(node, position, at)
            context.same_size(axes.setdefault(letter, axis), axis, span)
    indices = {letter: build.index(letter, axis.size) for letter, axis in axes.items()}
    dtype = "real" if any(array.node.dtype == "real" for array in arrays) else "int"
    factors = [
        widened(build.at(array.node, [indices[letter] for letter in letters]), dtype)
        for letters, array in zip(inputs, arrays, strict=True)
    ]
    summed = [index for letter, index in indices.items() if letter not in output]
    outer = [indices[letter] for letter in output]
    result = build_sum_of_products(context, outer, summed, factors, span)
    return Array(result, real_by=derived(result, *arrays).real_by)


def _parsed(context: Context, spec: tree.Text, count: int) -> tuple[list[str], str]:
    found = re.fullmatch(r"([A-Za-z,]*)(?:(?:->|−>|→)([A-Za-z]*))?", spec.value.replace(" ", ""))
    if not found:
        raise context.error(spec.span, "this is not an einsum pattern", _HINT)
    inputs, output = found[1].split(","), found[2]
    if output is None:
        output = "".join(sorted(x for x in found[1] if x != "," and found[1].count(x) == 1))
    if len(inputs) != count:
        message = f"this pattern is for {counted(len(inputs), 'array')}, not {count}"
        raise context.error(spec.span, message, _HINT)
    for letter in output:
        if letter not in found[1] or output.count(letter) > 1:
            message = f"the result's `{letter}` must come once, and from one of the arrays"
            raise context.error(spec.span, message, _HINT)
    return inputs, output
