"""Results in a form that is quick to compare, and that differs only where a test would tell."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable
from datetime import date, datetime, time, timezone
from decimal import Decimal
from typing import TypeAlias

from assay.engine.base import ResultSet
from assay.engine.values import NOT_COMPUTED, Json, Value

Bag: TypeAlias = Counter[tuple[Hashable, ...]]


def names_of(result: ResultSet) -> list[str]:
    return [column.name.lower() for column in result.columns]


def only(result: ResultSet, names: Collection[str]) -> ResultSet:
    """`names` are in lower case."""
    places = [place for place, name in enumerate(names_of(result)) if name in names]
    rows = [tuple(row[place] for place in places) for row in result.rows]
    return ResultSet(tuple(result.columns[place] for place in places), rows)


def computed(result: ResultSet) -> list[str]:
    """The columns without a hash, or another value that the engine cannot work out."""
    names = enumerate(names_of(result))
    return [name for place, name in names if all(row[place] is not NOT_COMPUTED for row in result.rows)]


def with_values(result: ResultSet) -> set[str]:
    """The columns that are not NULL in every row."""
    names = enumerate(names_of(result))
    return {name for place, name in names if any(row[place] is not None for row in result.rows)}


def bag_of(result: ResultSet, names: Collection[str] | None = None) -> Bag:
    rows = result.rows if names is None else only(result, names).rows
    return Counter(tuple(map(comparable, row)) for row in rows)


def comparable(value: Value) -> Hashable:
    """An expected cell takes the type of its column, so 10 is 10.0, and a date is its midnight."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return Decimal(f"{value:.11g}") if Decimal(value).is_finite() else str(float(value))
    if isinstance(value, datetime):
        return value.astimezone(timezone.utc).replace(tzinfo=None) if value.tzinfo else value
    if isinstance(value, date):
        return datetime.combine(value, time())
    if isinstance(value, Json):
        return ("json", comparable(value.parsed()))
    if isinstance(value, list):
        return tuple(map(comparable, value))
    if isinstance(value, dict):
        return frozenset((key, comparable(item)) for key, item in value.items())
    key: Hashable = value
    return key
