"""Which query reads which, and the way that a row or a column takes from each to the model's output."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

from sqlglot import exp

from assay.sql.expressions import QUERIES
from assay.sql.lookup import Reference, Source
from assay.sql.shapes import Output, Shape
from assay.sql.syntax.nodes import is_named
from assay.synthesis.build.choices import Choices
from assay.synthesis.build.clauses import Clauses, inside
from assay.synthesis.subject import Subject

Key: TypeAlias = int | str  # a column's place in a shape, or its name if the shape cannot list it
_Uses: TypeAlias = dict[tuple[int, Key], list[exp.Expr]]


class Step(NamedTuple):
    reader: exp.Expr  # a select or a set operation
    via: exp.Expr  # its item of FROM, its arm or its subquery
    use: exp.Expr | None = None  # where it reads the column that is followed


class Route(NamedTuple):
    steps: tuple[Step, ...] = ()
    is_lost: bool = False  # the column is not part of any output


class Layout:
    def __init__(self, subject: Subject) -> None:
        resolved = self.resolved = subject.query
        self.space, self.syntax, self._subject = subject.space, resolved.syntax, subject
        self.is_timed = subject.is_timed
        self.queries: list[exp.Expr] = []  # those that the output depends on, each after those it reads
        self.learned: dict[tuple[int, ...], tuple[Choices, int]] = {}  # what lets a row through each route
        self.spans: dict[int, tuple[int, int]] = {}
        self._clauses: dict[int, Clauses] = {}
        self._readers: dict[int, list[Step]] = defaultdict(list)
        self._under: dict[int, frozenset[str | int]] = {}
        self._routes: dict[tuple[int, Key | None], Route | None] = {}
        self._uses: dict[int, _Uses] = {}
        self._shared: dict[int, set[str]] = {}
        self._keys: dict[Shape, dict[str, int]] = {}
        tree = resolved.parsed.tree
        self.root = self.body_of(tree) if tree and resolved.shape_of(tree) else None
        if self.root is not None:
            self.under(self.root)

    @cached_property
    def compares_rows(self) -> bool:
        """Whether one row can change what another gives."""
        every = (self.clauses(each) for each in self.queries if isinstance(each, exp.Select))
        return any(each.is_grouped or each.windows or each.first_only for each in every)

    def clauses(self, select: exp.Expr) -> Clauses:
        if id(select) not in self._clauses:
            self._clauses[id(select)] = Clauses(select, self.resolved)
        return self._clauses[id(select)]

    def shape_of(self, node: exp.Expr) -> Shape:
        return self.resolved.shape_of(node) or Shape()

    def body_of(self, node: exp.Expr) -> exp.Expr | None:
        """The select or set operation that an item of FROM or a subquery stands for."""
        while not isinstance(node, exp.Select | exp.SetOperation):
            if isinstance(node, exp.Subquery | exp.Lateral | exp.CTE | exp.Paren):
                node = node.this
            elif isinstance(node, exp.Pivot) and node.arg_key == "pivots" and node.parent:
                node = node.parent
            elif isinstance(node, exp.Table) and (cte := self.resolved.parsed.cte_of(node)):
                node = cte
            else:
                return None
        return node

    def table_of(self, node: exp.Expr) -> str | None:
        """As the space names it."""
        table = node.parent if isinstance(node, exp.Pivot) else node
        if not isinstance(table, exp.Table) or not is_named(table) or self.resolved.parsed.cte_of(table):
            return None
        return self._subject.table_of(table)

    def reference(self, column: exp.Expr) -> Reference | None:
        assert isinstance(column, exp.Column | exp.Table)
        return self.resolved.reference(column.parts[0]) if column.parts else None

    def under(self, node: exp.Expr) -> frozenset[str | int]:
        """The input tables that it reads, and the ids of the functions in it that make rows."""
        if id(node) in self._under:
            return self._under[id(node)]
        if (body := self.body_of(node)) is None:
            found = frozenset({self.table_of(node) or id(node)})
        elif body is not node:
            return self.under(body)
        else:
            found = self._under[id(node)] = frozenset({id(node)})  # a recursive CTE meets itself
            for via in self._read_by(node):
                found |= self.under(via)
                if (read := self.body_of(via)) is not None:
                    self._readers[id(read)].append(Step(node, via))
            for inner in self.queries if isinstance(node, exp.Union) else ():
                if id(node) in self._under[id(inner)]:  # a step of the recursion reads all that it does
                    self._under[id(inner)] |= found
            self.queries.append(node)
        self._under[id(node)] = found
        return found

    def tables_under(self, node: exp.Expr) -> set[str]:
        return {each for each in self.under(node) if isinstance(each, str)}

    def shared_in(self, clauses: Clauses) -> set[str]:
        """The tables that a select reads in more ways than one."""
        if id(clauses) not in self._shared:
            counts = Counter(name for via in self._read_by(clauses.node) for name in self.tables_under(via))
            self._shared[id(clauses)] = {name for name, count in counts.items() if count > 1}
        return self._shared[id(clauses)]

    def is_same(self, one: exp.Expr, other: exp.Expr) -> bool:
        """Of two items of FROM."""
        return self.body_of(one) is self.body_of(other) and self.under(one) == self.under(other)

    def _read_by(self, query: exp.Expr) -> list[exp.Expr]:
        if isinstance(query, exp.SetOperation):
            return arms_of(query)
        clauses = self.clauses(query)
        made = (each.node for each in clauses.joined if self.body_of(each.node) is None)
        nodes = [*clauses.nodes, *(node for function in made for node in inside(function))]
        return [*(each.node for each in clauses.joined), *(n for n in nodes if isinstance(n, QUERIES))]

    def key_in(self, shape: Shape, name: str) -> Key:
        if shape not in self._keys:
            listed = reversed(list(enumerate(shape.items)))
            self._keys[shape] = {each.name.lower(): at for at, each in listed if isinstance(each, Output)}
        return self._keys[shape].get(name.lower(), name)

    def moved(self, key: Key, old: Shape, new: Shape) -> Key:
        """The same column, under an alias list or in an arm of a union."""
        if isinstance(key, int) and len(old.items) == len(new.items) and isinstance(new.items[key], Output):
            return key
        return self.key_in(new, name_at(old, key))

    def route(self, query: exp.Expr, key: Key | None = None) -> Route | None:
        """The shortest that shows the column. With no column, any on which the row counts."""
        if query is self.root:
            return Route(is_lost=key is None)
        if (id(query), key) not in self._routes:
            self._routes[id(query), key] = None
            found = [
                Route((step._replace(use=use), *rest.steps), rest.is_lost)
                for step in self._readers[id(query)]
                for use, onward in ([(None, None)] if key is None else self._onward(step, query, key))
                if (rest := self.route(step.reader, onward)) is not None
            ]
            self._routes[id(query), key] = min(found, key=_cost, default=None)
        return self._routes[id(query), key]

    def is_shown(self, query: exp.Expr, key: Key) -> bool:
        return (route := self.route(query, key)) is not None and not route.is_lost

    def _onward(self, step: Step, query: exp.Expr, key: Key) -> Iterator[tuple[exp.Expr | None, Key | None]]:
        if isinstance(step.reader, exp.SetOperation):
            yield None, self.moved(key, self.shape_of(query), self.shape_of(step.reader))
            return
        clauses = self.clauses(step.reader)
        uses = [step.via]
        if (place := clauses.places.get(id(step.via))) is not None:
            source = clauses.joined[place].source
            key = self.moved(key, self.shape_of(query), source.shape)
            own = self.key_in(clauses.shape, name_at(source.shape, key))
            if self.maker(clauses, own) is source:
                yield None, own
            uses = self.uses_in(clauses).get((id(step.via), key), [])
        for use in uses:
            yield use, clauses.items.get(id(clauses.top_of.get(id(use))))

    def maker(self, clauses: Clauses, key: Key) -> exp.Expr | Source | None:
        if isinstance(key, int):
            return clauses.makers[key]
        rests = clauses.shape.may_have(key)
        makers = [clauses.makers[clauses.shape.items.index(rest)] for rest in rests]
        having = (each for each in makers if isinstance(each, Source) and each.shape.has(key))
        return next(having, makers[0] if makers else None)

    def uses_in(self, clauses: Clauses) -> _Uses:
        """Where a select reads each column, by the id of the item of FROM."""
        if id(clauses) not in self._uses:
            uses = self._uses[id(clauses)] = defaultdict(list)
            for node in clauses.nodes:
                found = self.reference(node) if isinstance(node, exp.Column) else None
                if found and found.column and isinstance(found.to, Source):
                    uses[id(found.to.node), self.key_in(found.to.shape, found.column)].append(node)
        return self._uses[id(clauses)]


def _cost(route: Route) -> tuple[bool, bool, int, int]:
    uses = [step.use for step in route.steps if step.use is not None]
    is_counted = any(isinstance(use.parent, exp.Count) for use in uses)  # which hides its value
    return route.is_lost, is_counted, sum(not _is_item(use) for use in uses), len(route.steps)


def _is_item(use: exp.Expr) -> bool:
    return isinstance(use.parent, exp.Select | exp.Alias)


def name_at(shape: Shape, key: Key) -> str:
    item = shape.items[key] if isinstance(key, int) else None
    return item.name if isinstance(item, Output) else str(key)


def arms_of(operation: exp.Expr) -> list[exp.Expr]:
    arms = [operation.expression]
    while type(operation.this) is type(operation) and not operation.args.get("by_name"):
        operation = operation.this
        arms.append(operation.expression)
    return [operation.this, *reversed(arms)]
