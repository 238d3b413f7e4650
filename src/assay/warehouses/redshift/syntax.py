"""Expressions and items of FROM that only Redshift writes, or for which it has rules of its own."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from sqlglot import exp

from assay.engine.translate.expression.names import field_of
from assay.engine.translate.overloads import apply
from assay.engine.translate.query.value_tables import elements_query
from assay.engine.translate.scope import Joined, Scope, Source
from assay.engine.translate.typed import ABSENT, Field, Typed, reference
from assay.sql.problems import Code, UnsupportedSql
from assay.sql.syntax.nodes import function_name, only, unsupported
from assay.sql.types import UNKNOWN, Kind
from assay.warehouses.redshift import documents, supers
from assay.warehouses.redshift.corrections import OF_OBJECT
from assay.warehouses.redshift.types import INT8, SUPER, TEXT


def _array(node: exp.Expr, scope: Scope) -> Typed:
    only(node, "expressions")
    return apply(scope.binder, "array", *map(scope.bind, node.expressions))


def _subscript(node: exp.Expr, scope: Scope) -> Typed:
    if len(node.expressions) != 1:
        raise unsupported(node)
    value, index = scope.bind(node.this), scope.bind(node.expressions[0])
    return ABSENT if value.is_absent else apply(scope.binder, "[]", value, index)


def _attribute(node: exp.Expr, scope: Scope) -> Typed | None:
    if not isinstance(node.expression, exp.Identifier):
        return None
    return field_of(scope.bind(node.this), scope.binder.name(node.expression), scope)


def _now(node: exp.Expr, scope: Scope) -> Typed | None:
    return apply(scope.binder, "sysdate") if node.args.get("sysdate") else None


def _window(node: exp.Expr, scope: Scope) -> None:
    call = node.this.find(exp.Anonymous)
    if call is None:
        return
    name = function_name(call)
    if name != "listagg" and any(isinstance(argument, exp.Distinct) for argument in call.expressions):
        raise scope.syntax.refusal(f"{name} cannot have DISTINCT together with OVER.")
    if name in ("listagg", "median", "percentile_cont", "percentile_disc", "ratio_to_report") and (
        node.args.get("order") or node.args.get("spec")
    ):
        raise scope.syntax.refusal(f"The window of {name} cannot have ORDER BY or a frame.")


def _sort_keys(node: exp.Expr) -> list[exp.Expr]:
    """Those of an aggregate that sorts. The median sorts its argument."""
    if isinstance(node.parent, exp.Window):
        return []
    if isinstance(node, exp.WithinGroup):
        return [key.this for key in node.expression.expressions]
    return list(node.expressions) if function_name(node) == "median" else []


def _sorted_aggregate(node: exp.Expr, scope: Scope) -> None:
    if not (keys := _sort_keys(node)) or not (select := node.parent_select):
        return
    for other in select.find_all(exp.WithinGroup, exp.Anonymous):
        names = [
            [key.name if isinstance(key, exp.Column) else key for key in each]
            for each in (keys, _sort_keys(other))
        ]
        if other.parent_select is select and names[1] and names[0] != names[1]:
            raise scope.syntax.refusal(
                "Each listagg, median and percentile of a SELECT needs the same ORDER BY."
            )


HANDLERS: dict[type[exp.Expr], Callable[[Any, Scope], Typed | None]] = {
    exp.Array: _array,
    exp.Bracket: _subscript,
    exp.CurrentTimestamp: _now,
    exp.Dot: _attribute,
    exp.Window: _window,
    **dict.fromkeys([exp.WithinGroup, exp.Anonymous], _sorted_aggregate),
}


def _elements(document: str) -> list[str]:
    return [json.dumps([documents.held(item), at]) for at, item in enumerate(supers.items_of(document))]


def _attributes(document: str) -> list[str]:
    if not isinstance(value := documents.load(document), dict):
        raise UnsupportedSql(f"UNPIVOT of {document[:60]}, which is not an object, is not supported.")
    return [json.dumps([documents.held(item), name]) for name, item in value.items()]


def unnested(node: exp.Expr, scope: Scope) -> Joined | None:
    """`t.items as item at place`, or the same after UNPIVOT. See `corrections.py`."""
    if not isinstance(node, exp.Unnest):
        return None
    only(node, "expressions", "alias", "offset", "joins")
    binder, names = scope.binder, node.args.get("alias")
    if len(node.expressions) != 1 or not names or len(names.columns) != 1 or names.this:
        raise unsupported(node)
    value, is_object = scope.bind(node.expressions[0]), node.meta_get(OF_OBJECT)
    if value.type.kind not in (Kind.JSON, Kind.UNKNOWN):
        raise binder.dialect.refusal(f"FROM cannot unnest {value.type.name}.", code=Code.TYPE_MISMATCH)
    texts, alias = binder.dialect.array_of(TEXT), binder.new_alias()
    pairs = binder.python(_attributes if is_object else _elements, [binder.cast(value, SUPER)], texts)
    place = "json_extract_string(c0, 1)" if is_object else "c1"
    each = elements_query(scope, Typed(pairs, texts))
    rows = f"SELECT json_extract_string(c0, 0) AS c0, {place} AS c1 FROM ({each})"
    item = Typed(reference(alias, "c0"), UNKNOWN if value.is_absent else SUPER)
    fields = [Field(binder.name(names.columns[0]), item)]
    if at := node.args.get("offset"):
        fields.append(Field(binder.name(at), Typed(reference(alias, "c1"), TEXT if is_object else INT8)))
    source = Source(fields[0].name, None, alias, tuple(fields), value=item)
    return Joined(f"LATERAL ({rows}) AS {alias}", (source,), source.fields)
