"""Postgres works out constant expressions while it plans, so one that fails does so in any branch.

Only a constant condition before it saves it: `case when false then 1 / 0 end` runs.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from sqlglot import exp

from assay.engine.translate.calls import function_name
from assay.engine.translate.catalog import Role
from assay.engine.translate.eager import forcing
from assay.engine.translate.predicates import compare
from assay.engine.translate.scope import Scope

_VARYING = (exp.Column, exp.Query, exp.Window, exp.Star, exp.AtTimeZone, exp.Dot, exp.Any, exp.All)
_NOW = (exp.CurrentDate, exp.CurrentTimestamp, exp.Localtimestamp)
# Postgres marks these stable or volatile, or some overloads of them, and leaves them until it runs.
_NOT_FOLDED = (
    *("to_", "concat", "format", "now", "random", "gen_random", "age", "date", "timezone", "text"),
    *("json_build", "jsonb_build", "array_to_", "transaction_", "statement_", "make_timestamptz"),
)
_CAN_FAIL = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Pow, exp.Cast, exp.Anonymous, exp.Substring)
_STRICT = (
    *(
        exp.Add,
        exp.Sub,
        exp.Mul,
        exp.Div,
        exp.Mod,
        exp.Neg,
        exp.Cast,
        exp.Paren,
        exp.Not,
        exp.Like,
        exp.ILike,
    ),
    *(exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE),
)
_FOLDED_CASTS = (*exp.DataType.NUMERIC_TYPES, *exp.DataType.TEXT_TYPES, exp.DType.BOOLEAN, exp.DType.JSONB)


def is_outermost_choice(node: exp.Expr) -> bool:
    """Whether this may skip some of its parts, and no expression around it checks them already."""
    around = node.parent if _is_lazy(node) else None
    while around is not None and not isinstance(around, exp.Query):
        if _is_lazy(around):
            return False
        around = around.parent
    return _is_lazy(node)


def _is_lazy(node: exp.Expr) -> bool:
    return isinstance(node, exp.Case | exp.And | exp.Or) or _is_coalesce(node)


def planning(node: exp.Expr, scope: Scope) -> str | None:
    """SQL that is NULL, and fails if planning the expression would. None if nothing in it can."""
    if not node.find(*_CAN_FAIL) or isinstance(node, exp.Query):
        return None
    if _is_constant(node, scope) and not _is_lazy(node):
        if not isinstance(node, _CAN_FAIL) and not node.find(exp.Case, exp.Connector, exp.Anonymous):
            return _all(planning(part, scope) for part in node.iter_expressions())
        if isinstance(node, exp.Cast) and (isinstance(node.this, exp.Null) or node.this.is_string):
            return None
        if not isinstance(node, exp.Order | exp.Ordered | exp.Distinct | exp.Where | exp.Tuple | exp.Slice):
            return f"CASE {forcing(scope.bind(node).sql)} ELSE CAST(NULL AS BOOLEAN) END"
    if isinstance(node, exp.Case):
        return _case(node, scope)
    if isinstance(node, exp.Connector):
        stop = "IS TRUE" if isinstance(node, exp.Or) else "IS FALSE"
        return _until(list(node.flatten()), stop, scope)
    if _is_coalesce(node):
        return _until(node.expressions, "IS NOT NULL", scope)
    return _all(planning(part, scope) for part in node.iter_expressions())


def _is_coalesce(node: exp.Expr) -> bool:
    return isinstance(node, exp.Anonymous) and function_name(node) == "coalesce"


def _is_constant(node: exp.Expr, scope: Scope) -> bool:
    return not any(_varies(part, scope) for part in node.walk())


def _varies(node: exp.Expr, scope: Scope) -> bool:
    if isinstance(node, exp.Anonymous) and not _is_coalesce(node):
        overloads = scope.binder.dialect.functions.overloads.get(function_name(node))
        return (
            not overloads or overloads[0].role is not Role.SCALAR or overloads[0].name.startswith(_NOT_FOLDED)
        )
    if isinstance(node, exp.Cast):  # reading a time from text depends on settings
        return not isinstance(node.this, exp.Literal | exp.Null) and node.to.this not in _FOLDED_CASTS
    return isinstance(node, (*_VARYING, *_NOW))


def _all(checks: Iterable[str | None]) -> str | None:
    listed = [check for check in checks if check]
    return f"coalesce({', '.join(listed)})" if listed else None


def _until(operands: Sequence[exp.Expr], stop: str, scope: Scope) -> str | None:
    checks: list[str | None] = []
    for operand in reversed(operands):
        if any(checks) and _is_constant(operand, scope):
            checks = [f"CASE WHEN NOT ({scope.bind(operand).sql} {stop}) THEN {_all(checks)} END"]
        checks.insert(0, planning(operand, scope))
    return _all(checks)


def _case(node: exp.Case, scope: Scope) -> str | None:
    subject, default = node.this, node.args.get("default")
    rest = planning(default, scope) if default else None
    for branch in reversed(node.args["ifs"]):
        result = planning(branch.args["true"], scope)
        if (result or rest) and (test := _constant_test(subject, branch.this, scope)):
            taken, dropped = result or "NULL", rest or "NULL"
            both = _all([result, rest])
            result = None
            rest = f"CASE {test} WHEN true THEN {taken} WHEN false THEN {dropped} ELSE {both} END"
        rest = _all([planning(branch.this, scope), result, rest])
    return _all([planning(subject, scope) if subject else None, rest])


def _constant_test(subject: exp.Expr | None, test: exp.Expr, scope: Scope) -> str | None:
    """SQL that is true or false if the planner knows whether the branch is taken, and else NULL."""
    if subject is None:
        return _decided(test, scope)
    if not (_is_constant(subject, scope) and _is_constant(test, scope)):
        return None
    equal = compare(scope.binder, "=", scope.binder.settled(scope.bind(subject)), scope.bind(test))
    return f"({equal.sql} IS TRUE)"


def _decided(test: exp.Expr, scope: Scope) -> str | None:
    if _is_constant(test, scope):
        return f"({scope.condition(test)} IS TRUE)"
    if isinstance(test, exp.Paren):
        return _decided(test.this, scope)
    if isinstance(test, exp.Connector):  # such as `1 = 0 and id > 0`, from a template
        operands = [_decided(operand, scope) for operand in test.flatten()]
        if any(operands):
            return "(" + f" {test.key.upper()} ".join(operand or "NULL" for operand in operands) + ")"
    nulls = [f"{scope.bind(part).sql} IS NULL" for part in _strict_constants(test, scope)]
    return f"(CASE WHEN {' OR '.join(nulls)} THEN false END)" if nulls else None


def _strict_constants(node: exp.Expr, scope: Scope) -> Iterator[exp.Expr]:
    """The constants in the expression which, if NULL, make all of it NULL."""
    if isinstance(node, exp.Anonymous):
        overloads = scope.binder.dialect.functions.overloads.get(function_name(node), ())
        is_strict = bool(overloads) and all(each.strict and each.role is Role.SCALAR for each in overloads)
    else:
        is_strict = isinstance(node, _STRICT)
    for part in node.iter_expressions() if is_strict else ():
        if not _is_constant(part, scope):
            yield from _strict_constants(part, scope)
        elif part.find(exp.Null, exp.Anonymous, exp.Case) and not isinstance(part, exp.Order):
            yield part
