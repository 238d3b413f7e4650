"""The resolved query: what every feature asks, when it needs to understand SQL."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from sqlglot import exp

from assay.sql.dialect import Syntax
from assay.sql.lookup import Reference, Source
from assay.sql.outline.clauses import Query
from assay.sql.problems import QueryProblem
from assay.sql.resolver import Resolver
from assay.sql.sensitivity import Sensitivity, sensitivity_of
from assay.sql.shapes import Input, Output, Shape
from assay.sql.syntax.nodes import MARK, is_named, offset_of, sources_of
from assay.sql.syntax.parsing import parse
from assay.sql.tables import Schema, TableName
from assay.sql.types import SqlType
from assay.sql.unused import Unused, unused_in
from assay.sql.usage import note_uses


class Resolved:
    """A query, read against its inputs. `steps` are the queries of tables that are made before it.

    A model's tests mostly share one answer, so callers must not change it.
    """

    def __init__(
        self,
        sql: str,
        syntax: Syntax,
        schemas: tuple[tuple[TableName, Schema], ...] = (),
        steps: tuple[tuple[TableName, str], ...] = (),
    ) -> None:
        self._inputs = {name: Input(schema, name) for name, schema in schemas}
        shapes = {name: table.shape for name, table in self._inputs.items()}
        self._resolvers = []
        for name, step in steps:
            self._resolvers.append(Resolver(parse(step, syntax), dict(shapes)))
            shapes[name] = self._resolvers[-1].resolve()
        self.syntax, self.parsed = syntax, parse(sql, syntax)
        self._resolver = Resolver(self.parsed, shapes)

    @cached_property
    def shape(self) -> Shape:
        return self._resolver.resolve()

    @property
    def _own(self) -> Resolver:
        """Names are resolved only once something is asked about them."""
        _ = self.shape
        return self._resolver

    @cached_property
    def inputs(self) -> Mapping[TableName, Input]:
        """Each with the columns that are read of it, and what their use says of their types."""
        for resolver in (*self._resolvers, self._own):
            note_uses(resolver)
        return self._inputs

    @cached_property
    def sensitivity(self) -> Sensitivity:
        return sensitivity_of([*self._resolvers, self._own])

    @property
    def outline(self) -> Query:
        return self.parsed.outline

    @property
    def problems(self) -> list[QueryProblem]:
        """Why it cannot be read, and each name that nothing in its scope has, in order."""
        found = [*filter(None, [self.parsed.problem]), *self._own.lookup.problems.values()]
        return sorted(found, key=lambda problem: problem.offset or 0)

    @cached_property
    def open_rows(self) -> list[TableName | None]:
        """The open tables of which a whole row is used as one value."""
        meant = (output for each in (*self._resolvers, self._own) for _, output in each.meanings.values())
        return [
            table.name for each in meant if each.row for rest in each.row.open_to for table in rest.tables
        ]

    def meaning(self, node: exp.Expr) -> Output | None:
        """What a column, or a subquery that is used as a value, refers to."""
        return self._own.meanings.get(id(node), (node, None))[1]

    def cast_type(self, node: exp.Expr) -> SqlType | None:
        """None if it is no cast, or one to a type that is not known."""
        return self._resolver.expressions.cast_type(node)

    def shape_of(self, node: exp.Expr) -> Shape | None:
        """The columns of a query, a CTE or an item of FROM."""
        return self._own.shapes.get(id(node))

    def reference(self, name: exp.Expr) -> Reference | None:
        """The item of FROM or of the select list that a path means, by the path's first name."""
        return self._own.lookup.references.get(id(name))

    def sources_in(self, select: exp.Expr) -> Sequence[Source]:
        """The items of its FROM, with those of joins in brackets."""
        return self._own.sources.get(id(select), ())

    def makers_in(self, select: exp.Expr) -> Sequence[exp.Expr | Source]:
        """For each item of its shape, the expression, or the source from which a star takes it."""
        return self._own.makers.get(id(select), ())

    def source_of(self, column: exp.Column) -> str:
        """The name, in lower case, of the item of FROM that a column is known to belong to."""
        if column.table or (select := column.parent_select) is None:
            return column.table.lower()
        joins = select.args.get("joins") or ()
        merged = {each.name.lower() for join in joins for each in join.args.get("using") or ()}
        if column.name.lower() in merged or any(join.method for join in joins):
            return ""
        having = [each for each in sources_of(select) if (s := self.shape_of(each)) and s.has(column.name)]
        return having[0].alias_or_name.lower() if len(having) == 1 else ""

    @cached_property
    def unused(self) -> Unused:
        return unused_in(self.parsed)

    def stored_tables(self) -> Iterator[exp.Table]:
        """The names in FROM that mean a table of the warehouse: no CTE, function or array."""
        for table in self.parsed.tree.find_all(exp.Table) if self.parsed.tree else ():
            if is_named(table) and not self.parsed.cte_of(table) and not self.is_array_path(table):
                yield table

    def is_array_path(self, table: exp.Table) -> bool:
        return self.syntax.has_array_paths and not self.input_of(table) and id(table) in self._own.array_paths

    def input_of(self, table: exp.Table) -> TableName | None:
        """Which of the given tables a stored table is."""
        return self._resolver.input_of(table)


resolve = lru_cache(maxsize=64)(Resolved)


def written_name(table: exp.Table) -> TableName:
    *_, database, schema, identifier = None, None, *(part.name.removesuffix(MARK) for part in table.parts)
    return TableName(database, schema, identifier or "")


def place_of(table: exp.Table) -> tuple[int, int] | None:
    """Where a table's name starts and ends."""
    start, last = offset_of(table.parts[0]), table.parts[-1].meta_get("end")
    return None if start is None or last is None else (start, last + 1)
