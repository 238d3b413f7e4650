"""Aggregates and window functions."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal
from functools import cache, partial
from typing import Any

from sqlglot import exp

from assay.engine.row_order import PLACE
from assay.engine.translate.binder import Binder
from assay.engine.translate.catalog import Catalog, Role
from assay.engine.translate.overloads import Clauses, collected, filled
from assay.engine.translate.typed import Typed
from assay.engine.translate.wire import storage
from assay.sql.problems import Code, UnsupportedSql
from assay.sql.syntax.nodes import function_name
from assay.sql.types import NUMBERS, UNKNOWN, Kind, SqlType
from assay.warehouses.shared import decimals
from assay.warehouses.spark import modes, types
from assay.warehouses.spark.nested import arrays
from assay.warehouses.spark.numbers import required_literal

functions = Catalog()
sql = partial(functions.sql, role=Role.AGGREGATE)
builder = partial(functions.builder, role=Role.AGGREGATE, strict=False)
window = partial(functions.sql, role=Role.WINDOW)

_MOST_DIGITS_AS_DOUBLE = 15  # the optimizer takes the mean of smaller decimals as a double
_IGNORE_ORDER = frozenset(
    {
        "array_contains",
        "array_max",
        "array_min",
        "array_size",
        "array_sort",
        "cardinality",
        "size",
        "sort_array",
    }
)

sql("count() -> int8", "count<<*>>", strict=False)
sql("count_if(bool) -> int8", "count<<CASE WHEN {0} THEN 1 END>>", strict=False)
sql("bool_and, every(bool) -> bool", "bool_and<<{0}>>")
sql("bool_or, some(bool) -> bool", "bool_or<<{0}>>")
sql("stddev, std, stddev_samp(float8) -> float8", "stddev_samp<<{0}>>")
sql("variance, var_samp(float8) -> float8", "var_samp<<{0}>>")
for _name in ("stddev_pop", "var_pop"):
    sql(_name + "(float8) -> float8", _name + "<<{0}>>")
for _name in ("row_number", "rank", "dense_rank"):
    window(_name + "() -> int4", _name + "<<>>")
for _name in ("percent_rank", "cume_dist"):
    window(_name + "() -> float8", _name + "<<>>")


@functions.builder("ntile(int4) -> int4", role=Role.WINDOW)
def ntile(binder: Binder, buckets: Typed, clauses: Clauses) -> str:
    return filled(binder, f"ntile<<{required_literal(buckets, 'The argument of ntile')}>>", [], clauses)


def _typed(binder: Binder, template: str, value: Typed, clauses: Clauses, type_: SqlType) -> Typed:
    return Typed(f"CAST({filled(binder, template, [value], clauses)} AS {storage(type_)})", type_)


def _of_list(
    binder: Binder, function: Callable[..., Any], value: Typed, clauses: Clauses, type_: SqlType
) -> Typed:
    return Typed(binder.python(function, [collected(binder, value, clauses)], type_), type_)


@builder("count(any...) -> int8")
def count(binder: Binder, *args: Any) -> str:
    *values, clauses = args
    present = " AND ".join(f"{{{index}}} IS NOT NULL" for index in range(len(values)))
    counted = "{0}" if len(values) == 1 else f"CASE WHEN {present} THEN row({{all}}) END"
    return filled(binder, f"count<<{counted}>>", values, clauses)


@cache
def _chooser(extreme: Callable[..., Any]) -> Callable[[list[Any], list[Any]], Any]:
    def choose(values: list[Any], ranks: list[Any]) -> Any:
        best = extreme(ranks)
        tied = [value for value, rank in zip(values, ranks, strict=True) if rank is not None and rank == best]
        return tied[0] if tied else None

    return choose


def _by(extreme: Callable[..., Any], binder: Binder, value: Typed, rank: Typed, clauses: Clauses) -> Typed:
    value, rank = binder.settled(value), binder.settled(rank)
    arrays.check_sortable(rank.type)
    lists = [collected(binder, each, clauses) for each in (value, rank)]
    return Typed(binder.python(_chooser(extreme), lists, value.type), value.type)


builder("max_by(any, any) -> any")(partial(_by, arrays.largest))
builder("min_by(any, any) -> any")(partial(_by, arrays.smallest))


@cache
def _decimal_total(name: str, result: SqlType) -> Callable[[list[Decimal | None]], Decimal | None]:
    def total(numbers: list[Decimal | None]) -> Decimal | None:
        whole, count = decimals.total(numbers), sum(number is not None for number in numbers)
        if whole is None or name == "sum":
            return whole if whole is None else decimals.fitted(whole, result)
        scale = result.scale or 0
        mean = decimals.fitted(decimals.quotient(whole, Decimal(count), scale), result)
        if (result.size or 0) <= _MOST_DIGITS_AS_DOUBLE:
            as_double = float(whole.scaleb(scale - 4)) / count / 10.0 ** (scale - 4)
            if decimals.rounded(Decimal(repr(as_double)), scale) != mean:
                raise UnsupportedSql("How Spark rounds this average depends on its query plan.")
        return mean

    return total


def _total(name: str, binder: Binder, value: Typed, clauses: Clauses) -> Typed:
    if binder.settled(value).type.kind is Kind.TEXT:
        value = binder.cast(value, types.DOUBLE)
    type_ = value.type
    if value.is_absent:
        return _typed(binder, "max<<{0}>>", value, clauses, UNKNOWN)
    if type_.kind not in NUMBERS:
        raise UnsupportedSql(f"{name} of a value that is not a number is not supported. Cast it.")
    if type_.kind is Kind.DECIMAL:
        size, scale = type_.size or types.WIDEST, type_.scale or 0
        result = types.decimal(size + 10, scale) if name == "sum" else types.decimal(size + 4, scale + 4)
        with modes.null_without_ansi(binder):
            return _of_list(binder, _decimal_total(name, result), value, clauses, result)
    result = types.BIGINT if name == "sum" and type_.kind is Kind.INTEGER else types.DOUBLE
    return _typed(binder, name + "<<{0}>>", value, clauses, result)


def _extreme(name: str, binder: Binder, value: Typed, clauses: Clauses) -> Typed:
    value = binder.settled(value)
    if value.type.kind in (Kind.DECIMAL, Kind.ARRAY, Kind.STRUCT):
        arrays.check_sortable(value.type)
        function = arrays.smallest if name == "min" else arrays.largest
        return _of_list(binder, function, value, clauses, value.type)
    binder.key(value, ordered=True)
    return _typed(binder, name + "<<{0}>>", value, clauses, value.type)


builder("sum(any) -> any")(partial(_total, "sum"))
builder("avg, mean(any) -> any")(partial(_total, "avg"))
builder("min(any) -> any")(partial(_extreme, "min"))
builder("max(any) -> any")(partial(_extreme, "max"))


def _present(binder: Binder, value: Typed, clauses: Clauses) -> Typed:
    if clauses.order and not clauses.distinct and PLACE not in clauses.order:
        raise UnsupportedSql("Spark has no ORDER BY inside an aggregate.")
    value = binder.settled(value)
    template = "coalesce(list_filter(list<<{0}>>, lambda item: item IS NOT NULL), [])"
    return _typed(binder, template, value, clauses, types.array_of(value.type))


def _as_set(binder: Binder, items: Typed) -> Typed:
    """The order of a set is that of a hash table, so only a use that ignores it may have several elements."""
    arrays.check_sortable(items.type)
    distinct, user = f"list_distinct({items.sql})", binder.node.parent if binder.node else None
    if isinstance(user, exp.Anonymous) and function_name(user) in _IGNORE_ORDER:
        return Typed(distinct, items.type)
    message = "The order of a set's elements cannot be computed offline. Put it in sort_array."
    stop = binder.failure(UnsupportedSql(message, code=Code.UNKNOWN_VALUE), distinct)
    return Typed(f"(CASE WHEN len({distinct}) > 1 THEN {stop} ELSE {distinct} END)", items.type)


@builder("collect_list, array_agg(any) -> any")
def collect_list(binder: Binder, value: Typed, clauses: Clauses) -> Typed:
    items = _present(binder, value, clauses)
    return _as_set(binder, items) if clauses.distinct else items


@builder("collect_set(any) -> any")
def collect_set(binder: Binder, value: Typed, clauses: Clauses) -> Typed:
    return _as_set(binder, _present(binder, value, clauses))


def _at_end(end: str, binder: Binder, value: Typed, *rest: Any) -> Typed:
    *flags, clauses = rest
    if flags and flags[0].sql not in ("(True)", "(False)"):
        raise UnsupportedSql("Whether to ignore NULLs must be written as true or false.")
    value, skips_nulls = binder.settled(value), bool(flags) and flags[0].sql == "(True)"
    if " OVER (" in clauses.tail:
        template = end + ("_value<<{0} IGNORE NULLS>>" if skips_nulls else "_value<<{0}>>")
        return _typed(binder, template, value, clauses, value.type)
    values = "list_filter(list<<{0}>>, lambda item: item IS NOT NULL)" if skips_nulls else "list<<{0}>>"
    return _typed(binder, f"list_{end}({values})", value, clauses, value.type)


builder("first, first_value, any_value(any, bool?) -> any")(partial(_at_end, "first"))
builder("last, last_value(any, bool?) -> any")(partial(_at_end, "last"))


def _neighbour(name: str, binder: Binder, value: Typed, *rest: Any) -> Typed:
    *others, clauses = rest
    value = binder.settled(value)
    args = [value.sql, str(required_literal(others[0], f"The offset of {name}") if others else 1)]
    if len(others) == 2:
        default = others[1]
        alike = {value.type.kind, default.type.kind} <= {Kind.INTEGER, Kind.DECIMAL}
        fits = default.untyped or value.is_absent or (alike and default.type.kind is Kind.INTEGER)
        if not fits and binder.common_type([value, default]) != value.type:
            raise types.mismatch(value.type, default.type)
        args.append(binder.cast(default, value.type).sql)
    return _typed(binder, name + "<<{0}>>", Typed(", ".join(args), value.type), clauses, value.type)


for _name in ("lag", "lead"):
    functions.builder(_name + "(any, any?, any?) -> any", role=Role.WINDOW)(partial(_neighbour, _name))


@functions.builder("nth_value(any, int4) -> any", role=Role.WINDOW)
def nth_value(binder: Binder, value: Typed, place: Typed, clauses: Clauses) -> Typed:
    if (number := required_literal(place, "The offset of nth_value")) < 1:
        raise UnsupportedSql("The offset of nth_value must be positive.")
    value = binder.settled(value)
    return _typed(binder, f"nth_value<<{{0}}, {number}>>", value, clauses, value.type)
