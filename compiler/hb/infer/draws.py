"""Random draws as pure integer arithmetic, so that every target gives the same bits.

The stream of a seed is SplitMix64 (Steele, Lea and Flood, 2014), read at any position.
"""

import math

from hb.ir.build import op, real
from hb.ir.nodes import Node


def _signed(bits: int) -> int:
    return bits - 2**64 if bits >= 2**63 else bits


_STEP = _signed(0x9E3779B97F4A7C15)
_ROUNDS = [(30, _signed(0xBF58476D1CE4E5B9)), (27, _signed(0x94D049BB133111EB))]


def _mixed(state: Node) -> Node:
    for shift, factor in _ROUNDS:
        state = op("mul", op("xor", state, op("shift", state, shift)), factor)
    return op("xor", state, op("shift", state, 31))


def _bits(seed: Node, position: Node) -> Node:
    # Mixing the seed first keeps the streams of nearby seeds apart.
    return _mixed(op("add", _mixed(seed), op("mul", op("add", position, 1), _STEP))).called("bits")


def _fraction(bits: Node) -> Node:
    return op("mul", real(op("shift", bits, 11)), 2.0**-53)


def uniform(seed: Node, position: Node) -> Node:
    """A draw from [0, 1)."""
    return _fraction(_bits(seed, position))


def normal(seed: Node, position: Node) -> Node:
    """A standard normal draw, by Box and Muller's transform of two uniform ones."""
    bits = _bits(seed, position)
    radius = op("sqrt", op("mul", -2.0, op("log", op("sub", 1.0, _fraction(bits)))))
    turn = _fraction(_mixed(op("add", bits, _STEP)))
    return op("mul", radius, op("cos", op("mul", 2 * math.pi, turn)))
