"""Where the step of a recursive query may read that query. DuckDB allows far more than the warehouses do."""

from __future__ import annotations

from collections.abc import Sequence

from sqlglot import exp

from assay.engine.translate.binder import Binder
from assay.engine.translate.catalog import Role
from assay.engine.translate.expression.calls import roles_in
from assay.sql.constructs import Construct
from assay.sql.problems import UnsupportedSql
from assay.sql.syntax.nodes import offset_of

_HOLD_TABLES = (exp.From, exp.Join, exp.Subquery, exp.Select, exp.Union, exp.CTE, exp.With)


def check_step(step: exp.Expr, reads: Sequence[exp.Expr], binder: Binder) -> None:
    """`reads` are the tables in the step that name the recursive query."""
    if len(reads) > 1:
        raise binder.dialect.refusal("A recursive query may read itself only once.", offset_of(reads[1]))
    for inner in reads:
        while inner is not step and (outer := inner.parent) is not None:
            if isinstance(outer, exp.Select):
                _check_select(outer, inner, binder)
            elif not isinstance(outer, _HOLD_TABLES):
                message = f"A recursive query that reads itself inside {outer.key.upper()} is not supported."
                raise UnsupportedSql(message, offset_of(reads[0]))
            inner = outer


def _check_select(select: exp.Select, holder: exp.Expr, binder: Binder) -> None:
    joins = select.args.get("joins") or []
    later = joins[(holder.index or 0) + 1 :] if isinstance(holder, exp.Join) else joins
    is_optional = holder.text("side").upper() in ("LEFT", "FULL") or any(
        join.text("side").upper() in ("RIGHT", "FULL") for join in later
    )
    roles = roles_in([*select.expressions, *filter(None, [select.args.get("having")])], binder)
    if is_optional or Role.AGGREGATE in roles or not isinstance(holder, exp.From | exp.Join | exp.With):
        raise binder.dialect.refusal(
            "A recursive query cannot read itself for an aggregate, in a scalar subquery, or on the "
            "optional side of an outer join.",
            offset_of(holder),
        )
    if Role.WINDOW in roles or any(map(select.args.get, ("distinct", "group", "limit"))):
        binder.allow(Construct.COMPLEX_RECURSIVE_STEP)
