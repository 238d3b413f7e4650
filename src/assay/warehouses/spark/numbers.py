"""Arithmetic, with Spark's rules for the precision and scale of a decimal result."""

from __future__ import annotations

import re
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from functools import cache, partial
from typing import Any

from sqlglot import exp

from assay.engine.translate.binder import Binder
from assay.engine.translate.catalog import Catalog, Known
from assay.engine.translate.overloads import apply, filled
from assay.engine.translate.typed import ABSENT, Typed
from assay.engine.translate.wire import fitted_integer, storage
from assay.sql.problems import SqlError, UnsupportedSql
from assay.sql.types import NUMBERS, Kind, SqlType
from assay.warehouses.shared import decimals
from assay.warehouses.shared.decimals import EXACT
from assay.warehouses.shared.standard import unless_zero
from assay.warehouses.spark import casts, modes, types
from assay.warehouses.spark.text_forms import shortest
from assay.warehouses.spark.time import intervals

functions = Catalog()
sql, python, builder = functions.sql, functions.python, functions.builder

_INTEGER_LITERAL = re.compile(r"\(\((-?\d+)\)::\w+\)")
_TEMPLATES = {
    **{operator: "{0} " + operator + " {1}" for operator in "+-*"},
    **{operator: unless_zero("{0} " + operator + " {1}") for operator in "/%"},
    "div": unless_zero("{0} // {1}"),
}


def integer_literal(number: int) -> Typed:
    type_ = types.INT if -(2**31) <= number < 2**31 else types.BIGINT
    return Typed(f"(({number})::{storage(type_)})", type_)


def literal_value(value: Typed) -> int | None:
    match = _INTEGER_LITERAL.fullmatch(value.sql)
    return int(match[1]) if match else None


def required_literal(value: Typed, what: str) -> int:
    if (number := literal_value(value)) is None:
        raise UnsupportedSql(f"{what} is supported only as an integer literal.")
    return number


def _digits(value: Typed, written: exp.Expr) -> tuple[int, int]:
    """Beside a decimal, an integer literal has only the digits that are written. An alias of one has all."""
    number = None if written.find(exp.Column) else literal_value(value)
    return types.digits(value.type) if number is None else (len(str(abs(number))), 0)


def _decimal_result(operator: str, left: Typed, right: Typed, node: exp.Expr) -> SqlType:
    written = node.expressions or [node.this, node.expression]
    (whole, scale), (other_whole, other_scale) = map(_digits, (left, right), written)
    if operator == "*":
        return types.calculated(whole + other_whole + 1, scale + other_scale)
    if operator == "/":
        return types.calculated(whole + other_scale, max(6, scale + other_whole + other_scale + 1))
    whole = min(whole, other_whole) if operator == "%" else max(whole, other_whole) + 1
    return types.BIGINT if operator == "div" else types.calculated(whole, max(scale, other_scale))


@cache
def _decimal_operation(operator: str, result: SqlType) -> Callable[[Any, Any], Any]:
    def arithmetic(left: Decimal | int, right: Decimal | int) -> Decimal | int:
        left, right = Decimal(left), Decimal(right)
        if operator in ("/", "%", "div") and not right:
            raise SqlError("Division by zero.")
        if operator == "div":
            return int(EXACT.divide_int(left, right))
        if operator == "/":
            return decimals.fitted(decimals.quotient(left, right, result.scale or 0), result)
        exact = {"+": EXACT.add, "-": EXACT.subtract, "*": EXACT.multiply, "%": EXACT.remainder}[operator]
        return decimals.fitted(exact(left, right), result)

    return arithmetic


def _arithmetic(operator: str, binder: Binder, left: Typed, right: Typed) -> Typed:
    left, right = binder.settled(left), binder.settled(right)
    if operator == "+" and right.type == types.DATE:
        left, right = right, left
    if operator in ("+", "-") and left.type == types.DATE and right.type.kind is Kind.INTEGER:
        return apply(binder, "date_add" if operator == "+" else "date_sub", left, right)
    if span := intervals.arithmetic(operator, binder, left, right):
        return span
    if operator in ("+", "-") and right.type.kind is Kind.INTERVAL:
        return apply(binder, "_shift", left, right if operator == "+" else intervals.negative(binder, right))
    if operator == "+" and left.type.kind is Kind.INTERVAL:
        return apply(binder, "_shift", right, left)
    left, right = binder.cast(left, _or(left, right)), binder.cast(right, _or(right, left))
    left, right = _read_beside(binder, left, right), _read_beside(binder, right, left)
    with modes.null_without_ansi(binder):
        return _of_numbers(operator, binder, left, right)


