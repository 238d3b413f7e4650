"""The space of a rendered model: each parent's columns, typed, with its rules."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from assay.core.errors import AssayError
from assay.engine.base import LIKELIEST, Engine, RowsTable
from assay.execution.context import RunContext
from assay.execution.given import seed_rows
from assay.files.cells import cell_from_python
from assay.project.model import Node
from assay.render.names import table_name
from assay.schema.fields import documented, with_documented_fields
from assay.schema.guess import from_values
from assay.sql.query import Resolved
from assay.sql.rewrites.clock import clock_edits
from assay.sql.shapes import Input, InputColumn
from assay.sql.tables import Schema, TableName
from assay.sql.types import Column, Kind
from assay.synthesis.space.evidence import Evidence
from assay.synthesis.space.example import Row
from assay.synthesis.space.produced import rules_in_sql, seed_values
from assay.synthesis.space.relatives import relatives_in
from assay.synthesis.space.rules import Rule, Ruling, rules_of, stated_values
from assay.synthesis.space.settling import Fields, Settling
from assay.synthesis.space.space import Space
from assay.synthesis.space.tables import Field, Table
from assay.synthesis.space.values import fitted

_MOST_USUAL = 20
_CHECKED = TableName(None, None, "checked")


class ModelInputs:
    """`nodes` and `schemas` are by the name that each table is to have in the space."""

    def __init__(
        self, sql: str, nodes: Mapping[str, Node], schemas: Mapping[str, Schema], context: RunContext
    ) -> None:
        self._nodes, self._context, self._dialect = nodes, context, context.engine.dialect
        self._relatives = relatives_in(context)
        names = {name: table_name(context.project, node) for name, node in nodes.items()}
        # Not a shared one, since an open table may gain columns.
        self._query = Resolved(sql, self._dialect, tuple((names[name], schemas[name]) for name in nodes))
        self._inputs = {name: self._query.inputs[names[name]] for name in nodes}
        self._owners = {column: name for name, table in self._inputs.items() for column in table.columns}
        self._rules = {name: list(rules_of(n, self._relatives.tests_of(n))) for name, n in nodes.items()}

    def space(
        self,
        problem_with: Callable[[Space], AssayError | None],
        listed: Collection[str],
        queried: Collection[str],
    ) -> Space:
        """The template asks for the columns of the `listed` tables, and the rows of `queried` ones."""
        settling = Settling(Evidence(self._query), self._dialect, self._elsewhere)
        read = set(self._read())
        fields: Fields = {c: self._documented(c, settling.field(c, c in read)) for c in self._owners}
        fields = settling.mended(fields, lambda each: problem_with(Space(self._tables(each).values())))
        tables = self._tables(fields)
        by_id = {self._nodes[name].unique_id: table for name, table in tables.items()}
        with_rules = (
            self._ruled(table, by_id, name in listed, name in queried) for name, table in tables.items()
        )
        return Space(with_rules, Checks(self._context.engine).passes)

    def _read(self) -> Iterator[InputColumn]:
        shape = self._query.shape
        starred = {table for rest in shape.open_to for table in rest.tables}
        shown = {origin[:2] for origin in shape.made_from | shape.filtered_by}
        for table in self._inputs.values():
            is_whole = table in starred or (table.name, "*") in shown or shape.is_opaque
            for each in table.columns:
                if is_whole or each.is_read or (table.name, each.name.lower()) in shown:
                    yield each

    def _elsewhere(self, column: InputColumn) -> Kind | None:
        if (name := self._owners.get(column)) is None:
            return None
        if values := stated_values(self._rules[name], column.name):
            return from_values([cell_from_python(value) for value in values], self._dialect).kind
        return self._relatives.kind_of(self._nodes[name], column.name)

    def _documented(self, column: InputColumn, field: Field) -> Field:
        if column.type:
            return field
        listed = documented(self._nodes[self._owners[column]], self._dialect).get(column.name.lower())
        return replace(field, type=with_documented_fields(field.type, listed, (), self._dialect))

    def _tables(self, fields: Fields) -> dict[str, Table]:
        return {name: Table(name, self._fields(table, fields)) for name, table in self._inputs.items()}

    def _fields(self, table: Input, fields: Fields) -> tuple[Field, ...]:
        """A row needs a column to be written in."""
        own = [fields[column] for column in table.columns]
        if not own and table.is_open:
            own = [Field(self._dialect.fold("id"), self._dialect.type_of(Kind.INTEGER), is_guess=True)]
        if own and not any(field.is_read for field in own):
            own[0] = replace(own[0], is_read=True)
        return tuple(own)

    def _ruled(self, table: Table, tables: Mapping[str, Table], is_listed: bool, is_queried: bool) -> Table:
        if is_listed:
            table = replace(table, named=tuple(field.name for field in table.read if field.is_guess))
        return ruled(table, self._nodes[table.name], self._context, tables, is_queried)


def ruled(
    table: Table,
    node: Node,
    context: RunContext,
    tables: Mapping[str, Table],
    is_queried: bool,
    more: Iterable[Rule] = (),
) -> Table:
    """With what the node's tests, rows or SQL say. `tables` are all the inputs, by unique id."""
    relatives = relatives_in(context)
    rules = [*rules_of(node, relatives.tests_of(node)), *more]
    if node.resource_type == "seed":
        rows = seed_values(seed_rows(context.project, node), table)
        fields = (replace(field, usual=_usual(field, rows)) for field in table.fields)
        table = replace(table, fields=tuple(fields), fixed=rows if is_queried else None)
    elif evidence := relatives.evidence(node):
        # An incremental table keeps the rows of earlier runs, whose SQL and groups were others.
        rules = [
            *rules,
            *(rules_in_sql(evidence.query, table) if node.materialized != "incremental" else ()),
        ]
    ruling = Ruling(table, context.engine.dialect, Checks(context.engine).binds)
    for rule in rules:
        ruling.apply(rule, tables)
    return ruling.table


class Checks:
    """Only the engine can say whether a row passes a condition in SQL."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine.under(LIKELIEST)
        self._known: dict[tuple[str, str], bool] = {}

    def binds(self, table: Table, condition: str) -> bool:
        try:
            sql = self._sql([condition])
            self._engine.describe(sql, [self._table(table, {})])
            return not any(clock_edits(Resolved(sql, self._engine.dialect).parsed, lambda *_: ""))
        except AssayError:
            return False

    def passes(self, table: Table, row: Row) -> bool:
        if (key := (table.name, repr(row))) not in self._known:
            try:
                self._known[key] = not self._engine.run(
                    self._sql(table.checks), [self._table(table, row)]
                ).rows
            except AssayError:
                self._known[key] = False
        return self._known[key]

    def _sql(self, conditions: Collection[str]) -> str:
        broken = " or ".join(f"not ({condition}\n)" for condition in conditions)
        return f"select 1 as broken from {_CHECKED.identifier} where {broken}"

    def _table(self, table: Table, row: Row) -> RowsTable:
        values = tuple(fitted(row.get(field.name), field.type) for field in table.read)
        return RowsTable(_CHECKED, tuple(Column(field.name, field.type) for field in table.read), [values])


def _usual(field: Field, rows: tuple[Row, ...]) -> tuple[object, ...]:
    values = {repr(row[field.name]): row[field.name] for row in rows if field.name in row}
    return tuple(values.values())[:_MOST_USUAL]
