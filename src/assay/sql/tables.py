"""A table's name, and what is known of its columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from assay.sql.types import Column, Kind, SqlType

# Stands before a name that means the warehouse's own table, never a test's. White space is safe in a comment.
REAL_TABLE = " \t\t \t\t "
PLACEHOLDER = "_assay_row"  # a column for a table of which none is known. No message may name it.


@dataclass(frozen=True, slots=True)
class TableName:
    """SQL finds a table by these parts in any letter case, and may leave out the leading ones."""

    database: str | None
    schema: str | None
    identifier: str

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(part for part in (self.database, self.schema, self.identifier) if part)

    def answers_to(self, written: Sequence[str]) -> bool:
        return [part.lower() for part in self.parts[-len(written) :]] == [part.lower() for part in written]


@dataclass(frozen=True, slots=True)
class KnownColumn:
    name: str
    type: SqlType | None  # None where nothing says
    is_guess: bool = field(default=False, compare=False)  # the type rests on a column whose own is unknown
    is_stated: bool = field(default=False, compare=False)  # or on a model's YAML, which nothing enforces


@dataclass(frozen=True, slots=True)
class Schema:
    columns: tuple[KnownColumn, ...] = ()
    is_open: bool = True  # the table may have other columns too
    lacks: tuple[str, ...] = ()  # but not these, in lower case

    @property
    def is_settled(self) -> bool:
        """True if every column and its type is known."""
        return not self.is_open and all(column.type for column in self.columns)

    def as_data(self) -> list[Any]:
        """As JSON can hold it."""
        return [
            self.is_open,
            self.lacks,
            [[c.name, _type_as_data(c.type), c.is_guess, c.is_stated] for c in self.columns],
        ]

    @staticmethod
    def from_data(data: list[Any]) -> Schema:
        is_open, lacks, columns = data
        return Schema(
            tuple(KnownColumn(name, type_ and _type_from(*type_), *flags) for name, type_, *flags in columns),
            is_open,
            tuple(lacks),
        )


def _type_as_data(type_: SqlType | None) -> list[Any] | None:
    if type_ is None:
        return None
    fields = [[field.name, _type_as_data(field.type)] for field in type_.fields]
    element = _type_as_data(type_.element)
    return [type_.kind.name, type_.name, type_.size, type_.scale, element, fields, type_.has_zone]


def _type_from(
    kind: str, name: str, size: int | None, scale: int | None, element: Any, fields: Any, has_zone: bool
) -> SqlType:
    inner = tuple(Column(field, _type_from(*type_)) for field, type_ in fields)
    return SqlType(Kind[kind], name, size, scale, element and _type_from(*element), inner, has_zone)
