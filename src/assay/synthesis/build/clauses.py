"""The parts of one select that decide which rows it gives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from sqlglot import exp

from assay.sql.dialect import Syntax
from assay.sql.expressions import QUERIES
from assay.sql.lookup import Source
from assay.sql.query import Resolved
from assay.sql.shapes import Output, Shape
from assay.sql.syntax.calls import kind_of, names_an_aggregate
from assay.sql.syntax.nodes import conjuncts, function_name, unbracketed

Operand: TypeAlias = exp.Expr | int  # a number is the place of one of the select's own columns
_AROUND_CALLS = (exp.Filter, exp.WithinGroup, exp.IgnoreNulls, exp.RespectNulls)
_AROUND_VALUES = (exp.Distinct, exp.Order, exp.Limit, exp.IgnoreNulls, exp.RespectNulls, exp.HavingMax)
_TOTALS = (exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple, exp.Paren)


@dataclass(frozen=True, eq=False)
class Joined:
    """An item of FROM, with the join that brings it in."""

    source: Source
    node: exp.Expr
    join: exp.Join | None

    @cached_property
    def side(self) -> str:
        """LEFT, RIGHT, FULL, SEMI or ANTI, and empty if every row needs a match."""
        if self.join is None:
            return "LEFT" if self.node.args.get("outer") is True else ""
        return self.join.kind if self.join.kind in ("SEMI", "ANTI") else self.join.side

    @cached_property
    def conditions(self) -> list[exp.Expr]:
        """With the names of USING."""
        args = self.join.args if self.join else {}
        written = filter(None, map(args.get, ("on", "match_condition")))
        return [*(each for whole in written for each in conjuncts(whole)), *(args.get("using") or ())]


@dataclass(eq=False)
class Partition:
    """Rows that are put in order together, by a window, `distinct on`, `limit` or an aggregate."""

    keys: Sequence[Operand]
    order: Sequence[tuple[Operand, bool]]  # true if descending
    calls: list[exp.Expr] = field(default_factory=list)
    looks: int = 0  # -1 if a call reads the row before, and 1 if the row after


class Clauses:
    def __init__(self, node: exp.Expr, resolved: Resolved) -> None:
        self.node, self.syntax = node, resolved.syntax
        self.shape = resolved.shape_of(node) or Shape()
        self.makers = resolved.makers_in(node)
        self.joined = [
            Joined(each, each.node, _join_of(each.node)) for each in resolved.sources_in(node) if each.node
        ]
        self.places = {id(each.node): at for at, each in enumerate(self.joined)}
        self.where, self.having, self.qualify = (
            conjuncts(clause.this) if (clause := node.args.get(name)) else []
            for name in ("where", "having", "qualify")
        )
        self.items = {id(each): at for at, each in enumerate(self.makers) if isinstance(each, exp.Expr)}

    @cached_property
    def tops(self) -> list[exp.Expr]:
        """The whole expressions: conditions of joins and filters, items, and keys."""
        ties = (each for joined in self.joined for each in joined.conditions)
        items = (each for each in self.makers if isinstance(each, exp.Expr))
        rest = (self.node.args.get(name) for name in ("group", "order", "distinct"))
        listed = [*ties, *self.where, *items, *self.having, *self.qualify, *filter(None, rest)]
        return list({id(each): each for each in listed}.values())

    @cached_property
    def top_of(self) -> dict[int, exp.Expr]:
        return {id(node): top for top in self.tops for node in inside(top)}

    @cached_property
    def nodes(self) -> list[exp.Expr]:
        return [node for top in self.tops for node in inside(top)]

    @cached_property
    def aggregates(self) -> list[exp.Expr]:
        return [node for node in self.nodes if is_aggregate(node, self.syntax)]

    @cached_property
    def windows(self) -> list[exp.Expr]:
        return [node for node in self.nodes if isinstance(node, exp.Window)]

    @cached_property
    def risky_casts(self) -> list[exp.Expr]:
        """A column's own plain values suit a cast of it, but not one of what is worked out from it."""
        casts = (
            node
            for node in self.nodes
            if type(node) is exp.Cast and not node.is_type(*exp.DataType.TEXT_TYPES)
        )
        return [each for each in casts if not isinstance(each.this, exp.Column) and reads_columns(each)]

    @cached_property
    def columns(self) -> list[int]:
        return [at for at, item in enumerate(self.shape.items) if isinstance(item, Output)]

    @cached_property
    def group_keys(self) -> list[Operand]:
        if (group := self.node.args.get("group")) is None:
            return []
        if group.args.get("all"):
            computed = {id(self.top_of[id(each)]) for each in (*self.aggregates, *self.windows)}
            return [at for at in self.columns if id(self.makers[at]) not in computed]
        return list(dict.fromkeys(self._operand(key) for key in _finest(group)))

    @property
    def is_grouped(self) -> bool:
        return bool(self.node.args.get("group") or self.aggregates)

    @property
    def is_arm(self) -> bool:
        around = self.node.parent
        return isinstance(around.parent if isinstance(around, exp.Subquery) else around, exp.SetOperation)

    def join_around(self, node: exp.Expr) -> Joined | None:
        """The one in whose condition it stands."""
        top = self.top_of.get(id(node))
        return next((each for each in self.joined if any(tie is top for tie in each.conditions)), None)

    def is_condition(self, top: exp.Expr) -> bool:
        ties = (each for joined in self.joined for each in joined.conditions)
        return any(top is each for each in (*ties, *self.where, *self.having, *self.qualify))

    @property
    def is_distinct(self) -> bool:
        return (distinct := self.node.args.get("distinct")) is not None and not distinct.args.get("on")

    @cached_property
    def partitions(self) -> dict[int, Partition]:
        """By the id of a window. Windows that are written alike share one."""
        named = {each.name.lower(): each for each in self.node.args.get("windows") or ()}
        alike: dict[object, Partition] = {}
        found = {}
        for window in self.windows:
            chain = [window]
            while (base := named.get(chain[-1].text("alias").lower())) and len(chain) <= len(named):
                chain.append(base)
            keys = [key for each in chain for key in each.args.get("partition_by") or ()]
            order = next(filter(None, (each.args.get("order") for each in chain)), None)
            partition = alike.setdefault((*keys, order), Partition(keys, order_keys(order)))
            partition.calls.append(window)
            kind = kind_of(call_in(window.this), self.syntax)
            partition.looks = partition.looks or (kind is exp.Lead) - (kind is exp.Lag)
            found[id(window)] = partition
        return found

    @cached_property
    def first_only(self) -> Partition | None:
        """Of `distinct on`, or of `order by` with `limit`."""
        distinct, order = self.node.args.get("distinct"), self.node.args.get("order")
        if not (on := distinct and distinct.args.get("on")) and not (order and self.node.args.get("limit")):
            return None
        keys = [self._operand(key) for key in _finest(on)] if on else []
        listed = [(self._operand(each.this), bool(each.args.get("desc"))) for each in order_of(order)]
        return Partition(keys, listed[len(keys) :], [distinct or order or self.node])

    def _operand(self, key: exp.Expr) -> Operand:
        return int(key.name) - 1 if key.is_int and 0 < int(key.name) <= len(self.makers) else key


