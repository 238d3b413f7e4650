"""Pieces of DuckDB SQL that know their type in the warehouse."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from assay.sql.types import UNKNOWN, Kind, SqlType

# Until a query is finished its column references are fenced by two characters that no emitted literal
# holds. So text alone tells which columns an expression reads, and whether it is a GROUP BY key.
_OPEN, _CLOSE = "\x01", "\x02"
REFERENCE = re.compile(f"{_OPEN}(t\\d+)\\.\\w+{_CLOSE}")
_RESERVED = re.compile("[\x00-\x02]")


@dataclass(frozen=True, slots=True)
class Typed:
    sql: str  # safe to use as an operand without more brackets
    type: SqlType
    literal: str | None = None  # the text of a string literal
    untyped: bool = False  # a string literal or NULL, which takes its type from where it is used
    guessed: bool = False  # text only because a literal met a column of unknown type
    parts: tuple[Typed, ...] = ()  # the fields of a struct literal
    origin: str = field(default="", compare=False)  # the same for two names of one column of a table

    @property
    def is_absent(self) -> bool:
        """Whether this stands for a column of which nothing is known, except that it is NULL."""
        return self.type.kind is Kind.UNKNOWN and not self.untyped


NULL = Typed("NULL", UNKNOWN, untyped=True)
ABSENT = Typed("NULL", UNKNOWN)


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    value: Typed


# Stands for all the fields of a value of unknown type. Beside it, any name may be a column.
OPEN = Field("*", ABSENT)


def is_open(fields: Sequence[Field]) -> bool:
    return any(each.name == OPEN.name and each.value.is_absent for each in fields)


@dataclass(frozen=True, slots=True)
class Relation:
    """A query whose columns are called c0, c1 and so on."""

    sql: str
    fields: tuple[Field, ...]


def string_literal(text: str) -> Typed:
    return Typed(quoted(text), UNKNOWN, text, untyped=True)


def quoted(text: str) -> str:
    sql = "'" + text.replace("'", "''") + "'"
    escaped, count = _RESERVED.subn(lambda match: f"' || chr({ord(match[0])}) || '", sql)
    return f"({escaped})" if count else sql


def reference(alias: str, column: str) -> str:
    return f"{_OPEN}{alias}.{column}{_CLOSE}"


def finished(sql: str) -> str:
    return sql.replace(_OPEN, "").replace(_CLOSE, "")


def select_list(values: list[str]) -> str:
    return ", ".join(f"{sql} AS c{index}" for index, sql in enumerate(values))


def column_names(count: int) -> str:
    return ", ".join(f"c{index}" for index in range(count))
