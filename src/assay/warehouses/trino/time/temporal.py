"""The parts of dates and times, and arithmetic on them and on intervals."""

from __future__ import annotations

import calendar
import math
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache, partial
from typing import Any

from assay.engine.translate.binder import Binder
from assay.engine.translate.catalog import Catalog
from assay.engine.translate.overloads import apply
from assay.engine.translate.typed import Typed
from assay.engine.translate.wire import DAY, HOUR, MINUTE, SECOND, Interval, split
from assay.sql.problems import SqlError, UnsupportedSql
from assay.sql.types import Kind, SqlType
from assay.warehouses.trino import types
from assay.warehouses.trino.signatures import session_zone, shaped
from assay.warehouses.trino.time import clocks

functions = Catalog()
python = functions.python

ZONED = types.timed(Kind.TIMESTAMPTZ, 3)
MICROS = {"millisecond": 1000, "second": SECOND, "minute": MINUTE, "hour": HOUR, "day": DAY, "week": 7 * DAY}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_LONGEST_SEQUENCE = 10_000
_PARTS: dict[str, Callable[[Any], int]] = {
    "year(moment)": lambda day: day.year,
    "quarter(moment)": lambda day: (day.month + 2) // 3,
    "month(moment)": lambda day: day.month,
    "week, week_of_year(moment)": lambda day: day.isocalendar().week,
    "year_of_week, yow(moment)": lambda day: day.isocalendar().year,
    "day, day_of_month(moment)": lambda day: day.day,
    "day_of_week, dow(moment)": lambda day: day.isoweekday(),
    "day_of_year, doy(moment)": lambda day: day.timetuple().tm_yday,
    "hour(moment|clock)": lambda value: clocks.as_moment(value).hour,
    "minute(moment|clock)": lambda value: clocks.as_moment(value).minute,
    "second(moment|clock)": lambda value: clocks.as_moment(value).second,
    "millisecond(moment|clock)": lambda value: clocks.as_moment(value).microsecond // 1000,
    "timezone_hour(timestamptz)": lambda moment: split(int(moment.utcoffset().total_seconds()), 3600)[0],
    "timezone_minute(timestamptz)": lambda moment: split(int(moment.utcoffset().total_seconds()) // 60, 60)[
        1
    ],
    "year(months)": lambda span: split(span.months, 12)[0],
    "month(months)": lambda span: split(span.months, 12)[1],
    "day, day_of_month(days)": lambda span: split(clocks.length(span), DAY)[0],
    "hour(days)": lambda span: split(split(clocks.length(span), DAY)[1], HOUR)[0],
    "minute(days)": lambda span: split(split(clocks.length(span), HOUR)[1], MINUTE)[0],
    "second(days)": lambda span: split(split(clocks.length(span), MINUTE)[1], SECOND)[0],
    "millisecond(days)": lambda span: split(clocks.length(span), SECOND)[1] // 1000,
    "to_milliseconds(days)": lambda span: clocks.length(span) // 1000,
}
_FIELDS = {name for each in _PARTS for name in each.partition("(")[0].split(", ")} - {
    "millisecond",
    "to_milliseconds",
    "week_of_year",
}

for _signature, _part in _PARTS.items():
    python(_signature + " -> int8")(_part)


@functions.builder("extract(text, any) -> int8")
def extract(binder: Binder, field: Typed, value: Typed) -> Typed:
    name = (field.literal or "").lower()
    if name not in _FIELDS or (value.type == types.DATE and name in ("hour", "minute", "second")):
        raise types.mismatch(f"EXTRACT cannot take {name} from {value.type.name}.")
    return apply(binder, name, value)


@python("last_day_of_month(moment) -> date")
def last_day_of_month(day: date) -> date:
    return date(day.year, day.month, clocks.month_end(day))


@functions.builder("date(text|moment) -> date")
def as_date(binder: Binder, value: Typed) -> Typed:
    return binder.cast(value, types.DATE, explicit=True)


