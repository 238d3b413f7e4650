"""Rules for arithmetic. `+` and `-` also move dates."""

from __future__ import annotations

import math
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from assay.synthesis.solve.rules import itself, rule, telling
from assay.synthesis.solve.times import Span, shifted
from assay.synthesis.solve.values import instant, number

_FRACTIONS = (Decimal("0.75"), Decimal("0.25"), Decimal("0.5"))


def _as_date(value: Any) -> Any:
    """A date that is written as text is no number."""
    if not isinstance(value, str) or value.count("-") < 2:
        return value
    return instant(value) if ":" in value else instant(value).date()


def _added(left: Any, right: Any, sign: int = 1) -> Any:
    left, right = _as_date(left), _as_date(right)
    if isinstance(right, Span):
        return shifted(left, sign * right.count, right.unit)
    if isinstance(right, date) and sign < 0:
        gap = instant(left) - instant(right)
        return gap if isinstance(left, datetime) or isinstance(right, datetime) else gap.days
    if isinstance(left, Span) or isinstance(right, date):
        return _added(right, left) if isinstance(right, date) else number(None)
    if isinstance(right, timedelta):
        return (left if isinstance(left, timedelta) else instant(left)) + sign * right
    if isinstance(left, date):
        return shifted(left, sign * number(right), "day")
    return number(left) + sign * number(right)


def _times(left: Any, right: Any) -> Any:
    if isinstance(left, Span):
        left, right = right, left
    if isinstance(right, Span):
        return Span(right.count * number(left), right.unit)
    return number(left) * number(right)


def _ratio(left: Any, right: Any) -> Any:
    found = Decimal(number(left)) / number(right)
    return found.quantize(Decimal(1)) if found == int(found) else found


def _quotient(left: Any, right: Any) -> Any:
    """Where integers divide as integers."""
    found = _ratio(left, right)
    return int(found) if isinstance(left, int) and isinstance(right, int) else found


def _remainder(left: Any, right: Any) -> Any:
    return number(left) - number(right) * int(_ratio(left, right))


def _rounded(value: Any, digits: Any = 0, mode: str = "ROUND_HALF_UP") -> Any:
    found = Decimal(number(value)).quantize(Decimal(1).scaleb(-int(digits)), mode)
    return int(found) if isinstance(value, int) else found


def _with_fraction(value: Any, digits: Any = 0) -> Iterator[Any]:
    for fraction in (*_FRACTIONS, *(-each for each in _FRACTIONS)):
        yield number(value) + fraction.scaleb(-int(digits))
    yield from (number(value) + step for step in (1, 2))


def _total(*values: Any) -> Any:
    given = [number(each) for each in values if each is not None]
    return sum(given) if given else None


def _mean(*values: Any) -> Any:
    count = sum(each is not None for each in values)
    return _ratio(_total(*values), count) if count else None


def _addend(wanted: Any, at: int, *values: Any) -> list[Any]:
    return [number(wanted) - (_total(*values[:at], *values[at + 1 :]) or 0)]


def _for_mean(wanted: Any, at: int, *values: Any) -> list[Any]:
    count = 1 + sum(each is not None for each in (*values[:at], *values[at + 1 :]))
    return _addend(number(wanted) * count, at, *values)


def _factor(wanted: Any, at: int, *pair: Any) -> list[Any]:
    found = _ratio(wanted, pair[1 - at])
    return [found, math.ceil(found), math.floor(found)]


rule("+", _added, any_inverse=lambda wanted, at, *pair: [_added(wanted, pair[1 - at], -1)])
rule(
    "-",
    lambda left, right: _added(left, right, -1),
    lambda wanted, _, right: [_added(wanted, right)],
    lambda wanted, left, _: [_added(left, wanted, -1)],
)
rule("*", _times, any_inverse=_factor)
for _name, _divide in (("/", _ratio), ("//", _quotient), ("div", lambda a, b: int(_ratio(a, b)))):
    rule(
        _name,
        _divide,
        lambda wanted, _, right: [_times(wanted, right)],
        lambda wanted, left, _: [_ratio(left, wanted)],
        usual=lambda *_: [1, 2],
    )
    telling(
        _name,
        lambda left, right: [number(left) + step for step in (_ratio(right, 2), _ratio(right, 4), 1, 2)],
        lambda left, right: _remainder(left, right) != 0,
    )
rule(
    "%",
    _remainder,
    lambda wanted, _, right: [number(right) * times + number(wanted) for times in (1, 2, 0, 10)],
    lambda wanted, left, _: [number(left) - number(wanted)],
)
telling("%", lambda left, right: [number(left) + number(right)])
rule("abs", lambda value: abs(number(value)), lambda wanted, _: [wanted, -number(wanted)])
telling("abs", lambda value: [-number(value)])
rule("sign", lambda value: (number(value) > 0) - (number(value) < 0), itself)
for _name, _mode in (("round", "HALF_UP"), ("floor", "FLOOR"), ("ceil", "CEILING"), ("truncate", "DOWN")):
    rule(_name, lambda value, digits=0, mode=_mode: _rounded(value, digits, "ROUND_" + mode), itself)
    telling(_name, _with_fraction, lambda value, digits=0: _rounded(value, digits) != number(value))
rule(
    "power",
    lambda base, power: number(math.pow(number(base), number(power))),
    lambda wanted, _, power: [round(math.pow(number(wanted), 1 / number(power)), 6)],
    lambda wanted, base, _: [round(math.log(number(wanted), number(base)), 6)],
    usual=lambda nth, base, power: [math.pow(number(base or 2), 2)],
)
rule("sqrt", lambda value: math.sqrt(number(value)), lambda wanted, _: [number(wanted) ** 2])
rule("ln", lambda value: math.log(number(value)), lambda wanted, _: [round(math.exp(wanted), 2)])
rule("exp", lambda value: math.exp(number(value)), lambda wanted, _: [round(math.log(wanted), 2)])
rule("&", lambda left, right: int(left) & int(right), any_inverse=itself)
rule("sum", _total, any_inverse=_addend, is_strict=False)
rule("avg", _mean, any_inverse=_for_mean, is_strict=False)
