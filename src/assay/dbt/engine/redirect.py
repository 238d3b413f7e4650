"""Points a query at the given tables, and refuses one that could read or change anything else.

The parse only finds the names. The text around them stays as the user wrote it, on the same lines.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from sqlglot import exp

from assay.sql.dialect import Syntax
from assay.sql.problems import Code, MissingTable, QueryProblem, UnsupportedSql
from assay.sql.reads import indirect_reads, table_statement
from assay.sql.rewrites.edits import edited
from assay.sql.syntax.nodes import MARK
from assay.sql.syntax.parsing import Parsed, parse
from assay.sql.tables import REAL_TABLE, TableName

_CHANGES = (exp.DML, exp.DDL, exp.Into, exp.Command, exp.Drop)


@dataclass(frozen=True)
class Redirected:
    sql: str
    reads: frozenset[str]  # the stand-ins that it names


def redirect(sql: str, stand_ins: Mapping[TableName, str], syntax: Syntax) -> Redirected:
    parsed = parse(sql, syntax)
    tree = _only_a_read(parsed)
    edits: dict[tuple[int, int], str] = {}
    reads: set[str] = set()

    def written(name: exp.Expr) -> str:
        return name.sql(syntax.sqlglot_name).replace(MARK, "")

    for table in tree.find_all(exp.Table):
        if isinstance(table.this, exp.Func) or parsed.cte_of(table):
            continue
        parts = table.parts
        start, end = _span(parts)
        if sql.endswith(REAL_TABLE, 0, start):
            continue
        stand_in = _find(stand_ins, [part.name for part in parts])
        if stand_in is None or start == end:
            raise MissingTable(parts[-1].name, start)
        reads.add(stand_in)
        edits[start, end] = stand_in if table.alias else f"{stand_in} as {written(parts[-1])}"
    for column in tree.find_all(exp.Column):
        qualifiers = column.parts[:-1]
        if len(qualifiers) > 1 and _find(stand_ins, [part.name for part in qualifiers]) in reads:
            edits[_span(qualifiers)] = written(qualifiers[-1])
    keeping_lines = ((*span, text + "\n" * sql.count("\n", *span)) for span, text in edits.items())
    return Redirected(edited(sql, keeping_lines), frozenset(reads))


def _only_a_read(parsed: Parsed) -> exp.Expr:
    tree, problem = parsed.tree, parsed.problem
    if problem and problem.code is Code.SEMICOLON:
        raise problem.copy()
    if tree.find(*_CHANGES) if tree else problem and problem.code is Code.NOT_ONE_QUERY:
        raise QueryProblem("This SQL is not a single SELECT, so it was not sent to the warehouse.", 0)
    offset = table_statement(parsed) if tree else problem.offset if problem else None
    if tree is None or offset is not None:
        raise UnsupportedSql("assay cannot tell which tables this SQL reads, so it was not sent.", offset)
    for read in indirect_reads(parsed):
        raise MissingTable(read.written, read.offset)
    return tree


def offset_of_line(sql: str, line: int) -> int:
    """Of its first character that is not a space."""
    start = sum(len(each) + 1 for each in sql.split("\n")[: line - 1])
    return max(0, min(len(sql) - len(sql[start:].lstrip()), len(sql.rstrip()) - 1))


def _span(parts: list[exp.Expr] | list[exp.Identifier]) -> tuple[int, int]:
    placed = [part.meta for part in parts if "start" in part.meta]
    return (min(m["start"] for m in placed), max(m["end"] for m in placed) + 1) if placed else (0, 0)


def _find(stand_ins: Mapping[TableName, str], written: list[str]) -> str | None:
    found = [name for name in stand_ins if name.answers_to(written)]
    exact = [name for name in found if list(name.parts) == written] or found
    return stand_ins[exact[0]] if len(exact) == 1 else None
