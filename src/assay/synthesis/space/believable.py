"""Values that a person would have typed, from a column's name and type."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from uuid import UUID

from assay.core.english import snake_case
from assay.engine.values import Value
from assay.sql.types import INSTANTS, NUMBERS, Kind, SqlType
from assay.synthesis.space.patterns import text_matching
from assay.synthesis.space.tables import Field
from assay.synthesis.space.values import Misfit, as_text, fitted

_FIRST_DAY = date(2024, 1, 10)
_PEOPLE = "ann bob cara dan eve finn gail hugo"
_WORDS = {
    r"(.*_)?(last|family|sur)_?name": "Adams Baker Clark Davis Evans Ford Green Hill",
    r"(first|given|full|user|customer|contact|patient|display)_?name": _PEOPLE.title(),
    "name|title": "Alpha Beta Gamma Delta Epsilon Zeta",
    r"(.*_)?e?mail(_address)?": " ".join(f"{name}@example.com" for name in _PEOPLE.split()),
    r"(.*_)?(url|uri|link|website)": " ".join(f"https://example.com/{letter}" for letter in "abcdefgh"),
    r"(.*_)?domain": "example.com example.org example.net",
    r"(.*_)?ip(_address)?": " ".join(f"192.0.2.{last}" for last in range(1, 9)),
    r"(.*_)?phone(_number)?": " ".join(f"555-010{last}" for last in range(1, 9)),
    r"(.*_)?country(_code)?": "US KE DE BR IN JP",
    r"(.*_)?currency(_code)?": "USD EUR GBP KES JPY",
    r"(.*_)?city": "Paris Nairobi Lima Oslo Tokyo",
    r"(.*_)?time_?zone": "UTC Europe/Paris Asia/Tokyo",
    r"(.*_)?version": " ".join(f"{major}.{major + 1}.{major + 2}" for major in range(1, 9)),
}
_IDENTIFIES = re.compile(
    r"id_.*|(.*_)?(id|key|[pfs]k|number|no|index|position|rank|seq|sequence)"
    r"|(?!.*(pa|val|vo|dro|qu|br|gr|sol|b|u)id$).*[a-z]{3}(id|key)"  # `userid`, but not `pricepaid`
)
_FROM = {"year": 2024, "month": 1, "quarter": 1, "week": 1, "day": 1, "hour": 1, "age": 30}
_IS_SMALL = re.compile(r"(num|n)_.*|(.*_)?(count|quantity|qty|days|months|type|status|code|level|version)")
_IS_A_PART = re.compile(r"(.*_)?(tax|vat|fees?|discount|tip|shipping|commission|refund)(_.*)?")
_IS_A_SHARE = re.compile(r"(.*_)?(rate|ratio|share|fraction|probability)")


def candidates(field: Field, nth: int, place: int) -> Iterator[Value]:
    """The best first. `place` tells the column from others of its kind, so that their values differ."""
    for listed in (field.accepted, field.usual):
        if listed and (nth < len(listed) or listed is field.accepted):
            yield from (listed[(nth + step) % len(listed)] for step in range(len(listed)))
    name = _name(field.name)
    if field.holds:
        value = believable(name, SqlType(field.holds, ""), nth, place)
        is_native = field.kind is Kind.JSON and field.holds not in INSTANTS
        yield value if is_native or isinstance(value, (dict, list)) else as_text(value)
    if (
        field.is_blind and field.kind is Kind.TEXT
    ):  # dbt casts it to the real type, and most types take digits
        yield str(10 * place + nth + 1)
    yield believable(name, field.type, nth, place)
    yield from (text_matching(pattern, nth + later) for later in (0, 1) for pattern in field.patterns)
    if field.kind in NUMBERS | INSTANTS:
        yield from _within_bounds(field, nth)
    yield from (nth + 1, chr(ord("a") + nth % 26), Decimal(nth % 9 + 1) / 10)


def believable(name: str, type_: SqlType, nth: int, place: int) -> Value:
    kind = type_.kind
    if kind in NUMBERS:
        return _number(name, kind, nth, place)
    if kind in INSTANTS:
        day = _FIRST_DAY + timedelta(nth + 3 * place)
        return day if kind is Kind.DATE else datetime.combine(day, time(10))
    if kind is Kind.ARRAY or type_.name.lower() == "array":
        return [believable(name, type_.element, nth, place) if type_.element else plain_text(name, nth)]
    if kind is Kind.MAP and type_.element:
        return {believable("key", type_.fields[0].type, 0, 0): believable(name, type_.element, nth, place)}
    if kind is Kind.STRUCT:
        return {f.name: believable(_name(f.name), f.type, nth, at) for at, f in enumerate(type_.fields)}
    others: dict[Kind, Value] = {
        Kind.BOOLEAN: nth % 2 == ("delete" in name),
        Kind.TIME: time((9 + nth + place) % 24),
        Kind.INTERVAL: timedelta(nth + place + 1),
        Kind.UUID: UUID(int=nth + 1),
        Kind.JSON: {"key": f"value_{nth + 1}"},
    }
    return others[kind] if kind in others else plain_text(name, nth)


def identifies(name: str) -> bool:
    return bool(_IDENTIFIES.fullmatch(_name(name)))


def _number(name: str, kind: Kind, nth: int, place: int) -> Value:
    if identifies(name):
        return nth + 1
    if (first := _FROM.get(name.rpartition("_")[2])) is not None:
        return first + nth
    if _IS_SMALL.fullmatch(name):
        return 2 + nth + place
    if kind is not Kind.INTEGER and _IS_A_SHARE.fullmatch(name):
        return Decimal((nth + place) % 9 + 1) / 10
    if _IS_A_PART.fullmatch(name):
        return 10 * (nth + 1) + place
    return 100 * (nth + 1) + 10 * place


def plain_text(column: str, nth: int) -> str:
    name = _name(column)
    for pattern, listed in _WORDS.items():
        if re.fullmatch(pattern, name) and nth < len(words := listed.split()):
            return words[nth]
    if re.fullmatch(r"(.*_)?[ug]uid", name):
        return str(UUID(int=nth + 1))
    words = [word for word in name.split("_") if word and word not in ("id", "key")] or ["id"]
    return f"{'_'.join(words[-2:])}_{nth + 1}"


def _within_bounds(field: Field, nth: int) -> Iterator[Value]:
    step = timedelta(1) if field.kind in INSTANTS else 1
    for bound, direction in ((field.low, 1), (field.high, -1)):
        if bound is not None:
            yield bound + step * direction * (nth + 1)
    if field.low is not None and field.high is not None:
        yield from (field.low + (field.high - field.low) * (nth % 9 + 1) / 10, field.low, field.high)


def in_plain_form(value: Value, field: Field) -> Value:
    """Documents and what is nested stay as they are, so that their parts can be changed."""
    try:
        return value if field.holds_json or isinstance(value, (list, dict)) else fitted(value, field.type)
    except Misfit:
        return None


@lru_cache(maxsize=4096)
def _name(column: str) -> str:
    return snake_case(column)
