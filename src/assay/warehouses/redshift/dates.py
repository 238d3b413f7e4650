"""Dates, times and time zones."""

from __future__ import annotations

import re
from calendar import monthrange
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import partial
from zoneinfo import ZoneInfo

from assay.engine.translate import zones
from assay.engine.translate.binder import Binder
from assay.engine.translate.catalog import Catalog
from assay.engine.translate.expression.predicates import compare
from assay.engine.translate.typed import Typed, string_literal
from assay.engine.translate.wire import DAY, Interval
from assay.sql.problems import Code, UnsupportedSql
from assay.sql.types import Kind
from assay.warehouses.postgres.time import intervals, temporal
from assay.warehouses.postgres.time import zones as postgres_zones
from assay.warehouses.redshift.types import FLOAT8, INT4, INT8, TEXT, TIME, TIMESTAMP

functions = Catalog(temporal.functions.only("+ - to_timestamp"), intervals.functions.only("+ - * /"))
sql, python, builder = functions.sql, functions.python, functions.builder

_PARTS = intervals.UNITS | {
    spelling: spellings.split()[0]
    for spellings in (
        "quarter quarters qtrs",
        "dow dayofweek dw weekday",
        "doy dayofyear dy yearday",
        "millisecond msecond millisec millisecs",
        "microsecond usecond microsec microsecs",
        "epoch",
    )
    for spelling in spellings.split()
}
_MONTHS = {"month": 1, "quarter": 3, **intervals.MONTHS_IN}
_MICROS = {**intervals.MICROS_IN, "day": DAY, "week": 7 * DAY}
_UNITS = (*_MONTHS, *_MICROS)
_HOURS_EAST = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_HOURS_EAST |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_A_SUNDAY = datetime(1, 1, 7)

sql("current_date() -> date", "CAST(now() AS TIMESTAMP)")
sql("current_timestamp() -> timestamptz", "now()")
sql("sysdate() -> timestamp", "now()")
sql("getdate() -> timestamp", "date_trunc('second', CAST(now() AS TIMESTAMP))")
for _sign in "+-":
    sql(_sign + "(date|timestamp, int8) -> $", "{0} " + _sign + " to_days(CAST({1} AS INTEGER))")
sql("trunc(timestamp|timestamptz) -> date", "{0}")
sql("date_part_year(date) -> int4", "year({0})")
functions.unsupported(
    "now() -> timestamptz", "timeofday() -> text", "interval_cmp(interval, interval) -> int4"
)


def _part(word: Typed, allowed: Iterable[str], *values: Typed) -> Typed:
    part = _PARTS.get((word.literal or "").lower(), "")
    is_clock = any(value.type == TIME for value in values)
    if part not in allowed or (is_clock and part not in intervals.MICROS_IN):
        raise UnsupportedSql(f"The date part '{word.literal or '?'}' is not supported here.")
    return Typed(string_literal(part).sql, TEXT, part)


def _moment(binder: Binder, value: Typed) -> Typed:
    """These functions take no timestamptz."""
    if value.type.kind not in (Kind.DATE, Kind.TIMESTAMP, Kind.TEXT, Kind.UNKNOWN):
        message = f"A date or a timestamp is needed here, not {value.type.name}. Cast it."
        raise binder.dialect.refusal(message, code=Code.TYPE_MISMATCH)
    return binder.cast(value, TIMESTAMP)


def _stamp(binder: Binder, value: Typed) -> Typed:
    return (
        Typed(f"(DATE '2000-01-01' + {value.sql})", TIMESTAMP)
        if value.type == TIME
        else _moment(binder, value)
    )


def _added(part: str, count: int, moment: datetime) -> datetime:
    if part in _MICROS:
        return moment + timedelta(microseconds=count * _MICROS[part])
    result = temporal.added(moment, Interval(months=count * _MONTHS[part]))
    if part in ("month", "quarter") or result.day == moment.day:
        return result
    if part != "year" or count < 0:
        raise UnsupportedSql(f"Adding {count} of the date part {part} to 29 February is not supported.")
    return result + timedelta(days=1)  # a year after 29 February is 1 March


