"""Postgres, and some others, can run a FULL JOIN only on an equality of its two sides."""

from __future__ import annotations

from collections.abc import Sequence

from sqlglot import exp

from assay.engine.translate.scope import Scope, Source
from assay.engine.translate.typed import REFERENCE
from assay.sql.problems import UnsupportedSql
from assay.sql.syntax.nodes import conjuncts


def check_equality(condition: exp.Expr, sides: Sequence[Sequence[Source]], scope: Scope) -> None:
    first, second = ({source.alias for source in side} for side in sides)
    for part in conjuncts(condition):
        if isinstance(part, exp.EQ):
            values = [scope.bind(operand) for operand in (part.this, part.expression)]
            a, b = (set(REFERENCE.findall(value.sql)) for value in values)
            reads = [(not read.isdisjoint(first), not read.isdisjoint(second)) for read in (a, b)]
            if sorted(reads) == [(False, True), (True, False)] or any(v.is_absent for v in values):
                return
    problem = f"{scope.binder.dialect.name} refuses a FULL JOIN without an equality of its two sides"
    select = condition.parent_select
    if (
        select
        and not select.parent
        and not select.args.get("where")
        and len(select.args.get("joins") or ()) == 1
    ):
        raise scope.binder.dialect.refusal(f"{problem}.")
    raise UnsupportedSql(
        f"{problem}, unless its planner can simplify the join. "
        "assay cannot tell whether it can, so this join is not supported."
    )
