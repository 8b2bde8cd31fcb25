"""What a model file holds, and how that is laid out in its header and arrays."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hb_reduce.archive import Arrays, ModelFileError, Path, read_archive, write_archive
from hb_reduce.steps import FUNCTIONS, Step, applied
from hb_runtime import InputError

_MOST_STEPS = 16


@dataclass
class Saved:
    kind: str
    parameters: dict[str, Any]
    inputs: int
    outputs: int
    feature_names: list[str] | None
    steps: list[Step]
    extras: dict[str, Any]  # fitted values that placing does not need


def write_model(path: Path, model: Saved) -> None:
    large = {key: x for key, x in model.parameters.items() if isinstance(x, np.ndarray)}
    small = {key: _plain(x) for key, x in model.parameters.items() if key not in large}
    groups = {f"steps/{i}": step.record._asdict() for i, step in enumerate(model.steps)}
    groups |= {"parameters": large, "extras": model.extras}
    header = {
        "kind": model.kind,
        "inputs": model.inputs,
        "outputs": model.outputs,
        "feature_names": model.feature_names,
        "steps": [step.function for step in model.steps],
        "parameters": small,
    }
    arrays = {f"{at}/{key}": np.asarray(x) for at, own in groups.items() for key, x in own.items()}
    write_archive(path, header, arrays)


def _plain(value: Any) -> Any:
    if isinstance(value, np.random.RandomState):
        return None  # the fit has drawn from it, so its state would not repeat the fit anyway
    if isinstance(value, dict):  # a progress bar's settings may hold a stream
        return {key: _plain(x) for key, x in value.items() if isinstance(x, Real | str)}
    return value.item() if isinstance(value, np.generic) else value


def read_model(path: Path) -> Saved:
    header, arrays = read_archive(path)

    def entry(key: str, *types: type) -> Any:
        if type(header.get(key)) not in types:
            raise damaged(f"its header has no valid {key}")
        return header.get(key)

    functions, names = entry("steps", list), entry("feature_names", list, type(None))
    inputs, outputs = entry("inputs", int), entry("outputs", int)
    if not 0 < len(functions) <= _MOST_STEPS:
        raise damaged("its header has no valid steps")
    if not 0 < inputs <= max((max(x.shape, default=0) for x in arrays.values()), default=0):
        raise damaged("its header has no valid inputs")
    if names is not None and [type(name) for name in names] != [str] * inputs:
        raise damaged("its header has no valid feature_names")
    steps = [_step(name, _group(arrays, f"steps/{i}/")) for i, name in enumerate(functions)]
    try:
        # Even for no rows, the doorways check every rank, size and number of the records.
        placed = applied(steps, np.zeros((0, inputs)))
    except InputError as error:
        raise damaged(str(error)) from None
    if placed.shape[1] != outputs:
        raise damaged("its header has no valid outputs")
    small = {k: tuple(x) if type(x) is list else x for k, x in entry("parameters", dict).items()}
    parameters = small | _group(arrays, "parameters/")
    extras = _group(arrays, "extras/")
    return Saved(entry("kind", str), parameters, inputs, outputs, names, steps, extras)


def damaged(cause: str) -> ModelFileError:
    return ModelFileError(f"it is damaged: {cause}")


def _step(function: Any, fields: dict[str, Any]) -> Step:
    if not isinstance(function, str) or function not in FUNCTIONS:
        raise ModelFileError(f"this hb does not know its step {function!r:.60}; upgrade hb")
    record = FUNCTIONS[function][0]
    if missing := [name for name in record._fields if name not in fields]:
        raise damaged(f"the step {function} has no {missing[0]}")
    return Step(function, record(*(fields[name] for name in record._fields)))


def _group(arrays: Arrays, prefix: str) -> dict[str, NDArray[Any] | float]:
    own = {key.removeprefix(prefix): x for key, x in arrays.items() if key.startswith(prefix)}
    return {key: x if x.ndim else x.item() for key, x in own.items()}
