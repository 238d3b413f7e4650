"""Where an expression may keep a stand-in. Everywhere else it is revealed."""

from __future__ import annotations

from dataclasses import replace

from sqlglot import exp

from assay.engine.translate.binder import Binder
from assay.engine.translate.rules import FRAMED
from assay.engine.translate.stand_ins import holds_stand_in, is_stand_in, real_type, revealed
from assay.engine.translate.typed import Typed
from assay.sql.problems import UnsupportedSql
from assay.sql.syntax.nodes import function_name
from assay.sql.types import Column, Kind

# These only pass a value on, or hand it to the binder to be matched or unified, which knows stand-ins.
_CARRYING = (exp.Alias, exp.Paren, exp.Select, exp.Group, exp.Window, exp.Case, exp.In)
_MATCHING = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ)
_OF_FIRST_ARGUMENT = FRAMED | {"lag", "lead", "count", "any_value"}
_ONE_TO_ONE = ("md5", "sha1", "sha256", "to_hex")


def carried(binder: Binder, node: exp.Expr, value: Typed) -> Typed:
    value = _converted(binder, node, value)
    if not is_stand_in(value.type):
        if holds_stand_in(value.type):
            raise UnsupportedSql(
                "A row or an array is not supported if it holds a value that cannot be computed offline."
            )
        return value
    if _keeps(node):
        return value
    binder.last_revealed = (node, value)
    return revealed(binder, value)


def _keeps(node: exp.Expr) -> bool:
    parent = node.parent
    if isinstance(parent, exp.Distinct | exp.IgnoreNulls | exp.RespectNulls):
        return _keeps(parent)
    if isinstance(parent, exp.Anonymous):
        name = function_name(parent)
        return name == "coalesce" or (name in _OF_FIRST_ARGUMENT and node is parent.expressions[0])
    if isinstance(parent, exp.Is):
        return isinstance(parent.expression, exp.Null)
    if isinstance(parent, exp.If):
        return isinstance(parent.parent, exp.Case)
    return isinstance(parent, _CARRYING + _MATCHING)


def _converted(binder: Binder, node: exp.Expr, value: Typed) -> Typed:
    """The text or the digest of a stand-in is one too, of another type."""
    if binder.last_revealed is None or binder.last_revealed[0].parent is not node:
        return value
    source = binder.last_revealed[1]
    is_text = isinstance(node, exp.Cast) and value.type.kind is Kind.TEXT and value.type.size is None
    is_exact = real_type(source.type).kind in (Kind.INTEGER, Kind.TEXT, Kind.UUID)
    name = function_name(node) if isinstance(node, exp.Anonymous) and len(node.expressions) == 1 else ""
    if not ((is_text and is_exact) or name in _ONE_TO_ONE):
        return value
    fields = (Column(source.type.fields[0].name, value.type),)
    return Typed(source.sql, replace(source.type, name=f"{source.type.name} {name or 'text'}", fields=fields))
