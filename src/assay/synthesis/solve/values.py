"""Plain values: how they convert, how they compare, and which lie near them."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from assay.sql.types import Kind

# What Python raises for a value that does not suit an operation.
MISFITS = (ArithmeticError, ValueError, TypeError, LookupError, AttributeError, re.error)
ERROR: Any = object()  # the value of an expression that raises
_TRUTHS = {
    "true": True,
    "t": True,
    "yes": True,
    "1": True,
    "false": False,
    "f": False,
    "no": False,
    "0": False,
}
_INSTANT = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d)(?:\.(\d{1,6})\d*)?)?)?[\w :+-]*"
)


@dataclass(frozen=True, slots=True)
class Unknown:
    """A value that is not NULL and that only the engine can compute. It is hoped to be what is wanted."""

    function: str
    inputs: str


def number(value: Any) -> Any:
    """An int or a Decimal."""
    if isinstance(value, int):
        return int(value)
    found = value if isinstance(value, Decimal) else Decimal(str(value))
    if not found.is_finite() or abs(found.adjusted()) > 40:
        raise ValueError(value)
    return found


def whole(value: Any) -> int:
    return int(Decimal(number(value)).to_integral_value("ROUND_HALF_UP"))


def instant(value: Any) -> datetime:
    """With no zone: a time that has one is taken as it reads."""
    if isinstance(value, datetime):
        return value.replace(tzinfo=None)
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day)
    if not (parts := _INSTANT.fullmatch(value)):
        raise ValueError(value)
    year, month, day, hour, minute, second = (int(part or 0) for part in parts.groups()[:6])
    return datetime(year, month, day, hour, minute, second, int((parts[7] or "").ljust(6, "0")))


def text(value: Any) -> str:
    if isinstance(value, dict | list | bool):
        return json.dumps(value, default=_in_json)
    if isinstance(value, Decimal):
        return format(value, "f")
    return value.decode() if isinstance(value, bytes) else str(value)


def document(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


def _in_json(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return str(value)


def converted(value: Any, kind: Kind) -> Any:
    """As a cast would. Raises one of `MISFITS` if it would fail."""
    match kind:
        case Kind.INTEGER:
            return whole(int(value) if isinstance(value, str) and "." not in value else value)
        case Kind.DECIMAL:
            return Decimal(number(value))
        case Kind.FLOAT:
            return float(number(value))
        case Kind.TEXT:
            return text(value)
        case Kind.BOOLEAN:
            return _TRUTHS[value.lower()] if isinstance(value, str) else bool(number(value))
        case Kind.DATE:
            return instant(value).date()
        case Kind.TIMESTAMP | Kind.TIMESTAMPTZ:
            return instant(value)
        case Kind.TIME:
            return value.time() if isinstance(value, datetime) else time.fromisoformat(str(value))
        case Kind.JSON | Kind.ARRAY:
            return document(value)
        case Kind.UUID:
            return str(UUID(text(value)))
        case Kind.BINARY:
            return text(value).encode()
    return value


def alike(left: Any, right: Any) -> tuple[Any, Any]:
    """The two as values of one type. Text gives way, as a literal does in SQL."""
    if type(left) is type(right) and not isinstance(left, datetime):
        return left, right
    for types, convert in (
        (date, instant),
        (bool, lambda value: converted(value, Kind.BOOLEAN)),
        (int | float | Decimal, number),
        (time, lambda value: converted(value, Kind.TIME)),
    ):
        if isinstance(left, types) or isinstance(right, types):
            return convert(left), convert(right)
    return text(left), text(right)


def are_equal(left: Any, right: Any) -> bool:
    left, right = alike(left, right)
    return bool(left == right)


def is_less(left: Any, right: Any) -> bool:
    left, right = alike(left, right)
    return bool(left < right)


def last_digit(value: Any) -> Any:
    """1 for a whole number, 0.01 for 2.75."""
    value = number(value)
    return 1 if value == int(value) else Decimal(1).scaleb(value.normalize().as_tuple().exponent)


def beside(value: Any, side: int) -> Iterator[Any]:
    """Values just above (1) or below (-1), the roundest first."""
    if isinstance(value, bool):
        yield side > 0
    elif isinstance(value, int | float | Decimal):
        value = number(value)
        step = last_digit(value)
        yield value + side * step
        yield math.floor(value) + 1 if side > 0 else math.ceil(value) - 1
        yield from (value + side * step * Decimal(times) for times in ("0.5", "10", "0.01", "2", "1000"))
    elif isinstance(value, date):
        for seconds in (86400, 3600, 1, 2 * 86400, 7 * 86400, 31 * 86400, 366 * 86400):
            yield instant(value) + side * timedelta(seconds=seconds)
    elif isinstance(value, timedelta):
        yield from (value + side * timedelta(seconds=seconds) for seconds in (86400, 3600, 1))
    elif isinstance(value, time):
        yield (datetime.combine(date(2000, 1, 2), value) + side * timedelta(minutes=1)).time()
    elif isinstance(value, list):
        yield value + value[-1:] if side > 0 else value[:-1]
    elif isinstance(value, dict):
        yield {**value, "other": side}
    elif isinstance(value, str):
        if _INSTANT.fullmatch(value):
            for each in beside(instant(value), side):
                yield str(each).removesuffix(" 00:00:00")
        elif re.fullmatch(r"-?\d+(\.\d+)?", value):
            yield from map(text, beside(value := number(value), side))
            value = text(value)
        if value[-1:].isalnum() and (next_one := chr(ord(value[-1]) + side)).isalnum():
            yield value[:-1] + next_one
        yield value + "a" if side > 0 else value[:-1]


def others(value: Any) -> Iterator[Any]:
    if isinstance(value, str) and not value[:1].isdigit():
        yield "other"
    for pair in zip(beside(value, 1), beside(value, -1), strict=False):
        yield from pair
