"""Gives each expression its type and its DuckDB SQL."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlglot import exp

from assay.engine.switch import SWITCH, SWITCH_SQL, is_switched
from assay.engine.translate.catalog import Role
from assay.engine.translate.expression.calls import bind_call, unknown_in_schema
from assay.engine.translate.expression.carrying import carried
from assay.engine.translate.expression.constructors import CONSTRUCTORS, array_items, array_of, over_elements
from assay.engine.translate.expression.names import bind_column, field_of
from assay.engine.translate.expression.predicates import PREDICATES, against, compare
from assay.engine.translate.expression.user_calls import user_call
from assay.engine.translate.overloads import apply
from assay.engine.translate.scope import Scope
from assay.engine.translate.typed import ABSENT, NULL, Typed, string_literal
from assay.sql.constructs import Clause, Construct
from assay.sql.problems import Code, QueryProblem, UnsupportedSql
from assay.sql.syntax.nodes import MARK, function_name, offset_of, only, unbracketed, unsupported
from assay.sql.types import Kind

_OPERATORS: dict[type[exp.Expr], str] = {
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
    exp.Mod: "%",
    exp.Pow: "^",
    exp.DPipe: "||",
    exp.Operator: "",
    exp.BitwiseAnd: "&",
    exp.BitwiseOr: "|",
}
_WEAKER_THAN_PRODUCT = (
    exp.Add,
    exp.Sub,
    exp.BitwiseAnd,
    exp.BitwiseOr,
    exp.BitwiseXor,
    exp.BitwiseLeftShift,
    exp.BitwiseRightShift,
)
# Syntax that is a call of a function with these parts as its arguments.
_SPECIAL_CALLS: dict[type[exp.Expr], tuple[str, ...]] = {
    exp.Substring: ("substring", "this", "start", "length"),
    exp.StrPosition: ("position", "substr", "this"),
    exp.Overlay: ("overlay", "this", "expression", "from_", "for_"),
    exp.AtTimeZone: ("timezone", "zone", "this"),
    exp.CurrentDate: ("current_date",),
    exp.CurrentTimestamp: ("current_timestamp",),
    exp.Localtimestamp: ("localtimestamp",),
}


def bind_expression(node: exp.Expr, scope: Scope) -> Typed:
    binder = scope.binder
    if type(node) is exp.Column and is_switched() and node.name.lower() == SWITCH:
        return Typed(SWITCH_SQL, binder.dialect.number("1").type)
    around, binder.node, unknown_before = binder.node, node, binder.unknown_values
    trusted = binder.dialect.session.trusted
    try:
        supplied = user_call(node, scope) if binder.dialect.user_functions or trusted else None
        value = supplied or binder.own_expression(binder, node, scope)
        value = value or _HANDLERS.get(type(node), _unknown)(node, scope)
        if binder.dialect.session.needed:
            value = carried(binder, node, value)
    except QueryProblem as problem:
        if problem.offset is None:
            problem.offset = offset_of(node)
        binder.problems.pass_over(problem)
        _check_arguments(node, problem, scope)
        value = ABSENT
    finally:
        binder.node = around
    has_unknown_part = (binder.problems.found or trusted) and binder.unknown_values > unknown_before
    if has_unknown_part and not isinstance(node, exp.Cast | exp.Predicate | exp.Connector | exp.Not):
        value = ABSENT  # coalesce(my_udf(a), 0) may well be no integer
    binder.unknown_values = unknown_before + value.is_absent
    return value


def _unknown(node: exp.Expr, scope: Scope) -> Typed:
    raise unsupported(node)


def _check_arguments(node: exp.Expr, problem: QueryProblem, scope: Scope) -> None:
    """Looks for unknown names in the call of an unknown function, which may be an aggregate."""
    call = node.find(exp.Anonymous)
    if call and problem.code is Code.UNKNOWN_FUNCTION and function_name(call) == problem.name:
        for argument in call.expressions:
            if not isinstance(argument, exp.Column) or argument.table:  # a bare word may be a unit or a type
                with suppress(QueryProblem):
                    replace(scope, loose_reads=[]).bind(argument)


def bind_usual(node: exp.Expr, scope: Scope) -> Typed:
    """For a dialect's `own_expression` that only adds to what the binder does."""
    return _HANDLERS.get(type(node), _unknown)(node, scope)


