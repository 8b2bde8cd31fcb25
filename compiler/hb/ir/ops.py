"""The scalar operations, each declared once with its meaning and its cost."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hb.ir.nodes import DType
from hb_runtime import elements

NUMPY_TYPES: dict[str, Any] = {"real": np.float64, "int": np.int64, "bool": np.bool_}


class Operation(NamedTuple):
    meaning: Callable[..., Any]
    gives: DType | None = None  # None: the type of the last operand
    cost: int = 1  # in additions


OPS = {
    "add": Operation(np.add),
    "sub": Operation(np.subtract),
    "mul": Operation(np.multiply),
    "neg": Operation(np.negative),
    "divide": Operation(np.divide, cost=4),
    "power": Operation(np.power, cost=40),
    "div": Operation(np.floor_divide, cost=20),
    "mod": Operation(np.mod, cost=20),
    "min": Operation(np.minimum),
    "max": Operation(np.maximum),
    "abs": Operation(np.abs),
    "sign": Operation(np.sign),
    "sqrt": Operation(np.sqrt, cost=6),
    "exp": Operation(np.exp, cost=16),
    "log": Operation(np.log, cost=20),
    "log2": Operation(np.log2, cost=20),
    "sin": Operation(np.sin, cost=60),
    "cos": Operation(np.cos, cost=60),
    "tanh": Operation(np.tanh, cost=24),
    "floor": Operation(np.floor),
    "ceil": Operation(np.ceil),
    "rint": Operation(np.rint),
    "to_int": Operation(elements.to_int, "int"),
    "to_real": Operation(np.float64, "real"),
    "xor": Operation(np.bitwise_xor),
    "shift": Operation(elements.shift_right),
    "eq": Operation(np.equal, "bool"),
    "ne": Operation(np.not_equal, "bool"),
    "lt": Operation(np.less, "bool"),
    "le": Operation(np.less_equal, "bool"),
    "gt": Operation(np.greater, "bool"),
    "ge": Operation(np.greater_equal, "bool"),
    "and": Operation(np.logical_and),
    "or": Operation(np.logical_or),
    "not": Operation(np.logical_not),
    "select": Operation(lambda condition, then, otherwise: then if condition else otherwise),
}

# The operation that each reduction repeats.
FOLDS = {"sum": "add", "prod": "mul", "min": "min", "max": "max", "all": "and"}


def neutral(fold: str, dtype: DType) -> float | int | bool:
    """What an empty reduction gives."""
    if dtype == "bool":
        return fold == "all"
    if dtype == "int":
        return {"sum": 0, "prod": 1, "min": 2**63 - 1, "max": -(2**63)}[fold]
    return {"sum": 0.0, "prod": 1.0, "min": np.inf, "max": -np.inf}[fold]
