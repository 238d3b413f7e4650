"""Walks a query backwards: makes a row of any relation, and follows each name in a select to its term."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from sqlglot import exp

from assay.sql.expressions import QUERIES
from assay.sql.lookup import Item, Source
from assay.sql.syntax.calls import is_word
from assay.synthesis.build import twins
from assay.synthesis.build.clauses import is_aggregate
from assay.synthesis.build.draft import Draft, Row, World
from assay.synthesis.build.functions import ElementRow, PivotRow, Reader, ValuesRow, gives_rows
from assay.synthesis.build.layout import Key, name_at
from assay.synthesis.build.rows import TableRow, UnionRow, field_of, unknown
from assay.synthesis.build.select import SelectRow
from assay.synthesis.solve.groups import aggregate_of, window_of
from assay.synthesis.solve.reading import term_of
from assay.synthesis.solve.terms import FALSE, NULL, TRUE, Const, Op, Term, equal, negated


def row_of(draft: Draft, node: exp.Expr, world: World, outer: SelectRow | None = None) -> Row:
    """A settled row of a query or of an item of FROM."""
    layout = draft.layout
    row: Row
    read: Reader = outer.term if outer else partial(term_of, syntax=layout.syntax, leaf=_no_leaf)
    if isinstance(node, exp.Pivot) and node.arg_key == "pivots" and node.parent:
        row = PivotRow(draft, node, world, read, row_of(draft, node.parent, world, outer))
    elif (body := layout.body_of(node)) is not None:
        is_cte, world = isinstance(node, exp.Table), world.seen_by(layout.under(body))
        if is_cte and (made := draft.made.get((id(body), world))):
            return made
        around = None if is_cte else outer
        if isinstance(body, exp.SetOperation):
            row = UnionRow(draft, body, world, lambda arm, within: row_of(draft, arm, within, around))
        else:
            row = _ReadRow(draft, body, world, around)
        draft.arrange(row)
        row.settle()
        if is_cte:
            draft.made[id(body), world] = row
        return row
    elif table := layout.table_of(node):
        row = TableRow(draft, node, world, table)
    elif (values := _values_in(node, draft)) is not None:
        row = ValuesRow(draft, node, world, read, values)
    else:
        row = ElementRow(draft, node, world, read)
    row.settle()
    return row


def _no_leaf(node: exp.Expr) -> Term | None:
    return unknown(node.name) if isinstance(node, (exp.Column, *QUERIES)) else None


def _values_in(node: exp.Expr, draft: Draft) -> exp.Expr | None:
    inner = (draft.layout.resolved.parsed.cte_of(node) or node).unnest()
    inner = inner.this.unnest() if isinstance(inner, exp.CTE) else inner
    return inner if isinstance(inner, exp.Values) and inner.expressions else None


class _ReadRow(SelectRow):
    def settle(self) -> None:
        self.gather()
        self._filter(*self.clauses.having, *self.clauses.qualify)
        twins.keep_apart(self)

    def _row_of(self, node: exp.Expr, world: World) -> Row:
        return row_of(self.draft, node, world, self)

    def _value(self, key: Key) -> Term:
        maker, name = self.layout.maker(self.clauses, key), name_at(self.shape, key)
        if isinstance(maker, Source):
            return self._named(maker, name, may_be_merged=True)
        if maker is None or maker.is_star:
            return unknown(name)
        return self.term(maker) if isinstance(key, int) else field_of(self.term(maker), name)

    def _term(self, node: exp.Expr) -> Term:
        parent = node.parent
        if node.arg_key == "using" and parent:
            return self._tie(next(each for each in self.clauses.joined if each.join is parent), node.name)
        if isinstance(node, exp.Table):
            return self._column(node)
        term = term_of(node, self.layout.syntax, self.leaf)
        case = parent.parent if isinstance(parent, exp.If) and node.arg_key == "this" else None
        if isinstance(case, exp.Case) and case.this and parent and parent.arg_key == "ifs":
            return equal(self.term(case.this), term)
        return term

    def leaf(self, node: exp.Expr) -> Term | None:
        syntax = self.layout.syntax
        if isinstance(node, exp.Column):
            return None if is_word(node, syntax) else self._column(node)
        if isinstance(node, exp.Window) and (partition := self.clauses.partitions.get(id(node))):
            peers = twins.peers_of(self, partition)
            return window_of(node, syntax, [each.leaf for each in peers], peers.index(self))
        if isinstance(node, exp.Exists) and isinstance(node.this, QUERIES):
            return TRUE if self.subquery(node.this) else FALSE
        if isinstance(node, exp.In) and (query := node.args.get("query")):
            return self._is_in(node.this, query)
        listed = node.expression if isinstance(node, exp.EQ | exp.NEQ) else None
        if isinstance(listed, exp.Any | exp.All) and isinstance(listed.this, QUERIES):
            is_in = self._is_in(node.this, listed.this)
            return is_in if isinstance(node, exp.EQ) else negated(is_in)
        if isinstance(node, QUERIES):
            row = self.subquery(node)
            return row.value(0) if row and row.shape.items else Const(0) if self._counts(node) else NULL
        if is_aggregate(node, syntax):
            return aggregate_of(node, syntax, [each.leaf for each in twins.members_of(self, node)])
        if gives_rows(node) and id(self.clauses.top_of.get(id(node))) in self.clauses.items:
            if not isinstance(node.parent, exp.In) and id(node) not in self._rows:
                self._rows[id(node)] = made = ElementRow(self.draft, node, self.world, self.term, self.node)
                with self.draft.because_of():
                    made.settle()
            return row.value("value") if (row := self._rows.get(id(node))) else None
        return None

    def _counts(self, subquery: exp.Expr) -> bool:
        body = self.layout.body_of(subquery)
        items = body.expressions if isinstance(body, exp.Select) and not body.args.get("group") else []
        return bool(items) and items[0].unalias().name.lower().startswith("count")

    def _is_in(self, value: exp.Expr, query: exp.Expr) -> Term:
        if (row := self.subquery(query)) is None:
            return FALSE
        listed: Sequence[exp.Expr] = value.expressions if isinstance(value, exp.Tuple) else [value]
        pairs = [
            equal(self.term(each), row.value(at)) for at, each in enumerate(listed[: len(row.shape.items)])
        ]
        return pairs[0] if len(pairs) == 1 else Op("and", *pairs)

    def _column(self, node: exp.Expr) -> Term:
        found = self.layout.reference(node)
        if found is None or found.to is None:
            return unknown(node.name)
        name, fields = found.column, list(found.fields)
        if isinstance(found.to, Item):
            term = self.term(found.to.node) if found.to.node else unknown(node.name)
        elif name is None and not fields:
            term = self._named(found.to, name_at(found.to.shape, 0) if found.to.shape.items else "")
        else:
            term = self._named(found.to, name or fields.pop(0), may_be_merged=not node.args.get("table"))
        for each in fields:
            term = field_of(term, each)
        return term
