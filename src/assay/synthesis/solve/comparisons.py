"""Rules for comparisons, casts and the functions that pick one of their operands."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cmp_to_key
from typing import Any
from uuid import UUID

from assay.sql.types import INSTANTS, NUMBERS, Kind
from assay.synthesis.solve.rules import itself, rule, telling
from assay.synthesis.solve.times import EPOCH
from assay.synthesis.solve.values import (
    alike,
    are_equal,
    beside,
    converted,
    instant,
    is_less,
    last_digit,
    number,
    others,
)

ordered = cmp_to_key(lambda left, right: is_less(right, left) - is_less(left, right))


def _equal_to(wanted: bool, at: int, *pair: Any) -> Iterator[Any]:
    if wanted:
        yield pair[1 - at]
    else:
        yield from others(pair[1 - at])


def _in_order(wanted: bool, at: int, *pair: Any) -> Iterator[Any]:
    if not wanted:
        yield pair[1 - at]
    yield from beside(pair[1 - at], 1 if wanted == bool(at) else -1)


def _is_near(value: Any, bound: Any, seconds: int) -> bool:
    value, bound = alike(value, bound)
    if isinstance(value, date | timedelta):
        return bool(abs(value - bound) <= timedelta(seconds=seconds))
    return isinstance(value, str) or bool(abs(number(value) - number(bound)) <= last_digit(bound))


def _is_in(value: Any, *listed: Any) -> bool | None:
    if value is None:
        return None
    return any(are_equal(value, each) for each in listed if each is not None) or (
        None if None in listed else False
    )


rule("not", operator.not_, lambda wanted, _: [not wanted])
rule("is_true", bool, itself, is_strict=False)
rule("is_null", lambda value: value is None, is_strict=False)
rule("try", lambda value: value, itself, usual=lambda nth, _: ["other"], is_strict=False)
rule("=", are_equal, any_inverse=_equal_to)
rule("<", is_less, any_inverse=_in_order)
rule(
    "same",
    lambda left, right: left is right if left is None or right is None else are_equal(left, right),
    any_inverse=_equal_to,
    is_strict=False,
)
rule("near", _is_near, lambda _, __, bound, ___: others(bound), lambda _, value, *__: others(value))
rule(
    "in",
    _is_in,
    lambda wanted, _, *listed: listed if wanted else [*others(listed[0]), *others(listed[-1])],
    is_strict=False,
)

for _name, _pick in (("greatest", max), ("least", min)):
    rule(_name, lambda *values, pick=_pick: pick(values, key=ordered), any_inverse=itself)
    rule(
        _pick.__name__,
        lambda *values, pick=_pick: pick((v for v in values if v is not None), key=ordered, default=None),
        any_inverse=itself,
        is_strict=False,
    )


def _cast(value: Any, kind: Kind, scale: int | None = None) -> Any:
    if kind in INSTANTS and isinstance(value, int | float | Decimal):  # Snowflake reads it as seconds
        value = EPOCH + timedelta(seconds=int(value))
    value = converted(value, kind)
    return value if scale is None else round(value, scale)


def _castable(nth: int, _: Any, kind: Kind, *__: Any) -> list[Any]:
    if kind in NUMBERS:
        return [nth + 1, (nth + 1) * 10]
    if kind in INSTANTS:
        return [converted(date(2024, 1, nth % 28 + 1), kind)]
    return {
        Kind.BOOLEAN: [True, False],
        Kind.JSON: [{"id": nth + 1}],
        Kind.ARRAY: [[nth + 1]],
        Kind.TIME: ["09:00:00"],
        Kind.UUID: [str(UUID(int=nth + 1))],
    }.get(kind, [])  # type: ignore[return-value]


def _before_cast(wanted: Any, _: Any, kind: Kind, *__: Any) -> Iterator[Any]:
    yield converted(wanted, kind) if kind in INSTANTS or kind is Kind.INTEGER else wanted
    if kind in INSTANTS:
        yield int((instant(wanted) - EPOCH).total_seconds())


def _loses_detail(value: Any, kind: Kind, *scale: int) -> bool:
    if isinstance(value, datetime) and kind is Kind.DATE:
        return value != instant(value.date())
    return not isinstance(value, float) or kind is not Kind.INTEGER or value != int(value)


rule("cast", _cast, _before_cast, usual=_castable)
telling(
    "cast",
    lambda value, *_: [value + (timedelta(hours=9) if isinstance(value, date) else 0.25)],
    _loses_detail,
)
