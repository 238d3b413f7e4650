"""The names that an expression can see."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from sqlglot import exp

from assay.core.suggest import did_you_mean
from assay.engine.translate.binder import Binder
from assay.engine.translate.catalog import Role
from assay.engine.translate.gathering import Problems
from assay.engine.translate.nested import fields_of, packed
from assay.engine.translate.stand_ins import read_again
from assay.engine.translate.typed import ABSENT, REFERENCE, Field, Relation, Typed, is_open, reference
from assay.sql.constructs import Clause, Construct
from assay.sql.dialect import Syntax
from assay.sql.names import FromItem, Names, SelectItem
from assay.sql.problems import Code, QueryProblem, SqlError, UnsupportedSql
from assay.sql.syntax.nodes import offset_of
from assay.sql.types import Unnamed


@dataclass(frozen=True, slots=True)
class Source(FromItem):
    alias: str  # in the emitted SQL
    fields: tuple[Field, ...]
    is_scalar: bool = False  # a function with one column, for which its name can stand
    value: Typed | None = None  # of a table whose rows are single values
    position: Typed | None = None  # of the row in the array that it comes from
    is_optional: bool = False  # on the side of an outer join that may have no row
    pseudo: tuple[Field, ...] = ()  # columns that can be named, and are no part of * or of the row


@dataclass(frozen=True, slots=True)
class Joined:
    sql: str = ""
    sources: tuple[Source, ...] = ()
    fields: tuple[Field, ...] = ()

    def beside(self, other: Joined, sql: str = "") -> Joined:
        return Joined(sql, self.sources + other.sources, self.fields + other.fields)


@dataclass(eq=False, slots=True)
class Item(SelectItem):
    value: Typed | None = None  # a star's columns are bound at once
    calls: frozenset[Role] = frozenset()  # whether it has an aggregate or a window function

    def bind(self, scope: Scope) -> Typed:
        # Binding once keeps the SQL equal wherever it is used. Binding again reports a call out of place.
        if self.node is not None and (self.value is None or not self.calls <= scope.allowed):
            around, count = (scope.part, scope.place), len(scope.calls)
            scope.part, scope.place = Clause.SELECT, self.place
            try:
                with scope.within(Clause.SELECT if scope.allowed else scope.clause, *scope.allowed):
                    self.value = scope.bind(self.node)
            finally:
                scope.part, scope.place = around
            self.calls = frozenset(scope.calls[count:])
        else:
            scope.calls.extend(self.calls)
        assert self.value is not None
        return self.value


@dataclass
class Cte:
    name: str
    alias: str
    fields: tuple[Field, ...]
    gives_values: bool = False
    is_read: bool = False


@dataclass(kw_only=True)
class QueryBinder(Binder):
    """Queries, expressions and a dialect's own syntax nest in each other, so their modules meet here."""

    expression: Callable[[exp.Expr, Scope], Typed]
    query: Callable[[exp.Expr, Scope], Relation]
    own_expression: Callable[[Binder, exp.Expr, Scope], Typed | None]
    own_source: Callable[[Binder, exp.Expr, Scope], Joined | None]
    problems: Problems = field(default_factory=Problems)
    definitions: list[str] = field(default_factory=list)  # of every CTE, each after those that it reads
    stored_ctes: list[str] = field(default_factory=list)  # their aliases; see `stored_ctes.py`
    # By emitted alias, the user's names for a table and its columns. See `readable.py`.
    names: dict[str, tuple[str | None, Sequence[str]]] = field(default_factory=dict)
    unknown_values: int = 0  # how many parts of the expression being bound have no known type


