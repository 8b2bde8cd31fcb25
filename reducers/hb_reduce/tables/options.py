"""The options that override what the reader would infer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ReadOptions:
    """None means that the value is inferred from the file."""

    label_columns: Sequence[str] = ()
    data_columns: Sequence[str] = ()
    ignores_absent_data_columns: bool = False  # they may belong to another table
    sheet: str | None = None
    has_header: bool | None = None
    skip_rows: int | None = None
    skip_footer: int | None = None
    delimiter: str | None = None  # " " means any run of whitespace
    decimal_mark: str | None = None
    encoding: str | None = None
    transpose: bool = False
    # The inputs of a fitted model. If the file names them, every other column is a label.
    model_columns: Sequence[str] = ()
    # Which integer columns become labels. "certain" keeps row counters and class codes as data.
    identifier_policy: Literal["none", "certain", "probable"] = "probable"
