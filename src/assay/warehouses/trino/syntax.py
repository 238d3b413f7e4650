"""The expressions and items of FROM that Trino writes in its own way."""

from __future__ import annotations

import re
from collections.abc import Callable
from decimal import ROUND_DOWN, Decimal
from typing import Any

from sqlglot import exp

from assay.engine.translate.expression.constructors import CONSTRUCTORS
from assay.engine.translate.expression.handlers import bind_usual
from assay.engine.translate.nested import fields_of
from assay.engine.translate.overloads import apply
from assay.engine.translate.query.sources import lateral_table
from assay.engine.translate.scope import Joined, Scope
from assay.engine.translate.typed import ABSENT, OPEN, Field, Typed, string_literal
from assay.engine.translate.wire import Interval, constant
from assay.sql.problems import SqlError, UnsupportedSql
from assay.sql.syntax.nodes import function_name, only, unsupported
from assay.sql.types import Column, Kind, SqlType
from assay.warehouses.trino import arrays, casts, lambdas, maps, types
from assay.warehouses.trino.time import clocks, temporal

# The fields of an interval in order, each with the text that comes before it.
_FIELDS = {"year": "", "month": "-", "day": "", "hour": " ", "minute": ":", "second": ":"}


def type_named(node: exp.Expr) -> SqlType:
    """sqlglot would print some types under other names, and drop the precision of others."""
    name, parts = node.this.name if isinstance(node.this, exp.DType) else "", node.expressions
    if name == "STRUCT":
        named = [(p.name.lower(), p.args["kind"]) if isinstance(p, exp.ColumnDef) else ("", p) for p in parts]
        return types.row_of([Column(field, type_named(kind)) for field, kind in named])
    if name == "ARRAY" and len(parts) == 1:
        return types.array_of(type_named(parts[0]))
    if name == "MAP" and len(parts) == 2:
        return types.map_of(*map(type_named, parts))
    size = f"({','.join(part.name for part in parts)})" if parts else ""
    spelling = {"TIMESTAMPTZ": f"timestamp{size} with time zone", "TIMESTAMPNTZ": "timestamp" + size}
    return types.parse_type(spelling.get(name) or node.sql("trino").lower())


def _cast(node: exp.Cast, scope: Scope) -> Typed:
    only(node, "this", "to", "safe", "requires_string")
    return casts.explicit(scope.binder, scope.bind(node.this), type_named(node.to))


def _interval(node: exp.Expr, scope: Scope) -> Typed:
    unit, text = node.args.get("unit"), node.this.this if isinstance(node.this, exp.Neg) else node.this
    if unit is None or not isinstance(text, exp.Literal):
        raise unsupported(node)
    ends = [unit.this, unit.expression] if isinstance(unit, exp.IntervalSpan) else [unit, unit]
    order, (start, end) = list(_FIELDS), (each.name.lower() for each in ends)
    if start not in order or end not in order:
        raise SqlError(f"An interval is of years, months, days, hours, minutes or seconds, not of {start}.")
    fields = order[order.index(start) : order.index(end) + 1]
    numbers = [r"(\d+(?:\.\d+)?)" if field == "second" else r"(\d+)" for field in fields]
    rest = "".join(
        f"(?:{_FIELDS[field]}{number})?" for field, number in zip(fields[1:], numbers[1:], strict=True)
    )
    if (
        not fields
        or {"month", "day"} <= set(fields)
        or not (match := re.fullmatch(f"([+-]?){numbers[0]}{rest}", text.name))
    ):
        raise unsupported(node)
    sign = -1 if (match[1] == "-") != isinstance(node.this, exp.Neg) else 1
    counts = zip(fields, (Decimal(count or 0) for count in match.groups()[1:]), strict=True)
    if start in ("year", "month"):
        months = sum(int(count) * (12 if field == "year" else 1) for field, count in counts)
        return Typed(constant(Interval(sign * months), types.MONTHS), types.MONTHS)
    millis = sum(
        int((count * temporal.MICROS[field] / 1000).to_integral(ROUND_DOWN)) for field, count in counts
    )
    return Typed(constant(clocks.of_millis(sign * millis), types.DAYS), types.DAYS)


def _bytes(node: exp.Expr, scope: Scope) -> Typed:
    if not re.fullmatch(r"([0-9a-fA-F]{2})*", node.name):
        raise unsupported(node)
    return Typed(constant("\\x" + node.name.lower(), types.VARBINARY), types.VARBINARY)


def _unicode_string(node: exp.Expr, scope: Scope) -> Typed:
    only(node, "this")
    escape = r"\\(?:\+([0-9a-fA-F]{6})|([0-9a-fA-F]{4})|\\)"
    return string_literal(re.sub(escape, lambda m: chr(int(m[1] or m[2] or "5c", 16)), node.name))


