"""The warehouse that templates see in a dry run: seeds have their rows, and every other table none."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial

from assay.core.errors import Position
from assay.engine.base import ResultSet
from assay.execution.context import RunContext
from assay.execution.given import Mock, Rows, Scenario, Unmocked, seed_rows
from assay.execution.inputs import Inputs
from assay.execution.introspection import MockWarehouse
from assay.project.model import Node
from assay.render.interface import Overrides, Rendered
from assay.render.names import table_name
from assay.schema.listing import Listing
from assay.sql.tables import Schema, TableName
from assay.sql.types import Column
from assay.warehouses.configs import STORED

_ADDS_COLUMN = re.compile(
    r"(?is)\balter\s+table\b.*\b(add|rename)\s+(?!(constraint|primary|foreign|unique|check|to|row|search)\b)"
    r"|add_\w*column"
)
_AS_SELECTED = STORED | {"view", "ephemeral", "external", "streaming_table"}


class DryRunInputs:
    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._answers: dict[str, ResultSet] = {}  # by query, since every model sees the same rows
        self._seed_rows = cache(partial(seed_rows, context.project))
        self._names_read = cache(lambda node: context.schemas.names_read(node))

    def listing(self, *, with_other_reads: bool) -> Listing:
        dialect = self._context.engine.dialect
        return Listing(dialect, self._read_elsewhere) if with_other_reads else Listing(dialect)

    def schemas(
        self, model: Node, is_incremental: bool, reads: Iterable[str] = ()
    ) -> dict[TableName, Schema]:
        project = self._context.project
        nodes = [project.nodes[key] for key in (*model.parents, *reads)] + [model] * is_incremental
        return {table_name(project, node): self._seen_by(model)(node) for node in nodes}

    def _seen_by(self, reader: Node) -> Callable[[Node], Schema]:
        return self.built if reader.resource_type == "test" else self._context.schemas.of

    def _warehouse(
        self, reader: Node, queries: list[str], listing: Listing
    ) -> Callable[[Inputs], _SeedsOnly]:
        return lambda inputs: _SeedsOnly(inputs, self._answers, queries, listing, self._seen_by(reader))

    def built(self, node: Node) -> Schema:
        """A post-hook or a materialization of the project's own may add columns to those of the SQL."""
        schema = self._context.schemas.of(node)
        is_altered = any(_ADDS_COLUMN.search(str(hook)) for hook in node.config.get("post-hook") or ())
        if is_altered or (node.resource_type == "model" and node.materialized not in _AS_SELECTED):
            return Schema(schema.columns)
        return schema

    def render(self, model: Node, is_incremental: bool, queries: list[str], listing: Listing) -> Rendered:
        """Adds to `queries` each one that the template runs, even if it then fails."""
        warehouse = self._warehouse(model, queries, listing)
        inputs = Inputs(self._scenario(model, is_incremental), self._context, warehouse)
        listing.assumed.clear()  # what an ephemeral parent assumes is its own affair
        return listing.settle(lambda: inputs.render(model), self.schemas(model, is_incremental))

    def answer(self, model: Node, sql: str) -> ResultSet:
        listing = self.listing(with_other_reads=False)
        warehouse = self._warehouse(model, [], listing)
        return warehouse(Inputs(self._scenario(model, False), self._context, warehouse)).query(sql)

    def _read_elsewhere(self, table: TableName) -> list[str]:
        node = self._context.facts.node_at(table)
        return self._names_read(node) if node and node.resource_type == "source" else []

    def _scenario(self, model: Node, is_incremental: bool) -> Scenario:
        nodes = [self._context.project.nodes[key] for key in model.parents] + [model] * is_incremental
        nothing = Rows(Position(model.path), {}, ())
        given = (Mock(n, self._seed_rows(n) if n.resource_type == "seed" else nothing) for n in nodes)
        overrides = Overrides({"is_incremental": is_incremental})
        return Scenario(model, tuple(given), overrides, unmocked=Unmocked.EMPTY)


@dataclass
class _SeedsOnly(MockWarehouse):
    answers: dict[str, ResultSet]
    queries: list[str]
    listing: Listing
    schema_of: Callable[[Node], Schema]

    def assumes(self, table: TableName) -> bool:
        return self.inputs.context.facts.may_exist(table)

    def columns(self, table: TableName) -> Sequence[Column]:
        context = self.inputs.context
        node = context.facts.node_at(table)
        if node is None:
            return self.listing.columns(table, Schema())
        return self.listing.columns(table_name(context.project, node), self.schema_of(node))

    def query(self, sql: str) -> ResultSet:
        self.queries.append(sql)
        if sql not in self.answers:
            self.answers[sql] = super().query(self.listing.without_guessed_types(sql))
        return self.answers[sql]
