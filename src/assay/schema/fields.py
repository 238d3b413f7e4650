"""On BigQuery, a YAML column named `s.x` is the field `x` of the column `s`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from assay.core.names import name_key
from assay.files.cells import Cell
from assay.project.model import Node
from assay.sql.dialect import Dialect
from assay.sql.types import Column, Kind, SqlType
from assay.warehouses import warehouse_for

_WITHOUT_FIELDS = ("", "record", "struct", "array")  # RECORD may be repeated or not


@dataclass
class Documented:
    """A column or a field."""

    name: str
    fields: dict[str, Documented] = field(default_factory=dict)  # by name in lower case
    entry: Mapping[str, Any] = field(default_factory=dict)  # in the manifest, unless only its fields have one

    @property
    def data_type(self) -> str:
        return (self.entry.get("data_type") or "").strip()

    @property
    def is_outline(self) -> bool:
        """Whether its own `data_type` leaves the type open."""
        return self.data_type.lower() in _WITHOUT_FIELDS

    def promised(self, dialect: Dialect) -> SqlType | None:
        """The type that dbt builds for a contract, which lists every field."""
        if not self.fields:
            return None if self.is_outline else dialect.parse_type(self.data_type)
        types = [(each.name, each.promised(dialect)) for each in self.fields.values()]
        if not all(type_ for _, type_ in types):
            return None
        struct = dialect.struct_of([Column(name, type_) for name, type_ in types if type_])
        return dialect.array_of(struct) if self.data_type.lower().startswith("array") else struct

    def applied_to(self, guess: SqlType | None, dialect: Dialect, is_list: bool = False) -> SqlType:
        """Elsewhere YAML may list only some fields, so the rest of the guess stands."""
        if not self.is_outline:
            return dialect.parse_type(self.data_type)
        if not self.fields:
            return guess or dialect.type_of(Kind.TEXT)
        inner = guess.element if guess and guess.element else guess
        guessed = {each.name.lower(): each for each in (inner.fields if inner else ())}
        listed = [
            Column(each.name, each.applied_to(guessed[key].type if key in guessed else None, dialect))
            for key, each in self.fields.items()
        ]
        struct = dialect.struct_of(listed + [each for key, each in guessed.items() if key not in self.fields])
        is_array = is_list or inner is not guess or self.data_type.lower() == "array"
        return dialect.array_of(struct) if is_array else struct


def documented(node: Node, dialect: Dialect) -> dict[str, Documented]:
    """Its columns by name in lower case, or none if the warehouse's YAML has no fields."""
    table = Documented("")
    if warehouse_for(dialect.name).documents_fields:
        for column in (node.entry.get("columns") or {}).values():
            place = table
            for name in [column["name"]] if column.get("quote") else column["name"].split("."):
                place = place.fields.setdefault(name_key(name), Documented(name.strip('"`')))
            place.entry = column
    return table.fields


def with_documented_fields(
    guess: SqlType, column: Documented | None, cells: Sequence[Cell], dialect: Dialect
) -> SqlType:
    if column is None or not column.fields:
        return guess
    is_list = any(
        isinstance(cell, str) and cell.lstrip().lower().startswith(("[", "array")) for cell in cells
    )
    return column.applied_to(guess, dialect, is_list)
