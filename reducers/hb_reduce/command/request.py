"""What the user asked for, and the refusals that need no look at the table."""

import math
import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hb_reduce.command.methods import METHODS, taking
from hb_reduce.tables import ReadOptions
from hb_runtime import InputError

_PICTURES = (".png", ".svg", ".pdf")
_SUFFIXES = {
    "out": (".csv", ".tsv", ".xlsx", ".parquet", ".npy"),
    "plot": _PICTURES,
    "scree": _PICTURES,
    "shepard": _PICTURES,
    "save": (".npz",),
}


@dataclass(frozen=True)
class Request:
    table: Path
    method: str | None
    axes: int | None
    seed: int | None
    settings: dict[str, Any]  # by the option's name; only those that were given
    outputs: dict[str, Path]  # likewise
    model: Path | None
    standardise: bool
    distances: bool | None  # None: inferred from the table
    colour: str | None
    read_options: ReadOptions
    missing: str  # "drop", "impute" or "error"
    score_neighbours: int | None

    @property
    def fit_settings(self) -> dict[str, Any]:
        return self.settings | ({"metric": "precomputed"} if self.distances else {})

    @property
    def methods(self) -> list[str]:
        """The methods to fit. Only those that take a metric can work from other distances."""
        is_euclidean = self.fit_settings.get("metric", "euclidean") == "euclidean"
        if self.method == "all":
            return list(METHODS) if is_euclidean else taking("metric")
        return [self.method or ("pca" if is_euclidean else "mds")]

    @property
    def draws(self) -> bool:
        return any(_SUFFIXES[option] == _PICTURES for option in self.outputs)

    def check(self) -> None:
        if self.model:
            self._check_placing()
        else:
            self._check_fitting()
        self._check_outputs()
        if not find_spec("sklearn") or (self.draws and not find_spec("matplotlib")):
            raise InputError(
                "this needs scikit-learn and matplotlib: run `pip install scikit-learn matplotlib`"
            )

    def _check_placing(self) -> None:
        fitting = {"--method": self.method, "-k": self.axes, "--seed": self.seed}
        fitting |= {"--standardise": self.standardise or None}
        given = [option for option, value in fitting.items() if value is not None]
        given += [f"--{x}" for x in (*self.settings, *self.outputs.keys() & {"save", "scree"})]
        if given:
            raise InputError(f"{given[0]} is for a new fit, but --model applies a saved one")

    def _check_fitting(self) -> None:
        if self.method not in (None, "all", *METHODS):
            raise InputError(f"--method must be {', '.join(METHODS)} or all, not {self.method!r}")
        if self.method == "all" and "save" in self.outputs:
            raise InputError("--save keeps one model; choose one --method")
        if self.distances and (self.standardise or self.settings.keys() & {"metric", "landmarks"}):
            raise InputError("--distances cannot go with --standardise, --metric or --landmarks")
        if self.standardise and self.method == "nmf":
            raise InputError("nmf takes no negative numbers, and --standardise makes some")
        if (metric := self.settings.get("metric")) not in (None, "euclidean", "cosine"):
            raise InputError(f"--metric must be euclidean or cosine, not {metric!r}")
        for option, value in self.fit_settings.items():
            if not set(self.methods) & set(taking(option)) and value != "euclidean":
                raise InputError(
                    f"--{'distances' if value == 'precomputed' else option} is for --method "
                    f"{', '.join(taking(option))}; not for {', '.join(self.methods)}"
                )
            if isinstance(value, float) and not math.isfinite(value):
                raise InputError(f"--{option} must be a finite number, not {value}")

    def _check_outputs(self) -> None:
        inputs = [file for file in (self.table, self.model) if file and file.exists()]
        for option, file in self.outputs.items():
            if file.exists() and any(map(file.samefile, inputs)):
                raise InputError(f"--{option} would overwrite the input {file}; name another file")
            if self.table.is_dir() and file.resolve().is_relative_to(self.table.resolve()):
                raise InputError(f"--{option} would write into the input {self.table}")
            if file.is_dir() or file.suffix.lower() not in _SUFFIXES[option]:
                endings = ", ".join(_SUFFIXES[option])
                raise InputError(f"--{option} must name a file ending in {endings}, not {file}")
            folder = file.resolve().parent
            if not folder.is_dir():
                raise InputError(f"there is no folder {file.parent} to write {file.name} in")
            if not os.access(folder, os.W_OK):
                raise InputError(f"there is no permission to write in {folder}")
        if len({file.resolve() for file in self.outputs.values()}) < len(self.outputs):
            raise InputError("two outputs name the same file")
