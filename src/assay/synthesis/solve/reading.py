"""Makes terms from the syntax tree, whatever the dialect."""

from __future__ import annotations

import json
from collections.abc import Callable
from decimal import Decimal
from typing import TypeAlias

from sqlglot import exp

from assay.sql.dialect import Syntax
from assay.sql.syntax.calls import is_word, kind_of, role_of
from assay.sql.syntax.nodes import MARK, function_name, unbracketed
from assay.sql.types import Kind
from assay.synthesis.solve import spellings
from assay.synthesis.solve.spellings import Call, cast, date_part, folded, is_distinct, path_of, step_into
from assay.synthesis.solve.terms import (
    FALSE,
    NULL,
    TRUE,
    Const,
    Op,
    Term,
    all_of,
    any_of,
    equal,
    is_null,
    is_true,
    less,
    negated,
    same,
)
from assay.synthesis.solve.values import MISFITS

Leaf: TypeAlias = Callable[[exp.Expr], Term | None]

_COMPARISONS: dict[type[exp.Expr], Callable[[Term, Term], Term]] = {
    exp.EQ: equal,
    exp.NEQ: lambda left, right: negated(equal(left, right)),
    exp.LT: less,
    exp.GT: lambda left, right: less(right, left),
    exp.LTE: lambda left, right: negated(less(right, left)),
    exp.GTE: lambda left, right: negated(less(left, right)),
    exp.NullSafeEQ: same,
    exp.NullSafeNEQ: is_distinct,
    exp.Like: lambda left, right: Op("like", left, right, FALSE),
    exp.ILike: lambda left, right: Op("like", left, right, TRUE),
}
_KINDS = {
    Kind.INTEGER: exp.DataType.INTEGER_TYPES,
    Kind.FLOAT: exp.DataType.FLOAT_TYPES,
    Kind.DECIMAL: exp.DataType.REAL_TYPES,
    Kind.TEXT: exp.DataType.TEXT_TYPES,
    Kind.DATE: {exp.DataType.Type.DATE},
    Kind.TIME: {exp.DataType.Type.TIME},
    Kind.TIMESTAMP: exp.DataType.TEMPORAL_TYPES,
    Kind.BOOLEAN: {exp.DataType.Type.BOOLEAN},
    Kind.JSON: {exp.DataType.Type.JSON, exp.DataType.Type.JSONB},
    Kind.UUID: {exp.DataType.Type.UUID},
}


def term_of(node: exp.Expr, syntax: Syntax, leaf: Leaf) -> Term:
    """`leaf` sees each node first. It answers for columns, subqueries, aggregates and windows."""
    return _Reader(syntax, leaf).term(node)


