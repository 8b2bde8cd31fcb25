"""Table input and output for `hb reduce` and `hb run`. It does not import scikit-learn."""

from hb_reduce.tables.messages import format_names
from hb_reduce.tables.options import ReadOptions
from hb_reduce.tables.reader import read_table
from hb_reduce.tables.table import Table
from hb_reduce.tables.writer import write_table

__all__ = ["ReadOptions", "Table", "format_names", "read_table", "write_table"]