def _unit(written: str, value: date | time) -> str:
    unit = written.lower()
    is_short = MICROS.get(unit, DAY) < DAY
    if (unit not in MICROS and unit not in _MONTHS) or (
        not isinstance(value, datetime) and is_short != isinstance(value, time)
    ):
        raise SqlError(
            f"'{written}' is not a unit of a {type(value).__name__.replace('datetime', 'timestamp')}."
        )
    return unit


def _like(moment: datetime, model: date | time) -> Any:
    return (
        moment if isinstance(model, datetime) else moment.time() if isinstance(model, time) else moment.date()
    )


@shaped(functions, "date_trunc(text, moment|clock) -> any", lambda _, type_: type_)
def date_trunc(written: str, value: date | time) -> Any:
    unit, moment = _unit(written, value), clocks.as_moment(value)
    if MICROS.get(unit, DAY) < DAY:
        return _like(
            clocks.later(moment, -(clocks.since_epoch(moment.replace(tzinfo=None)) % MICROS[unit])), value
        )
    start = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    if unit in _MONTHS:
        start = start.replace(month=start.month - (start.month - 1) % _MONTHS[unit], day=1)
    return _like(clocks.settled(start - timedelta(start.weekday() if unit == "week" else 0)), value)


def _added(written: str, count: int, value: date | time, digits: int) -> Any:
    unit, moment = _unit(written, value), clocks.as_moment(value)
    if unit in _MONTHS:
        return _like(clocks.settled(clocks.months_later(moment, count * _MONTHS[unit])), value)
    if MICROS[unit] >= DAY:
        return _like(clocks.settled(moment + timedelta(microseconds=count * MICROS[unit])), value)
    return _like(clocks.rounded(clocks.later(moment, count * MICROS[unit]), digits), value)


@functions.builder("date_add(text, int8, moment|clock) -> any")
def date_add(binder: Binder, unit: Typed, count: Typed, value: Typed) -> Typed:
    digits = Typed(str(value.type.size or 0), types.INTEGER)
    return Typed(binder.python(_added, [unit, count, value, digits], value.type), value.type)


def _whole_months(start: datetime, end: datetime) -> int:
    day = min(start.day, end.day) if end.day == clocks.month_end(end) else start.day
    return (
        (end.year - start.year) * 12 + end.month - start.month - ((end.day, end.time()) < (day, start.time()))
    )


def _whole_years(start: datetime, end: datetime) -> int:
    def into_year(moment: datetime, other: datetime) -> timedelta:
        skips = (
            calendar.isleap(moment.year)
            and not calendar.isleap(other.year)
            and (moment.month, moment.day) >= (2, 29)
        )
        return moment - datetime(moment.year, 1, 1) - timedelta(skips)

    return end.year - start.year - (into_year(end, start) < into_year(start, end))


