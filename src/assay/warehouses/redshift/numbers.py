"""Arithmetic and mathematical functions. A decimal's text always has its type's scale."""

from __future__ import annotations

from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from functools import cache, partial
from typing import Any

from sqlglot import exp

from assay.engine.translate.binder import Binder
from assay.engine.translate.catalog import Catalog
from assay.engine.translate.typed import Typed
from assay.engine.translate.wire import constant
from assay.sql.problems import SqlError, UnsupportedSql
from assay.sql.syntax.nodes import function_name, unbracketed
from assay.sql.types import Kind, SqlType
from assay.warehouses.postgres import numbers as postgres
from assay.warehouses.redshift import casts, types
from assay.warehouses.shared import standard
from assay.warehouses.shared.decimals import EXACT, fitted, quotient, rounded, scale_of

_AS_IN_POSTGRES = (
    "+ - * / % mod & | ^ power pow abs floor ceil ceiling sign pi random sqrt cbrt exp ln log "
    "sin cos tan asin acos atan atan2 radians degrees"
)
functions = Catalog(
    postgres.functions.only(_AS_IN_POSTGRES, lacking="numeric"),
    standard.functions.only("% mod abs floor ceil ceiling", lacking="numeric"),
)
sql, python, builder = functions.sql, functions.python, functions.builder

for _operator in "+-*":
    sql(_operator + "(int2|int4|int8, $) -> $", "{0} " + _operator + " {1}")
sql("-(int2|int4|int8|float4|float8) -> $", "-({0})")
sql("round, trunc, floor, ceil, ceiling(int2|int4|int8) -> $", "{0}")
sql("sign(int2|int4|int8) -> $", "sign({0})")
python("dexp(float8) -> float8")(postgres.exponential)
functions.unsupported("cot, dlog1, dlog10(float8) -> float8")


def number(text: str) -> Typed:
    value = Decimal(text)
    for type_, limit in ((types.INT4, 2**31), (types.INT8, 2**63)):
        if text.lstrip("-").isdigit() and -limit <= value < limit:
            return Typed(constant(int(value), type_), type_)
    size = max(value.adjusted() + 1, 0) + scale_of(value)
    if size > types.MOST_DIGITS:
        raise UnsupportedSql(f"The number {text}, which has over 38 digits, is not supported.")
    type_ = types.decimal(size, scale_of(value))
    return Typed(constant(value, type_), type_)


def exact(binder: Binder, value: Typed) -> Typed:
    """An argument for `exact`, where a literal has been left without a type."""
    if value.type.kind is not Kind.UNKNOWN:
        return value
    if value.literal is None:
        return binder.cast(value, types.decimal(1, 0))
    return number(f"{casts.read(value.literal, types.NUMERIC):f}")


def cut_quotient(dividend: Decimal, divisor: Decimal, scale: int) -> Decimal:
    if not divisor:
        raise SqlError("Division by zero.")
    return EXACT.divide_int(dividend.scaleb(scale, EXACT), divisor).scaleb(-scale, EXACT)


@cache
def _operation(operator: str, result: SqlType) -> Callable[[Any, Any], Decimal]:
    operations: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
        "+": EXACT.add,
        "-": EXACT.subtract,
        "*": EXACT.multiply,
        "%": postgres.remainder,
    }
    return lambda left, right: fitted(operations[operator](Decimal(left), Decimal(right)), result)


@cache
def _division(
    result: SqlType, is_constant: bool, factor: Decimal, places: int | None
) -> Callable[..., Decimal]:
    """The manual does not say whether the last digit is rounded or cut, so that must not show."""

    def shown(value: Decimal) -> Decimal:
        return value if places is None else rounded(EXACT.multiply(value, factor), places)

    def divide(dividend: Decimal | int, divisor: Decimal | int) -> Decimal:
        top, bottom, scale = Decimal(dividend), Decimal(divisor), result.scale or 0
        answers = [cut_quotient(top, bottom, scale), quotient(top, bottom, scale)]
        answers += [postgres.divide(top, bottom)] * is_constant
        if len(set(map(shown, answers))) > 1:
            raise UnsupportedSql(
                f"{top} / {bottom} is not supported: Redshift may round its last digit or cut it. "
                f"Put round(..., n) around the division, with fewer than {scale} decimals."
            )
        return fitted(answers[0], result)

    return divide


