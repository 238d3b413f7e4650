"""The structure of a query: its CTEs, arms, clauses and joins, each with its exact place."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from assay.adequacy.pieces import Piece, Run, after, holds, pieces_of, split, until, words_of

_SET_OPERATORS = ("UNION", "INTERSECT", "EXCEPT", "MINUS")
_SET_MODIFIERS = ("ALL", "DISTINCT", "BY", "NAME", "CORRESPONDING")
_CLAUSES = frozenset(
    {"SELECT", "FROM", "WHERE", "GROUP BY", "HAVING", "QUALIFY", "WINDOW", "ORDER BY", "LIMIT", "FETCH"}
    | {"OFFSET", "CLUSTER BY", "DISTRIBUTE BY", "SORT BY"}
)
_JOIN_WORDS = frozenset(
    {"NATURAL", "ASOF", "POSITIONAL", "LEFT", "RIGHT", "FULL", "INNER", "OUTER", "CROSS", "SEMI", "ANTI"}
)


@dataclass(eq=False)
class Source:
    joining: Run  # such as `left outer join`; empty for the first source and after a comma
    run: Run  # the table with its alias and condition
    before: Run  # all that stands before `joining`
    siblings: list[Source]  # those of the same `from` or bracket, itself included

    @property
    def earlier(self) -> list[Source]:
        return self.siblings[: self.siblings.index(self)]

    @property
    def later(self) -> list[Source]:
        return self.siblings[self.siblings.index(self) + 1 :]

    @property
    def has_condition(self) -> bool:
        return len(self.table) < len(self.run)

    @property
    def table(self) -> Run:
        return until(self.run, ("ON", "USING"))

    @property
    def on(self) -> Run:
        return after(self.run, "ON")

    @property
    def alias(self) -> str:
        return next((piece.name for piece in reversed(self.table) if piece.name), "")


@dataclass(eq=False)
class Select:
    query: Query
    run: Run
    keywords: dict[str, Piece] = field(default_factory=dict)
    clauses: dict[str, Run] = field(default_factory=dict)
    subqueries: dict[Piece, Query] = field(default_factory=dict)

    @cached_property
    def distinct(self) -> Run:
        """`distinct`, with its `on (...)`."""
        listed = self.clauses.get("SELECT", ())
        if words_of(listed[:2]) == ["DISTINCT", "ON"]:
            return listed[:3]
        return listed[:1] if words_of(listed[:1]) == ["DISTINCT"] else ()

    @cached_property
    def items(self) -> list[Run]:
        return split(self.clauses.get("SELECT", ())[len(self.distinct) :], (",",))

    @cached_property
    def sources(self) -> list[Source]:
        return _sources(self.clauses.get("FROM", ()))

    @cached_property
    def joins(self) -> list[Source]:
        """The sources that follow a `join`, inside brackets too."""
        return list(_joins(self.sources))

    @property
    def group_keys(self) -> list[Run]:
        return split(self.clauses.get("GROUP BY", ()), (",",))

    @property
    def body(self) -> Run:
        """Without the order and limit, which after a union's last arm belong to the whole."""
        return until(self.run, ("ORDER BY", "LIMIT", "FETCH"))


@dataclass(eq=False)
class Cte:
    name: str
    run: Run
    query: Query


@dataclass(eq=False)
class Query:
    sql: str
    run: Run
    parent: Query | None = None
    outer: tuple[Select, Piece] | None = None  # the select that has it in brackets
    is_recursive: bool = False
    ctes: list[Cte] = field(default_factory=list)
    arms: list[Run] = field(default_factory=list)
    operators: list[Run] = field(default_factory=list)  # between the arms
    selects: list[Select] = field(default_factory=list)
    bracketed: list[Query] = field(default_factory=list)  # the arms that are queries of their own
    embedded: list[Query] = field(default_factory=list)  # those inside other arms, such as a `pivot`

    def text(self, run: Run) -> str:
        return self.sql[run[0].start : run[-1].end] if run else ""

    def queries(self) -> Iterator[Query]:
        yield self
        subqueries = (query for select in self.selects for query in select.subqueries.values())
        for query in (*(cte.query for cte in self.ctes), *self.bracketed, *self.embedded, *subqueries):
            yield from query.queries()

    def cte_at(self, offset: int) -> str:
        return next((cte.name for cte in self.ctes if holds(cte.run, Piece("", offset, offset))), "")


