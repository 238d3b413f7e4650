"""A symbolic row of a select: a row of each item of FROM, and the demands of its joins and filters."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import partial

from sqlglot import exp

from assay.sql.lookup import Source
from assay.synthesis.build.choices import About, Choice
from assay.synthesis.build.clauses import Joined, Operand, Partition, inside
from assay.synthesis.build.draft import Draft, Need, Row, Slot, Traced, World
from assay.synthesis.build.functions import gives_rows
from assay.synthesis.build.layout import Key
from assay.synthesis.build.rows import unknown
from assay.synthesis.solve.terms import NULL, Term, Want, equal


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
        twin = type(self)(self.draft, self.node, world, self.outer)
        twin.present, twin.first, twin.is_twin = dict(self.present), self.first, True
        twin.waived = {id(each) for each in self.clauses.qualify}
        return twin

    def slots(self) -> Iterator[Slot]:
        order = [self.clauses.places.get(key, len(self._rows)) for key in self._rows]
        for _, row in sorted(zip(order, self._rows.values(), strict=True), key=lambda pair: pair[0]):
            yield from row.slots() if row else ()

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
        self._rows[id(joined.node)] = self._row_of(joined.node, world)
        if is_first:
            return
        self._filter(*joined.conditions)
        if joined.join and joined.join.method == "NATURAL":
            for name in (each.name for each in joined.source.shape.columns):
                if self._earlier(joined, name):
                    self.draft.want(self._tie(joined, name))

    def _try_join(self, joined: Joined, world: World) -> None:
        trial = type(self)(self.draft, self.node, self.world, self.outer)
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
                    self._rows[key] = self._row_of(node, world)
                else:
                    draft.forbid(partial(self._row_of, node, world))
        return self._rows[key]

    def has_rows_for(self, node: exp.Expr) -> bool:
        """Whether its term can be made without matching another join."""
        found = (self.layout.reference(each) for each in inside(node) if isinstance(each, exp.Column))
        return all(id(each.to.node) in self._rows for each in found if each and isinstance(each.to, Source))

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

    def _named(self, source: Source, name: str, *, may_be_merged: bool = False) -> Term:
        if (place := self.clauses.places.get(id(source.node))) is None:
            return self.outer._named(source, name) if self.outer else unknown(name)
        joined = self.clauses.joined[place]
        if may_be_merged and self.source(joined) is None:  # USING takes the value of the side that has one
            for later in self.clauses.joined[place + 1 :]:
                if any(c.arg_key == "using" and c.name.lower() == name.lower() for c in later.conditions):
                    return self._named(later.source, name, may_be_merged=True)
        return self.of_source(joined, name)

    @abstractmethod
    def _row_of(self, node: exp.Expr, world: World) -> Row: ...

    @abstractmethod
    def _value(self, key: Key) -> Term: ...

    @abstractmethod
    def _term(self, node: exp.Expr) -> Term: ...

    @abstractmethod
    def leaf(self, node: exp.Expr) -> Term | None:
        """The term of a column, a subquery, an aggregate or a window, and None for any other node."""
