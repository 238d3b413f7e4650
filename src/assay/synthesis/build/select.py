"""A symbolic row of a select: a row of each item of FROM, and the demands of its joins and filters."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from sqlglot import exp

from assay.sql.expressions import QUERIES
from assay.sql.lookup import Item, Source
from assay.sql.syntax.calls import is_word
from assay.synthesis.build import twins
from assay.synthesis.build.clauses import Joined, Operand, Partition, is_aggregate
from assay.synthesis.build.draft import About, Choice, Draft, Need, Slot, Traced, World
from assay.synthesis.build.functions import ElementRow, PivotRow, ValuesRow, gives_rows
from assay.synthesis.build.layout import Key, name_at
from assay.synthesis.build.rows import Row, TableRow, UnionRow, unknown
from assay.synthesis.solve.reading import aggregate_of, term_of, window_of
from assay.synthesis.solve.terms import FALSE, NULL, TRUE, Const, Op, Term, Want, equal, part_of


def row_of(draft: Draft, node: exp.Expr, world: World, outer: SelectRow | None = None) -> Row:
    """A settled row of a query or of an item of FROM."""
    layout = draft.layout
    row: Row
    read: Callable[[exp.Expr], Term] = outer.term if outer else lambda n: term_of(n, layout.syntax, _no_leaf)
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
            row = SelectRow(draft, body, world, around)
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


class SelectRow(Row):
    def __init__(self, draft: Draft, node: exp.Expr, world: World, outer: SelectRow | None) -> None:
        super().__init__(draft, node, world)
        self.outer, self.clauses = outer, self.layout.clauses(node)
        self.step = None if world.lane else draft.steps.get(id(node))
        self.waived: set[int] = set()  # the ids of conditions that need not hold
        self.present: dict[int, bool] = {}  # by the id of an item of FROM or a subquery, where it is decided
        self.first: int | None = None  # the items of FROM before this one have no row, as in a right join
        self.members: list[SelectRow] | None = None  # of its group
        self.peers: dict[Partition, list[SelectRow]] = {}  # in order, with itself
        self.is_twin = False
        self._rows: dict[int, Row | None] = {}
        self._terms: dict[int | tuple[Key], Traced] = {}
        self._is_gathered = False
        if self.step:
            self.present[id(self.step.via)] = True

    def another(self, world: World) -> SelectRow:
        twin = SelectRow(self.draft, self.node, world, self.outer)
        twin.present, twin.first, twin.is_twin = dict(self.present), self.first, True
        twin.waived = {id(each) for each in self.clauses.qualify}
        return twin

    def slots(self) -> Iterator[Slot]:
        order = [self.clauses.places.get(key, len(self._rows)) for key in self._rows]
        for _, row in sorted(zip(order, self._rows.values(), strict=True), key=lambda pair: pair[0]):
            yield from row.slots() if row else ()

    def settle(self) -> None:
        self.gather()
        self._filter(*self.clauses.having, *self.clauses.qualify)
        twins.keep_apart(self)

    def gather(self) -> None:
        """Demands what comes before groups and windows, which may yet be given other rows."""
        if self._is_gathered:
            return
        self._is_gathered, clauses = True, self.clauses
        if self.step and (place := clauses.places.get(id(self.step.via))) is not None:
            self.source(clauses.joined[place])
        elif self.step:
            self.subquery(self.step.via)
        for joined in clauses.joined:  # a left join is matched only once something reads it
            if joined.side not in ("LEFT", "FULL") or id(joined.node) in self.present:
                self.source(joined)
        for item in clauses.makers:
            if isinstance(item, exp.Expr) and not isinstance(item, exp.Column):
                for call in filter(gives_rows, [item, *item.iter_expressions()]):
                    self.term(call)
        self._filter(*clauses.where)

    def _filter(self, *conditions: exp.Expr) -> None:
        for condition in conditions:
            if id(condition) not in self.waived:
                self.want(condition)

    def want(
        self, node: Operand, want: Want = Want.TRUE, other: Operand | None = None, need: Need = Need.HARD
    ) -> None:
        self.draft.want(self.term(node), want, NULL if other is None else self.term(other), need)

    def source(self, joined: Joined) -> Row | None:
        """None if an outer join found nothing."""
        key, draft = id(joined.node), self.draft
        is_before, is_first = self._against_first(joined)
        is_optional = joined.side in ("LEFT", "FULL", "ANTI") and not is_first and key not in self.present
        match = [self.choice(About.MATCH, joined.node)] * is_optional
        is_present = joined.side != "ANTI"
        is_present = self.present.get(key, is_present != any(map(draft.choose, match))) and not is_before
        sharing, world = self._world_of(joined.node)
        if key not in self._rows:
            self._rows[key] = None
            with draft.because_of(*match, *sharing):
                if is_present:
                    self._join(joined, world, is_first)
                elif not is_before:
                    draft.forbid(partial(self._try_join, joined, world))
        return self._rows[key]

    def _against_first(self, joined: Joined) -> tuple[bool, bool]:
        first, every = self.first, self.clauses.joined
        if first is None:
            needed = [at for at, each in enumerate(every) if self.present.get(id(each.node))]
            outer = [at for at, each in enumerate(every) if each.side in ("RIGHT", "FULL")]
            options = [0, *(at for at in outer if at <= min(needed, default=at))]
            choice = self.choice(About.MATCH, self.node, len(options))
            first = options[self.draft.choose(choice)] if options[1:] else 0
        place = self.clauses.places[id(joined.node)]
        return place < first, place == first

    def _world_of(self, via: exp.Expr) -> tuple[list[Choice], World]:
        """Two readers of a table share a row, except in a self-join, until that proves impossible."""
        layout, routed = self.layout, self.step and self.step.via
        others = [each.node for each in self.clauses.joined if each.node is not via]
        if via is routed or layout.tables_under(via).isdisjoint(layout.shared_in(self.clauses)):
            return [], self.world
        place = self.clauses.places.get(id(via), 0)
        keepers = [each for at, each in enumerate(others) if at < place or each is routed]
        is_self_join = id(via) in self.clauses.places and any(layout.is_same(via, each) for each in keepers)
        choice = self.choice(About.SHARING, via)
        return [choice], self.world.apart(via) if self.draft.choose(choice) != is_self_join else self.world

    def _join(self, joined: Joined, world: World, is_first: bool = False) -> None:
        self._rows[id(joined.node)] = row_of(self.draft, joined.node, world, self)
        if is_first:
            return
        self._filter(*joined.conditions)
        if joined.join and joined.join.method == "NATURAL":
            for name in (each.name for each in joined.source.shape.columns):
                if self._earlier(joined, name):
                    self.draft.want(self._tie(joined, name))

    def _try_join(self, joined: Joined, world: World) -> None:
        trial = SelectRow(self.draft, self.node, self.world, self.outer)
        trial._rows, trial.present = dict(self._rows), self.present | {id(joined.node): True}
        trial._join(joined, world)

    def _earlier(self, joined: Joined, name: str) -> list[Joined]:
        before = self.clauses.joined[: self.clauses.places[id(joined.node)]]
        return [each for each in before if each.source.shape.has(name)]

    def _tie(self, joined: Joined, name: str) -> Term:
        return equal(*self.sides(joined, name))

    def sides(self, joined: Joined, name: str) -> tuple[Term, Term]:
        """Of a name in USING."""
        left = next((each for each in self._earlier(joined, name) if self.source(each)), None)
        return self.of_source(left, name) if left else NULL, self.of_source(joined, name)

    def of_source(self, joined: Joined, name: str) -> Term:
        row, shape = self.source(joined), joined.source.shape
        return row.column(shape, self.layout.key_in(shape, name)) if row else NULL

    def subquery(self, node: exp.Expr) -> Row | None:
        key, draft = id(node), self.draft
        match = [self.choice(About.MATCH, node)] * (key not in self.present)
        is_present = self.present.get(key, not any(map(draft.choose, match)))
        sharing, world = self._world_of(node)
        if key not in self._rows:
            self._rows[key] = None
            with draft.because_of(*match, *sharing):
                if is_present:
                    self._rows[key] = row_of(draft, node, world, self)
                else:
                    draft.forbid(partial(row_of, draft, node, world, self))
        return self._rows[key]

    def value(self, key: Key) -> Term:
        return self._recalled(self._kept((key,), lambda: self._value(key)))

    def term(self, node: Operand) -> Term:
        return self._recalled(self.traced(node))

    def traced(self, node: Operand) -> Traced:
        if isinstance(node, int):
            return self._kept((node,), lambda: self._value(node))
        return self._kept(id(node), lambda: self._term(node))

    def _kept(self, key: int | tuple[Key], make: Callable[[], Term]) -> Traced:
        if key not in self._terms:
            self._terms[key] = self.draft.trace(make)
        return self._terms[key]

    def _recalled(self, traced: Traced) -> Term:
        self.draft.recall(traced.causes)
        return traced.term

    def _value(self, key: Key) -> Term:
        maker, name = self.layout.maker(self.clauses, key), name_at(self.shape, key)
        if isinstance(maker, Source):
            return self._named(maker, name, may_be_merged=True)
        if maker is None or maker.is_star:
            return unknown(name)
        return self.term(maker) if isinstance(key, int) else part_of(self.term(maker), name)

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
        if isinstance(node, exp.Any | exp.All) and isinstance(node.this, QUERIES):
            return self.leaf(node.this)
        if isinstance(node, QUERIES):
            row = self.subquery(node)
            return row.value(0) if row and row.shape.items else Const(0) if self._counts(node) else NULL
        if is_aggregate(node, syntax):
            return aggregate_of(node, syntax, [each.leaf for each in twins.members_of(self)])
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
            term = part_of(term, each)
        return term

    def _named(self, source: Source, name: str, *, may_be_merged: bool = False) -> Term:
        if (place := self.clauses.places.get(id(source.node))) is None:
            return self.outer._named(source, name) if self.outer else unknown(name)
        joined = self.clauses.joined[place]
        if may_be_merged and self.source(joined) is None:  # USING takes the value of the side that has one
            for later in self.clauses.joined[place + 1 :]:
                if any(c.arg_key == "using" and c.name.lower() == name.lower() for c in later.conditions):
                    return self._named(later.source, name, may_be_merged=True)
        return self.of_source(joined, name)
