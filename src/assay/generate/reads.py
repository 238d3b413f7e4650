"""The columns that a model reads of each of its inputs, and those that it gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from assay.core.errors import AssayError, Position, Unsupported
from assay.execution.context import RunContext
from assay.project.model import Node
from assay.render.interface import Overrides
from assay.render.names import own_relation, table_name
from assay.sql.query import resolve
from assay.sql.shapes import Input, InputColumn
from assay.sql.tables import KnownColumn


@dataclass(frozen=True)
class Read:
    node: Node  # the model itself, for `this`
    columns: Sequence[InputColumn]  # never empty, so that a row can be written


def inputs_of(model: Node, context: RunContext, overrides: Overrides) -> list[Read]:
    project, is_incremental = context.project, overrides.macros.get("is_incremental")
    nodes = [project.nodes[key] for key in model.parents if project.nodes[key].resource_type != "function"]
    try:
        sql = context.schemas.rendered(model, overrides).sql
    except Unsupported:  # its SQL depends on rows, so it may read any column
        sql = None
    if is_incremental if sql is None else own_relation(project, model).render() in sql:
        nodes += [model] * (model.materialized == "incremental")
    schemas = tuple((table_name(project, node), context.schemas.of(node)) for node in nodes)
    if sql is None:
        return [_read(node, Input(schema), None) for node, (_, schema) in zip(nodes, schemas, strict=True)]
    query = resolve(sql, context.engine.dialect, schemas)
    shape, inputs = query.shape, query.inputs
    given = {output.passes for output in shape.columns if output.passes}
    given |= {column for rest in shape.open_to for table in rest.tables for column in table.columns}
    return [
        _read(node, inputs[table_name(project, node)], None if shape.is_opaque else given) for node in nodes
    ]


def outputs_of(model: Node, context: RunContext) -> list[KnownColumn]:
    columns = {column.name.lower(): column for column in context.schemas.of(model).columns if column.name}
    if not columns:
        raise AssayError(
            f"Nothing names the columns of '{model.name}'. List those of its sources with "
            "`assay generate sources`, or its own in YAML.",
            Position(model.path),
        )
    return list(columns.values())


def _read(node: Node, table: Input, given: set[InputColumn] | None) -> Read:
    """`given` are those that a star passes on, or None if any may be. An arm of a union has peers."""
    used = [each for each in table.columns if given is None or each.is_read or each in given or each.peers]
    return Read(node, used or table.columns[:1] or [InputColumn("id")])