@builder("dateadd, date_add(text, int8, any) -> timestamp")
def dateadd(binder: Binder, word: Typed, count: Typed, value: Typed) -> Typed:
    moved = binder.python(_added, [_part(word, _UNITS, value), count, _stamp(binder, value)], TIMESTAMP)
    return Typed(f"CAST({moved} AS TIME)", TIME) if value.type == TIME else Typed(moved, TIMESTAMP)


def _boundaries(part: str, start: datetime, end: datetime) -> int:
    def passed(moment: datetime) -> int:
        if part in _MICROS:
            return (moment - _A_SUNDAY) // timedelta(microseconds=_MICROS[part])
        return (moment.year * 12 + moment.month - 1) // _MONTHS[part]

    return passed(end) - passed(start)


@builder("datediff, date_diff(text, any, any) -> int8")
def datediff(binder: Binder, word: Typed, start: Typed, end: Typed) -> str:
    if (start.type == TIME) != (end.type == TIME):
        raise UnsupportedSql("datediff of a time and another type is not supported.")
    part = _part(word, ("year", "quarter", "month", *_MICROS), start)
    return binder.python(_boundaries, [part, _stamp(binder, start), _stamp(binder, end)], INT8)


def _field(part: str, value: datetime | time | Interval, is_whole: bool) -> Decimal | int:
    if isinstance(value, Interval):
        is_sure = part == "epoch" or (part == "day" and abs(value.micros) < DAY)
        if value.months or not is_sure:
            raise UnsupportedSql(f"The {part} of this interval is not supported.")
    elif part in ("millisecond", "microsecond"):
        if part == "millisecond" and is_whole:
            return value.microsecond // 1000
        if part == "microsecond" and (not is_whole or value.microsecond < 1000):
            return value.microsecond
        raise UnsupportedSql(
            f"The {part} of {value} is not supported, because the warehouse's documentation gives two "
            "different answers."
        )
    found: Decimal | int = temporal.field(part, value) + (part == "decade")  # the first is number 1
    if is_whole and not -(2**31) <= found < 2**31:
        raise UnsupportedSql(f"extract of the {part} is not supported past the range of an integer.")
    return int(found) if is_whole else found


def _zoned_field(part: str, moment: datetime) -> Decimal | int:
    """extract gives a float here, and the manual does not say whether that keeps a second's fraction."""
    if moment.microsecond and (part == "epoch" or part.endswith("second")):
        raise UnsupportedSql(f"extract of the {part} from a timestamptz with a fraction is not supported.")
    return _field(part, moment, is_whole=part == "millisecond")


def _extracted(is_whole: bool, binder: Binder, word: Typed, value: Typed) -> Typed:
    part = _part(word, _PARTS.values(), value)
    if value.type.kind not in (Kind.TIME, Kind.TIMESTAMPTZ, Kind.INTERVAL):
        value = _moment(binder, value)
    if is_whole and value.type.kind is Kind.TIMESTAMPTZ:
        return Typed(binder.python(_zoned_field, [part, value], FLOAT8), FLOAT8)
    result = INT4 if is_whole else FLOAT8
    return Typed(binder.python(_field, [part, value, binder.boolean(str(is_whole))], result), result)


builder("extract(text, any) -> int4")(partial(_extracted, True))
builder("date_part, pgdate_part(text, any) -> float8")(partial(_extracted, False))


@builder("date_trunc(text, any) -> any")
def date_trunc(binder: Binder, word: Typed, value: Typed) -> Typed:
    moment = value if value.type.kind is Kind.TIMESTAMPTZ else _moment(binder, value)
    unit = word if word.literal is None else _part(word, _UNITS)
    return Typed(f"CAST({temporal.date_trunc(binder, unit, moment)} AS TIMESTAMP)", moment.type)


def _is_last_day(moment: date) -> bool:
    return moment.day == monthrange(moment.year, moment.month)[1]


@python("add_months(timestamp, int8) -> timestamp")
def add_months(moment: datetime, count: int) -> datetime:
    result = temporal.added(moment, Interval(months=count))
    return result.replace(day=monthrange(result.year, result.month)[1]) if _is_last_day(moment) else result


