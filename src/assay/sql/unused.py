"""Finds the CTEs and select items that cannot reach a query's result. In doubt, it counts as used."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from assay.sql.expressions import Expressions
from assay.sql.lookup import Scope
from assay.sql.resolver import Resolver
from assay.sql.shapes import NOWHERE, Origin, Origins, Output
from assay.sql.syntax.calls import makes_rows
from assay.sql.syntax.nodes import own_nodes
from assay.sql.syntax.parsing import Parsed

_TAKE_POSITIONS = ("group", "order", "cluster", "distribute", "sort")


@dataclass(frozen=True)
class Unused:
    ctes: list[exp.CTE]
    items: list[exp.Expr]


def unused_in(parsed: Parsed) -> Unused:
    if (tree := parsed.tree) is None:
        return Unused([], [])
    live = {id(node): node for node in _live_nodes(tree, parsed)}
    ctes = [cte for cte in tree.find_all(exp.CTE) if id(cte) not in live]
    tracer = ItemTracer(parsed)
    result = tracer.resolve()
    if id(tree) not in tracer.shapes:
        return Unused(ctes, [])
    unfollowed = {node.name.lower() for node in live.values() if tracer.is_unfollowed(node)}
    unfollowed |= {problem.name.lower() for problem in tracer.lookup.problems.values()}
    items = [node for node in live.values() if id(node) in tracer.items]
    doubtful = (tracer.items[id(item)].made_from for item in items if _may_be_called(item, unfollowed))
    used = {each.column for each in result.made_from.union(*doubtful, *map(tracer.deciding, live.values()))}
    return Unused(ctes, [item for item in items if item_key(item) not in used])


def _may_be_called(item: exp.Expr, names: set[str]) -> bool:
    """With no alias, a warehouse may name a column after a call in it, as Postgres does `max(a)::int`."""
    if isinstance(item, exp.Alias | exp.Column):
        return item.output_name.lower() in names
    return item.find(exp.Func) is not None


def _live_nodes(tree: exp.Expr, parsed: Parsed) -> Iterator[exp.Expr]:
    """Those of the query itself, and of each CTE that it reads through any others."""
    waiting, seen = [tree], set[int]()
    while waiting:
        for node in waiting.pop().walk(prune=lambda each: isinstance(each, exp.With)):
            yield node
            if (cte := parsed.cte_of(node)) and id(cte) not in seen:
                seen.add(id(cte))
                waiting.append(cte)


def item_key(item: exp.Expr) -> str:
    return str(id(item))


class _WithoutExists(Expressions):
    """`exists` reads none of its query's items."""

    def _leaf(self, node: exp.Expr, scope: Scope) -> Output | None:
        found = super()._leaf(node, scope)
        return (
            Output("") if found and isinstance(node.parent, exp.Exists) and node.arg_key == "this" else found
        )


class ItemTracer(Resolver):
    """Makes each select item an origin, so that lineage says which items a column passes through."""

    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed, {}, _WithoutExists)
        self.items: dict[int, Output] = {}

    def _named(self, output: Output, written: exp.Expr, value: exp.Expr | None) -> Output:
        output = super()._named(output, written, value)
        if isinstance(written.parent, exp.Select):
            output = self.items[id(written)] = output.also_from(frozenset({Origin(None, item_key(written))}))
        return output

    def deciding(self, node: exp.Expr) -> Origins:
        """What has a say, at this node, in which rows there are or in their order."""
        if isinstance(node, exp.Select):
            return NOWHERE.union(*self._deciding_in(node))
        if isinstance(node.parent, exp.SetOperation) and (arm := self.shapes.get(id(node))):
            return arm.made_from  # the arms' columns meet by position, and may be compared
        is_pivoted = node.args.get("pivots") or isinstance(node, exp.Pivot)
        return shape.made_from if is_pivoted and (shape := self.shapes.get(id(node))) else NOWHERE

    def _deciding_in(self, select: exp.Select) -> Iterator[Origins]:
        if (shape := self.shapes.get(id(select))) is None:
            return
        yield shape.filtered_by
        if isinstance(select.parent, exp.SetOperation) or _compares_items(select):
            yield shape.made_from
        clauses = (part for part in select.iter_expressions() if part.arg_key not in ("with_", "expressions"))
        nodes = [node for clause in clauses for node in own_nodes(clause)]
        yield from (self.meanings[id(node)][1].made_from for node in nodes if id(node) in self.meanings)
        # Warehouses differ in whether such a name means the alias or the column.
        bare = {node.name.lower() for node in nodes if isinstance(node, exp.Column) and not node.table}
        for item in select.expressions:
            if id(item) in self.items and (
                item.alias.lower() in bare or any(makes_rows(node, self.syntax) for node in own_nodes(item))
            ):
                yield self.items[id(item)].made_from

    def is_unfollowed(self, node: exp.Expr) -> bool:
        """A name that may be a column, such as the `a` of DuckDB's `a.lower()`."""
        if isinstance(node, exp.Column):
            return id(node) not in self.meanings
        return isinstance(node, exp.Identifier) and isinstance(node.parent, exp.Dot | exp.Lambda)


def _compares_items(select: exp.Select) -> bool:
    """With DISTINCT, or with keys that are positions or ALL."""
    clauses = [clause for part in _TAKE_POSITIONS if (clause := select.args.get(part))]
    keys = (
        node
        for clause in clauses
        for node in clause.walk(prune=lambda n: isinstance(n, exp.Func | exp.Binary))
    )
    return bool(select.args.get("distinct")) or any(
        key.is_int or key.args.get("all") or key.name.upper() == "ALL" for key in keys
    )
