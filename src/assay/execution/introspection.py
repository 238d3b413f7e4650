"""Answers a template's questions to the warehouse, from the tables that stand in for it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from assay.core.errors import AssayError, Unsupported
from assay.engine.base import ResultSet
from assay.execution.doubts.doubt import Question
from assay.execution.doubts.settle import sure_rows
from assay.execution.inputs import Inputs
from assay.render.interface import Rendered
from assay.schema.infer import placeholder
from assay.sql.problems import MissingTable
from assay.sql.tables import TableName
from assay.sql.types import Column, Kind

_ASKS_THE_CATALOG = (
    "The Jinja asks the warehouse which tables or columns exist, and that cannot be known offline. "
    "Name the tables with ref() or source(). A unit test can also override the macro that asks."
)


@dataclass
class MockWarehouse:
    inputs: Inputs

    def tables(self) -> Sequence[TableName]:
        # A parent that is not given exists too, or a macro would quietly take its default.
        return [*self.inputs.names, *self.inputs.missing]

    def columns(self, table: TableName) -> Sequence[Column]:
        inputs, dialect = self.inputs, self.inputs.context.engine.dialect
        for name, (node, _) in inputs.missing.items():
            if name.answers_to(table.parts) and (schema := inputs.schema(node)).is_settled:
                return [Column(column.name, column.type) for column in schema.columns if column.type]
        known = next((name for name in self.tables() if name.answers_to(table.parts)), table)
        columns = inputs.describe(_in_no_file(f"select * from {inputs.quoted(known)}"), pool_namesakes=True)
        if columns == placeholder(dialect):
            remedy = "Give that input a row that names its columns, or list them in YAML."
            raise AssayError(
                f"A macro asks for the columns of {known.identifier}, which are not declared. {remedy}"
            )
        text = dialect.type_of(Kind.TEXT)
        return [
            replace(column, type=text) if column.type.kind is Kind.UNKNOWN else column for column in columns
        ]

    def query(self, sql: str) -> ResultSet:
        rendered = self.inputs.prepared(_in_no_file(sql.rstrip().removesuffix(";")), is_fixture=False)
        try:
            # A template can see the order of the rows.
            return sure_rows(Question(self.inputs.job(rendered), self.inputs.context.engine, in_order=True))
        except MissingTable as error:
            if re.search(rf"(?i)information_schema\W+{re.escape(error.name)}\b", sql):
                raise Unsupported(_ASKS_THE_CATALOG) from error
            raise


def _in_no_file(sql: str) -> Rendered:
    return Rendered(sql, "", (), {})
