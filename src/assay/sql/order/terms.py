"""An expression as text, with its columns set apart so that others can take their place."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from sqlglot import exp

from assay.core.names import name_key
from assay.sql.dialect import Syntax
from assay.sql.order.parts import column_in
from assay.sql.outline.clauses import Select, is_query
from assay.sql.outline.elements import Phrase, flattened
from assay.sql.syntax.calls import is_word
from assay.sql.syntax.parsing import parse

COMPARISONS = ("=", "<>", "!=", "<", "<=", ">", ">=")
_FAILING_CALL = re.compile(
    r"cast|convert|to_(?!char|json|varchar)\w+|parse_\w+|strptime|make_\w+|\w+_from_parts|date|datetime|time"
    r"|timestamp|mod|div|ln|log\d*|sqrt|pow(er)?|jsonb?_(array|object|each)\w*|element_at|offset|ordinal"
)


@dataclass(frozen=True)
class Column:
    table: str  # in lower case, as is the name
    name: str
    sql: str
    bare: str  # its SQL without the table

    def of(self, table: str) -> Term:
        sql = f"{table}.{self.bare}" if table else self.bare
        return Term([Column(name_key(table), self.name, sql, self.bare)], is_plain=True)


@dataclass(frozen=True)
class Term:
    pieces: Sequence[str | Column]
    may_fail: bool = False
    is_plain: bool = False  # each column in it is stored, so it costs what it seems to

    @property
    def sql(self) -> str:
        return "".join(piece if isinstance(piece, str) else piece.sql for piece in self.pieces)

    @property
    def columns(self) -> list[Column]:
        return [piece for piece in self.pieces if isinstance(piece, Column)]

    def with_values(self, values: Mapping[Column, Term]) -> Term:
        pieces: list[str | Column] = []
        for piece in self.pieces:
            pieces += [piece] if isinstance(piece, str) else ["(", *values[piece].pieces, ")"]
        return Term(
            pieces,
            self.may_fail or any(value.may_fail for value in values.values()),
            self.is_plain and all(value.is_plain for value in values.values()),
        )


def may_fail(phrase: Phrase) -> bool:
    """Whether it has a cast, a division or a call that fails on some values, of anything but a constant."""
    for before, element in pairwise(phrase):
        if element.word == "::" and not before.literal and before.word != "NULL":
            return True
        if before.word in ("/", "%") and not element.literal:
            return True
        is_call = element.word == "(" and element.inner and _FAILING_CALL.fullmatch(before.name)
        if is_call and (not element.inner[0].literal or before.name in ("offset", "ordinal", "mod", "div")):
            return True
    return any(may_fail(element.inner) for element in phrase if element.inner and not is_query(element))


def term_of(phrase: Phrase, select: Select) -> Term | None:
    """None if it reads no column."""
    sql, at = select.query.sql, phrase[0].start
    places = _columns(sql, select.query.syntax)
    nested = [range(each.start, each.end) for each in flattened(phrase) if is_query(each)]
    pieces: list[str | Column] = []
    for start in (each.start for each in flattened(phrase)):
        if start in places and not any(start in span for span in nested):
            pieces += [sql[at:start], places[start]]
            at = start + len(places[start].sql)
    return (
        Term([*pieces, sql[at : phrase[-1].end]], may_fail(phrase), bool(column_in(phrase)))
        if pieces
        else None
    )


@lru_cache(maxsize=64)
def _columns(sql: str, syntax: Syntax) -> dict[int, Column]:
    """By where they start."""
    tree, found = parse(sql, syntax).tree, {}
    for node in tree.find_all(exp.Column) if tree else ():
        start, last, end = node.parts[0].meta_get("start"), *map(node.parts[-1].meta_get, ("start", "end"))
        if None not in (start, last, end) and not is_word(node, syntax):
            found[start] = Column(
                node.table.lower(), node.name.lower(), sql[start : end + 1], sql[last : end + 1]
            )
    return found
