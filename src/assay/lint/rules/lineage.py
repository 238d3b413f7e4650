"""What a model may read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial

from assay.core.errors import Position
from assay.edit.changes import Replace
from assay.lint.context import Lint
from assay.lint.facts.source_calls import calls_of
from assay.lint.layers import STAGING_LAYERS, Layer
from assay.lint.model_sql.facts import HardCoded
from assay.lint.model_sql.models import data_test_sql_of, incremental_sql_of, sql_of
from assay.lint.rule import Finding, Fix, rule
from assay.project.model import REFABLE, Node
from assay.project.selection import reach

# Spares most incremental models a second rendering: only a name after FROM or JOIN can be hard-coded.
_NAME_IN_BRANCH = re.compile(
    r"(?is)is_incremental\b(?:(?!\bendif\b).)*?\b(?:from|join)\s+(?!\s|\(|{{-?\s*(?:this\s*-?}}|ref\b|source\b))"
)
_PART_OF_THIS = re.compile(r"\bthis\.(?:schema|dataset)\b")


@rule("E", "E", "E", remedy_varies=True, fix="unsafe", default="E")
def hard_coded_relation(lint: Lint, *, allow: Sequence[str] = ()) -> Iterator[Finding]:
    """A table is named directly, and not through `ref()` or `source()`.

    dbt then does not build that table first, and every target reads the same one. The rule checks models and
    singular tests. A name built from `this` passes, and so does the warehouse's own catalog, such as
    `information_schema`. List other names in `allow`, as patterns like `audit.*`.
    """
    for node in (*lint.models, *lint.asked("test")):
        sql = sql_of(lint, node)
        facts = data_test_sql_of(lint, node) if node.resource_type == "test" else sql and sql.facts
        tables = list(facts.hard_coded) if facts else []
        if sql and node.materialized == "incremental" and _NAME_IN_BRANCH.search(lint.places.text(node.path)):
            later = incremental_sql_of(lint, node, alone=True)
            tables += later.hard_coded if later else ()
        for table in dict.fromkeys(tables):
            is_allowed = any(fnmatchcase(table.name.lower(), pattern.lower()) for pattern in allow)
            if not (is_allowed or table.is_looked_up or _is_built_from_this(lint, node, table)):
                yield _hard_coded(lint, node, table)


@rule("W", "E", "E", fix="unsafe")
def source_read_outside_staging(lint: Lint) -> Iterator[Finding]:
    """A model outside staging reads a source.

    Each source table is cleaned once, in its staging model, and everything else builds on that. The fix
    points at the staging model if there is just one. Check the query afterwards, as staging renames columns.
    """
    for node in lint.models:
        for table in _sources(lint, node) if lint.layer(node) not in (None, *STAGING_LAYERS) else ():
            staged = [
                m for m in _readers(lint, table) if lint.layer(m) in STAGING_LAYERS and len(m.parents) == 1
            ]
            remedy, fix = "Add a staging model for it, and read that.", None
            if len(staged) == 1:
                remedy = f"Read {staged[0].call} instead."
                calls = calls_of(lint.places.text(node.path), table) if node.path.endswith(".sql") else []
                changes = [Replace(node.path, call.start, call.end, staged[0].call) for call in calls]
                fix = Fix(partial(list, changes), is_safe=False) if changes else None
            elif staged:
                remedy = "Read one of its staging models instead."
            message = f"'{node.name}' is not a staging model, but reads {table.call}. {remedy}"
            yield Finding(lint.places.of_call(node, table), message, node, fix)


@rule("-", "W", "W", unless=("source-read-outside-staging", "staging-reads-model"))
def source_joined_to_model(lint: Lint) -> Iterator[Finding]:
    """A model reads both a source and a model.

    Raw and cleaned data then meet in one query. Stage the source by itself, and join the two later.
    """
    for node in lint.models:
        sources = _sources(lint, node)
        models = [parent for parent in lint.parents(node) if parent.resource_type == "model"]
        if sources and models:
            message = f"'{node.name}' reads {sources[0].call} as well as a model. Stage the source by itself."
            yield Finding(lint.places.of_call(node, sources[0]), message, node)


@rule("E", "E", "W", unless=("source-read-outside-staging",))
def staging_multiple_sources(lint: Lint) -> Iterator[Finding]:
    """A model reads several source tables.

    Give each table its own staging or base model, and join them afterwards. A union of shards passes.
    """
    for node in lint.models:
        if len(sources := _sources(lint, node)) < 2:
            continue
        sql = sql_of(lint, node)
        if not (sql and sql.steps("union") and not sql.steps("join")):
            positions = sorted(
                (lint.places.of_call(node, each) for each in sources), key=lambda at: at.line or 1
            )
            message = f"'{node.name}' reads several source tables. Give each its own staging or base model."
            yield Finding(positions[1], message, node)


@rule("W", "W", "W")
def source_staged_twice(lint: Lint) -> Iterator[Finding]:
    """A source table feeds several staging models.

    Its renames and casts are then kept in two places. Let one model read it. Models that each filter it, as
    when one table holds several kinds of record, pass.
    """
    firsts: dict[str, Node | None] = {}
    for node in lint.latest_models:
        for table in _sources(lint, node) if lint.layer(node) in (None, *STAGING_LAYERS) else ():
            if table.unique_id not in firsts:
                firsts[table.unique_id] = _rightful_reader(lint, table)
            if (first := firsts[table.unique_id]) and first.name != node.name:
                message = f"'{first.name}' already stages {table.call}. Let only one model read it."
                yield Finding(lint.places.of_call(node, table), message, node)


@rule("W", "W", "E")
def staging_reads_model(lint: Lint) -> Iterator[Finding]:
    """A staging model reads a staging model, an intermediate model or a mart.

    Staging comes first in the lineage. It may read sources, base models, snapshots and seeds.
    """
    for node in lint.models:
        for parent in lint.parents(node) if lint.layer(node) in STAGING_LAYERS else ():
            layer = lint.layer(parent)
            if layer in (Layer.STAGING, Layer.INTERMEDIATE, Layer.MART) and parent.name != node.name:
                other = f", or make '{parent.name}' a base model" if layer is Layer.STAGING else ""
                message = (
                    f"The staging model '{node.name}' reads {parent.call}. Make it an intermediate model"
                )
                yield Finding(lint.places.of_call(node, parent), f"{message}{other}.", node)


def _sources(lint: Lint, node: Node) -> list[Node]:
    return [parent for parent in lint.parents(node) if parent.resource_type == "source"]


def _readers(lint: Lint, table: Node) -> list[Node]:
    models = (child for child in lint.children(table) if child.resource_type == "model")
    return [m for m in models if m.package == lint.project.name and m.version == m.latest_version]


def _rightful_reader(lint: Lint, table: Node) -> Node | None:
    """None if the table may keep all of its readers. Those in later layers have a rule of their own."""
    readers = [model for model in _readers(lint, table) if lint.layer(model) in (None, *STAGING_LAYERS)]
    if len(readers) < 2 or all((sql := sql_of(lint, each)) and sql.steps("filter") for each in readers):
        return None
    return min(
        readers, key=lambda each: (lint.layer(each) is None, len(each.parents), len(each.name), each.name)
    )


def _by_identifier(lint: Lint) -> dict[str, list[Node]]:
    nodes: dict[str, list[Node]] = {}
    for node in lint.project.nodes.values():
        if node.resource_type in (*REFABLE, "source") and node.materialized != "ephemeral":
            nodes.setdefault(node.identifier.lower(), []).append(node)
    return nodes


def _is_built_from_this(lint: Lint, node: Node, table: HardCoded) -> bool:
    """Such a name follows the target. If it is another node's name, dbt still needs a ref() to order them."""
    *place, name = table.name.lower().split(".")
    if table.start is not None or any(each != node for each in lint.shared(_by_identifier).get(name, ())):
        return False
    if place and (node.schema or "").lower() not in place[-1]:
        return False
    return node.identifier.lower() in name or bool(
        place and _PART_OF_THIS.search(lint.places.text(node.path))
    )