class _Reader:
    def __init__(self, syntax: Syntax, leaf: Leaf) -> None:
        self.syntax, self.leaf = syntax, leaf

    def term(self, node: exp.Expr) -> Term:
        if is_word(node, self.syntax) or isinstance(node, exp.Var | exp.Identifier | exp.WeekStart):
            return Const("week" if isinstance(node, exp.WeekStart) else node.name.removesuffix(MARK))
        if (given := self.leaf(node)) is not None:
            return given
        found = self._constant(node) or self._operator(node) or self._nested(node) or self._call(node)
        return folded(negated(found) if node.args.get("negate") else found)

    def _constant(self, node: exp.Expr) -> Term | None:
        match node:
            case exp.Literal() if not node.is_string:
                return Const(int(node.name) if node.name.isdigit() else Decimal(node.name))
            case exp.Literal() | exp.RawString() | exp.National() | exp.ByteString() | exp.Boolean():
                return Const(node.this)
            case exp.Null():
                return NULL
            case exp.Query() | exp.Column() | exp.Window() | exp.Lambda() | exp.Exists():
                return Op(f"unread {node.key}")
        return None

    def _operator(self, node: exp.Expr) -> Term | None:
        term = self.term
        if compare := _COMPARISONS.get(type(node)):
            found = self._compared(compare, term(node.this), node.expression)
            is_like = isinstance(node, exp.Like | exp.ILike)
            has_no_escape = is_like and not self.syntax.calls.like_escapes_with_backslash
            return _escaped(found, Const("")) if has_no_escape else found
        match node:
            case exp.Paren() | exp.Alias() | exp.AtTimeZone() | exp.Collate() | exp.Ordered():
                return term(node.this)
            case exp.And() | exp.Or():
                return Op(node.key, *map(term, node.flatten()))
            case exp.Not():
                return negated(term(node.this))
            case exp.Neg():
                return Op("-", Const(0), term(node.this))
            case exp.Div():
                return Op("//" if node.args.get("typed") else "/", term(node.this), term(node.expression))
            case exp.Is():
                value, other = term(node.this), term(node.expression)
                return (
                    is_null(value) if other == NULL else is_true(value if other == TRUE else negated(value))
                )
            case exp.Between():
                value = term(node.this)
                beyond = less(value, term(node.args["low"])), less(term(node.args["high"]), value)
                return all_of(map(negated, beyond))
            case exp.In():
                return self._in(node)
            case exp.Escape():
                return _escaped(term(node.this), term(node.expression))
            case exp.Case():
                return self._case(node)
            case exp.Cast():
                return self._cast(node)
            case exp.SafeFunc():
                return Op("try", term(node.this))
            case exp.Interval() if node.args.get("unit"):
                return Op("span", term(node.this), date_part(Const(node.args["unit"].name)))
        return None

    def _compared(self, compare: Callable[[Term, Term], Term], left: Term, right: exp.Expr) -> Term:
        if isinstance(right, exp.Anonymous) and function_name(right) in ("all", "any", "some"):
            is_any, listed = function_name(right) != "all", [self.term(each) for each in right.expressions]
        elif isinstance(right, exp.Any | exp.All):
            is_any, listed = isinstance(right, exp.Any), [self.term(right.this)]
        else:
            return compare(left, self.term(right))
        if isinstance(only := listed[0], Op) and only.name == "array":
            listed = list(only.args)
        elif len(listed) == 1 and compare in (equal, _COMPARISONS[exp.NEQ]):
            return Op("has", only, left) if is_any else negated(Op("has", only, left))
        return (any_of if is_any else all_of)(compare(left, each) for each in listed)

    def _in(self, node: exp.In) -> Term:
        value = self.term(node.this)
        if array := node.args.get("unnest"):
            return Op("has", self.term(array.expressions[0]), value)
        if not (listed := [self.term(each) for each in node.expressions]):
            return Op("in query", value)
        if all(isinstance(each, Const) for each in listed):
            return Op("in", value, *listed)
        return any_of(equal(value, each) for each in listed)

    def _case(self, node: exp.Case) -> Term:
        subject = self.term(node.this) if node.this else None
        parts: list[Term] = []
        for arm in node.args["ifs"]:
            condition = self.term(arm.this)
            parts += [equal(subject, condition) if subject else condition, self.term(arm.args["true"])]
        default = node.args.get("default")
        return Op("case", *parts, self.term(default) if default else NULL)

    def _cast(self, node: exp.Cast) -> Term:
        value, type_ = self.term(node.this), node.to
        if type_.is_type("interval"):
            return spellings.interval(value)
        kind = next((kind for kind, types in _KINDS.items() if type_.this in types), None)
        if kind is None:
            return value
        scale = [Const(int(each.name)) for each in type_.expressions[1:] if each.name.isdigit()]
        found = cast(value, kind, *scale[: kind is Kind.DECIMAL])
        return Op("try", found) if isinstance(node, exp.TryCast) else found

    def _nested(self, node: exp.Expr) -> Term | None:
        match node:
            case exp.Dot() if isinstance(node.expression, exp.Identifier):
                return step_into(self.term(node.this), Const(node.expression.name), "field")
            case exp.Bracket():
                return self._subscript(node)
            case exp.JSONPath():
                steps = [each.this for each in node.expressions if not isinstance(each, exp.JSONPathRoot)]
                return Const(tuple(step if isinstance(step, str | int) else 0 for step in steps))
            case exp.Array() | exp.Tuple():
                return Op("array", *(self.term(each) for each in node.expressions if each.name != MARK))
            case exp.Struct():
                pairs = [
                    (Const(each.this.name), self.term(each.expression))
                    if isinstance(each, exp.PropertyEQ)
                    else (Const(each.alias_or_name), self.term(each))
                    for each in node.expressions
                ]
                return Op("object", *(part for pair in pairs for part in pair))
            case exp.JSONExtract() if isinstance(node.expression, exp.Var):
                signed = json.loads(node.expression.name)  # as the reader of Spark's `doc:a.b[0]` lists them
                path = (int(name or 0) if sign in "#*" else name for sign, name in signed)
                return path_of(self.term(node.this), Const(tuple(path)))
        return None

    def _subscript(self, node: exp.Bracket) -> Term:
        index = unbracketed(node.expressions[-1])
        is_marked = node.expressions[0].name == MARK  # if not, sqlglot has made it count from 0
        first = self.syntax.calls.subscripts_start_at if is_marked else 0
        if isinstance(index, exp.Anonymous) and function_name(index).endswith(("offset", "ordinal")):
            first, index = int(function_name(index).endswith("ordinal")), index.expressions[0]
        key = self.term(index)
        if first and not (isinstance(key, Const) and isinstance(key.value, str)):
            key = folded(Op("-", key, Const(1)))
        return step_into(self.term(node.this), key)

    def _call(self, node: exp.Expr) -> Term:
        kind = kind_of(node, self.syntax)
        name = node.key
        operands = [each for each in node.iter_expressions() if not isinstance(each, exp.DataType)]
        if isinstance(node, exp.Anonymous):
            name, operands = function_name(node), node.expressions
        elif isinstance(node, exp.Operator):
            name = str(node.args["operator"])
        listed = [self.term(each) for each in operands]
        roles = {role_of(each, self.syntax).part: own for each, own in zip(operands, listed, strict=True)}
        call = Call(name, listed, roles, node, self.syntax.calls)
        spelling = spellings.BY_NAME.get(name.removeprefix("try_")) or spellings.BY_KIND.get(kind.__name__)
        try:
            found = spelling(call) if spelling else Op(f"call {name}", *listed)
        except MISFITS:  # a form of the call that has no rule
            return Op(f"call {name}", *listed)
        return Op("try", found) if name.startswith("try_") else found


def _escaped(like: Term, escape: Term) -> Term:
    if not isinstance(like, Op) or like.name not in ("like", "not", "and", "or"):
        return like
    if like.name == "like":
        return Op("like", *like.args[:3], escape)
    return Op(like.name, *(_escaped(each, escape) for each in like.args))
