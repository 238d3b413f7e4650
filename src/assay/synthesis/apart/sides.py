"""One version of a model as a subject, alone or with some upstream models written into its SQL."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from assay.execution.context import RunContext
from assay.execution.rewrite import spliced, wrapped
from assay.project.model import Node
from assay.render.interface import Overrides, Rendered
from assay.sql.dialect import Dialect
from assay.sql.query import place_of, resolve
from assay.sql.tables import Schema, TableName
from assay.synthesis.probing import THIS, Probe
from assay.synthesis.renderings import problem_with, subject_of
from assay.synthesis.space.inputs import ModelInputs
from assay.synthesis.space.space import Space
from assay.synthesis.subject import CLOCKS, Subject


@dataclass(frozen=True)
class Side:
    model: Node
    context: RunContext  # of the revision that it belongs to
    overrides: Overrides = field(default_factory=Overrides)
    through: Collection[str] = ()  # the unique ids of upstream models that run, in full, and are not given


def subject_for(side: Side) -> Subject:
    """The models that run become CTEs, so that the search sees through them as through any other."""
    model, context = side.model, side.context
    if not any(parent in side.through for parent in model.parents):
        return subject_of(model, context, side.overrides)
    own = Probe(model, context, side.overrides, CLOCKS[0])
    in_full = replace(side.overrides, macros={**side.overrides.macros, "is_incremental": False})
    steps: dict[TableName, Probe] = {}

    def add_steps(probe: Probe) -> None:
        for name, node in probe.nodes.items():
            if name != THIS and node.unique_id in side.through and probe.names[name] not in steps:
                add_steps(step := Probe(node, context, in_full, CLOCKS[0]))
                steps[probe.names[name]] = step

    add_steps(own)
    ctes = {table: f"step_{at}_of_chain" for at, table in enumerate(steps, 1)}
    dialect, probes = context.engine.dialect, [*steps.values(), own]
    bodies = ", ".join(f"{ctes[t]} as (\n{_reading(each, ctes, dialect).sql}\n)" for t, each in steps.items())
    rendered = wrapped(_reading(own, ctes, dialect), f"with {bodies}\nselect * from (\n", ") as end_of_chain")
    given = {name: each for each in probes for name, table in each.names.items() if table not in ctes}
    nodes = {name: each.nodes[name] for name, each in given.items()}
    names = {name: each.names[name] for name, each in given.items()}
    subject = Subject(rendered, Space(()), context.engine, names, model, nodes, own.overrides, context.zone)
    inputs = ModelInputs(rendered.sql, nodes, {n: each.schemas[n] for n, each in given.items()}, context)
    listed, queried = [n for each in probes for n in each.listed], [n for e in probes for n in e.queried]
    return replace(subject, space=inputs.space(lambda space: problem_with(subject, space), listed, queried))


def _reading(probe: Probe, ctes: dict[TableName, str], dialect: Dialect) -> Rendered:
    query = resolve(probe.rendered.sql, dialect, tuple((name, Schema()) for name in probe.names.values()))
    edits = []
    for table in query.stored_tables():
        if (name := query.input_of(table)) in ctes and (place := place_of(table)):
            written = probe.rendered.sql[table.parts[-1].meta.get("start", place[0]) : place[1]]
            alias = name.identifier if "." in written else written  # one pair of quotes holds the whole path
            edits.append((*place, ctes[name] if table.alias else f"{ctes[name]} as {alias}"))
    return spliced(probe.rendered, edits)
