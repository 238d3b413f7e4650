"""Holds the columns that YAML lists against those that a node has."""

from __future__ import annotations

import re
from collections.abc import Iterator

from assay.core.names import name_key
from assay.dry_run.names import column_entry, column_of, no_such_column, suggestion, surely_lacks
from assay.dry_run.outcome import Problem
from assay.project.model import Node
from assay.project.places import Places
from assay.sql.dialect import Syntax
from assay.sql.tables import Schema
from assay.sql.types import Kind, SqlType

# People list an expression as a column, to hang a test on it. The test is checked instead.
_EXPRESSION = re.compile(r"[(|,+*/=<>]|::| - |^case\s", re.IGNORECASE)
_STEP = re.compile(r"\.|:|\[[^\]]*\]")  # into a struct, a document or an array


def stale_columns(node: Node, schema: Schema, syntax: Syntax, places: Places) -> Iterator[Problem]:
    """Letter case does not count, as it does not in dbt's docs."""
    columns = (node.entry.get("columns") or {}).values()
    listed = {name_key(column["name"]) for column in columns}
    said: set[str] = set()  # once for all the fields of a missing struct
    for column in columns:
        name = column["name"]
        if column_of(schema, name.strip('"`')) or (_EXPRESSION.search(name) and not column.get("quote")):
            continue
        steps = [name] if column.get("quote") else filter(None, _STEP.split(name))
        first, *fields = [step.strip('"` ') for step in steps] or [name]
        if is_hidden(first, node, syntax):
            continue
        message = None
        if surely_lacks(schema, first):
            message = no_such_column("The YAML lists", first, node, schema, taken=listed)
        elif (found := column_of(schema, first)) and not found.is_stated:
            message = _missing_field(found.type, [first], fields)
        if message and message not in said:
            said.add(message)
            entry = column_entry(places, node, name)
            position = entry.mapping.entries["name"].position if entry else places.of_entry(node)
            yield Problem(position, message, is_error=True, about="docs")


def is_hidden(name: str, node: Node, syntax: Syntax) -> bool:
    """Whether the warehouse may give a table such a column, outside of `*`."""
    return syntax.is_system_column(name) or name.lower() in syntax.pseudo_columns(node.identifier)


def _missing_field(type_: SqlType | None, path: list[str], rest: list[str]) -> str | None:
    while type_ and type_.kind is Kind.ARRAY:
        type_ = type_.element
    if not (rest and type_ and type_.kind is Kind.STRUCT and type_.fields):
        return None  # nothing knows the keys of a document
    name = rest[0]
    if field := next((each for each in type_.fields if each.name.lower() == name.lower()), None):
        return _missing_field(field.type, [*path, name], rest[1:])
    hint = suggestion(name, [each.name for each in type_.fields])
    return f"The YAML lists the field '{name}', which the struct '{'.'.join(path)}' does not have.{hint}"
