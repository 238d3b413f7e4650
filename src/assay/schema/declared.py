"""The types that a project states: in contracts, a saved catalog and YAML."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from assay.core.errors import AssayError, Position
from assay.project.model import Node, Project
from assay.schema.fields import Documented, documented
from assay.sql.dialect import Dialect
from assay.sql.tables import KnownColumn
from assay.sql.types import NUMBERS, Kind, SqlType


def is_contracted(node: Node) -> bool:
    return bool((node.config.get("contract") or {}).get("enforced"))


def has_contracted_types(node: Node) -> bool:
    """dbt creates a table with its contract's types. A view has those of its SQL."""
    return is_contracted(node) and node.materialized != "view"


def overrules(own: KnownColumn, stated: SqlType) -> bool:
    """Whether the type that a node's own file gives holds, in spite of what YAML or a catalog states."""
    if own.type is None or not own.is_guess:
        return own.type is not None
    # Unknown inputs were tried as integers and as decimals. Only a float among them could give another kind.
    kinds = (own.type.kind, stated.kind)
    return NUMBERS.issuperset(kinds) and kinds[0] is not kinds[1] and kinds != (Kind.DECIMAL, Kind.FLOAT)


def stated_type(text: str | None, dialect: Dialect) -> SqlType | None:
    if not text or not text.strip():
        return None
    # dbt turns `string` into each warehouse's text type.
    return (
        dialect.type_of(Kind.TEXT) if text.strip().lower() == "string" else dialect.parse_type(text.strip())
    )


def yaml_columns(node: Node, dialect: Dialect) -> list[KnownColumn]:
    return [column for column, _ in yaml_entries(node, dialect)]


def yaml_entries(node: Node, dialect: Dialect) -> list[tuple[KnownColumn, Mapping[str, Any]]]:
    """Each column with its entry in the manifest."""
    if nested := documented(node, dialect).values():
        return [_with_fields(column, is_contracted(node), dialect) for column in nested]
    columns = []
    for column in (node.entry.get("columns") or {}).values():
        name = column["name"]
        has_marks = len(name) > 2 and name[0] == name[-1] and name[0] in '"`'
        stored = name[1:-1] if has_marks else name if column.get("quote") else dialect.fold(name)
        columns.append((KnownColumn(stored, stated_type(column.get("data_type"), dialect)), column))
    return columns


def catalog_places(project: Project) -> tuple[str, str]:
    return project.settings.catalog or "catalog.json", "target/catalog.json"


def catalog_path(project: Project) -> str | None:
    return next(filter(project.workspace.is_file, catalog_places(project)), None)


def _with_fields(
    column: Documented, is_whole: bool, dialect: Dialect
) -> tuple[KnownColumn, Mapping[str, Any]]:
    type_ = None if column.is_outline else stated_type(column.data_type, dialect)
    if is_whole:
        type_ = column.promised(dialect)
    data_type = type_.name if type_ and column.fields else column.data_type
    return KnownColumn(column.name, type_), {"name": column.name, **column.entry, "data_type": data_type}


class Catalog:
    """The catalog.json of `dbt docs generate`, if the user has kept one."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def columns(self, node: Node, dialect: Dialect) -> list[KnownColumn]:
        listed = sorted(self._tables.get(node.unique_id, {}).values(), key=lambda column: column["index"])
        names = {column["name"] for column in listed}
        return [
            # Snowflake's catalog says NUMBER whatever the scale is.
            KnownColumn(
                column["name"], None if column["type"] == "NUMBER" else dialect.parse_type(column["type"])
            )
            for column in listed
            if "." not in column["name"] or column["name"].partition(".")[0] not in names
        ]

    @cached_property
    def _tables(self) -> Mapping[str, Mapping[str, Any]]:
        project = self._project
        if (path := catalog_path(project)) is None:
            return {}
        try:
            catalog = json.loads(project.workspace.read_bytes(path))
            tables = {**catalog["nodes"], **catalog["sources"]}
            return {
                key: {
                    name: {k: column[k] for k in ("name", "type", "index")}
                    for name, column in table["columns"].items()
                }
                for key, table in tables.items()
            }
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            message = "This is not a dbt catalog. Write it again with `dbt docs generate`, or delete it."
            raise AssayError(message, Position(path)) from None
