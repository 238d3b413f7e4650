"""Time zones, and moving a moment. One with a zone is an aware datetime, and shows that zone's clock."""

from __future__ import annotations

import calendar
import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from typing import TypeVar

from assay.core.zones import zone_names, zone_of
from assay.engine.translate.wire import DAY, Interval
from assay.sql.problems import SqlError, UnsupportedSql

EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_UTC = re.compile(r"(?i)z|(etc/)?(utc?|uct|gmt0?|zulu|universal|greenwich)")
_Day = TypeVar("_Day", bound=date)


def zone_named(name: str) -> tzinfo:
    if _UTC.fullmatch(name):
        return timezone.utc
    if match := re.fullmatch(r"([+-])(\d\d)(?::?([0-5]\d))?", name):
        return offset_zone(int(match[1] + "1") * (int(match[2]) * 60 + int(match[3] or 0)))
    known = zone_names().get(name.lower())
    if known == name and "/" in name and not name.startswith("Etc/"):
        return zone_of(name)
    if known or re.fullmatch(r"(?i)(utc?|gmt)?[+-][\d:]+|[a-z]+/[\w/+-]+", name):
        raise UnsupportedSql(f"The time zone '{name}' is not supported. Use a name such as Europe/Paris.")
    raise SqlError(f"There is no time zone '{name}'.")


def offset_zone(minutes: int) -> tzinfo:
    if abs(minutes) > 14 * 60:
        raise SqlError("An offset from UTC must be at most 14 hours.")
    return timezone(timedelta(minutes=minutes))


def offset_text(moment: datetime) -> str:
    digits = moment.strftime("%z")
    if len(digits) > 5:
        raise UnsupportedSql(f"The offset of {moment} is not supported.")
    return f"{digits[:3]}:{digits[3:]}"


def zone_text(moment: datetime) -> str:
    return getattr(moment.tzinfo, "key", None) or (offset_text(moment) if moment.utcoffset() else "UTC")


def moment_of(year: int, *fields: int) -> datetime:
    if not 1 <= year <= 9999:
        raise UnsupportedSql(f"The year {year} is not supported.")
    try:
        return datetime(year, *fields)  # type: ignore[arg-type]
    except ValueError as error:
        raise SqlError(f"This is not a date or time: {error}.") from None


def micros_of(seconds: Decimal) -> int:
    if (micros := seconds.scaleb(6)) % 1:
        raise UnsupportedSql("A time with parts of a microsecond is not supported.")
    return int(micros)


def as_moment(value: date | time) -> datetime:
    if isinstance(value, time):
        return datetime.combine(EPOCH, value)
    return value if isinstance(value, datetime) else datetime.combine(value, time())


def placed(clock: datetime, zone: tzinfo) -> datetime:
    """A time that the clocks skip moves forward, and one that they repeat is the earlier."""
    return clock.replace(tzinfo=zone, fold=0).astimezone(timezone.utc).astimezone(zone)


def settled(moment: datetime) -> datetime:
    """After its clock was changed."""
    if moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset():
        raise UnsupportedSql(
            f"{moment:%Y-%m-%d %H:%M}, which the clocks skip or repeat, is not supported here."
        )
    return moment


def since_epoch(moment: datetime) -> int:
    """In microseconds."""
    return (moment.replace(tzinfo=None) - EPOCH - (moment.utcoffset() or timedelta())) // _MICROSECOND


def at_epoch(micros: int, zone: tzinfo | None) -> datetime:
    moment = EPOCH + micros * _MICROSECOND
    return moment.replace(tzinfo=timezone.utc).astimezone(zone) if zone else moment


def later(moment: datetime, micros: int) -> datetime:
    return at_epoch(since_epoch(moment) + micros, moment.tzinfo)


def rounded(moment: datetime, digits: int) -> datetime:
    unit = 10 ** max(6 - digits, 0)
    return at_epoch((since_epoch(moment) + unit // 2) // unit * unit, moment.tzinfo)


def month_end(day: date) -> int:
    return calendar.monthrange(day.year, day.month)[1]


def months_later(day: _Day, count: int) -> _Day:
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    start = day.replace(year=year, month=month + 1, day=1)
    return start.replace(day=min(day.day, month_end(start)))


def length(span: Interval) -> int:
    """In months or in microseconds, whichever its type counts."""
    return span.months or span.days * DAY + span.micros


def of_millis(count: int) -> Interval:
    return Interval.of(timedelta(milliseconds=count))