def _read_beside(binder: Binder, value: Typed, other: Typed) -> Typed:
    if value.type.kind is not Kind.TEXT or other.type.kind not in (*NUMBERS, Kind.TEXT):
        return value
    if other.type.kind in (Kind.DECIMAL, Kind.FLOAT) or not modes.required(
        binder.dialect.session, "Arithmetic on text"
    ):
        return binder.cast(value, types.DOUBLE)
    return value if other.type.kind is Kind.TEXT else binder.cast(value, types.BIGINT)


def _of_numbers(operator: str, binder: Binder, left: Typed, right: Typed) -> Typed:
    kinds = {left.type.kind, right.type.kind}
    if not kinds <= NUMBERS or (operator == "div" and Kind.FLOAT in kinds):
        raise UnsupportedSql(f"{left.type.name} {operator} {right.type.name} is not supported.")
    if Kind.DECIMAL in kinds and Kind.FLOAT not in kinds:
        assert binder.node is not None
        result = _decimal_result(operator, left, right, binder.node)
        return Typed(binder.python(_decimal_operation(operator, result), [left, right], result), result)
    result = {"/": types.DOUBLE, "div": types.BIGINT}.get(operator) or binder.common_type([left, right])
    operands = [binder.cast(left, result), binder.cast(right, result)]
    return Typed(f"CAST({filled(binder, _TEMPLATES[operator], operands)} AS {storage(result)})", result)


def _or(value: Typed, other: Typed) -> SqlType:
    return other.type if value.type.kind is Kind.UNKNOWN else value.type


for _operator in _TEMPLATES:
    builder(_operator + "(any, any) -> any")(partial(_arithmetic, _operator))
builder("mod(any, any) -> any")(partial(_arithmetic, "%"))


@builder("try_divide(any, any) -> any")
def try_divide(binder: Binder, dividend: Typed, divisor: Typed) -> Typed:
    quotient = _arithmetic("/", binder, dividend, divisor)
    zero = binder.cast(divisor, types.DOUBLE).sql + " = 0"
    return Typed(f"(CASE WHEN {zero} THEN NULL ELSE {quotient.sql} END)", quotient.type)


@cache
def _checked_operation(operator: str, result: SqlType) -> Callable[[int, int], int]:
    def arithmetic(left: int, right: int) -> int:
        return fitted_integer(
            left + right if operator == "+" else left - right if operator == "-" else left * right, result
        )

    return arithmetic


def _attempt(operator: str, binder: Binder, left: Typed, right: Typed) -> Typed:
    if not {left.type.kind, right.type.kind} <= NUMBERS:
        raise UnsupportedSql("This try_ function is supported only for numbers. Cast its arguments.")
    with modes.forgiving(binder):
        value = _of_numbers(operator, binder, left, right)
        if value.type.kind is not Kind.INTEGER or operator == "%":
            return value
        return Typed(
            binder.python(_checked_operation(operator, value.type), [left, right], value.type), value.type
        )


for _name, _operator in {"add": "+", "subtract": "-", "multiply": "*", "mod": "%"}.items():
    builder(f"try_{_name}(any, any) -> any")(partial(_attempt, _operator))


@builder("pmod(int4|int8, $) -> $")
def pmod(binder: Binder, left: Typed, right: Typed) -> str:
    rest = _arithmetic("%", binder, left, right).sql
    return f"CASE WHEN {rest} < 0 THEN ({rest} + {right.sql}) % {right.sql} ELSE {rest} END"


def _number(binder: Binder, value: Typed, function: str) -> Typed:
    if binder.settled(value).type.kind is Kind.TEXT:
        return binder.cast(value, types.DOUBLE)
    if value.type.kind not in NUMBERS:
        raise UnsupportedSql(f"{function} of a value that is not a number is not supported. Cast it.")
    return value


@builder("-, negative(any) -> any")
def negative(binder: Binder, value: Typed) -> Typed:
    if value.type.kind is Kind.INTERVAL:
        return intervals.negative(binder, value)
    if (value := _number(binder, value, "The negative")).type.kind is Kind.DECIMAL:
        return Typed(binder.python(EXACT.minus, [value], value.type), value.type)
    return Typed(f"(-({value.sql}))", value.type)


@builder("abs(any) -> any")
def absolute(binder: Binder, value: Typed) -> Typed:
    is_decimal = (value := _number(binder, value, "abs")).type.kind is Kind.DECIMAL
    return Typed(f"ltrim({value.sql}, '-')" if is_decimal else f"abs({value.sql})", value.type)


@cache
def _rounder(places: int, mode: str, result: SqlType) -> Callable[[Any], Any]:
    def rounding(number: Decimal | float) -> Decimal | float:
        exact = decimals.rounded(
            shortest(number) if isinstance(number, float) else Decimal(number), places, mode
        )
        if result.kind is Kind.DECIMAL:
            return decimals.fitted(exact, result)
        return float(exact) + 0.0 if result.kind is Kind.FLOAT else fitted_integer(int(exact), result)

    return rounding


