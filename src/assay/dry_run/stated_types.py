"""Holds each `data_type` of a model against the type that its SQL gives."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from assay.core.errors import Position
from assay.execution.context import RunContext
from assay.files import yaml_tree
from assay.project.model import Node, Project
from assay.schema.declared import overrules, yaml_entries
from assay.sql.types import Kind, SqlType

ONLY_STATED = "This depends on a data_type in an upstream model's YAML, which dbt does not enforce."
_NOT_UNDERSTOOD = frozenset({Kind.OTHER, Kind.UNKNOWN})
_EXACT = frozenset({Kind.INTEGER, Kind.DECIMAL})
_ANY_SCALE = ("number", "numeric", "decimal")


def contract_breaches(model: Node, context: RunContext) -> Iterator[tuple[Position, str, bool]]:
    """Each with whether it is certain."""
    project = context.project
    for column, entry in yaml_entries(model, context.engine.dialect):
        has_fields = any(name.startswith(f"{entry['name']}.") for name in model.entry["columns"])
        if column.type is None and not has_fields:
            message = f"The contract needs a data_type for '{entry['name']}'. Add one."
            yield _position(project, model, entry["name"]), message, True
    key = project.target.warehouse.contract_type
    for entry, stated, given, is_sure in _typed_columns(model, context):
        if _differ(stated, given, lambda one, other: key(one) != key(other)):
            promise = f"The contract promises '{entry['name']}' as {entry['data_type']}"
            remedy = "Cast it in the model, or change the data_type."
            remedy = remedy if is_sure else f"{ONLY_STATED} One of the two is wrong."
            yield (
                _position(project, model, entry["name"]),
                f"{promise}, but the SQL gives {given.name}. {remedy}",
                is_sure,
            )


def stale_types(model: Node, context: RunContext) -> Iterator[tuple[Position, str]]:
    key = context.project.target.warehouse.contract_type
    for entry, stated, given, _ in _typed_columns(model, context):
        # On Snowflake an integer is a number with no decimals, and people write `number` for any scale.
        is_one_family = {stated.kind, given.kind} == _EXACT and key(stated) == key(given)
        if is_one_family and (not given.scale or entry["data_type"].strip().lower() in _ANY_SCALE):
            continue
        if _differ(stated, given, lambda one, other: one.kind is not other.kind):
            yield (
                _position(context.project, model, entry["name"]),
                f"'{entry['name']}' has the data_type {entry['data_type']}, but the SQL gives {given.name}. "
                "Change the data_type, or cast the column in the model.",
            )


def _typed_columns(
    model: Node, context: RunContext
) -> Iterator[tuple[Mapping[str, Any], SqlType, SqlType, bool]]:
    """The entry, the stated type and the SQL's type of each column that has the latter.

    The last says whether that type owes nothing to another model's YAML.
    """
    stated = [(column, entry) for column, entry in yaml_entries(model, context.engine.dialect) if column.type]
    own = {each.name.lower(): each for each in context.schemas.from_sql(model).columns} if stated else {}
    for column, entry in stated:
        given = own.get(column.name.lower())
        if given and given.type and column.type and overrules(given, column.type):
            yield entry, column.type, given.type, not given.is_stated


def _differ(stated: SqlType, given: SqlType, scalars_differ: Callable[[SqlType, SqlType], bool]) -> bool:
    if {stated.kind, given.kind} & _NOT_UNDERSTOOD:
        return False
    if stated.kind is given.kind and stated.element and given.element:
        return _differ(stated.element, given.element, scalars_differ)
    if stated.kind is given.kind is Kind.STRUCT:
        wanted, found = ({f.name.lower(): f.type for f in each.fields} for each in (stated, given))
        return wanted.keys() != found.keys() or any(
            _differ(type_, found[name], scalars_differ) for name, type_ in wanted.items()
        )
    return scalars_differ(stated, given)


def _position(project: Project, model: Node, column: str) -> Position:
    """Of the column's data_type, or as near to it as the file shows."""
    path = project.files_of(model)[-1]
    entry = _listed(yaml_tree.parse_yaml(project.read(path), path), "models", "name", model.name)
    version = _listed(entry, "versions", "v", model.version)
    found = _listed(version, "columns", "name", column) or _listed(entry, "columns", "name", column) or entry
    return found.keys.get("data_type", found).position if found else Position(path, 1)


def _listed(
    parent: yaml_tree.Item | None, section: str, key: str, text: str | None
) -> yaml_tree.Mapping | None:
    listed = parent.get(section) if isinstance(parent, yaml_tree.Mapping) else None
    for item in listed.items if isinstance(listed, yaml_tree.Sequence) else ():
        value = item.get(key) if isinstance(item, yaml_tree.Mapping) else None
        if isinstance(item, yaml_tree.Mapping) and isinstance(value, yaml_tree.Scalar) and value.text == text:
            return item
    return None