def _literal(node: exp.Expr, scope: Scope) -> Typed:
    if node.this == MARK:
        raise UnsupportedSql("A list in square brackets is not supported here.")
    return string_literal(node.this) if node.is_string else scope.binder.dialect.number(node.this)


def _adjacent_strings(node: exp.Expr, scope: Scope) -> Typed:
    """Whether the warehouse joins them is for its grammar to say."""
    if not all(part.is_string or isinstance(part, exp.RawString) for part in node.expressions):
        raise unsupported(node)
    return string_literal("".join(part.name for part in node.expressions))


def _raw_string(node: exp.Expr, scope: Scope) -> Typed:
    only(node, "this")
    scope.binder.allow(Construct.PREFIXED_STRING)
    return string_literal(node.this)


def _negative(node: exp.Expr, scope: Scope) -> Typed:
    operand = unbracketed(node.this)
    if isinstance(operand, exp.Literal) and not operand.is_string:
        return scope.binder.dialect.number("-" + operand.this)
    return apply(scope.binder, "-", scope.bind(operand))


def operator_of(node: exp.Expr) -> str:
    return _OPERATORS[type(node)] or node.text("operator")


def _operator(node: exp.Expr, scope: Scope) -> Typed:
    name, left = operator_of(node), node.this
    if name == "||":  # sqlglot always joins last, and warehouses differ
        if isinstance(node.expression, exp.Add | exp.Sub):
            scope.binder.allow(Construct.SUM_AFTER_CONCAT)
        if isinstance(node.expression, exp.Mul | exp.Div) or isinstance(left, _WEAKER_THAN_PRODUCT):
            scope.binder.allow(Construct.ARITHMETIC_BESIDE_CONCAT)
    return against(scope, scope.bind(left), node.expression, lambda a, b: apply(scope.binder, name, a, b))


def _special_call(node: exp.Expr, scope: Scope) -> Typed:
    name, *parts = _SPECIAL_CALLS[type(node)]
    only(node, *parts)
    return apply(scope.binder, name, *[scope.bind(node.args[part]) for part in parts if node.args.get(part)])


