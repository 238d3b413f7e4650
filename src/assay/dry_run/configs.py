"""Holds the configs that name columns against those that a node has."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from assay.core.errors import Position, Unsupported
from assay.dry_run.binding import bind
from assay.dry_run.documented import is_hidden
from assay.dry_run.names import PLAIN_NAME, column_of, in_text, in_yaml, no_such_column, surely_lacks
from assay.dry_run.outcome import Problem
from assay.engine.base import Engine
from assay.project.model import Node, Project
from assay.project.places import Places, Setting
from assay.sql.problems import Code
from assay.sql.tables import Schema, TableName
from assay.warehouses.configs import ColumnConfig

_INCREMENTAL, _SNAPSHOT = ("incremental",), ("snapshot",)
_MERGED = r"""(?i)\bdbt_internal_(?:dest|source)\.(\w+|"[^"]+"|`[^`]+`)"""
_OF_DBT = (
    ColumnConfig("unique_key", _INCREMENTAL + _SNAPSHOT),
    ColumnConfig("merge_update_columns", _INCREMENTAL),
    ColumnConfig("merge_exclude_columns", _INCREMENTAL, is_sql=False),
    ColumnConfig("incremental_predicates", _INCREMENTAL, pattern=_MERGED),
    ColumnConfig("predicates", _INCREMENTAL, pattern=_MERGED),
    ColumnConfig("updated_at", _SNAPSHOT),
    ColumnConfig("check_cols", _SNAPSHOT, keywords=("all",)),
    ColumnConfig("loaded_at_field", ("source",)),
    ColumnConfig("event_time", ()),
)
_MERGE_ONLY = ("merge_update_columns", "merge_exclude_columns")
_WITH_OPTIONS = re.compile(r"(\w+)(?:\s+\w+)+")  # as in an index on `title gin_trgm_ops`
_TABLE = TableName(None, None, "configured")


def stale_configs(
    project: Project, node: Node, schema: Schema, engine: Engine, places: Places
) -> Iterator[Problem]:
    """One that dbt does not use for this node is no error. Nor is it a warning, if a whole folder has it."""
    values: Mapping[str, Any] = {"loaded_at_field": node.entry.get("loaded_at_field"), **node.config}
    for config in (*_OF_DBT, *project.target.warehouse.column_configs):
        for name in (
            name for text in config.texts(values) for name in _unknown(text, config, schema, engine)
        ):
            if is_hidden(name, node, engine.dialect):
                continue
            setting = places.setting(node, config.key)
            is_own = setting.origin in ("sql", "yaml") or setting.depth == len(node.fqn)
            # Any run with --sample reads a node's event_time.
            is_error = _is_used(config, project, node) or (is_own and config.key == "event_time")
            if is_error or is_own:
                message = no_such_column(f"{config.key} names", name, node, schema)
                position = _place(places, setting, name) or setting.position
                yield Problem(position, message, is_error, about="config")


def _unknown(text: str, config: ColumnConfig, schema: Schema, engine: Engine) -> list[str]:
    dialect = engine.dialect
    if not config.is_sql:
        return [name] if surely_lacks(schema, name := text.strip('"`')) else []
    found = column_of(schema, text) if PLAIN_NAME.fullmatch(text) else None
    if found and dialect.name_key(found.name) == dialect.name_key(dialect.fold(text)):
        return []
    # ORDER BY takes a list of any expressions, each with a direction.
    bound = bind(f"select 1 as assay_row from {_TABLE.identifier} order by {text}", {_TABLE: schema}, engine)
    if bound.query.parsed.problem and (first := _WITH_OPTIONS.fullmatch(text)):
        return _unknown(first[1], config, schema, engine)
    unknown = (p for p in bound.problems if p.code is Code.UNKNOWN_COLUMN and not isinstance(p, Unsupported))
    return list({problem.name.lower(): problem.name for problem in unknown if problem.name}.values())


def _is_used(config: ColumnConfig, project: Project, node: Node) -> bool:
    if config.key == "event_time":
        readers = (node, *(project.nodes[key] for key in project.children[node.unique_id]))
        return any(each.config.get("incremental_strategy") == "microbatch" for each in readers)
    kind = node.materialized if node.resource_type == "model" else node.resource_type
    if kind not in config.used_by or config.is_ignored(node.config):
        return False
    if kind == "snapshot":
        return config.key != "check_cols" or node.config.get("strategy") != "timestamp"
    chosen = node.config.get("incremental_strategy")
    strategy = project.target.warehouse.default_strategy if chosen in (None, "default") else chosen
    if config.key in _MERGE_ONLY:
        return strategy not in ("append", "insert_overwrite", "delete+insert")
    return config.key != "unique_key" or strategy not in ("append", "insert_overwrite")


def _place(places: Places, setting: Setting, name: str) -> Position | None:
    if argument := setting.argument:
        return in_text(places, name, setting.position.path, argument.value_start, argument.end)
    return in_yaml(places, name, setting.owner.get(setting.key)) if setting.owner and setting.key else None
