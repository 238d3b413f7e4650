"""A symbolic row of an input table, and of a union."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from sqlglot import exp

from assay.synthesis.build.choices import About, Choice
from assay.synthesis.build.draft import Draft, Need, Row, Slot, World
from assay.synthesis.build.layout import Key, arms_of, name_at
from assay.synthesis.solve.spellings import step_into
from assay.synthesis.solve.terms import NULL, Cell, Const, Op, Term, Want, all_of, same


def field_of(whole: Term, name: str) -> Term:
    return step_into(whole, Const(name), "field")


def unknown(name: str) -> Term:
    return Op("unknown", Const(name))


class TableRow(Row):
    def __init__(self, draft: Draft, node: exp.Expr, world: World, table: str) -> None:
        super().__init__(draft, node, world)
        self._table = draft.layout.space.tables[table]
        self._slot, number = draft.number(table, world, table)
        self._number = draft.first_row + number

    def value(self, key: Key) -> Term:
        self.draft.recall({self._slot: None})
        name = name_at(self.shape, key)
        if isinstance(key, int) and self.node.alias_column_names and key < len(self._table.fields):
            name = self._table.fields[key].name
        field = self._table.find(name)
        return Cell(self._table.name, self._number, field.name) if field else NULL

    def slots(self) -> Iterator[Slot]:
        yield self._slot

    def settle(self) -> None:
        table = self._table
        for key in (key for key in table.keys if all(table[name].is_read for name in key)):
            self.draft.keep_apart((table, key), [Cell(table.name, self._number, table[n].name) for n in key])


class UnionRow(Row):
    """Also of INTERSECT and EXCEPT, whose rows are those of the first arm."""

    def __init__(self, draft: Draft, node: exp.Expr, world: World, row_of: Callable[[exp.Expr, World], Row]):
        super().__init__(draft, node, world)
        self.arms, self._row_of = arms_of(node), row_of
        step = None if world.lane else draft.steps.get(id(node))
        self.arm = step.via if step else None
        self._choice = self.choice(About.ARM, node, len(self.arms))
        self._chosen: tuple[Choice, ...] = ()
        self._row: Row | None = None
        self.is_arranged = False  # an aim says what the other arms give

    @property
    def row(self) -> Row:
        if self._row is None:
            if id(self.node) in self.draft.entered or (self.arm is None and not self._is_union):
                self.arm = self.arms[0]  # a recursion starts there
            elif self.arm is None:
                self.arm, self._chosen = self.arms[self.draft.choose(self._choice)], (self._choice,)
            if self.world.renewed and self._is_union and id(self.node) not in self.draft.entered:
                self._move_on(self.arm)
            self.draft.entered.append(id(self.node))
            with self.draft.because_of(*self._chosen):
                self._row = self._row_of(self.arm, self.world)
            self.draft.entered.pop()
        return self._row

    def _move_on(self, arm: exp.Expr) -> None:
        """Each twin may come from a further arm, as it must if the arms label their rows."""
        choice = self.choice(About.TWIN, self.node)
        self._chosen = choice, *self._chosen
        if self.draft.choose(choice):
            place = next(at for at, each in enumerate(self.arms) if each is arm)
            self.arm = self.arms[(place + 1 + self.draft.count(choice)) % len(self.arms)]

    @property
    def _is_union(self) -> bool:
        return isinstance(self.node, exp.Union)

    def value(self, key: Key) -> Term:
        term = self.row.column(self.shape, key)
        self.draft.recall(dict.fromkeys(self._chosen))
        return term

    def slots(self) -> Iterator[Slot]:
        return self.row.slots()

    def settle(self) -> None:
        _ = self.row
        for arm in self.arms:
            if arm is self.arm or self._is_union or self.is_arranged:
                continue
            if isinstance(self.node, exp.Intersect) or arm is self.arms[0]:
                self.repeat_in(arm)
            else:
                self.draft.forbid(partial(self.repeat_in, arm))

    def repeat_in(self, arm: exp.Expr, need: Need = Need.HARD) -> None:
        """Another arm gives the same row."""
        sharing, keys = self.choice(About.SHARING, arm), range(len(self.shape.columns))
        with self.draft.because_of(sharing):
            other = self._row_of(arm, self.world.apart(arm) if self.draft.choose(sharing) else self.world)
            if not self.shape.rests:
                pairs = [same(self.value(key), other.column(self.shape, key)) for key in keys]
                self.draft.want(all_of(pairs), Want.TRUE, need=need)
