"""The named tuples of a Python module, and the type hints of its values."""

from __future__ import annotations

from collections.abc import Iterable

from hb.infer.values import Array, Value
from hb.syntax.modules import Record
from hb.syntax.names import record_of
from hb.targets.names import Names, identifier, snake_case
from hb.targets.python import syntax

RESERVED = syntax.RESERVED | {"ArrayLike", "NDArray", "NamedTuple", "args"}


class Records(dict[Record, str]):
    """The name of each record's class."""

    def __init__(self, records: Iterable[Record], taken: Iterable[str]) -> None:
        classes = Names(identifier, taken)
        for record in dict.fromkeys(records):
            self[record] = classes.public([record.name])[record.name]

    def fields(self, record: Record) -> list[str]:
        names = [field.name for field in record.declared.fields]
        chosen = Names(snake_case, {*RESERVED, "count", "index", *self.values()}).public(names)
        return [chosen[name] for name in names]

    def declaration(self, record: Record) -> dict[str, object]:
        fields = []
        for name, field in zip(self.fields(record), record.declared.fields, strict=True):
            assert field.annotation is not None
            inner = record_of(field.annotation, record.module)
            own = _hint(field.annotation.element, len(field.annotation.sizes))
            fields.append(f"{name}: {self[inner] if inner else own}")
        doc = syntax.docstring(record.declared.doc or f"The record {record.name}.")
        return {"name": self[record], "doc": doc, "fields": fields}

    def hint(self, value: Value) -> str:
        if isinstance(value, Array):
            return _hint(value.node.dtype, value.node.rank)
        if value.record:
            return self[value.record]
        return f"tuple[{', '.join(map(self.hint, value.items))}]"


def _hint(dtype: str, rank: int) -> str:
    return f"NDArray[{syntax.NUMPY_TYPES[dtype]}]" if rank else syntax.TYPES[dtype]
