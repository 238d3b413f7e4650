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
    | {"CLUSTER BY", "DISTRIBUTE BY", "SORT BY"}
)
_JOIN_WORDS = frozenset(
    {"NATURAL", "ASOF", "POSITIONAL", "LEFT", "RIGHT", "FULL", "INNER", "OUTER", "CROSS", "SEMI", "ANTI"}
)


@dataclass(eq=False)
class Source:
    joining: Run  # such as `left outer join`; empty for the first source and after a comma
    run: Run  # the table with its alias and condition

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
        return listed[
            : 3 if words_of(listed[:2]) == ["DISTINCT", "ON"] else words_of(listed[:1]) == ["DISTINCT"]
        ]

    @cached_property
    def items(self) -> list[Run]:
        return split(self.clauses.get("SELECT", ())[len(self.distinct) :], (",",))

    @cached_property
    def sources(self) -> list[Source]:
        found: list[tuple[list[Piece], list[Piece]]] = [([], [])]
        for piece in self.clauses.get("FROM", ()):
            if piece.word in ("JOIN", ","):
                joining = [piece] if piece.word == "JOIN" else []
                while joining and found[-1][1] and found[-1][1][-1].word in _JOIN_WORDS:
                    joining.insert(0, found[-1][1].pop())
                found.append((joining, []))
            else:
                found[-1][1].append(piece)
        return [Source(joining, run) for joining, run in found if run]

    @property
    def body(self) -> Run:
        """Without the order and limit, which after a union's last arm belong to the whole."""
        return until(self.run, ("ORDER BY", "LIMIT", "FETCH"))


@dataclass(eq=False)
class Cte:
    name: str
    run: Run
    query: Query | None  # None if it is no select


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

    def text(self, run: Run) -> str:
        return self.sql[run[0].start : run[-1].end] if run else ""

    def queries(self) -> Iterator[Query]:
        yield self
        inner = [*(cte.query for cte in self.ctes), *self.bracketed]
        for query in (*inner, *(query for select in self.selects for query in select.subqueries.values())):
            yield from query.queries() if query else ()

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
            query.bracketed.append(_filled(Query(query.sql, arm[0].inner, query, query.outer)))
        elif arm[0].word in ("SELECT", "FROM"):
            query.selects.append(_select(query, arm))
    return query


def _past_ctes(query: Query) -> Run:
    run = query.run
    if words_of(run[:1]) != ["WITH"]:
        return run
    query.is_recursive = words_of(run[1:2]) == ["RECURSIVE"]
    run = run[1 + query.is_recursive :]
    while body := next((piece for piece in after(run, "AS") if piece.word == "("), None):
        end = run.index(body) + 1
        inner = _filled(Query(query.sql, body.inner, query, query.outer)) if is_query(body) else None
        query.ctes.append(Cte(run[0].name, run[:end], inner))
        has_more = words_of(run[end : end + 1]) == [","]
        run = run[end + has_more :]
        if not has_more or words_of(run[:1]) == ["SELECT"]:
            break
    return run


def _select(query: Query, run: Run) -> Select:
    select, words = Select(query, run), ["", "", *words_of(run), "", ""]
    current: list[Piece] = []
    for at, piece in enumerate(run):
        is_comparison = words[at] in ("IS", "NOT") and words[at + 1] == "DISTINCT"
        is_name = piece.word == "WINDOW" and words[at + 4] != "AS"
        if piece.word in _CLAUSES and piece.word not in select.clauses and not is_comparison and not is_name:
            select.keywords[piece.word] = piece
            select.clauses[piece.word] = current = []
        else:
            current.append(piece)
    waiting = list(run)
    for piece in waiting:  # it grows meanwhile
        if is_query(piece):
            select.subqueries[piece] = _filled(Query(query.sql, piece.inner, query, (select, piece)))
        else:
            waiting += piece.inner
    return select
