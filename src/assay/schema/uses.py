"""What the rest of the project says of an undeclared column's type."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from assay.core.errors import AssayError
from assay.project.model import Node, Project
from assay.render.interface import Overrides
from assay.render.names import table_name
from assay.schema.origins import untyped_origins
from assay.schema.schemas import Schemas
from assay.sql.tables import KnownColumn, Schema
from assay.sql.types import INSTANTS, Kind, SqlType
from assay.workspace.reads import Read, note

_MOST_MODELS = 30  # for one column, the nearest first


def with_types_from_use(
    project: Project, schemas: Schemas, node: Node, schema: Schema, times: Iterable[str]
) -> Schema:
    """Where times with and without a zone never meet, one model that compares a column settles it for all."""
    if not schemas.engine.dialect.keeps_instants_apart:
        return schema
    columns = {column.name.lower(): column for column in schema.columns}
    for name in times:
        known = columns.get(name.lower())
        is_untyped = known.type is None if known else schema.is_open and name.lower() not in schema.lacks
        met = list(set(_types_met(project, schemas, node, name))) if is_untyped else []
        if [type_.kind for type_ in met] == [Kind.TIMESTAMPTZ]:
            columns[name.lower()] = KnownColumn(known.name if known else name, met[0])
    is_same = tuple(columns.values()) == schema.columns or len(columns) < len(schema.columns)
    return schema if is_same else replace(schema, columns=tuple(columns.values()))


def _types_met(project: Project, schemas: Schemas, node: Node, column: str) -> Iterator[SqlType]:
    """In each model that reads the column, or that reads one which passes it on."""
    from assay.sql.query import Resolved  # not a shared one, since an open table gains the column

    origins = untyped_origins(project, schemas, node, column)
    waiting = [(node, column), *((each.node, each.column) for each in origins if each.has_same_type)]
    seen: set[tuple[str, str]] = set()
    for parent, name in waiting:
        note(Read.CHILDREN, parent.unique_id)
        for child in (project.nodes[key] for key in project.children[parent.unique_id]):
            if child.resource_type != "model" or (child.unique_id, name) in seen or len(seen) >= _MOST_MODELS:
                continue
            seen.add((child.unique_id, name))
            try:
                sql = schemas.rendered(child, Overrides()).sql
            except AssayError:
                continue
            parents = (project.nodes[key] for key in child.parents)
            tables = tuple((table_name(project, each), schemas.of(each)) for each in parents)
            query = Resolved(sql, schemas.engine.dialect, tables)
            table = query.inputs[table_name(project, parent)]
            if read := table.find(name):
                types = (*read.peer_types, *(peer.type for peer in read.peers if not peer.is_guess))
                yield from (type_ for type_ in types if type_ and type_.kind in INSTANTS)
                waiting += [(child, each.name) for each in query.shape.columns if each.passes is read]
            if any(table in rest.tables for rest in query.shape.may_have(name)):
                waiting.append((child, name))
