"""Writes the coordinates, the pictures and the model: every file, or none."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from hb_reduce.command.mapping import Map, list_axis_names
from hb_reduce.command.measures import Measures
from hb_reduce.command.reading import Dataset
from hb_reduce.command.request import Request
from hb_reduce.tables import Table, write_table
from hb_reduce.tables.missing import restore_rows
from hb_runtime import InputError
from hb_runtime.files import write_atomically


def check_output_format(file: Path, dataset: Dataset, names: list[str]) -> None:
    """Write one row to a temporary file, so that an unsuitable format fails before the fit."""
    labels = {name: [max(cells, key=len)] for name, cells in dataset.labels.items()}
    with TemporaryDirectory() as directory:
        temporary_path = Path(directory, file.name)
        with _replace_path_in_errors(temporary_path, file):
            write_table(temporary_path, Table(np.zeros((1, len(names))), names, labels))


def write_outputs(
    request: Request, dataset: Dataset, maps: Sequence[Map], measures: Measures | None, model: Any
) -> None:
    with ExitStack() as stack:
        for option, file in request.outputs.items():
            temporary_path = stack.enter_context(write_atomically(file))
            with _replace_path_in_errors(temporary_path, file):
                if option == "out":
                    write_table(temporary_path, _build_output_table(dataset, maps))
                elif option == "save":
                    model.save(temporary_path)
                else:
                    from hb_reduce.command.drawing import draw_figure

                    draw_figure(option, temporary_path, request, dataset, maps, measures)


def _build_output_table(dataset: Dataset, maps: Sequence[Map]) -> Table:
    names = [name for x in maps for name in list_axis_names(x.method, x.coordinates.shape[1])]
    values = restore_rows(np.hstack([x.coordinates for x in maps]), dataset.is_mapped)
    return Table(values, names, dataset.labels)


@contextmanager
def _replace_path_in_errors(temporary_path: Path, file: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace(str(temporary_path), str(file))) from None
