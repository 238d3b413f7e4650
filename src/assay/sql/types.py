"""Column types, in terms that every warehouse shares."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum


class Kind(Enum):
    BOOLEAN = "boolean"
    INTEGER = "integer"
    DECIMAL = "decimal"
    FLOAT = "float"
    TEXT = "text"
    BINARY = "binary"
    DATE = "date"
    TIME = "time"
    TIMESTAMP = "timestamp"
    TIMESTAMPTZ = "timestamp with time zone"
    INTERVAL = "interval"
    JSON = "json"
    UUID = "uuid"
    ARRAY = "array"
    STRUCT = "struct"
    MAP = "map"
    OTHER = "other"  # a type that only its warehouse understands; its values travel as text
    UNKNOWN = "unknown"  # nothing says what the type is, so the column holds only NULLs

    __hash__ = object.__hash__  # Enum's own is written in Python, and kinds are looked up for every cell


NUMBERS = frozenset({Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT})
INSTANTS = frozenset({Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ})


@dataclass(frozen=True, slots=True)
class SqlType:
    kind: Kind
    name: str  # as its warehouse spells it in a cast
    size: int | None = None  # bits of an integer or float, digits of a decimal, length of text
    scale: int | None = None
    element: SqlType | None = None  # of an array, or the values of a map
    fields: tuple[Column, ...] = ()  # of a struct; for a map, one field that is its key
    has_zone: bool = False  # each instant carries a time zone of its own

    def holds(self, *kinds: Kind) -> bool:
        """Whether it, or any part of it, is of one of the kinds."""
        if self.kind in kinds or (self.element and self.element.holds(*kinds)):
            return True
        return any(field.type.holds(*kinds) for field in self.fields)


class Unnamed(str):
    """What the warehouse calls a column for its clients, though no query or table can use that name."""


class GuessedName(str):
    """For a column with no alias, which the warehouse may well call something else."""


@dataclass(frozen=True, slots=True)
class Column:
    name: str  # exactly as the warehouse would store it
    type: SqlType


UNKNOWN = SqlType(Kind.UNKNOWN, "unknown")


def bare_type_name(text: str) -> str:
    """In lower case, with no schema, quotes, size or array brackets."""
    return " ".join(re.sub(r'\(.*\)|\[\d*\]|"', " ", text.lower()).rpartition(".")[2].split())
