"""What a parent could give, where its own SQL or its seed file says so plainly."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from sqlglot import exp

from assay.execution.given import Rows
from assay.sql.order.unique import is_unique_on
from assay.sql.query import Resolved
from assay.sql.syntax.calls import kind_of
from assay.sql.syntax.nodes import unbracketed
from assay.synthesis.space.example import Example, Row
from assay.synthesis.space.rules import Rule
from assay.synthesis.space.tables import Table
from assay.synthesis.space.values import Misfit, fitted

_LEAST: dict[type[exp.Expr], int] = {
    exp.Count: 0,
    exp.CountIf: 0,
    exp.RowNumber: 1,
    exp.Rank: 1,
    exp.DenseRank: 1,
}


def rules_in_sql(query: Resolved, table: Table) -> Iterator[Rule]:
    tree = query.parsed.tree
    if tree is None or tree.find(exp.SetOperation):  # a column's node is only that of the first arm
        return
    makes_nulls = any(join.side for join in tree.find_all(exp.Join)) or tree.find(
        exp.Rollup, exp.Cube, exp.GroupingSets
    )
    for output in query.shape.columns:
        if not ((field := table.find(output.name)) and field.is_read and output.node):
            continue
        node = _made_by(output.node, query)
        least = _LEAST.get(kind_of(node.this if isinstance(node, exp.Window) else node, query.syntax))
        values = _constants(node)
        if least is not None:
            yield Rule("accepted_range", (field.name,), {"min_value": least})
        elif values:
            yield Rule("accepted_values", (field.name,), {"values": values})
        if not makes_nulls and (least is not None or (values and None not in values)):
            yield Rule("not_null", (field.name,))
    key = [output.name.lower() for output in query.shape.columns]
    if tree.find(exp.Group) and is_unique_on(key, query.outline, lambda *_: False):
        for name in key[::-1]:
            fewer = [each for each in key if each != name]
            key = fewer if is_unique_on(fewer, query.outline, lambda *_: False) else key
        yield Rule("unique", tuple(key))


def _made_by(node: exp.Expr, query: Resolved) -> exp.Expr:
    """The expression behind any aliases and CTEs."""
    while True:
        node = unbracketed(node.unalias())
        output = query.meaning(node) if isinstance(node, exp.Column) else None
        if output is None or output.node is None or output.node.unalias() is node:
            return node
        node = output.node


def _constants(node: exp.Expr | None) -> list[object] | None:
    """All the values that it can have, if they are written out."""
    node = node and unbracketed(node)
    if node is None or isinstance(node, exp.Null):
        return [None]
    if isinstance(node, (exp.Literal, exp.Boolean)):
        return [node.this]
    if not isinstance(node, exp.Case):
        return None
    arms = [*(_constants(arm.args["true"]) for arm in node.args["ifs"]), _constants(node.args.get("default"))]
    return list(dict.fromkeys(value for arm in arms for value in arm or ())) if all(arms) else None


def seed_values(rows: Rows, table: Table) -> tuple[Row, ...]:
    """A seed's rows, in the columns that are read."""
    fields = [table.find(name) for name in rows.columns]
    found = []
    for _, cells in rows.rows:
        with suppress(Misfit):
            pairs = zip(fields, cells, strict=False)
            found.append({f.name: fitted(cell, f.type) for f, cell in pairs if f and f.is_read})
    return Example({table.name: found}).rows(table.name)