@dataclass
class Scope(Names[Source, Item, Typed]):
    ANY_CALL = (Role.AGGREGATE, Role.WINDOW, Role.ROWS)

    binder: QueryBinder
    outer: Scope | None = None
    ctes: dict[int, Cte] = field(default_factory=dict)  # by the id of their node
    cte_of: Callable[[exp.Expr], exp.CTE | None] = field(kw_only=True)  # as in `Parsed`
    sources: list[Source] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)  # what * means
    items: dict[str, Item] = field(default_factory=dict)
    windows: dict[str, exp.Expr] = field(default_factory=dict)
    part: Clause = Clause.FROM
    place: int = 0
    clause: Clause = Clause.FROM
    calls: list[Role] = field(default_factory=list)  # each aggregate and window function so far
    variables: dict[str, Typed] = field(default_factory=dict)  # the parameters of lambdas
    row_filter: str = ""  # PIVOT's condition on the rows that aggregates take
    allowed: frozenset[Role] = frozenset()
    group_alias: str = ""
    group_keys: list[str] = field(default_factory=list)
    aggregates: dict[str, str] = field(default_factory=dict)  # SQL -> column of the grouped query
    reads: dict[str, exp.Expr] = field(default_factory=dict)  # where each column was last used
    # Each use of a column after GROUP BY that is in no aggregate, with its SQL.
    loose_reads: list[tuple[exp.Expr, str]] = field(default_factory=list)

    def bind(self, node: exp.Expr) -> Typed:
        return self.binder.expression(node, self)

    def condition(self, node: exp.Expr) -> str:
        with located(node):
            return self.binder.condition(self.bind(node))

    def inner(self) -> Scope:
        return Scope(self.binder, self, self.ctes, cte_of=self.cte_of)

    def seeing(self, sources: Sequence[Source], fields: Sequence[Field]) -> Scope:
        return replace(self, sources=list(sources), fields=list(fields))

    @contextmanager
    def within(self, clause: Clause, *allowed: Role) -> Iterator[None]:
        before = self.clause, self.allowed
        self.clause, self.allowed = clause, frozenset(allowed)
        try:
            yield
        finally:
            self.clause, self.allowed = before

    @contextmanager
    def binding(self, part: Clause, *allowed: Role) -> Iterator[None]:
        before, self.part = self.part, part
        with self.within(part, *allowed):
            yield
        self.part = before

    def aggregated(self, sql: str) -> str:
        return reference(self.group_alias, self.aggregates.setdefault(sql, f"a{len(self.aggregates)}"))

    def outer_aliases(self) -> set[str]:
        """Of the sources of the queries around this one."""
        return {source.alias for around in self.chain() if around is not self for source in around.sources}

    def matching(self, name: str, fields: Sequence[Field]) -> list[Field]:
        key = self.binder.dialect.name_key
        wanted = key(name)
        return [found for found in fields if key(found.name) == wanted and type(found.name) is not Unnamed]

    def no_table(self, names: Sequence[str]) -> QueryProblem:
        for name in names[:2]:
            if any(self.matching(name, scope.fields) for scope in self.chain()):
                return UnsupportedSql(f"Reading a field of the column '{name}' is not supported.")
        known = [source.name for scope in self.chain() for source in scope.sources if source.name]
        written = ".".join(names)
        return SqlError(
            f"There is no table '{written}' in FROM.{did_you_mean(written, known)}",
            code=Code.UNKNOWN_TABLE,
            name=written,
        )

    @property
    def syntax(self) -> Syntax:
        return self.binder.dialect

    def columns(self, name: str, source: Source | None = None) -> Sequence[Typed]:
        if found := self.matching(name, (source or self).fields):
            return [each.value for each in found]
        pseudo = [each for one in ([source] if source else self.sources) for each in one.pseudo]
        values = [each.value for each in self.matching(name, pseudo)]
        # Any table may be partitioned, so the one that is meant is the one for which the test gives values.
        return [value for value in values if REFERENCE.search(value.sql)] or values[:1]

    def column_names(self, source: Source | None = None) -> Sequence[str]:
        return [found.name for found in (source or self).fields]

    def unlisted(self, name: str, source: Source) -> Typed | None:
        return ABSENT if is_open(source.fields) else None

    def aliased(self, item: Item) -> Typed:
        if item.is_renaming and self.part is Clause.HAVING:
            self.binder.allow(Construct.ALIAS_IN_HAVING, "Repeat its expression.")
        if item.is_repeated:
            raise self.syntax.refusal(
                f"The alias '{item.name}' is ambiguous.", code=Code.AMBIGUOUS_NAME, name=item.name
            )
        value = item.bind(self)
        return replace(value, type=read_again(self.binder, value.type))

    def element(self, source: Source) -> Typed | None:
        return source.value

    def whole(self, source: Source) -> Typed | None:
        if not self.syntax.has_value_tables:
            return source.fields[0].value if source.is_scalar else None
        if source.value is not None:
            return source.value
        row = packed(self.binder, source.fields)
        if not source.is_optional:
            return Typed(row.sql, row.type)
        # A row that an outer join did not find is NULL, and looks here like one that is all NULLs.
        empty = " AND ".join(f"{found.value.sql} IS NULL" for found in source.fields)
        problem = UnsupportedSql(
            f"The whole row '{source.name}' is not supported when an outer join finds no match for it."
        )
        return Typed(f"(CASE WHEN {empty} THEN {self.binder.failure(problem)} ELSE {row.sql} END)", row.type)

    def is_ungrouped(self, value: Typed) -> bool:
        return Role.AGGREGATE in self.allowed and self.binder.key(value) not in self.group_keys


@contextmanager
def located(node: exp.Expr) -> Iterator[None]:
    try:
        yield
    except QueryProblem as problem:
        if problem.offset is None:
            problem.offset = offset_of(node)
        raise


def fields_at(alias: str, fields: Sequence[Field]) -> tuple[Field, ...]:
    """The columns of a relation, as the query that reads it under `alias` sees them."""
    seen, first_names = [], dict[str, str]()
    for index, found in enumerate(fields):
        value, sql = found.value, reference(alias, f"c{index}")
        origin = first_names.setdefault(value.origin or sql, sql)
        seen.append(Field(found.name, Typed(sql, value.type, guessed=value.guessed, origin=origin)))
    return tuple(seen)


def outputs(fields: Sequence[Field], alias: str) -> list[Typed]:
    """The same columns' values, in which literals are still free to take any type."""
    pairs = zip(fields, fields_at(alias, fields), strict=True)
    return [_with_literals(own.value, seen.value) for own, seen in pairs]


def _with_literals(own: Typed, seen: Typed) -> Typed:
    if not own.parts:
        return own if own.untyped else seen
    pairs = zip(own.parts, fields_of(seen), strict=True)
    return replace(seen, parts=tuple(_with_literals(part, found.value) for part, found in pairs))