def _rounding_around(node: exp.Expr | None) -> tuple[Decimal, int | None]:
    """In `round(a / b * 100, 2)`, the 100 and the 2. There are no places if nothing rounds the node."""
    factor = Decimal(1)
    while node is not None and (parent := node.parent) is not None:
        others = [each for each in parent.iter_expressions() if each is not node]
        if not all(isinstance(each, exp.Literal) and each.is_number for each in others):
            break
        if isinstance(parent, exp.Anonymous) and function_name(parent) == "round" and not node.index:
            return factor, int(Decimal(others[0].name)) if others else 0
        if not isinstance(parent, exp.Paren | exp.Mul):
            break
        node, factor = parent, factor * Decimal(others[0].name if others else 1)
    return Decimal(1), None


def _arithmetic(operator: str, binder: Binder, *given: Typed) -> Typed:
    left, right = (exact(binder, value) for value in given)
    result = types.computed(operator, left.type, right.type)
    if (result.scale or 0) >= types.MOST_DIGITS:
        raise binder.dialect.refusal(
            "The result of this multiplication has over 37 decimal places. "
            "Cast its factors to fewer decimal places."
        )
    operation = _operation(operator, result)
    if operator == "/":
        operation = _division(result, casts.is_constant(left, right), *_rounding_around(binder.node))
    return Typed(binder.python(operation, [left, right], result), result)


for _operator in "+-*/%":
    builder(_operator + "(exact, exact) -> any")(partial(_arithmetic, _operator))
builder("mod(exact, exact) -> any")(partial(_arithmetic, "%"))


def _keeping_type(function: Callable[[Decimal], Decimal], binder: Binder, value: Typed) -> Typed:
    value = exact(binder, value)
    return Typed(binder.python(function, [value], value.type), value.type)


builder("-(exact) -> any")(partial(_keeping_type, EXACT.minus))
builder("abs(exact) -> any")(partial(_keeping_type, EXACT.abs))


@builder("sign(exact) -> any")
def sign(binder: Binder, value: Typed) -> Typed:
    return Typed(binder.python(postgres.sign, [exact(binder, value)], types.NUMERIC), types.decimal(1, 0))


@cache
def _rounding(mode: str, result: SqlType) -> Callable[..., Decimal]:
    return lambda value, places=0: fitted(rounded(Decimal(value), places, mode), result)


def _rounded(mode: str, binder: Binder, value: Typed, *places: Typed) -> Typed:
    value = exact(binder, value)
    whole, scale = types.digits(value.type)
    written = unbracketed(binder.node.expressions[-1]) if places and binder.node else None
    if written is None or written.is_int:
        scale = min(max(int(written.to_py()), 0), max(types.MOST_DIGITS - whole, scale)) if written else 0
    result = types.decimal(whole + 1 + scale, scale)
    return Typed(binder.python(_rounding(mode, result), [value, *places], result), result)


builder("round(exact, int8?) -> any")(partial(_rounded, ROUND_HALF_UP))
builder("trunc(exact, int8?) -> any")(partial(_rounded, ROUND_DOWN))
builder("floor(exact) -> any")(partial(_rounded, ROUND_FLOOR))
builder("ceil, ceiling(exact) -> any")(partial(_rounded, ROUND_CEILING))


@python("round(float8, int8?) -> float8")
def round_float(value: float, places: int = 0) -> float:
    return float(casts.nearest(value, places))


@python("trunc(float8, int8?) -> float8")
def truncate_float(value: float, places: int = 0) -> float:
    result = rounded(Decimal(repr(value)), places, ROUND_DOWN)
    if int(value * 10.0**places) != result.scaleb(places, EXACT):
        raise UnsupportedSql(f"Cutting the float {value}, which lies at a boundary, is not supported.")
    return float(result)
