"""The subjects of a model: one for each rendering that reaches more of its Jinja."""

from __future__ import annotations

from assay.core.errors import Position
from assay.execution.context import RunContext
from assay.execution.given import Mock, Rows, Scenario
from assay.execution.run import inputs_for
from assay.project.model import Node
from assay.render.interface import Overrides
from assay.render.names import table_name
from assay.schema.guess import choose_type
from assay.sql.query import resolve
from assay.sql.types import UNKNOWN, Kind
from assay.synthesis.space.space import Space
from assay.synthesis.space.tables import Field, Table
from assay.synthesis.subject import Subject


def subjects_of(model: Node, context: RunContext) -> list[Subject]:
    """The plainest first. Raises an `AssayError` if the model cannot be rendered or read at all."""
    runs = (
        [{"is_incremental": each} for each in (False, True)] if model.materialized == "incremental" else [{}]
    )
    return [subject_of(model, context, Overrides(macros)) for macros in runs]


def subject_of(model: Node, context: RunContext, overrides: Overrides) -> Subject:
    project, dialect = context.project, context.engine.dialect
    parents = [project.nodes[key] for key in model.parents if project.nodes[key].resource_type != "function"]
    nodes = {node.call: node for node in parents}
    nodes |= {"this": model} if overrides.macros.get("is_incremental") else {}
    given = tuple(Mock(node, Rows(Position(model.path), {}, ())) for node in nodes.values())
    rendered = inputs_for(Scenario(model, given, overrides), context).render(model)
    names = {name: table_name(project, node) for name, node in nodes.items()}
    query = resolve(rendered.sql, dialect, tuple((names[n], context.schemas.of(p)) for n, p in nodes.items()))
    tables = []
    for name in nodes:
        types = {
            c: c.type or choose_type(c, lambda _: (), dialect) for c in query.inputs[names[name]].columns
        }
        text = dialect.type_of(Kind.TEXT)
        tables.append(
            Table(name, tuple(Field(c.name, text if t is UNKNOWN else t) for c, t in types.items()))
        )
    return Subject(rendered, Space(tables), context.engine, names, model, nodes, overrides, context.zone)
