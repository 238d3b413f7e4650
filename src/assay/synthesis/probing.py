"""Renders a model before its inputs have rows, and notes what the template asks about them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, tzinfo
from functools import partial
from typing import Any

from assay.core.errors import Position
from assay.engine.base import ResultSet
from assay.execution.context import RunContext
from assay.execution.given import Mock, Rows, Scenario, seed_rows
from assay.execution.inputs import Inputs
from assay.execution.introspection import MockWarehouse
from assay.project.model import Node
from assay.render.context import Rendering
from assay.render.interface import Overrides, Rendered
from assay.render.names import table_name
from assay.schema.listing import Listing
from assay.sql.query import resolve
from assay.sql.tables import PLACEHOLDER, KnownColumn, Schema, TableName
from assay.sql.types import Column
from assay.synthesis.space.relatives import relatives_in
from assay.synthesis.space.rules import rules_of, stated_values
from assay.templating.functions import modules

THIS = "this"
_SOME_VALUES = ("alpha", "beta")


class Probe:
    """dbt's unit tests cannot run `star` or `get_column_values`, so `overrides` states their answers."""

    def __init__(self, model: Node, context: RunContext, overrides: Overrides, now: datetime) -> None:
        self._model, self._context, project = model, context, context.project
        parents = (project.nodes[key] for key in model.parents)
        # Two inputs that are one table need only one's rows.
        by_table = {table_name(project, node): node for node in parents if node.resource_type != "function"}
        self.nodes = {node.call: node for node in by_table.values()}
        if overrides.macros.get("is_incremental") or model.materialized not in _WITHOUT_THIS:
            self.nodes[THIS] = model
        self.names = {name: table_name(project, node) for name, node in self.nodes.items()}
        self.schemas = {name: context.schemas.of(node) for name, node in self.nodes.items()}
        self.queries: list[str] = []
        self._answers: dict[str, list[Any]] = {}
        self._listing = Listing(context.engine.dialect, self._read_elsewhere)
        functions: dict[tuple[str, str], Callable[..., Any]] = {
            ("dbt_utils", "star"): self._star,
            ("dbt_utils", "get_column_values"): self._column_values,
        }
        self.rendered = self._render(replace(at_time(overrides, now), functions=functions))
        stated = {name: all_[0] for name, all_ in self._answers.items() if all(a == all_[0] for a in all_)}
        self.overrides = replace(overrides, macros={**overrides.macros, **stated})
        for name, table in self.names.items():
            more = tuple(KnownColumn(each, None) for each in self._listing.assumed.get(table, ()))
            self.schemas[name] = replace(self.schemas[name], columns=self.schemas[name].columns + more)
        if stated:
            self._listing = Listing(context.engine.dialect, self._read_elsewhere)
            self.rendered = self._render(at_time(self.overrides, now))
        self.listed = [name for name, table in self.names.items() if table in self._listing.asked]
        self.queried = [
            name for name, node in self.nodes.items() if any(node.identifier in q for q in self.queries)
        ]
        query = resolve(
            self.rendered.sql, context.engine.dialect, tuple((t, Schema()) for t in self.names.values())
        )
        read = set(map(query.input_of, query.stored_tables()))
        for name, node in list(self.nodes.items()):
            # A seed that is not given has its own rows.
            is_spare = name == THIS or (node.resource_type == "seed" and name in self.queried)
            if (
                is_spare
                and self.names[name] not in read
                and not (name == THIS and name in self.listed + self.queried)
            ):
                del self.nodes[name], self.names[name], self.schemas[name]

    def _render(self, overrides: Overrides) -> Rendered:
        project, nothing = self._context.project, Rows(Position(self._model.path), {}, ())
        given = (
            Mock(n, seed_rows(project, n) if n.resource_type == "seed" else nothing)
            for n in self.nodes.values()
        )
        warehouse = partial(_Watched, listing=self._listing, queries=self.queries)
        inputs = Inputs(Scenario(self._model, tuple(given), overrides), self._context, warehouse)

        def render() -> Rendered:
            self._answers.clear()
            return inputs.render(self._model)

        return self._listing.settle(render, {self.names[name]: each for name, each in self.schemas.items()})

    def _read_elsewhere(self, table: TableName) -> list[str]:
        """The model's own columns are likely to be those that it lists."""
        node = self._context.facts.node_at(table)
        names = (
            *(self._context.schemas.names_read(node) if node else ()),
            *self._model.entry.get("columns", ()),
        )
        return [self._context.engine.dialect.fold(name) for name in names or ["id"] if name.isidentifier()]

    def _star(self, rendering: Rendering, /, *args: Any, **kwargs: Any) -> str:
        real: Callable[..., Any] = rendering.scope["adapter"].dispatch("star", "dbt_utils")
        lines = (line.strip() for line in str(real(*args, **kwargs)).splitlines())
        answer = " ".join(line for line in lines if line and PLACEHOLDER not in line.lower())
        self._answers.setdefault("dbt_utils.star", []).append(answer)
        return answer

    def _column_values(
        self, _: Rendering, /, table: Any, column: str, *args: Any, **kwargs: Any
    ) -> list[Any]:
        node = self._context.facts.node_at(TableName(table.database, table.schema, table.identifier))
        values: list[Any] = []
        if node and node.resource_type == "seed":
            rows = seed_rows(self._context.project, node)
            places = [at for at, name in enumerate(rows.columns) if name.lower() == column.lower()]
            values = [cells[at] for _, cells in rows.rows for at in places if cells[at] is not None]
        elif node:
            values = stated_values(rules_of(node, relatives_in(self._context).tests_of(node)), column)
        # A test can state only one answer, so every call has the first one's.
        answers = self._answers.setdefault("dbt_utils.get_column_values", [])
        answers.append(answers[0] if answers else list(dict.fromkeys(values))[:3] or list(_SOME_VALUES))
        return list(answers[0])


_WITHOUT_THIS = ("view", "table", "ephemeral", "incremental")  # in a full run


@dataclass
class _Watched(MockWarehouse):
    listing: Listing
    queries: list[str]

    def columns(self, table: TableName) -> Sequence[Column]:
        context = self.inputs.context
        if (node := context.facts.node_at(table)) is None:
            return super().columns(table)
        schema = context.schemas.of(node)
        listed = self.listing.columns(table_name(context.project, node), schema)
        return [column for column in listed if PLACEHOLDER not in column.name.lower()]

    def query(self, sql: str) -> ResultSet:
        self.queries.append(sql)
        return super().query(self.listing.without_guessed_types(sql))


def at_time(overrides: Overrides, now: datetime) -> Overrides:
    """With the template's own clocks stopped."""

    class StoppedDate(date):
        @classmethod
        def today(cls) -> Any:
            return now.date()

    class StoppedDatetime(datetime):
        @classmethod
        def now(cls, tz: tzinfo | None = None) -> Any:
            return now.astimezone(tz) if tz else now.replace(tzinfo=None)

        today = utcnow = now

    stopped: Mapping[str, dict[str, Any]] = modules()
    stopped["datetime"].update(date=StoppedDate, datetime=StoppedDatetime)
    return replace(overrides, macros={"run_started_at": now, "modules": stopped, **overrides.macros})
