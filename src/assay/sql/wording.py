"""What a query says, apart from its layout, its comments and the letter case that means nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from sqlglot import exp

from assay.sql.dialect import Syntax
from assay.sql.problems import QueryProblem
from assay.sql.query import Resolved, place_of
from assay.sql.tables import Schema, TableName

_WORDS = re.compile(r"[A-Za-z_][\w\s]*", re.ASCII)
_NAMES_AS_VALUES = re.compile(r"json|struct|unpivot|\bstack\b|\bcolumns\b|\balias\s*\(", re.IGNORECASE)


def wording_of(sql: str, syntax: Syntax, labels: Mapping[TableName, str]) -> tuple[str, ...]:
    """Two queries with the same wording give the same. Each input is called by its label."""
    query = Resolved(sql, syntax, tuple((table, Schema()) for table in labels))
    try:
        return tuple(_words(query, labels)) if query.parsed.tree else (sql.strip(),)
    except QueryProblem:
        return (sql.strip(),)


def _words(query: Resolved, labels: Mapping[TableName, str]) -> Iterator[str]:
    parsed = query.parsed
    assert parsed.tree is not None
    inputs = {
        place[0]: (place[1], labels[name])
        for table in query.stored_tables()
        if (name := query.input_of(table)) and (place := place_of(table))
    }
    tables = {node.name.lower() for node in parsed.tree.find_all(exp.Table, exp.TableAlias)}
    # Where the warehouse keeps a name's case, it can become a key in a document, or a value.
    shows_names = query.syntax.fold("aA") == "aA" and _NAMES_AS_VALUES.search(parsed.sql)
    names = {each.name for each in parsed.tree.find_all(exp.Identifier)} if shows_names else set()
    resumes, before = 0, ["", "", ""]
    for token in parsed.tokens:
        text = parsed.sql[token.start : token.end + 1]
        if token.start in inputs:
            resumes, label = inputs[token.start]
            yield f"\0{label}"
        elif token.start >= resumes:
            # The keys of a document keep their case, as in `payload:Id` or `payload.Id`.
            is_column = before[1] in tables and before[0] not in (".", ":")
            is_key = before[2] == ":" or (before[2] == "." and not is_column)
            is_plain = _WORDS.fullmatch(text) and not is_key and text not in names
            yield " ".join(text.lower().split()) if is_plain else text
        before = [*before[1:], token.text.lower()]
