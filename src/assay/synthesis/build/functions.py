"""Rows that are made from values: elements of arrays, entries of documents, series, VALUES and pivots."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from sqlglot import exp

from assay.sql.syntax.nodes import function_name, unbracketed
from assay.synthesis.build.choices import About
from assay.synthesis.build.clauses import arguments_of
from assay.synthesis.build.draft import Draft, Need, Row, Slot, World
from assay.synthesis.build.layout import Key, name_at
from assay.synthesis.build.rows import field_of, unknown
from assay.synthesis.solve.spellings import step_into
from assay.synthesis.solve.terms import Const, Term, Want, equal, is_null, less, negated, part_of, size_of

Reader: TypeAlias = Callable[[exp.Expr], Term]
_SERIES = re.compile(r"generate_(series|(date_|timestamp_)?array)|sequence|range|array_generate_range")
_ELEMENTS = re.compile(r"unnest|flatten|(pos)?explode(_outer)?|inline|jsonb?_array_elements(_text)?")
_ENTRIES = re.compile(r"jsonb?_(each(_text)?|object_keys)")
_PIECES = re.compile(r"(regexp_|strtok_)?split_to_table|string_to_table")
_PLACES = ("index", "offset", "ordinality", "pos")


def _name_of(call: exp.Expr) -> str:
    if isinstance(call, exp.Anonymous):
        return function_name(call)
    return "generate_series" if isinstance(call, exp.GenerateSeries) else call.key


def is_series(call: exp.Expr) -> bool:
    return isinstance(call, exp.GenerateDateArray) or bool(_SERIES.fullmatch(_name_of(call)))


def gives_rows(call: exp.Expr) -> bool:
    """Of a call in a select list."""
    if not isinstance(call, exp.Func):
        return False
    name = _name_of(call)
    return name == "generate_series" or any(each.fullmatch(name) for each in (_ELEMENTS, _ENTRIES, _PIECES))


class ElementRow(Row):
    """A row of a function. `owner` is the select whose list holds the call, if one does."""

    def __init__(
        self, draft: Draft, node: exp.Expr, world: World, read: Reader, owner: exp.Expr | None = None
    ) -> None:
        super().__init__(draft, node, world)
        self._read, self._owner, self._call = read, owner or node, node
        while isinstance(self._call, exp.Lateral | exp.Table | exp.TableFromRows | exp.Subquery):
            if isinstance(self._call.this, exp.Identifier) or self._call.this is None:
                break
            self._call = self._call.this
        self._choice = self.choice(About.ELEMENT, node, 3)
        self._key: str | int = 0
        self.element = unknown(_name_of(self._call))

    def slots(self) -> Iterator[Slot]:
        yield Slot(id(self._owner), self.world.lane)

    def settle(self) -> None:
        call, name = self._call, _name_of(self._call)
        given = [] if isinstance(call, exp.Table) else [self._argument(each) for each in _inputs(call)]
        if name == "unnest" and given and is_series(given[0]):
            call, name, given = given[0], "generate_series", arguments_of(given[0])
        if isinstance(call, exp.Table):  # BigQuery's `from t, t.items`
            self._element_of(self._read(call))
        elif not given:
            return
        elif _SERIES.fullmatch(name):
            self._one_between(*([Const(0)] * (len(given) == 1)), *map(self._read, given[:2]))
        elif isinstance(given[0], exp.Array) and (listed := given[0].expressions):
            self._key = self._place(id(call), len(listed)) % len(listed)
            self.element = self._read(listed[self._key])
        elif _ELEMENTS.fullmatch(name):
            self._element_of(self._read(given[0]))
        elif _ENTRIES.fullmatch(name):
            self._key = "abcdefgh"[self._place(whole := self._read(given[0])) % 8]
            self.draft.want(negated(is_null(entry := part_of(whole, self._key))))
            self.element = Const(self._key) if name.endswith("keys") else entry
        elif _PIECES.fullmatch(name):
            self.element = self._read(given[0])
            self.draft.want(negated(is_null(self.element)))

    @staticmethod
    def _argument(node: exp.Expr) -> exp.Expr:
        return unbracketed(node.expression if isinstance(node, exp.Kwarg) else node)

    def _place(self, among: object, options: int = 3) -> int:
        self._choice = self._choice._replace(options=options)
        _, number = self.draft.number(id(self._owner), self.world, (id(self.node), among))
        return number + self.draft.choose(self._choice)

    def _element_of(self, array: Term) -> None:
        self._key = self._place(array, 1)
        self.element = step_into(array, Const(self._key))
        self.draft.want(less(Const(self._key), size_of(array)))

    def _one_between(self, low: Term, high: Term, *_: Term) -> None:
        is_last = self._place(low, 2) % 2
        self.element = high if is_last else low
        self.draft.want(negated(less(high, low)))
        if is_last:
            self.draft.want(less(low, high), need=Need.LAST)
        # A short series keeps the result short.
        self.draft.want(low, Want.JUST_BELOW if is_last else Want.EQUAL, high, Need.SOFT)

    def value(self, key: Key) -> Term:
        self.draft.recall({next(self.slots()): None, self._choice: None})
        name, named = name_at(self.shape, key).lower(), self.node.alias_column_names
        offset, is_entry = self.node.args.get("offset"), isinstance(self._key, str)
        is_offset = isinstance(offset, exp.Identifier) and offset.name.lower() == name
        if is_entry and (name == "key" or (key == 0 and len(named) > 1)):
            return Const(self._key)
        if name in ("value", "col", "unnest") or (key == 0 and len(named) != 6) or (is_entry and key == 1):
            return self.element
        if isinstance(self._key, int) and (is_offset or name in _PLACES or (key == 1 and len(named) == 2)):
            is_from_one = not is_offset and name not in ("index", "offset", "pos")
            return Const(self._key + is_from_one)
        return field_of(self.element, name_at(self.shape, key))


def _inputs(call: exp.Expr) -> list[exp.Expr]:
    given = call.expressions if isinstance(call, exp.Unnest) else arguments_of(call)
    return sorted(given, key=lambda each: isinstance(each, exp.Kwarg) and each.name.lower() != "input")


class ValuesRow(Row):
    def __init__(self, draft: Draft, node: exp.Expr, world: World, read: Reader, values: exp.Expr) -> None:
        super().__init__(draft, node, world)
        self._read, self._tuples = read, values.expressions
        self._slot, self._number = draft.number(id(node), world, id(node))

    def slots(self) -> Iterator[Slot]:
        yield self._slot

    def value(self, key: Key) -> Term:
        self.draft.recall({self._slot: None})
        at = self._number + self.draft.choose(self.choice(About.ARM, self.node, len(self._tuples)))
        row, name = self._tuples[at % len(self._tuples)], name_at(self.shape, key)
        cells = row.expressions if isinstance(row, exp.Tuple) else [row]
        numbered = re.fullmatch(r"col(?:umn)?([1-9]\d*)", name.lower())
        place = key if isinstance(key, int) else int(numbered[1]) - 1 if numbered else len(cells)
        return self._read(cells[place]) if place < len(cells) else unknown(name)


class PivotRow(Row):
    """One row of what is pivoted, or one column of what is unpivoted."""

    def __init__(self, draft: Draft, node: exp.Expr, world: World, read: Reader, inner: Row) -> None:
        super().__init__(draft, node, world)
        self._read, self._inner = read, inner
        self._in = next((each for each in node.args.get("fields") or () if each.expressions), None)

    def slots(self) -> Iterator[Slot]:
        return self._inner.slots()

    def _listed(self) -> exp.Expr:
        assert self._in is not None
        listed: list[exp.Expr] = self._in.expressions
        return listed[self.draft.choose(self.choice(About.ARM, self.node, len(listed)))]

    def _of_inner(self, name: str) -> Term:
        return self._inner.value(self.layout.key_in(self._inner.shape, name))

    def settle(self) -> None:
        if self._in is None:
            return
        listed = self._listed().unalias()
        if self.node.args.get("unpivot"):
            self.draft.want(negated(is_null(self._of_inner(listed.name))))
        elif isinstance(listed, exp.Literal):
            self.draft.want(equal(self._of_inner(self._in.this.name), self._read(listed)))

    def value(self, key: Key) -> Term:
        name = name_at(self.shape, key)
        if self._in is None or self._inner.shape.has(name):
            return self._of_inner(name)
        listed = self._listed()
        if not self.node.args.get("unpivot"):
            measure = self.node.expressions[0].find(exp.Column) if self.node.expressions else None
            return self._of_inner(measure.name) if measure else unknown(name)
        if name.lower() == self._in.this.name.lower():
            return Const(listed.alias or self.layout.syntax.stored_name(listed.name, False))
        return self._of_inner(listed.unalias().name)
