"""Points a query at CTEs in place of its tables, which lets DuckDB keep its plan.

It need not be complete. While no table exists, a name that it misses or mistakes makes the query fail.
"""

from __future__ import annotations

import re
from functools import lru_cache

import duckdb

from assay.engine.literals import quote_name
from assay.sql.tables import TableName

CTE_PREFIX = "_assay_input_"
_PART = re.compile(rb'"((?:[^"]|"")+)"|([\w$\x80-\xff]+)')
_PATH = re.compile(rb"(?:%b)(?:\.(?:%b))*" % (_PART.pattern, _PART.pattern))
_AS = re.compile(rb"as\b", re.IGNORECASE)
# These could tell that no table exists, and not fail.
_READS_THE_CATALOG = re.compile(r"information_schema|\b(duckdb_|pragma_|pg_|sqlite_|show\b)", re.IGNORECASE)


@lru_cache(maxsize=64)
def reading_ctes(sql: str, tables: tuple[TableName, ...]) -> tuple[str, dict[int, str]] | None:
    """The query, and a name for the CTE of each table that it reads, by the table's place."""
    if _READS_THE_CATALOG.search(sql) or CTE_PREFIX in sql:
        return None
    places = {tuple(part.encode().lower() for part in name.parts): at for at, name in enumerate(tables)}
    text, pieces, names = sql.encode(), [], {}
    tokens = [token for token in duckdb.tokenize(sql) if token[1] != duckdb.token_type.comment]
    copied = seen = 0
    for start, _ in tokens:
        if start < seen or not (path := _PATH.match(text, start)):
            continue
        seen = path.end()
        parts = tuple(
            (quoted.replace(b'""', b'"') or bare).lower() for quoted, bare in _PART.findall(path[0])
        )
        if (place := places.get(parts)) is None:
            continue
        own_name = quote_name(tables[place].identifier)
        if len(parts) == 1:
            names[place] = own_name
            continue
        names[place] = f"{CTE_PREFIX}{place}"
        after, kind = next((token for token in tokens if token[0] >= seen), (len(text), None))
        has_alias = kind == duckdb.token_type.identifier or _AS.match(text, after)
        pieces += [text[copied:start].decode(), f" {names[place]} {'' if has_alias else f'as {own_name} '}"]
        copied = seen
    return ("".join([*pieces, text[copied:].decode()]), names) if names else None