@lru_cache(maxsize=32)
def outline(sql: str, dialect: str) -> Query:
    return _filled(Query(sql, pieces_of(sql, dialect)))


def is_query(piece: Piece) -> bool:
    if piece.word != "(" or not piece.inner:
        return False
    first, *rest = piece.inner
    if first.word in ("SELECT", "WITH", "FROM"):
        return True
    return is_query(first) and (not rest or rest[0].word in (*_SET_OPERATORS, "ORDER BY", "LIMIT"))


def _filled(query: Query) -> Query:
    run = _past_ctes(query)
    start = 0
    for at, piece in enumerate(run):
        if piece.word in _SET_OPERATORS and at >= start:
            end = next((i for i in range(at + 1, len(run)) if run[i].word not in _SET_MODIFIERS), at)
            if run[end].word in ("SELECT", "FROM", "VALUES") or is_query(run[end]):
                query.arms.append(run[start:at])
                query.operators.append(run[at:end])
                start = end
    query.arms = [arm for arm in (*query.arms, run[start:]) if arm]
    for arm in query.arms:
        if is_query(arm[0]):
            query.bracketed.append(_child(query, arm[0]))
        elif arm[0].word in ("SELECT", "FROM"):
            query.selects.append(_select(query, arm))
        else:
            query.embedded += [_child(query, bracket) for bracket in _query_brackets(arm)]
    return query


def _child(parent: Query, bracket: Piece) -> Query:
    return _filled(Query(parent.sql, bracket.inner, parent, parent.outer))


def _query_brackets(run: Run) -> Iterator[Piece]:
    for piece in run:
        yield from [piece] if is_query(piece) else _query_brackets(piece.inner)


def _past_ctes(query: Query) -> Run:
    run = query.run
    if words_of(run[:1]) != ["WITH"]:
        return run
    query.is_recursive = words_of(run[1:2]) == ["RECURSIVE"]
    run = run[2:] if query.is_recursive else run[1:]
    while body := next((piece for piece in after(run, "AS") if piece.word == "("), None):
        end = run.index(body) + 1
        query.ctes.append(Cte(run[0].name, run[:end], _child(query, body)))
        if words_of(run[end : end + 1]) != [","]:
            return run[end:]
        run = run[end + 1 :]
        if words_of(run[:1]) == ["SELECT"]:  # some warehouses forgive a last comma
            break
    return run


def _select(query: Query, run: Run) -> Select:
    select = Select(query, run)
    current: list[Piece] = []
    for at, piece in enumerate(run):
        if piece.word in _CLAUSES and piece.word not in select.clauses and _opens_clause(run, at):
            select.keywords[piece.word] = piece
            select.clauses[piece.word] = current = []
        else:
            current.append(piece)
    for bracket in _query_brackets(run):
        select.subqueries[bracket] = _filled(Query(query.sql, bracket.inner, query, (select, bracket)))
    return select


def _opens_clause(run: Run, at: int) -> bool:
    """Not the `from` of `is distinct from`, nor a column that is named `window` or `offset`."""
    if run[at].word == "WINDOW":
        return words_of(run[at + 2 : at + 3]) == ["AS"]
    if run[at].word == "OFFSET":
        return any(piece.literal == "number" for piece in run[at + 1 : at + 2])
    return words_of(run[max(at - 2, 0) : at]) not in (["IS", "DISTINCT"], ["NOT", "DISTINCT"])


def _sources(listed: Run) -> list[Source]:
    found: list[Source] = []
    joining: Run = ()
    start = 0
    for at in [*(at for at, piece in enumerate(listed) if piece.word in ("JOIN", ",")), len(listed)]:
        is_join, end = words_of(listed[at : at + 1]) == ["JOIN"], at
        while is_join and end > start and listed[end - 1].word in _JOIN_WORDS:
            end -= 1
        if start < end:
            found.append(Source(joining, listed[start:end], listed[: start - len(joining)], found))
        joining, start = listed[end : at + 1] if is_join else (), at + 1
    return found


def _joins(sources: list[Source]) -> Iterator[Source]:
    for source in sources:
        if source.joining:
            yield source
        if source.run[0].word == "(" and not is_query(source.run[0]):
            yield from _joins(_sources(source.run[0].inner))