def _round(mode: str, binder: Binder, value: Typed, digits: Typed | None = None) -> Typed:
    value = _number(binder, value, "round")
    places, result = required_literal(digits, "The scale of round") if digits else 0, value.type
    if value.type == types.FLOAT or abs(places) > types.WIDEST:
        raise UnsupportedSql("round of a float, or to so many digits, is not supported. Cast it to double.")
    if result.kind is Kind.DECIMAL:
        whole, scale = types.digits(result)
        scale = max(0, min(scale, places))
        result = types.decimal(max(whole, -places) + 1 + scale, scale)
    return Typed(binder.python(_rounder(places, mode, result), [value], result), result)


def _whole(name: str, mode: str, binder: Binder, value: Typed) -> Typed:
    if value.is_absent:
        return ABSENT
    if (value := _number(binder, value, name)).type.kind is Kind.DECIMAL:
        whole, scale = types.digits(value.type)
        result = types.decimal(whole + bool(scale), 0)
        return Typed(binder.python(_rounder(0, mode, result), [value], result), result)
    if value.type == types.BIGINT:
        return Typed(f"({value.sql})", value.type)
    return Typed(f"CAST({name}(CAST({value.sql} AS DOUBLE)) AS BIGINT)", types.BIGINT)


builder("round(any, any?) -> any")(partial(_round, ROUND_HALF_UP))
builder("bround(any, any?) -> any")(partial(_round, ROUND_HALF_EVEN))


def _to_scale(mode: str, binder: Binder, value: Typed, digits: Typed) -> Typed:
    if value.type.kind is Kind.INTEGER:
        value = binder.cast(value, types.decimal(*types.digits(value.type)))
    elif value.type == types.DOUBLE:
        value = casts.explicit(binder, value, types.decimal(30, 15))
    elif value.type.kind is not Kind.DECIMAL:
        raise UnsupportedSql(f"Rounding {value.type.name} to a scale is not supported. Cast it.")
    return _round(mode, binder, value, digits)


builder("floor(any, any) -> any")(partial(_to_scale, ROUND_FLOOR))
builder("ceil, ceiling(any, any) -> any")(partial(_to_scale, ROUND_CEILING))
builder("floor(any) -> any")(partial(_whole, "floor", ROUND_FLOOR))
builder("ceil, ceiling(any) -> any")(partial(_whole, "ceil", ROUND_CEILING))


def _finite(template: str) -> str:
    problem = "{unsupported:NaN and infinity are not supported.}"
    return f"CASE WHEN NOT isfinite({template}) THEN {problem} ELSE {template} END"


sql("sign, signum(float8) -> float8", "CASE WHEN {0} = 0 THEN {0} ELSE sign({0}) END")
sql("sqrt(float8) -> float8", "sqrt({0})")
sql("exp(float8) -> float8", _finite("exp({0})"))
sql("pow, power(float8, float8) -> float8", _finite("pow({all})"))
sql("ln, log(float8) -> float8", "CASE WHEN {0} > 0 THEN ln({0}) END")
sql("log10(float8) -> float8", "CASE WHEN {0} > 0 THEN log10({0}) END")
sql("log2(float8) -> float8", "CASE WHEN {0} > 0 THEN ln({0}) / ln(2) END")
sql("log1p(float8) -> float8", "CASE WHEN {0} > -1 THEN ln(1 + {0}) END")
sql(
    "log(float8, float8) -> float8",
    "CASE WHEN {0} > 0 AND {1} > 0 THEN " + _finite("ln({1}) / ln({0})") + " END",
)
for _name in ("sin", "cos", "tan", "asin", "acos", "atan", "cbrt", "degrees", "radians", "tanh"):
    sql(_name + "(float8) -> float8", _name + "({0})")
sql("atan2(float8, float8) -> float8", "atan2({0} + 0, {1} + 0)")
sql("isnan(float8) -> bool", "coalesce(isnan({0}), false)", strict=False)
sql("nanvl(float8, float8) -> float8", "CASE WHEN isnan({0}) THEN {1} ELSE {0} END", strict=False)
for _operator in "&|":
    sql(_operator + "(int4|int8, $) -> $", "{0} " + _operator + " {1}")
sql("e() -> float8", "exp(1)")
sql("pi() -> float8", "pi()")
functions.unsupported(
    "rand, random, randn(int8?) -> float8",
    "monotonically_increasing_id() -> int8",
    strict=False,
)
functions.unsupported("hash(any...) -> int4", known=Known.HASH_WITHOUT_NULLS, strict=False)