@python("months_between(timestamp, timestamp) -> float8")
def months_between(end: datetime, start: datetime) -> float:
    months = _boundaries("month", start, end)
    if end.day == start.day or (_is_last_day(end) and _is_last_day(start)):
        return months
    return months + (end.replace(2000, 1) - start.replace(2000, 1)) / timedelta(days=31)


@builder("last_day(any) -> date")
def last_day(binder: Binder, value: Typed) -> str:
    return f"last_day({_moment(binder, value).sql})"


@python("next_day(timestamp, text) -> date")
def next_day(moment: datetime, name: str) -> date:
    days = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
    found = [number for number, day in enumerate(days) if day.startswith(name.lower())]
    if len(found) != 1:
        raise UnsupportedSql(f"The day '{name}' is not supported.")
    return moment.date() + timedelta((found[0] - moment.weekday() - 1) % 7 + 1)


for _name in ("date", "timestamp", "timestamptz"):
    for _other in ("date", "timestamp", "timestamptz"):

        @builder(f"{_name}_cmp{f'_{_other}' * (_other != _name)}({_name}, {_other}) -> int4")
        def compared(binder: Binder, left: Typed, right: Typed) -> str:
            later, earlier = (compare(binder, operator, left, right).sql for operator in "><")
            return f"CAST({later} AS INTEGER) - CAST({earlier} AS INTEGER)"


def _zone(name: str) -> tzinfo:
    """An abbreviation is a fixed offset, and so is a POSIX zone, which counts its hours westwards."""
    if name.upper() in _HOURS_EAST:
        return timezone(timedelta(hours=_HOURS_EAST[name.upper()]))
    if posix := re.fullmatch(r"(?!Etc/)[A-Za-z/_]{3,} ?([+-]?)(1[0-4]|0?\d)(?::([0-5]\d))?", name):
        west = timedelta(hours=int(posix[2]), minutes=int(posix[3] or 0))
        return timezone(west if posix[1] == "-" else -west)
    try:
        if "/" in name:
            return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        pass
    raise UnsupportedSql(f"The time zone '{name}' is not supported. Use a name such as Europe/Paris.")


@python("timezone(text, timestamptz) -> timestamp")
def to_local(zone: str, moment: datetime) -> datetime:
    return moment.replace(tzinfo=timezone.utc).astimezone(_zone(zone)).replace(tzinfo=None)


@python("timezone(text, timestamp) -> timestamptz")
def from_local(zone: str, clock: datetime) -> datetime:
    local = clock.replace(tzinfo=_zone(zone))
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise UnsupportedSql(f"{clock}, which {zone} skips or repeats, is not supported.")
    return local.astimezone(timezone.utc).replace(tzinfo=None)


def _converted(source: str, target: str, clock: datetime) -> datetime:
    return to_local(target, from_local(source, clock))


@builder("convert_timezone(text, any) -> timestamp", "convert_timezone(text, text, any) -> timestamp")
def convert_timezone(binder: Binder, *args: Typed) -> str:
    *_, source, target, value = (binder.cast(string_literal("UTC"), TEXT), *args)
    return binder.python(_converted, [source, target, _moment(binder, value)], TIMESTAMP)


def _truncating(call: zones.ZonedCall) -> Typed:
    is_short = _PARTS.get((call.args[0].literal or "").lower()) in intervals.MICROS_IN
    return (zones.keeping_offset if is_short else zones.on_the_clock)(call)


ZONE_RULES = {
    **{name: postgres_zones.RULES[name] for name in ("+", "-", "timezone", "to_char", "date", "||")},
    **zones.rules(zones.extracting, "extract date_part pgdate_part"),
    **zones.rules(zones.reading_now, "getdate sysdate"),
    **zones.rules(zones.as_written, "decode median percentile_cont dateadd date_add datediff date_diff"),
    **zones.rules(zones.as_written, "convert_timezone last_day like ilike"),
    "trunc": zones.on_the_clock,
    "date_trunc": _truncating,
    "to_timestamp": lambda call: (zones.on_the_clock if call.args[1:] else zones.as_written)(call),
}
