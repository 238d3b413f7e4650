"""Turns fixtures into typed tables that have every column a query reads."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from assay.engine.base import QueryTable, RowsTable, Table
from assay.engine.values import Row
from assay.execution.columns import convert_rows, match_columns
from assay.execution.convert import Converter
from assay.execution.given import Rows
from assay.files.cells import Cell
from assay.project.model import Node
from assay.schema.fields import documented, with_documented_fields
from assay.schema.guess import choose_type
from assay.schema.infer import placeholder
from assay.schema.origins import UntypedOrigin
from assay.sql.dialect import Dialect
from assay.sql.shapes import Input, InputColumn
from assay.sql.tables import Schema, TableName
from assay.sql.types import Column, Kind, SqlType

if TYPE_CHECKING:
    from assay.sql.query import Resolved

BEFORE_FIXTURE = "with _assay_fixture as ("  # it comes first, so that an error's offset needs a fixed shift


@dataclass(frozen=True)
class Mocked:
    node: Node
    schema: Schema
    rows: Rows  # for a fixture in SQL, only the names of its columns
    sql: str | None = None
    untyped_origins: Callable[[str], Sequence[UntypedOrigin]] = lambda _column: ()
    built: Mapping[str, SqlType] = field(default_factory=dict)  # of cells such as struct(1 as a), by column
    values: Sequence[Row] | None = (
        None  # of a table that an earlier run left, in place of the cells of `rows`
    )
    samples: Sequence[Sequence[Cell]] = ()  # the rows from which types are guessed, if more than its own

    @property
    def loosely_typed(self) -> set[str]:
        """Its SQL gives these a decimal or a timestamp, unless a source has a float or a time zone."""
        guessed = ((c.name, c.type) for c in self.schema.columns if c.is_guess and c.type)
        loose = (Kind.DECIMAL, Kind.TIMESTAMP)
        return {name for name, t in guessed if t.kind in loose and "(" not in t.name}  # a size is a cast's


@dataclass(frozen=True)
class TypedMock:
    """A mock as one query sees it. Its cells are still as written, so it can be made with other types."""

    name: TableName
    mock: Mocked
    read: Input  # every column, with what the query does with it
    given: Sequence[InputColumn]  # the one for each column of the fixture
    types: Mapping[InputColumn, SqlType]
    query: Resolved | None = None  # the one that reads it, unless every type of every mock is known

    @property
    def guessed(self) -> list[InputColumn]:
        """The columns that are read and whose type came from their values."""
        return [column for column in self.given if self.mock.rows.rows and column.is_read and not column.type]

    @property
    def is_zoned(self) -> bool:
        return any(self.types[column].holds(Kind.TIMESTAMPTZ) for column in self.given)

    def table(self, dialect: Dialect, converter: Converter | None) -> Table:
        """With no converter, it has no rows."""
        if self.mock.sql is not None:
            return self._from_sql(dialect)
        given, every = self.given, self.read.columns
        values = convert_rows(self.mock.rows, [self.types[c] for c in given], converter) if converter else []
        if converter and self.mock.values is not None:
            values = list(self.mock.values)
        places = [given.index(column) if column in given else None for column in every] or [None]
        if places != list(range(len(given))):
            values = [tuple(None if place is None else row[place] for place in places) for row in values]
        columns = tuple(Column(column.name, self.types[column]) for column in every)
        return RowsTable(self.name, columns or placeholder(dialect), values)

    def _from_sql(self, dialect: Dialect) -> Table:
        own = dict(zip(self.given, map(dialect.quote, self.mock.rows.columns), strict=True))
        listed = ", ".join(
            f"{own.get(column) or _null(self.types[column])} as {dialect.quote(column.name)}"
            for column in self.read.columns
        )
        return QueryTable(
            self.name, f"{BEFORE_FIXTURE}{self.mock.sql}\n) select {listed} from _assay_fixture"
        )


def type_mocks(
    mocks: Mapping[TableName, Mocked],
    steps: Mapping[TableName, str],
    sql: str,
    dialect: Dialect,
    *,
    pool_namesakes: bool = False,
) -> dict[TableName, TypedMock]:
    """`steps` are the queries of parents that run before `sql`."""

    def match(inputs: Mapping[TableName, Input]) -> dict[TableName, list[InputColumn]]:
        return {name: match_columns(m.rows, inputs[name], m.node, dialect) for name, m in mocks.items()}

    inputs: Mapping[TableName, Input] = {name: Input(mock.schema, name) for name, mock in mocks.items()}
    given, query = match(inputs), None
    if any(m.loosely_typed for m in mocks.values()) or not all(t.schema.is_settled for t in inputs.values()):
        from assay.sql.query import resolve  # it imports sqlglot, which is slow

        schemas = tuple((name, table.schema) for name, table in inputs.items())
        query = resolve(sql, dialect, schemas, tuple(steps.items()))
        inputs = query.inputs
        given = match(inputs)
    cells: dict[InputColumn, Sequence[Cell]] = {}
    for name, mock in mocks.items():
        cells |= zip(
            given[name], zip(*(mock.samples or [row for _, row in mock.rows.rows]), strict=True), strict=False
        )
    if pool_namesakes:
        cells = _pooled_by_name(cells)
    types = {
        column: column.type or choose_type(column, lambda each: cells.get(each, ()), dialect)
        for table in inputs.values()
        for column in table.columns
    }
    for name, mock in mocks.items():
        for key, column in zip(mock.rows.columns, given[name], strict=False):
            if key in mock.built and not column.type:
                types[column] = mock.built[key]
        listed = documented(mock.node, dialect)
        for column in (column for column in inputs[name].columns if listed and not column.type):
            own = listed.get(column.name.lower())
            types[column] = with_documented_fields(types[column], own, cells.get(column, ()), dialect)
    return {
        name: TypedMock(name, mock, inputs[name], given[name], types, query) for name, mock in mocks.items()
    }


def _null(type_: SqlType) -> str:
    return "null" if type_.kind is Kind.UNKNOWN else f"cast(null as {type_.name})"


def _pooled_by_name(cells: Mapping[InputColumn, Sequence[Cell]]) -> dict[InputColumn, Sequence[Cell]]:
    """A macro may cast one table's column to the type of its namesake, which must then round nothing."""
    by_name: dict[str, list[Cell]] = {}
    for column, own in cells.items():
        by_name.setdefault(column.name.lower(), []).extend(own)
    return {column: by_name[column.name.lower()] for column in cells}
