"""How values cross the engine's boundary.

Each kind of type has one Python form, going in and coming out. NULL is None.

    BOOLEAN bool    INTEGER int    DECIMAL Decimal    FLOAT float    TEXT, OTHER str    BINARY bytes
    DATE date    TIME time    TIMESTAMP naive datetime    TIMESTAMPTZ aware datetime
    INTERVAL timedelta, or Months if it has any    UUID UUID    JSON Json
    ARRAY list    STRUCT dict by field name    MAP dict

Going in, any cell may also be a CastText or an Expression.
"""

from __future__ import annotations

import json
import math
import re
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from typing import Any, TypeAlias

Value: TypeAlias = Any
Row: TypeAlias = tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Json:
    """A JSON document. Its text is kept because some warehouses keep key order and spacing."""

    text: str

    def parsed(self) -> Any:
        return json.loads(self.text, parse_float=Decimal)


@dataclass(frozen=True, slots=True)
class Months:
    """An interval that holds months, which are no fixed number of days."""

    count: int
    rest: timedelta

    def __str__(self) -> str:
        months = f"{self.count} month{'s' * (abs(self.count) != 1)}"
        return f"{months}, {self.rest}" if self.rest else months


def read_interval(text: str) -> timedelta | Months:
    """From the text in which DuckDB and Postgres print one."""
    if not re.fullmatch(r"([+-]?\d+ (year|mon|month|day)s? ?)*([+-]?\d+:\d+:[\d.]+)?", text):
        raise ValueError(text)
    counts = {unit: int(count) for count, unit in re.findall(r"(-?\d+) (year|mon|day)", text)}
    rest = timedelta(counts.get("day", 0))
    if clock := re.search(r"(-?)(\d+):(\d+):([\d.]+)", text):
        micros = int(Decimal(clock[4]).scaleb(6))
        part = timedelta(hours=int(clock[2]), minutes=int(clock[3]), microseconds=micros)
        rest += -part if clock[1] else part
    months = counts.get("year", 0) * 12 + counts.get("mon", 0)
    return Months(months, rest) if months else rest


@dataclass(frozen=True, slots=True)
class CastText:
    """Text that the warehouse's own cast turns into the column's type, such as '1 day' or '{a,b}'."""

    text: str


@dataclass(frozen=True, slots=True)
class Expression:
    """SQL in the warehouse's dialect that gives the value, such as struct(1 as a)."""

    sql: str


class NotComputed:
    """A cell of a column that nobody compares, whose value cannot be computed."""

    def __str__(self) -> str:
        return "?"


NOT_COMPUTED = NotComputed()


def show(value: Value) -> str:
    """Text is quoted, so that NULL, empty text and trailing spaces all look different."""
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (str, bytes)):
        return repr(value)
    if isinstance(value, Json):
        return repr(" ".join(value.text.split("\n")))[1:-1]
    if isinstance(value, list):
        return "[" + ", ".join(map(show, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {show(item)}" for key, item in value.items()) + "}"
    if isinstance(value, datetime) and value.tzinfo and 1 < value.year < 9999:
        return str(value.astimezone(timezone.utc))
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def for_json(value: Value) -> object:
    """What JSON has no type for, and a number that it would round, is given as text."""
    if isinstance(value, Json):
        return value.text
    if isinstance(value, list):
        return list(map(for_json, value))
    if isinstance(value, dict):
        return {str(key): for_json(item) for key, item in value.items()}
    if isinstance(value, float | Decimal):
        is_exact = math.isfinite(value) and Decimal(str(float(value))) == Decimal(str(value))
        return float(value) if is_exact else show(value)
    return value if value is None or isinstance(value, str | int) else show(value)