def _function(node: exp.Expr, scope: Scope) -> Typed | None:
    name, args = function_name(node), node.expressions
    if args and isinstance(args[-1], exp.Lambda) and (bind := lambdas.CALLS.get((name, len(args)))):
        return bind(args, scope)
    if name == "coalesce" and len(args) < 2:
        raise SqlError("coalesce needs at least two arguments.")
    if name == "normalize" and len(args) == 2:
        if args[1].is_string or args[1].name not in ("NFC", "NFD", "NFKC", "NFKD"):
            raise SqlError("The form of normalize is one of the bare words NFC, NFD, NFKC and NFKD.")
        return None
    if name in ("btrim", "timezone", "like"):  # the binder's names for syntax
        raise SqlError(f"There is no function {name}().")
    if name == "listagg":
        raise SqlError("listagg needs WITHIN GROUP (ORDER BY ...).")
    return None


def _within_group(node: exp.Expr, scope: Scope) -> None:
    if function_name(node.this) != "listagg":
        raise UnsupportedSql(
            "WITHIN GROUP is for listagg. Write ORDER BY inside the brackets of other aggregates."
        )


def _window(node: exp.Expr, scope: Scope) -> None:
    call = node.this.find(exp.Anonymous)
    if call and any(isinstance(arg, exp.Distinct | exp.Order) for arg in call.expressions):
        raise UnsupportedSql(
            "DISTINCT or ORDER BY in a call with OVER is not supported: only some versions of the warehouse "
            "allow it."
        )


def _in(node: exp.Expr, scope: Scope) -> Typed | None:
    """Beside a column, Trino 434 overlooks a constant that is NULL, and gives false where SQL has NULL."""
    constants = [item for item in node.expressions if not item.find(exp.Column)]
    doubtful = [item for item in constants if not isinstance(item, exp.Literal | exp.Tuple)]
    if not doubtful or len(constants) == len(node.expressions):
        return None
    found, is_null = (
        bind_usual(node, scope),
        " OR ".join(f"{scope.bind(item).sql} IS NULL" for item in doubtful),
    )
    stop = scope.binder.failure(
        UnsupportedSql("IN with both a NULL and a column in its list is not supported.")
    )
    return scope.binder.boolean(f"coalesce({found.sql}, CASE WHEN {is_null} THEN {stop} END)")


def _subscript(node: exp.Expr, scope: Scope) -> Typed:
    index = node.expressions[-1]
    if len(node.expressions) != 2 or not index.is_int:
        return CONSTRUCTORS[exp.Bracket](node, scope)
    value = scope.bind(node.this)
    if value.type.kind is not Kind.STRUCT:
        return apply(scope.binder, "[]", value, scope.bind(index))
    if not 1 <= (place := int(index.to_py())) <= len(value.type.fields):
        raise SqlError(f"There is no field {place} in {value.type.name}.")
    return fields_of(value)[place - 1].value


EXPRESSIONS: dict[type[exp.Expr], Callable[[Any, Scope], Typed | None]] = {
    exp.Anonymous: _function,
    exp.AtTimeZone: lambda node, scope: apply(
        scope.binder, "timezone", scope.bind(node.args["zone"]), scope.bind(node.this)
    ),
    exp.Bracket: _subscript,
    exp.Cast: _cast,
    exp.HexString: _bytes,
    exp.In: _in,
    exp.Interval: _interval,
    exp.TryCast: _cast,
    exp.Tuple: lambda node, scope: maps.row(scope.binder, *map(scope.bind, node.expressions)),
    exp.UnicodeString: _unicode_string,
    exp.Window: _window,
    exp.WithinGroup: _within_group,
}


def unnest(node: exp.Expr, scope: Scope) -> Joined | None:
    """An array gives a column, or one for each field if it holds rows. A map gives two."""
    if not isinstance(node, exp.Unnest):
        return None
    only(node, "expressions", "alias", "offset", "joins")
    binder, numbered, alias = scope.binder, node.args.get("offset"), node.args.get("alias")
    values = [binder.settled(scope.bind(each)) for each in node.expressions]
    for value in values:
        if value.type.kind not in (Kind.ARRAY, Kind.MAP, Kind.UNKNOWN):
            raise types.mismatch(f"UNNEST takes arrays and maps, not {value.type.name}.", value.type)
    lists = [Typed(v.sql, maps.entries_type(v.type)) if v.type.kind is Kind.MAP else v for v in values]
    zipped = arrays.zipped_type(*(each.type for each in lists))
    rows = (
        lists[0]
        if len(lists) == 1
        else Typed(binder.python(arrays.zipped, lists, zipped, strict=False), zipped)
    )
    if alias and isinstance(numbered, exp.Identifier):  # sqlglot takes the last name for the ordinality
        alias = exp.TableAlias(
            this=alias.this.copy(), columns=[each.copy() for each in (*alias.columns, numbered)]
        )
    names = len(alias.columns) if alias else 0

    def columns(element: Typed, position: Typed) -> list[Field]:
        items = [element] if len(lists) == 1 else [field.value for field in fields_of(element)]
        fields = [
            f
            for item in items
            for f in (fields_of(item) if item.type.kind is Kind.STRUCT else [Field("", item)])
        ]
        last = [Field("", Typed(f"({position.sql} + 1)", types.BIGINT))] if numbered else []
        if any(item.is_absent for item in items):  # it may stand for any number of columns
            return [Field("", ABSENT)] * (names - len(last)) + last if names else [OPEN, *last]
        return fields + last

    holder = exp.Unnest()
    holder.args["alias"] = alias  # `set` would take it from the shared tree
    return lateral_table(scope, holder, rows, columns)
