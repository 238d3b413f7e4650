"""Dates and timestamps written and read with Java's patterns."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise

from assay.engine.translate import clocks
from assay.engine.translate.binder import Binder
from assay.engine.translate.catalog import Catalog
from assay.engine.translate.overloads import apply
from assay.engine.translate.typed import Typed, string_literal
from assay.sql.problems import SqlError, UnsupportedSql
from assay.sql.types import INSTANTS, Kind
from assay.warehouses.spark import modes, types
from assay.warehouses.spark.casts import EPOCH, deferred

functions = Catalog()
python, builder = functions.python, functions.builder

_USUAL = "yyyy-MM-dd HH:mm:ss"
_MONTHS: tuple[str, ...] = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
)
_MONTHS += ("October", "November", "December")
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_NUMBERS = {"M": "month", "d": "day", "H": "hour", "m": "minute", "s": "second"}
_WRITERS: dict[str, Callable[[datetime], object]] = {
    "yyyy": lambda moment: f"{moment.year:04}",
    "yy": lambda moment: f"{moment.year % 100:02}",
    "MMM": lambda moment: _MONTHS[moment.month - 1][:3],
    "MMMM": lambda moment: _MONTHS[moment.month - 1],
    **dict.fromkeys(("E", "EE", "EEE"), lambda moment: WEEKDAYS[moment.weekday()][:3]),
    "EEEE": lambda moment: WEEKDAYS[moment.weekday()],
    "D": lambda moment: moment.timetuple().tm_yday,
    "DDD": lambda moment: f"{moment.timetuple().tm_yday:03}",
    "y": lambda moment: moment.year,
    "QQ": lambda moment: f"0{(moment.month + 2) // 3}",
    "QQQ": lambda moment: f"Q{(moment.month + 2) // 3}",
    "Q": lambda moment: (moment.month + 2) // 3,
    "h": lambda moment: moment.hour % 12 or 12,
    "hh": lambda moment: f"{moment.hour % 12 or 12:02}",
    "a": lambda moment: "AM" if moment.hour < 12 else "PM",
}


def _parts(pattern: str) -> list[tuple[str, str]]:
    """Each run of a letter, or else text that stands for itself."""
    found = list(re.finditer(r"(([A-Za-z])\2*)|'([^']+)'(?!')|([-/:., _+()|@])", pattern))
    if not found or "".join(match[0] for match in found) != pattern:
        raise _unknown(pattern)
    return [(match[1] or "", match[3] or match[4] or "") for match in found]


def _unknown(pattern: str) -> UnsupportedSql:
    return UnsupportedSql(f"The datetime pattern '{pattern}' is not supported.")


@python("date_format(timestamptz, text) -> text")
def date_format(moment: datetime, pattern: str) -> str:
    written = ""
    for letters, text in _parts(pattern):
        if text or letters in _WRITERS:
            written += text or str(_WRITERS[letters](moment))
        elif letters[0] in _NUMBERS and len(letters) <= 2:
            written += str(getattr(moment, _NUMBERS[letters[0]])).zfill(len(letters))
        elif letters[0] == "S" and len(letters) <= 9:
            written += f"{moment.microsecond:06}000"[: len(letters)]
        else:
            raise _unknown(pattern)
    return written


_READERS = {
    "yyyy": "(?P<year>[0-9]{4})",
    "yy": "(?P<year>[0-9]{2})",
    "MMM": f"(?P<month>{'|'.join(name[:3] for name in _MONTHS)})",
    "MMMM": f"(?P<month>{'|'.join(_MONTHS)})",
    "h": "(?P<hour>[0-9]{1,19})",
    "hh": "(?P<hour>[0-9]{2})",
    "a": "(?P<half>AM|PM)",
    "X": "(?P<offset>Z|[+-][0-9]{2}(?:[0-9]{2})?)",
    "XX": "(?P<offset>Z|[+-][0-9]{4})",
    "XXX": "(?P<offset>Z|[+-][0-9]{2}:[0-9]{2})",
    "Z": "(?P<offset>[+-][0-9]{4})",
}


def _reader(letters: str, pattern: str) -> str:
    if letters in _READERS:
        return _READERS[letters]
    if letters[0] in _NUMBERS and len(letters) <= 2:
        return f"(?P<{_NUMBERS[letters[0]]}>[0-9]{{{2 if letters[1:] else '1,19'}}})"
    if letters[0] == "S" and len(letters) <= 9:
        return f"(?P<microsecond>[0-9]{{1,{len(letters)}}})"
    raise _unknown(pattern)


def _has_offset(pattern: str) -> bool:
    return bool(re.search("[XZ]", re.sub("'[^']*'", "", pattern)))


def parse(text: str, pattern: str) -> datetime:
    parts = _parts(pattern)
    fields = "".join(letters[:1] for letters, _ in parts)
    runs_on = any(
        first
        and second
        and second[0] not in "aXZ"
        and (1 in (len(first), len(second)) or "S" in first + second)
        for (first, _), (second, _) in pairwise(parts)
    )
    clock = re.sub("[aXZ]", "", fields).replace("h", "H")
    if runs_on or sorted(clock) != sorted("yMdHmsS"[: len(clock)]) or ("h" in fields) != ("a" in fields):
        raise _unknown(pattern)
    if re.search(r"(^|[^0-9A-Za-z])[+-][0-9]{4}|0000[-/]", text) and not _has_offset(pattern):
        raise UnsupportedSql(f"The year in '{text}' is not supported.")
    expression = "".join(re.escape(t) or _reader(letters, pattern) for letters, t in parts)
    try:
        if match := re.fullmatch(expression, text, re.IGNORECASE | re.ASCII):
            return _resolved({"month": "1", "day": "1"} | match.groupdict())
    except (ValueError, OverflowError):
        pass
    raise SqlError(f"'{text}' does not fit the pattern '{pattern}'.")


def _resolved(found: dict[str, str]) -> datetime:
    half, offset = found.pop("half", "").upper(), found.pop("offset", "Z").upper()
    if found["month"].isalpha():
        found["month"] = str([name[:3] for name in _MONTHS].index(found["month"][:3].title()) + 1)
    found["microsecond"] = found.get("microsecond", "")[:6].ljust(6, "0")
    numbers = {name: int(digits) for name, digits in found.items()}
    numbers["year"] += 2000 * (len(found["year"]) == 2)
    if half:
        numbers["hour"] = range(1, 13).index(numbers["hour"]) + 1
        numbers["hour"] = numbers["hour"] % 12 + 12 * (half == "PM")
    east = datetime.strptime(offset.ljust(5, "0") if offset != "Z" else offset, "%z").utcoffset()
    return EPOCH.replace(**numbers, tzinfo=None) - (east or timedelta())


def _parsed(binder: Binder, value: Typed, pattern: Typed, safe: bool = False) -> Typed:
    """The pattern is ignored if the value is a date or timestamp already."""
    if value.type.kind in INSTANTS and pattern.literal is not None:
        _parts(pattern.literal)
        return binder.cast(value, types.TIMESTAMP)
    if value.type.kind not in (Kind.TEXT, Kind.INTEGER, Kind.UNKNOWN):
        raise UnsupportedSql(f"Reading a time from {value.type.name} is not supported. Cast it to string.")
    texts = [binder.cast(value, types.STRING), pattern]
    with modes.forgiving(binder) if safe else modes.null_without_ansi(binder):
        moment = Typed(binder.python(parse, texts, types.TIMESTAMP), types.TIMESTAMP)
    if pattern.literal is None and clocks.matters(binder):
        return clocks.refused(binder, "A pattern that is not a literal", moment)
    return moment if _has_offset(pattern.literal or "") else clocks.instant(binder, moment)


def _to_timestamp(safe: bool, binder: Binder, value: Typed, pattern: Typed) -> str:
    return _parsed(binder, value, pattern, safe).sql


def _on_the_clock(safe: bool, binder: Binder, value: Typed, pattern: Typed) -> str:
    if value.type.kind is Kind.TIMESTAMPTZ or pattern.literal is None or _has_offset(pattern.literal):
        return clocks.local(binder, _parsed(binder, value, pattern, safe)).sql
    with clocks.as_if_utc(binder):
        return _parsed(binder, value, pattern, safe).sql


for _prefix in ("", "try_"):
    builder(_prefix + "to_timestamp(any, text) -> timestamptz")(partial(_to_timestamp, bool(_prefix)))
    builder(_prefix + "to_date(any, text) -> date")(partial(_on_the_clock, bool(_prefix)))


@builder("to_char, to_varchar(any, text) -> text")
def to_char(binder: Binder, value: Typed, pattern: Typed) -> Typed:
    if value.type.kind in INSTANTS:
        return apply(binder, "date_format", value, pattern)
    return deferred(binder, f"to_char of {value.type.name} is not supported.", types.STRING, value)


@builder("unix_timestamp, to_unix_timestamp(any, text?) -> int8")
def unix_timestamp(binder: Binder, value: Typed, pattern: Typed | None = None) -> str:
    moment = _parsed(binder, value, pattern or binder.settled(string_literal(_USUAL)))
    return f"epoch_us({moment.sql}) // 1000000"


@python("from_unixtime(int8, text?) -> text")
def from_unixtime(seconds: int, pattern: str = _USUAL) -> str:
    return date_format(EPOCH + timedelta(seconds=seconds), pattern)