def _difference(written: str, start: date | time, end: date | time) -> int:
    unit = _unit(written, start)
    one, other = (
        m.replace(microsecond=m.microsecond // 1000 * 1000) for m in map(clocks.as_moment, (start, end))
    )
    if one.tzinfo and MICROS.get(unit, DAY) >= DAY:  # both are read on the clock of the first
        one, other = one.replace(tzinfo=None), other.astimezone(one.tzinfo).replace(tzinfo=None)
    if unit in MICROS:
        return split(clocks.since_epoch(other) - clocks.since_epoch(one), MICROS[unit])[0]
    pair = sorted((one, other))
    count = _whole_years(*pair) if unit == "year" else _whole_months(*pair) // _MONTHS[unit]
    return count if one <= other else -count


@functions.builder("date_diff(text, moment|clock, $) -> int8")
def date_diff(binder: Binder, unit: Typed, start: Typed, end: Typed) -> str:
    return binder.python(_difference, [unit, *binder.unified([start, end])], types.BIGINT)


def _between(end: date | time, start: date | time) -> Interval:
    micros = clocks.since_epoch(clocks.as_moment(end)) - clocks.since_epoch(clocks.as_moment(start))
    return clocks.of_millis((abs(micros) + 500 - (micros < 0)) // 1000 * (-1 if micros < 0 else 1))


@functions.builder("-(moment|clock, $) -> days")
def between(binder: Binder, end: Typed, start: Typed) -> str:
    return binder.python(_between, binder.unified([end, start]), types.DAYS)


def _moved(value: date | time, span: Interval, times: int = 1) -> Any:
    moment = clocks.as_moment(value)
    if span.months:
        return _like(clocks.settled(clocks.months_later(moment, span.months * times)), value)
    if isinstance(value, time) and abs(clocks.length(span)) >= DAY:  # Trino 434 can give a negative time
        raise UnsupportedSql("Moving a time by a day or more is not supported.")
    if type(value) is date and clocks.length(span) % DAY:
        raise SqlError("Only whole days can be added to a date. Cast it to timestamp.")
    return _like(clocks.later(moment, clocks.length(span) * times), value)


def _moved_type(*pair: SqlType) -> SqlType:
    value, span = sorted(pair, key=lambda type_: type_.kind is Kind.INTERVAL)
    return (
        types.timed(value.kind, max(value.size, 3))
        if value.size is not None and span == types.DAYS
        else value
    )


for _value, _span in (("moment", "span"), ("clock", "days")):
    shaped(functions, f"+({_value}, {_span}) -> any", _moved_type)(_moved)
    shaped(functions, f"+({_span}, {_value}) -> any", _moved_type)(lambda span, value: _moved(value, span))
    shaped(functions, f"-({_value}, {_span}) -> any", _moved_type)(
        lambda value, span: _moved(value, span, -1)
    )


def _declare_arithmetic(family: str, unit: int, make: Callable[[int], Interval]) -> None:
    def size(span: Interval) -> int:
        return clocks.length(span) // unit

    python(f"+({family}, {family}) -> {family}")(lambda a, b: make(size(a) + size(b)))
    python(f"-({family}, {family}) -> {family}")(lambda a, b: make(size(a) - size(b)))
    python(f"-({family}) -> {family}")(lambda span: make(-size(span)))
    python(f"*({family}, int8|float8) -> {family}")(lambda span, factor: make(int(size(span) * factor)))
    python(f"*(int8|float8, {family}) -> {family}")(lambda factor, span: make(int(size(span) * factor)))
    python(f"/({family}, float8) -> {family}")(lambda span, divisor: make(int(size(span) / divisor)))


_declare_arithmetic("days", 1000, clocks.of_millis)
_declare_arithmetic("months", 1, Interval)


@python("parse_duration(text) -> days")
def parse_duration(text: str) -> Interval:
    if not (match := re.fullmatch(r"\s*([0-9]+(?:\.[0-9]+)?)\s*(ns|us|ms|s|m|h|d)\s*", text)):
        raise SqlError(f"'{text}' is not a duration, such as 1.5h.")
    nanos = {
        "ns": 1,
        "us": 1000,
        "ms": 10**6,
        "s": 10**9,
        "m": 60 * 10**9,
        "h": 3600 * 10**9,
        "d": DAY * 1000,
    }
    return clocks.of_millis(math.floor(Decimal(match[1]) * nanos[match[2]] / 10**6 + Decimal("0.5")))


def checked_steps(distance: int, step: int) -> range:
    if not step or distance * step < 0:
        raise SqlError("The step of a sequence must lead from its start to its end.")
    if distance // step >= _LONGEST_SEQUENCE:
        raise UnsupportedSql(
            "A sequence of over 10,000 values is not supported. Only some versions of the warehouse allow it."
        )
    return range(distance // step + 1)


def _sequence(start: date, end: date, step: Interval | None = None) -> list[Any]:
    step = step or Interval(days=1 if start <= end else -1)
    distance = clocks.since_epoch(clocks.as_moment(end)) - clocks.since_epoch(clocks.as_moment(start))
    checked_steps((distance > 0) - (distance < 0), clocks.length(step))
    if type(start) is date and not step.months and clocks.length(step) % DAY:
        raise SqlError("The step between dates must be whole days.")
    distance = _difference("month", start, end) if step.months else distance
    return [_moved(start, step, times) for times in checked_steps(distance, clocks.length(step))]


@functions.builder("sequence(date, date) -> any", "sequence(moment, moment, span) -> any")
def sequence(binder: Binder, start: Typed, end: Typed, *step: Typed) -> Typed:
    ends = binder.unified([start, end])
    if ends[0].type.has_zone:
        raise types.mismatch("sequence does not accept a timestamp with time zone. Cast it to timestamp.")
    result = types.array_of(ends[0].type)
    return Typed(binder.python(_sequence, [*ends, *step], result), result)


def _with_zone(type_: SqlType, *_: SqlType) -> SqlType:
    return types.timed(Kind.TIMESTAMPTZ, type_.size or 0)


def _at_zone(moment: datetime, zone: str | Interval) -> datetime:
    if isinstance(zone, str):
        return moment.astimezone(clocks.zone_named(zone))
    return moment.astimezone(clocks.offset_zone(clocks.length(zone) // MINUTE))


@functions.builder("at_timezone(moment, text|days) -> any")
def at_timezone(binder: Binder, value: Typed, zone: Typed) -> Typed:
    type_ = _with_zone(value.type)
    return Typed(binder.python(_at_zone, [binder.cast(value, type_), zone], type_), type_)


@functions.builder("timezone(text|days, moment) -> any")
def at_time_zone(binder: Binder, zone: Typed, value: Typed) -> Typed:
    if value.type == types.DATE:
        raise types.mismatch("AT TIME ZONE does not accept a date. Cast it to timestamp.")
    return at_timezone(binder, value, zone)


@shaped(functions, "with_timezone(moment, text) -> any", _with_zone)
def with_timezone(value: date, zone: str) -> datetime:
    if (moment := clocks.as_moment(value)).tzinfo:
        raise SqlError("with_timezone takes a timestamp that has no zone. Use at_timezone.")
    return clocks.placed(moment, clocks.zone_named(zone))


def _from_unixtime(seconds: float, zone: str) -> datetime:
    return clocks.at_epoch(math.floor(seconds * 1000 + 0.5) * 1000, clocks.zone_named(zone))


shaped(functions, "from_unixtime(float8, text) -> any", ZONED)(_from_unixtime)
shaped(functions, "from_unixtime(float8) -> any", ZONED, zoned=True)(lambda zone, s: _from_unixtime(s, zone))


@shaped(functions, "from_unixtime(float8, int8, int8) -> any", ZONED)
def from_unixtime_at_offset(seconds: float, hours: int, minutes: int) -> datetime:
    return _from_unixtime(seconds, "UTC").astimezone(clocks.offset_zone(hours * 60 + minutes))


@shaped(functions, "from_unixtime_nanos(int8|decimal) -> any", types.timed(Kind.TIMESTAMPTZ, 9), zoned=True)
def from_unixtime_nanos(zone: str, nanos: int | Decimal) -> datetime:
    return clocks.at_epoch(clocks.micros_of(Decimal(nanos).scaleb(-9)), clocks.zone_named(zone))


@python("to_unixtime(timestamptz) -> float8")
def to_unixtime(moment: datetime) -> float:
    return clocks.since_epoch(moment) / SECOND


@cache
def _clock_reader(digits: int) -> Callable[[datetime, str], datetime]:
    def now(in_utc: datetime, zone: str) -> datetime:
        return clocks.rounded(clocks.at_epoch(clocks.since_epoch(in_utc), clocks.zone_named(zone)), digits)

    return now


def _now(kind: Kind, binder: Binder, *digits: Typed) -> Typed:
    size = int(re.sub(r"\D", "", digits[0].sql) or 3) if digits else 3
    type_ = types.timed(Kind.TIMESTAMPTZ, size)
    args = [Typed("CAST(now() AS TIMESTAMP)", types.FAMILIES["timestamp"]), session_zone(binder)]
    now = Typed(binder.python(_clock_reader(size), args, type_), type_)
    return binder.cast(now, types.DATE if kind is Kind.DATE else types.timed(kind, size))


functions.builder("now() -> any", "current_timestamp(int4?) -> any")(partial(_now, Kind.TIMESTAMPTZ))
functions.builder("localtimestamp(int4?) -> any")(partial(_now, Kind.TIMESTAMP))
functions.builder("current_date() -> date")(partial(_now, Kind.DATE))
functions.builder("current_timezone() -> text")(session_zone)
