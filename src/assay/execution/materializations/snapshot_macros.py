"""Runs dbt's snapshot macros, so the SQL is that of the project's own adapter and version."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from assay.core.errors import Position, Unsupported
from assay.execution.doubts.snapshots import SNAPSHOT_SOURCE, STAND_IN
from assay.execution.introspection import MockWarehouse
from assay.execution.materializations.build import Build
from assay.project.model import Node, Project
from assay.render.context import Rendering
from assay.render.names import table_name
from assay.sql.tables import TableName
from assay.sql.types import Column, Kind
from assay.workspace.reads import Read, note

SOURCE, STORED = SNAPSHOT_SOURCE, "_assay_snapshot_stored"  # CTEs that the macros' SQL reads
_META = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to", "dbt_is_deleted")
_NOT_RUN = ("snapshot_merge_sql", "build_snapshot_staging_table", "create_columns", "post_snapshot")
_TIMES = (Kind.TIMESTAMP, Kind.TIMESTAMPTZ)
_QUERY = f"select * from {SOURCE}"


class _Named(NamedTuple):
    """A column, under each name by which the macros ask for its name. Databricks' take the first item."""

    name: str
    column: str


@dataclass
class _WithStored(MockWarehouse):
    stored: Sequence[Column]

    def columns(self, table: TableName) -> Sequence[Column]:
        own = table_name(self.inputs.context.project, self.inputs.scenario.model)
        return self.stored if own.answers_to(table.parts) else super().columns(table)


@dataclass(frozen=True)
class SnapshotMacros:
    build: Build
    describe: Callable[[str], Sequence[Column]]  # a query on SOURCE

    def first_table(self) -> str:
        return self._render(f"build_snapshot_table({self._strategy(exists=False)}, {_QUERY!r})")

    def changes(self, stored: Sequence[Column]) -> str:
        """dbt's staging table: a row for each insert, update and delete."""
        strategy = self._strategy(exists=True)
        return self._render(f"snapshot_staging_table({strategy}, {_QUERY!r}, {STORED!r})", stored)

    def hash(self, expressions: Sequence[str]) -> str:
        return self._render(f"snapshot_hash_arguments({list(expressions)!r})")

    def clock(self) -> str:
        return self._render("snapshot_get_time()")

    def _stand_in_hash(self, rendering: Rendering, arguments: Sequence[str]) -> Any:
        """Two rows share it just if they share the real one. The last argument is the version's time."""
        as_number = rendering.project.target.warehouse.time_as_number
        time = self.build.node.config.get("updated_at")
        if not time or self.describe(f"select {time} as a_time from {SOURCE}")[0].type.kind in _TIMES:
            arguments = [*arguments[:-1], as_number.format(arguments[-1]), STAND_IN]
        return rendering.macros.dispatch("snapshot_hash_arguments", "dbt")(arguments)

    def _strategy(self, *, exists: bool) -> str:
        node = f"dict(model, compiled_code={_QUERY!r})"
        arguments = f"{node}, 'snapshotted_data', 'source_data', model.config, {exists}"
        return f"snapshot_{self.build.node.config['strategy']}_strategy({arguments})"

    def _render(self, call: str, stored: Sequence[Column] = ()) -> str:
        inputs, node = self.build.inputs, self.build.node

        def named(columns: Sequence[Column]) -> list[_Named]:
            return [_Named(column.name, column.name) for column in columns]

        functions: dict[str, Callable[..., Any]] = {
            "get_columns_in_query": lambda _, sql: [column.name for column in self.describe(sql)],
            "get_column_schema_from_query": lambda _, sql: named(self.describe(sql)),
            "get_columns_in_relation": lambda _, _table: named(stored),
        }
        if inputs.context.project.target.warehouse.time_as_number:
            functions["snapshot_hash_arguments"] = self._stand_in_hash
        overrides = inputs.scenario.overrides
        own = {("dbt", name): function for name, function in functions.items()}
        return inputs.context.renderer.render(
            replace(node, config={**node.config, "snapshot_table_column_names": meta_names(node)}),
            _WithStored(inputs, stored),
            replace(overrides, functions={**overrides.functions, **own}),
            text=f"{{{{ {call} }}}}",
            at=Position(node.path),
        ).sql


def meta_names(node: Node) -> dict[str, str]:
    """As they are written in SQL, by dbt's own name for each."""
    renamed = node.config.get("snapshot_meta_column_names") or {}
    return {name: renamed.get(name) or name for name in _META}


def check_followed(project: Project, node: Node) -> None:
    warehouse, place = project.target.warehouse, Position(node.path)
    if (strategy := node.config.get("strategy")) not in ("timestamp", "check"):
        raise Unsupported(f"assay cannot follow the snapshot strategy '{strategy}'", place)
    if not warehouse.writes_snapshots_by:
        raise Unsupported(f"assay cannot follow how the {warehouse.name} adapter builds a snapshot", place)
    prefixes = ["", *(f"{each}__" for each in (warehouse.name, *warehouse.parents, "default"))]
    names = {prefix + name for prefix in prefixes for name in _NOT_RUN}
    for name in names:
        note(Read.MACRO, name)
    rules = project.packages[project.name].config.get("dispatch") or ()
    searched = " ".join(str(rule["search_order"]) for rule in rules if rule["macro_namespace"] == "dbt")
    packages = {project.name, node.package, *re.findall(r"\w+", searched)}
    for macro in project.macros.values():
        if macro.path and macro.name in names and macro.package in packages:
            message = f"assay cannot follow the macro {macro.name}, which replaces a part of dbt's snapshots"
            raise Unsupported(message, Position(macro.path))
