"""The functions and operators of the common core."""

from __future__ import annotations

from decimal import Decimal

from assay.engine.translate.binder import Binder
from assay.engine.translate.catalog import Role
from assay.engine.translate.typed import Typed
from assay.sql.problems import UnsupportedSql
from assay.sql.types import Kind
from assay.warehouses.shared import standard
from assay.warehouses.shared.decimals import EXACT, quotient, rounded, scale_of, total

_SURE_PRODUCT_DIGITS = 6  # every warehouse keeps at least these decimals of a product
_UNITS = ("year", "quarter", "month", "day", "hour", "minute", "second")  # weeks start on different days
_INEXACT = "Warehouses round the result of this division differently, so it is not supported."

functions = standard.functions.without("replace(text, text, text) -> text", "avg(float4|float8) -> float8")
sql, python, builder = functions.sql, functions.python, functions.builder

for _name in ("lower", "upper"):
    sql(_name + "(text) -> text", _name + "({0})")
for _name, _same in (("btrim", "trim"), ("ltrim", "ltrim"), ("rtrim", "rtrim")):
    sql(
        _name + "(text) -> text",
        "CASE WHEN regexp_matches(trim({0}, ' '), '^[\\s\\pZ]|[\\s\\pZ]$') "
        "THEN {unsupported:Warehouses differ on trimming white space other than spaces.} "
        "ELSE " + _same + "({0}, ' ') END",
    )
sql(
    "substr, substring(text, int8) -> text",
    "CASE WHEN {1} < 1 THEN {unsupported:Warehouses differ on a substring that starts before 1.} "
    "ELSE substr({all}) END",
)
sql(
    "substr, substring(text, int8, int8) -> text",
    "CASE WHEN {1} < 1 OR {2} < 0 "
    "THEN {unsupported:Warehouses differ on this start or length of a substring.} "
    "ELSE substr({all}) END",
)
sql(
    "replace(text, text, text) -> text",
    "CASE WHEN {1} = '' THEN {unsupported:Warehouses differ on an empty search.} ELSE replace({all}) END",
)
sql(
    "like(text, text) -> bool",
    "CASE WHEN contains({1}, '\\') THEN {unsupported:Warehouses differ on a backslash in LIKE.} "
    "ELSE {0} LIKE {1} END",
)
sql("avg(float8) -> float8", "avg<<{0}>>", role=Role.AGGREGATE)
sql("sum(int8) -> int8", "sum<<{0}>>", role=Role.AGGREGATE)
sql("ntile(int8) -> int8", "ntile<<{0}>>", role=Role.WINDOW)
sql("round(int2|int4|int8) -> $", "{0}")
for _name in ("lag", "lead"):
    sql(_name + "(T, int8, T?) -> T", _name + "<<{all}>>", role=Role.WINDOW)
python("round(numeric, int8) -> numeric")(rounded)


@python("round(float8, int8?) -> float8")
def round_float(number: float, digits: int = 0) -> float:
    exact = Decimal(number).scaleb(digits, EXACT)
    if abs(abs(exact - int(exact)) - Decimal("0.5")) < Decimal("1e-9"):
        raise UnsupportedSql(f"Warehouses round the float {number} differently, so it is not supported.")
    return round(number, digits)


@python("*(numeric, numeric) -> numeric")
def multiply(left: Decimal, right: Decimal) -> Decimal:
    product = EXACT.multiply(left, right)
    if scale_of(product.normalize(EXACT)) > _SURE_PRODUCT_DIGITS:
        raise UnsupportedSql(
            "Warehouses round the result of this multiplication differently, so it is not supported."
        )
    return product


def _unit(unit: Typed, value: Typed) -> str:
    name = (unit.literal or "").lower()
    if name not in (_UNITS[:4] if value.type.kind is Kind.DATE else _UNITS):
        raise UnsupportedSql(f"The unit '{name}' of a {value.type.name} is not supported.")
    return name


@builder("extract(text, date|timestamp|timestamptz) -> int8")
def extract(_binder: Binder, unit: Typed, value: Typed) -> str:
    if _unit(unit, value) == "second":
        raise UnsupportedSql("Warehouses differ on the fraction in EXTRACT(SECOND), so it is not supported.")
    return f"date_part('{_unit(unit, value)}', {value.sql})"


@builder("date_trunc(text, timestamp|timestamptz) -> $", "date_trunc(text, date) -> timestamp")
def date_trunc(_binder: Binder, unit: Typed, value: Typed) -> str:
    return f"date_trunc('{_unit(unit, value)}', {value.sql})"


def _declare_extreme(name: str) -> None:
    @builder(name + "(int2|int4|int8|float8|text|date|timestamp|timestamptz, $...) -> $")
    def extreme(binder: Binder, *values: Typed) -> str:
        listed = [value.sql for value in values]
        problem = binder.failure(UnsupportedSql(f"Warehouses differ on a NULL in {name}."), *listed)
        has_null = " OR ".join(f"{value} IS NULL" for value in listed)
        return f"CASE WHEN {has_null} THEN {problem} ELSE {name}({', '.join(listed)}) END"


_declare_extreme("greatest")
_declare_extreme("least")


sql("md5(text) -> text", "md5({0})")
for _name in ("left", "right"):
    sql(
        _name + "(text, int8) -> text",
        "CASE WHEN {1} < 0 THEN {unsupported:Warehouses differ on a negative length.} ELSE "
        + _name
        + "({all}) END",
    )
sql(
    "ilike(text, text) -> bool",
    "CASE WHEN contains({1}, '\\') THEN {unsupported:Warehouses differ on a backslash in ILIKE.} "
    "ELSE {0} ILIKE {1} END",
)


@builder("concat(text, text...) -> text", strict=False)
def concat(binder: Binder, *values: Typed) -> str:
    joined = " || ".join(value.sql for value in values)
    problem = UnsupportedSql("Warehouses differ on a NULL in concat.")
    return f"coalesce({joined}, {binder.failure(problem, joined)})"


@python("/(numeric, numeric) -> numeric", "/(int2|int4|int8, $) -> numeric")
def divide(dividend: Decimal | int, divisor: Decimal | int) -> Decimal:
    """Only a quotient that needs no rounding is the same everywhere."""
    top, bottom = Decimal(dividend), Decimal(divisor)
    result = quotient(top, bottom, min(scale_of(top), _SURE_PRODUCT_DIGITS))
    if EXACT.multiply(result, bottom) != top:
        raise UnsupportedSql(_INEXACT)
    return result


@python("avg(numeric|int2|int4|int8) -> numeric", role=Role.AGGREGATE)
def mean(values: list[Decimal | int | None]) -> Decimal | None:
    present = [Decimal(value) for value in values if value is not None]
    whole = total(present)
    return None if whole is None else divide(whole, len(present))
