"""Rules for dates and timestamps. Time zones are ignored."""

from __future__ import annotations

import re
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from assay.synthesis.solve.rules import itself, rule, telling
from assay.synthesis.solve.values import instant, number, text
from assay.synthesis.subject import CLOCKS

EPOCH = datetime(1970, 1, 1)
_MONDAY = datetime(1970, 1, 5)
_USUAL = datetime(2024, 1, 1)
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_MICROSECONDS = {"microsecond": 1, "millisecond": 10**3, "second": 10**6, "minute": 60 * 10**6}
_MICROSECONDS |= {"hour": 3600 * 10**6, "day": 86400 * 10**6, "week": 7 * 86400 * 10**6}
_SPELLINGS = {
    "year": "y yy yyyy yr",
    "quarter": "q qtr",
    "month": "mm mon",
    "week": "w wk isoweek weekofyear weekiso",
    "day": "d dd dayofmonth",
    "hour": "h hh hr",
    "minute": "m mi min",
    "second": "s sec",
    "millisecond": "ms",
    "microsecond": "us",
    "dow": "dayofweek dw weekday",
    "isodow": "dayofweekiso",
    "doy": "dayofyear",
    "epoch": "epoch_second",
}
_UNITS = {each: unit for unit, spellings in _SPELLINGS.items() for each in (unit, *spellings.split())}
_CODES = {"yyyy": "%Y", "yy": "%y", "mmmm": "%B", "month": "%B", "mmm": "%b", "mon": "%b", "mm": "%m"}
_CODES |= {"dd": "%d", "dy": "%a", "hh24": "%H", "hh12": "%I", "hh": "%H", "mi": "%M", "ss": "%S"}
_CODES |= {"%f": "%f", "%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%E*S": "%S", '"': "", "'": ""}


@dataclass(frozen=True, slots=True)
class Span:
    """An interval."""

    count: Any
    unit: str


def unit_named(word: str) -> str | None:
    word = word.lower()
    return _UNITS.get(word) or _UNITS.get(word.removesuffix("s"))


def shifted(value: Any, count: Any, unit: str) -> date:
    start = instant(value)
    if unit in _MONTHS:
        year, month = divmod(start.year * 12 + start.month - 1 + int(count) * _MONTHS[unit], 12)
        moved = start.replace(year, month + 1, min(start.day, monthrange(year, month + 1)[1]))
    else:
        moved = start + timedelta(microseconds=int(number(count) * _MICROSECONDS[unit]))
    return moved.date() if type(value) is date and moved == instant(moved.date()) else moved


def _ticks(value: Any, unit: str) -> int:
    """How many whole units lie between a fixed start and the value."""
    moment = instant(value)
    if unit in _MONTHS:
        return (moment.year * 12 + moment.month - 1) // _MONTHS[unit]
    return (moment - _MONDAY) // timedelta(microseconds=_MICROSECONDS[unit])


def _truncated(value: Any, unit: str) -> date:
    if unit in _MONTHS:
        year, month = divmod(_ticks(value, unit) * _MONTHS[unit], 12)
        start: date = datetime(year, month + 1, 1)
    else:
        start = shifted(_MONDAY, _ticks(value, unit), unit)
    return instant(start).date() if type(value) is date else start


def _extracted(value: Any, unit: str, sunday: int = 0) -> int:
    if isinstance(value, timedelta):
        years = {"year": int(value.days / 365.25), "month": int(value.days / 30.44) % 12}
        return {
            "epoch": int(value.total_seconds()),
            "day": value.days,
            "hour": value.seconds // 3600,
            **years,
        }[unit]
    moment = instant(value)
    return {
        "epoch": int((moment - EPOCH).total_seconds()),
        "quarter": (moment.month + 2) // 3,
        "week": moment.isocalendar().week,
        "dow": moment.isoweekday() % 7 + sunday,
        "isodow": moment.isoweekday(),
        "doy": moment.timetuple().tm_yday,
    }.get(unit, getattr(moment, unit, 0))


def _with_part(wanted: Any, value: Any, unit: str, *sunday: int) -> Iterator[Any]:
    step = "second" if unit == "epoch" else unit if unit in _MONTHS or unit in _MICROSECONDS else "day"
    if not isinstance(value, timedelta):
        start = value if isinstance(value, date) else _USUAL
        yield shifted(start, number(wanted) - _extracted(start, unit, *sunday), step)
    yield instant(shifted(_USUAL, wanted, step)) - _USUAL


def _pattern(written: str) -> str:
    """For strftime, from its own codes, Oracle's or Java's."""
    if "%" in written:
        return re.sub(r"%[FT]|%E\*S", lambda found: _CODES[found[0]], written)
    codes = "|".join(code for code in _CODES if "%" not in code)
    return re.sub(f"(?i){codes}", lambda found: _CODES[found[0].lower()], written.replace(":mm", ":mi"))


def _formatted(value: Any, written: str) -> str:
    return instant(value).strftime(_pattern(written)) if isinstance(value, date) else text(value)


def _parsed(value: Any, written: str) -> datetime:
    return instant(datetime.strptime(text(value), _pattern(written)))


def _before_format(wanted: Any, value: Any, written: str) -> Iterator[Any]:
    days = (instant(value or _USUAL) + timedelta(count) for count in (*range(7), *range(31, 366, 31)))
    yield from (day for day in days if _formatted(day, written) == wanted)
    yield _parsed(wanted, written)


def _usual(nth: int, *_: Any) -> list[datetime]:
    return [_USUAL + timedelta(nth)]


def _inside(value: Any, unit: str) -> list[Any]:
    return [
        instant(value) + timedelta(days, hours=9, minutes=30, seconds=15 * (unit == "minute"))
        for days in (0, 1, 14)
    ]


rule("now", lambda: instant(CLOCKS[0]))
rule("span", lambda count, unit: Span(number(count), unit), lambda wanted, _, unit: [wanted.days, 1])
rule(
    "shift",
    shifted,
    lambda wanted, _, count, unit: [shifted(wanted, -number(count), unit)],
    lambda wanted, start, _, unit: [_ticks(wanted, unit) - _ticks(start, unit)],
    usual=_usual,
)
rule(
    "between_times",
    lambda end, start, unit: _ticks(end, unit) - _ticks(start, unit),
    lambda wanted, _, start, unit: [shifted(start, wanted, unit)],
    lambda wanted, end, _, unit: [shifted(end, -number(wanted), unit)],
    usual=lambda *_: [1],
)
rule("start_of", _truncated, lambda wanted, _, unit: [wanted, shifted(wanted, 1, unit)], usual=_usual)
telling("start_of", _inside)
rule(
    "last_day",
    lambda value, unit="month": instant(shifted(_truncated(value, unit), 1, unit)).date() - timedelta(1),
    itself,
    usual=_usual,
)
rule("extract", _extracted, _with_part)
rule(
    "from_epoch",
    lambda count, unit: shifted(EPOCH, count, unit),
    lambda wanted, _, unit: [_ticks(wanted, unit) - _ticks(EPOCH, unit)],
    usual=_usual,
)
rule("format_time", _formatted, _before_format)
rule("parse_time", _parsed, lambda wanted, _, written: [_formatted(instant(wanted), written)], usual=_usual)
rule(
    "make_date",
    lambda *parts: date(*map(int, parts)),
    any_inverse=lambda wanted, at, *_: [instant(wanted).timetuple()[at]],
    usual=_usual,
)
