"""The step that both path algorithms repeat, on a strip of lengths held in four vectors."""

from hb_runtime import lanes as v
from hb_runtime.native import Reals, helper

STRIP = 4 * v.WIDTH

Lengths = v.Vector[float]
Strip = tuple[Lengths, Lengths, Lengths, Lengths]


@helper
def load(p: Reals, at: int, live: int) -> Strip:
    return (
        v.load(p, at, live),
        v.load(p, at + v.WIDTH, live - v.WIDTH),
        v.load(p, at + 2 * v.WIDTH, live - 2 * v.WIDTH),
        v.load(p, at + 3 * v.WIDTH, live - 3 * v.WIDTH),
    )


@helper
def store(p: Reals, at: int, strip: Strip, live: int) -> None:
    for part in range(4):
        v.store(p, at + part * v.WIDTH, strip[part], live - part * v.WIDTH)


@helper
def prefetch(p: Reals, at: int) -> None:
    for part in range(4):
        v.prefetch(p, at + part * v.WIDTH)


@helper
def relaxed(best: Strip, step: float, p: Reals, at: int) -> Strip:
    """The lesser of `best`, and `step` plus the strip at p[at]."""
    a, b, c, d = load(p, at, STRIP)
    return (
        _lesser(step + a, best[0]),
        _lesser(step + b, best[1]),
        _lesser(step + c, best[2]),
        _lesser(step + d, best[3]),
    )


@helper
def improves(new: Strip, old: Strip) -> bool:
    return v.any_lane((new[0] < old[0]) | (new[1] < old[1]) | (new[2] < old[2]) | (new[3] < old[3]))


@helper
def _lesser(a: Lengths, b: Lengths) -> Lengths:
    """One instruction, where `minimum` would also look for NaN."""
    lesser: Lengths = v.select(a < b, a, b)
    return lesser