def _trim(node: exp.Expr, scope: Scope) -> Typed:
    only(node, "this", "expression", "position")
    name = {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(node.args.get("position") or "", "btrim")
    return apply(scope.binder, name, *[scope.bind(part) for part in (node.this, node.expression) if part])


def _extract(node: exp.Expr, scope: Scope) -> Typed:
    if not isinstance(node.this, exp.Var | exp.Literal):
        raise unsupported(node)
    return apply(scope.binder, "extract", string_literal(node.this.name), scope.bind(node.expression))


def _cast(node: exp.Expr, scope: Scope) -> Typed:
    only(node, "this", "to", "safe")
    if isinstance(node, exp.TryCast):  # the same as CAST where a cast that fails is unsupported
        scope.binder.allow(Construct.TRY_CAST)
    inputs = (column.type for _, columns in scope.binder.tables for column in columns)
    scope.binder.dialect.check_type(node.args["to"], inputs)
    target = scope.binder.dialect.parse_type(node.args["to"].sql(scope.binder.dialect.sqlglot_name))
    items = array_items(node.this, scope) if isinstance(node.this, exp.Array) else None
    if items is not None and target.element:
        return array_of([scope.bind(item) for item in items], target.element, scope)
    value = scope.binder.cast(scope.bind(node.this), target, explicit=True)
    return Typed(value.sql, target, value.literal)


def _interval(node: exp.Expr, scope: Scope) -> Typed:
    dialect, unit = scope.binder.dialect, node.args.get("unit")
    is_count = node.this is not None and node.this.is_string and node.this.name.lstrip("-").isdigit()
    if not (dialect.intervals_are_casts and is_count and isinstance(unit, exp.Var)):
        raise unsupported(node)
    return scope.binder.cast(string_literal(f"{node.this.name} {unit.name}"), dialect.families["interval"])


def _branch(node: exp.Expr, scope: Scope, clause: Clause) -> Typed:
    with scope.within(clause if Role.ROWS in scope.allowed else scope.clause, *(scope.allowed - {Role.ROWS})):
        return scope.bind(node)


def _case(node: exp.Expr, scope: Scope) -> Typed:
    binder, branches = scope.binder, node.args["ifs"]
    tests = [_branch(branch.this, scope, Clause.CASE) for branch in branches]
    if node.this is not None:
        subject = binder.settled(_branch(node.this, scope, Clause.CASE))
        tests = [compare(binder, "=", subject, test) for test in tests]
    default = _branch(node.args["default"], scope, Clause.CASE) if node.args.get("default") else NULL
    default, *results = binder.unified(
        [default, *[_branch(b.args["true"], scope, Clause.CASE) for b in branches]]
    )
    whens = [f"WHEN {binder.condition(t)} THEN {r.sql}" for t, r in zip(tests, results, strict=True)]
    return replace(default, sql=f"(CASE {' '.join(whens)} ELSE {default.sql} END)")


def _anonymous(node: exp.Expr, scope: Scope) -> Typed:
    if function_name(node) == "coalesce" and node.expressions:
        values = scope.binder.unified([_branch(arg, scope, Clause.COALESCE) for arg in node.expressions])
        return replace(values[0], sql=f"coalesce({', '.join(value.sql for value in values)})")
    meaning = scope.binder.dialect.lambda_functions.get(function_name(node))
    if meaning and len(node.expressions) == 2:
        return over_elements(meaning, node.expressions, scope)
    return bind_call(node, scope)


def _dot(node: exp.Expr, scope: Scope) -> Typed:
    if isinstance(node.expression, exp.Identifier) and scope.binder.dialect.has_structs:
        return field_of(scope.bind(node.this), scope.binder.name(node.expression), scope)
    if not isinstance(node.expression, exp.Anonymous):
        raise unsupported(node)
    if node.this.name.lower() == "pg_catalog":
        return scope.bind(node.expression)
    raise unknown_in_schema(node)


def _collate(node: exp.Expr, scope: Scope) -> Typed:
    scope.binder.allow(Construct.COLLATE)
    value = scope.binder.settled(scope.bind(node.this))
    if node.expression.name not in ("C", "POSIX") or value.type.kind is not Kind.TEXT:
        raise unsupported(node)
    return value


_HANDLERS: dict[type[exp.Expr], Callable[[Any, Scope], Typed]] = {
    **PREDICATES,
    **CONSTRUCTORS,
    **dict.fromkeys(_OPERATORS, _operator),
    **dict.fromkeys(_SPECIAL_CALLS, _special_call),
    **dict.fromkeys([exp.Window, exp.Filter, exp.WithinGroup, exp.IgnoreNulls, exp.RespectNulls], bind_call),
    exp.RawString: _raw_string,
    exp.Anonymous: _anonymous,
    exp.Boolean: lambda node, scope: scope.binder.boolean(str(node.this)),
    exp.Case: _case,
    exp.Cast: _cast,
    exp.Collate: _collate,
    exp.Column: bind_column,
    exp.Concat: _adjacent_strings,
    exp.Dot: _dot,
    exp.Extract: _extract,
    exp.Interval: _interval,
    exp.Literal: _literal,
    exp.Neg: _negative,
    exp.Null: lambda node, scope: NULL,
    exp.Paren: lambda node, scope: scope.bind(node.this),
    exp.Trim: _trim,
    exp.TryCast: _cast,
}
