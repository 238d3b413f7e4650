"""Finds the column that a name stands for, among tables whose columns may be only partly known."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlglot import exp

from assay.sql.constructs import Clause
from assay.sql.dialect import Syntax
from assay.sql.names import FromItem, Names, SelectItem, no_column, refuse_built_in
from assay.sql.problems import Code, QueryProblem
from assay.sql.shapes import NOWHERE, UNFOLLOWED, Origins, Output, Rest, Shape, packed
from assay.sql.syntax.nodes import MARK, function_name, is_bare_word, offset_of

_DATE_PARTS = frozenset({"year", "quarter", "month", "week", "day", "hour", "minute", "second"})


@dataclass(frozen=True, slots=True)
class Source(FromItem):
    shape: Shape
    pseudo: frozenset[str] = frozenset()  # the columns that it may have outside of *, in lower case
    node: exp.Expr | None = None  # as it stands in FROM, or the pivot that follows it there


@dataclass(eq=False, slots=True)
class Item(SelectItem):
    output: Output = field(kw_only=True)


class Reference(NamedTuple):
    """The first step from a name towards the inputs."""

    to: Source | Item | None
    column: str | None = None  # None for an item, or for a source's whole row
    fields: Sequence[str] = ()


class Lookup:
    """What the scopes of one query share."""

    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self.was_unsure = False  # a name could belong to more than one open table
        self.may_guess = False
        self.problems: dict[int | None, QueryProblem] = {}  # by offset
        self.references: dict[int, Reference] = {}  # by the id of a path's first name
        self.last_found: tuple[Source | Item | None, str | None] = None, None

    def name(self, identifier: exp.Expr) -> str:
        return self.syntax.stored_name(
            identifier.name.removesuffix(MARK), bool(identifier.args.get("quoted"))
        )


@dataclass
class Scope(Names[Source, Item, Output]):
    lookup: Lookup
    outer: Scope | None = None
    sources: list[Source] = field(default_factory=list)
    items: dict[str, Item] = field(default_factory=dict)
    part: Clause = Clause.FROM
    place: int = 0
    clause: Clause = Clause.FROM

    @property
    def syntax(self) -> Syntax:
        return self.lookup.syntax

    @property
    def row(self) -> Origins:
        return NOWHERE.union(*(source.shape.made_from for source in self.sources))

    def only(self, sources: Iterable[Source]) -> Scope:
        return Scope(self.lookup, None, list(sources))

    def columns(self, name: str, source: Source | None = None) -> Sequence[Output]:
        """At most one. USING may have merged namesakes, and the engine says if they are ambiguous."""
        sources = [source] if source else self.sources
        for first in sources:
            if found := first.shape.find(name):
                is_guess = found.passes is not None and not found.passes.is_listed
                for other in sources:
                    if other.shape is not first.shape and (is_guess or other.shape.has(name)):
                        found = found.also_from(other.shape.origins(name))
                self.lookup.last_found = first, name
                return (found,)
        for each in sources:
            if name.lower() in each.pseudo:
                self.lookup.last_found = each, name
                return (Output(name, each.shape.origins(name)),)
        return ()

    def column_names(self, source: Source | None = None) -> Sequence[str]:
        return [
            output.name for each in ([source] if source else self.sources) for output in each.shape.columns
        ]

    def unlisted(self, name: str, source: Source) -> Output | None:
        if found := self._assumed(name, source.shape.may_have(name)):
            self.lookup.last_found = source, name  # the sides of a self-join share one shape
        return found

    def aliased(self, item: Item) -> Output:
        self.lookup.last_found = item, None
        # An open table may have a column of that name, which would win.
        return item.output.also_from(NOWHERE.union(*(r.origins(item.name) for r in self._rests(item.name))))

    def whole(self, source: Source) -> Output | None:
        return self._row(source) if self.syntax.has_whole_rows else None

    def _row(self, source: Source) -> Output:
        self.lookup.last_found = source, None
        return Output(source.name or "", packed(source.shape.made_from), is_uncertain=True, row=source.shape)

    def is_source(self, name: str) -> bool:
        return any((source.name or "").lower() == name.lower() for source in self.sources)

    def possible(self, name: str) -> Origins:
        """Of whatever may have the name. Nothing is assumed."""
        sources = [source for scope in self.chain() for source in scope.sources]
        rows = (self._row(each).made_from for each in sources if (each.name or "").lower() == name.lower())
        aliased = (item.output.made_from for item in self.items.values() if item.name.lower() == name.lower())
        return NOWHERE.union(*rows, *aliased, *(source.shape.origins(name) for source in sources))

    def column(self, parts: Sequence[exp.Expr]) -> Output:
        """What a path means. A problem is noted, and the search goes on."""
        path = [self.lookup.name(part) for part in parts]
        try:
            output, used = self._start(path, _is_tie(parts[0]), is_bare_word(parts))
        except QueryProblem as problem:
            if problem.code is Code.UNKNOWN_COLUMN and not _may_be_syntax(problem.name.lower(), parts[0]):
                problem.offset = offset_of(parts[path.index(problem.name)])
                self.lookup.problems[problem.offset] = problem
            return Output(path[-1], UNFOLLOWED, is_uncertain=True)
        self.lookup.references[id(parts[0])] = Reference(*self.lookup.last_found, path[used:])
        if (column := output.passes) is not None:
            if column.is_assumed and column.name.lower() == path[used - 1].lower():
                column.name = path[used - 1]  # quoted names differ by case, and only the SQL knows it
            column.is_read = True
        for name in path[used:]:
            output, is_column = output.part(name), output.row is not None
            if is_column and output.passes is not None:
                output.passes.is_read = True
        return output

    def _start(self, path: Sequence[str], is_tie: bool, is_bare: bool) -> tuple[Output, int]:
        # In a subquery a name belongs to the innermost table that has it, and an open table may have any.
        # But a comparison of two columns is how a subquery is tied to the query around it.
        first, scopes = path[0], list(self.chain())
        looks_far = is_tie or (len(path) > 1 and any(scope.is_source(first) for scope in scopes[1:]))
        passed: list[Rest] = []
        for scope in scopes:
            if found := scope._own_start(path):
                output, used = found
                for rest in passed if is_tie else ():
                    output = output.also_from(rest.origins(first))
                return output, used
            passed += scope._rests(first)
            if not looks_far and any(rest.tables for rest in passed):
                break
        is_keyword = is_bare and first.lower() in self.syntax.bare_keywords
        if is_keyword or (assumed := self._assumed(first, passed)) is None:
            refuse_built_in(first, self.syntax, is_bare=is_bare)
            raise no_column([first], [name for scope in scopes for name in scope.column_names()])
        further = (source.shape.origins(first) for scope in scopes for source in scope.sources)
        return assumed.also_from(NOWHERE.union(*further)), 1

    def _own_start(self, path: Sequence[str]) -> tuple[Output, int] | None:
        try:
            if found := self.start_of(path):
                return found
        except QueryProblem as problem:
            if problem.code is Code.UNKNOWN_COLUMN:
                raise
        # What follows is more than the warehouse is known to allow, which is for the engine to refuse.
        for length in range(len(path) - 1, 0, -1):
            if source := next(
                (s for s in self.sources if (s.name or "").lower() == path[length - 1].lower()), None
            ):
                column = next(iter(self.columns(path[length], source)), None)
                return column or self.unlisted(path[length], source) or self._row(source), length + 1
        if source := next(
            (each for each in self.sources if each.table and each.table.answers_to(path)), None
        ):
            return self._row(source), len(path)
        item = self.items.get(self.syntax.name_key(path[0]))
        if columns := self.columns(path[0]):
            return columns[0].also_from(item.output.made_from if item and self.alias(path[0]) else NOWHERE), 1
        # An alias is never taken for a column of an open table, so that no test passes on an invented NULL.
        return (self.aliased(item), 1) if item else None

    def _rests(self, name: str) -> list[Rest]:
        return [rest for source in self.sources for rest in source.shape.may_have(name)]

    def _assumed(self, name: str, rests: Sequence[Rest]) -> Output | None:
        if not rests or (self.syntax.reserves_system_columns and self.syntax.is_system_column(name)):
            return None
        origins, tables = (
            NOWHERE.union(*(rest.origins(name) for rest in rests)),
            [r for r in rests if r.tables],
        )
        rest, sources = (tables or rests)[0], (each for scope in self.chain() for each in scope.sources)
        self.lookup.last_found = next((each for each in sources if rest in each.shape.rests), None), name
        if len(tables) > 1 and not self.lookup.may_guess:
            self.lookup.was_unsure = True
            return Output(name, origins, is_uncertain=True)
        return rest.assume(name).also_from(origins)


def _may_be_syntax(name: str, identifier: exp.Expr) -> bool:
    """Whether a word that looks like a column may be a keyword, or a name that the syntax around it gives."""
    call, select = identifier.parent and identifier.parent.parent, identifier.parent_select
    return (
        name.removesuffix("s") in _DATE_PARTS
        or (isinstance(call, exp.Func) and function_name(call) in ("convert", "try_convert", "normalize"))
        or (select is not None and "connect" in select.args and name == "level")
        or identifier.find_ancestor(exp.Comprehension) is not None
    )


def _is_tie(identifier: exp.Expr) -> bool:
    comparison = identifier.parent.parent if identifier.parent else None
    if not isinstance(comparison, exp.Binary) or not isinstance(comparison, exp.Predicate):
        return False
    return isinstance(comparison.this, exp.Column) and isinstance(comparison.expression, exp.Column)