def _hard_coded(lint: Lint, node: Node, table: HardCoded) -> Finding:
    parts = table.name.lower().split(".")
    namesakes = lint.shared(_by_identifier).get(parts[-1], ())
    matches = [
        each
        for each in namesakes
        if [(part or "").lower() for part in (each.database, each.schema, each.identifier)][-len(parts) :]
        == parts
    ]
    position, problem = Position(node.path, table.line), f"The table {table.name} is hard-coded."
    if len(matches) != 1:
        # The name is often production's, and this target has another database or a prefix on its schemas.
        schema = parts[-2] if parts[1:] else None
        likely = [each for each in namesakes if each != node and schema in _schema_names(each)]
        remedy = "Read it with ref(), or declare it and use source()."
        if len(likely) == 1:
            remedy = f"If it is {likely[0].call}, write that. If not, declare it and use source()."
        return Finding(position, f"{problem} {remedy}", node)
    call = f"{{{{ {'this' if matches[0] == node else matches[0].call} }}}}"
    fix = None
    if table.start is not None and table.end is not None and not _descends_from(lint, matches[0], node):
        fix = Fix(partial(list, [Replace(node.path, table.start, table.end, call)]), is_safe=False)
    return Finding(position, f"{problem} Write {call}.", node, fix)


def _schema_names(node: Node) -> list[str]:
    return [name.lower() for name in (node.schema, node.config.get("schema")) if name]


def _descends_from(lint: Lint, node: Node, ancestor: Node) -> bool:
    return ancestor.unique_id in reach(node.parents, lambda key: lint.project.nodes[key].parents)
