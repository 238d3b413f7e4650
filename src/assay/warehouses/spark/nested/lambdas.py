"""The functions with a lambda, beyond those that the binder has for every dialect."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from sqlglot import exp

from assay.engine.translate.expression.constructors import bind_lambda
from assay.engine.translate.nested import fields_of
from assay.engine.translate.scope import Scope
from assay.engine.translate.typed import ABSENT, Typed
from assay.engine.translate.wire import constant, storage
from assay.sql.problems import UnsupportedSql
from assay.sql.types import UNKNOWN, Kind
from assay.warehouses.spark import casts, types
from assay.warehouses.spark.nested import arrays, maps


def _over_pairs(pairs: Typed, function: exp.Expr, scope: Scope) -> tuple[str, Typed]:
    """The start of a call over an array of structs, and the lambda's body, which takes their fields."""
    name = f"p{len(scope.variables)}"
    fields = [field.value for field in fields_of(Typed(name, arrays.element_type(pairs)))]
    return f"({pairs.sql}, lambda {name}: ", scope.binder.settled(bind_lambda(function, scope, *fields))


def _transformed(pairs: Typed, function: exp.Expr, scope: Scope) -> Typed:
    start, body = _over_pairs(pairs, function, scope)
    type_ = types.array_of(body.type)
    return Typed(f"CAST(list_transform{start}{body.sql}) AS {storage(type_)})", type_)


def _of_unknown(function: exp.Expr, scope: Scope) -> Typed:
    """The lambda's names are still checked."""
    bind_lambda(function, scope, ABSENT, ABSENT)
    return ABSENT


def _zip_with(args: Sequence[exp.Expr], scope: Scope) -> Typed:
    given = [scope.bind(arg) for arg in args[:2]]
    if any(each.type == UNKNOWN for each in given):
        return _of_unknown(args[2], scope)
    return _transformed(arrays.zipped(scope.binder, given, "01"), args[2], scope)


def _over_map(changed: int | None, args: Sequence[exp.Expr], scope: Scope) -> Typed:
    """Changes its keys or its values, or else filters it."""
    value = scope.bind(args[0])
    if value.type == UNKNOWN:
        return _of_unknown(args[1], scope)
    pairs = maps.entries(value)
    if changed is None:
        start, body = _over_pairs(pairs, args[1], scope)
        return Typed(f"list_filter{start}{scope.binder.condition(body)})", value.type)
    parts = [
        _transformed(pairs, args[1], scope) if at == changed else maps.column(pairs, at) for at in (0, 1)
    ]
    return maps.from_arrays(scope.binder, *parts)


def _aggregate(args: Sequence[exp.Expr], scope: Scope) -> Typed:
    """DuckDB's list_reduce needs one type, so each step is a struct of the total and an element."""
    binder, array = scope.binder, scope.bind(args[0])
    total = binder.settled(scope.bind(args[1]))
    if UNKNOWN in (array.type, total.type):
        total = _of_unknown(args[2], scope)
    else:
        element, depth = arrays.element_type(array), len(scope.variables)
        so_far, item = (
            Typed(f"struct_extract({n}{depth}, '{n}')", t) for n, t in (("a", total.type), ("b", element))
        )
        body = bind_lambda(args[2], scope, so_far, item)
        if binder.common_type([total, body]) != total.type:
            raise UnsupportedSql(
                f"The lambda must return {total.type.name}, which is the type of the initial value. "
                "Cast the initial value."
            )

        def step(value: str, each: str = constant(None, element)) -> str:
            return f"struct_pack(a := CAST({value} AS {storage(total.type)}), b := {each})"

        later = f"list_transform({array.sql}, lambda e{depth}: {step('NULL', f'e{depth}')})"
        steps = f"list_prepend({step(total.sql)}, {later})"
        last = f"list_reduce({steps}, lambda a{depth}, b{depth}: {step(binder.cast(body, total.type).sql)})"
        total = Typed(f"struct_extract({last}, 'a')", total.type)
    if len(args) == 4:
        total = binder.settled(bind_lambda(args[3], scope, total))
    return (
        total
        if total.is_absent
        else Typed(f"(CASE WHEN {array.sql} IS NOT NULL THEN {total.sql} END)", total.type)
    )


def _sort_with(args: Sequence[exp.Expr], scope: Scope) -> Typed:
    array = scope.bind(args[0])
    if array.type.kind is not Kind.ARRAY:
        return _of_unknown(args[1], scope)
    bind_lambda(args[1], scope, *[Typed("NULL", arrays.element_type(array))] * 2)
    return casts.deferred(scope.binder, "array_sort with a lambda is not supported.", array.type, array)


# By name and number of arguments.
FUNCTIONS: dict[tuple[str, int], Callable[[Sequence[exp.Expr], Scope], Typed]] = {
    **{(name, count): _aggregate for name in ("aggregate", "reduce") for count in (3, 4)},
    ("array_sort", 2): _sort_with,
    ("map_filter", 2): partial(_over_map, None),
    ("transform_keys", 2): partial(_over_map, 0),
    ("transform_values", 2): partial(_over_map, 1),
    ("zip_with", 3): _zip_with,
}
