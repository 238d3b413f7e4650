"""A model's resolved query, with the way back to its file and to the nodes that it reads."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping

from sqlglot import exp

from assay.core.errors import AssayError
from assay.core.names import name_key
from assay.render.interface import Rendered
from assay.sql.dialect import Syntax
from assay.sql.problems import Code, QueryProblem
from assay.sql.query import resolve, written_name
from assay.sql.syntax.calls import kind_of
from assay.sql.syntax.nodes import MARK
from assay.sql.syntax.parsing import Parsed
from assay.sql.tables import Schema, TableName


class ModelQuery:
    """`tables` has the name of each node that the model reads, and its own."""

    def __init__(self, rendered: Rendered, syntax: Syntax, tables: Mapping[str, TableName]) -> None:
        self.rendered, self.syntax = rendered, syntax
        self.nodes = {name: key for key, name in reversed(list(tables.items()))}
        # No columns are given, so that the facts of a model do not depend on those of its parents.
        self.resolved = resolve(rendered.sql, syntax, tuple((name, Schema()) for name in tables.values()))
        self.cte_of = self.resolved.parsed.cte_of
        if (root := self.resolved.parsed.tree) is None:
            problem = self.resolved.problems[0]
            raise AssayError(_reason(problem, self.resolved.parsed), rendered.position(problem.offset))
        self.root = root
        self._starts = [span.start for span in rendered.spans]

    def is_a(self, node: exp.Expr, *kinds: type[exp.Expr]) -> bool:
        """By what it does, whatever the warehouse calls it."""
        return issubclass(kind_of(node, self.syntax), kinds)

    def line_at(self, offset: int | None) -> int:
        return self.rendered.position(offset).line or 1

    def line(self, node: exp.Expr) -> int:
        return self.line_at(start_of(node))

    def keyword_line(self, clause: exp.Expr) -> int:
        return self.line_at(self.resolved.parsed.keyword_offset(clause))

    def in_file(self, offset: int | None) -> int | None:
        """Where the file has that character, unless Jinja wrote it."""
        if offset is None or not (after := bisect_right(self._starts, offset)):
            return None
        span = self.rendered.spans[after - 1]
        return None if span.source_offset is None else span.source_offset + offset - span.start

    def node_of(self, table: exp.Table) -> str | None:
        """The unique id of the node that has the table's name, if need be in another schema."""
        if name := self.resolved.input_of(table):
            return self.nodes[name]
        parts = [part.lower() for part in written_name(table).parts]
        endings = (".".join(parts[-1:]), ".".join(parts[-2:]))
        return next((k for name, k in self.nodes.items() if name_key(name.identifier) in endings), None)


def start_of(node: exp.Expr) -> int | None:
    starts: list[int] = [start for each in node.walk() if (start := each.meta_get("start")) is not None]
    return min(starts, default=None)


def _reason(problem: QueryProblem, parsed: Parsed) -> str:
    if problem.code is Code.UNCLOSED:
        return "A quote or comment is not closed."
    if problem.code is Code.NOT_ONE_QUERY and not parsed.tokens:
        return "It has no query. Write one, or delete the file."
    if problem.code is Code.NOT_ONE_QUERY:
        return "It is not a single query."
    if problem.code is Code.UNREADABLE and (near := problem.name.removesuffix(MARK)):
        return f"Near '{near}' is a syntax error, or syntax that assay cannot read."
    return "It has syntax that assay cannot read."