def inside(top: exp.Expr) -> Iterator[exp.Expr]:
    """In the order of the text, with subqueries but not what they hold."""
    return top.dfs(prune=lambda node: isinstance(node, (exp.Column, exp.DataType, *QUERIES)))


def reads_columns(node: exp.Expr) -> bool:
    return any(isinstance(each, (exp.Column, *QUERIES)) for each in inside(node))


def call_in(node: exp.Expr) -> exp.Expr:
    while isinstance(node, (*_AROUND_CALLS, exp.Window)):
        node = node.this
    return node


def arguments_of(call: exp.Expr) -> list[exp.Expr]:
    return list(call.expressions if isinstance(call, exp.Anonymous) else call.iter_expressions())


def gathered_by(call: exp.Expr) -> exp.Expr | None:
    """The argument that an aggregate or a window function gathers."""
    value = next(iter(arguments_of(call_in(call))), None)
    while isinstance(value, _AROUND_VALUES):
        value = value.this or next(iter(value.expressions), None)
    return value if value is not None and reads_columns(value) else None


def is_aggregate(node: exp.Expr, syntax: Syntax) -> bool:
    """True of the call with its FILTER or WITHIN GROUP, unless it is over a window."""
    if not isinstance(node, (exp.Func, *_AROUND_CALLS)):
        return False
    if node.arg_key == "this" and isinstance(node.parent, (*_AROUND_CALLS, exp.Window)):
        return False
    if isinstance(call := call_in(node), exp.Anonymous):
        return (name := function_name(call)).isidentifier() and names_an_aggregate(name, syntax)
    return isinstance(call, exp.AggFunc)


def order_of(order: exp.Expr | None) -> list[exp.Expr]:
    return order.expressions if order else []


def order_keys(order: exp.Expr | None) -> list[tuple[Operand, bool]]:
    return [(each.this, bool(each.args.get("desc"))) for each in order_of(order) if reads_columns(each)]


def _finest(holder: exp.Expr) -> Iterator[exp.Expr]:
    for key in holder.iter_expressions():
        yield from _finest(key) if isinstance(key, _TOTALS) else [unbracketed(key)]


def _join_of(node: exp.Expr) -> exp.Join | None:
    while isinstance(node, exp.Pivot) or isinstance(node.parent, exp.Subquery):  # or first in brackets
        assert node.parent is not None
        node = node.parent
    return node.parent if isinstance(node.parent, exp.Join) else None
