"""Descriptions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from assay.core.names import name_key
from assay.edit.changes import CannotEdit, Change
from assay.files import yaml_tree
from assay.lint.context import Lint
from assay.lint.facts.descriptions import is_blank, undescribed_columns
from assay.lint.fixes.config_edits import yaml_file
from assay.lint.model_sql.models import sql_of
from assay.lint.rule import Finding, Fix, by_preset, rule
from assay.project.model import Node


def _in_layers(lint: Lint, layers: Sequence[str]) -> Iterator[Node]:
    for node in lint.latest_models:
        layer = lint.layer(node)
        if lint.handover or not layers or (layer and layer.value in layers):
            yield node


@rule("E", "-", "W", unless=("model-yaml-missing",))
def model_description_missing(
    lint: Lint,
    *,
    layers: Sequence[str] = by_preset(ona=("base", "staging", "marts"), layered=(), dbt_labs=()),
) -> Iterator[Finding]:
    """A model has no description.

    Say what one row is. Spaces and `TODO` are no description. Every model is checked if `layers` is empty, or
    with `handover: true`.
    """
    for node in _in_layers(lint, layers):
        if is_blank(node.entry.get("description")):
            message = f"'{node.name}' has no description. Add `description:`, and say what one row is."
            yield Finding(lint.places.of_entry(node, "description"), message, node)


@rule("E", "-", "o", fix="unsafe", unless=("model-yaml-missing",))
def column_description_missing(
    lint: Lint, *, layers: Sequence[str] = by_preset(ona=("marts",), layered=(), dbt_labs=())
) -> Iterator[Finding]:
    """A column has no description.

    Columns that the SQL gives and the YAML leaves out count too. The fix copies a parent's description of a
    column that passes through unchanged. Every model is checked if `layers` is empty, or with `handover:
    true`.
    """
    for node in _in_layers(lint, layers):
        for name in undescribed_columns(node):
            entry, fix = lint.places.column(node, name), None
            if entry and not node.version and (text := _upstream_description(lint, node, name)):
                fix = Fix(partial(_describe, lint, entry.mapping, text), False)
            position = entry.position if entry else lint.places.of_entry(node)
            yield Finding(position, f"The column '{name}' has no description. Add `description:`.", node, fix)
        listed = set(map(name_key, node.entry.get("columns") or ()))
        sql = sql_of(lint, node)
        outputs = (sql.output_columns if sql else None) or ()
        unlisted = [column.name for column in outputs if name_key(column.name) not in listed]
        if unlisted or not listed:
            what = f"leaves out {', '.join(unlisted)}" if listed else "lists no columns"
            message = (
                f"The YAML of '{node.name}' {what}. `assay generate yaml` adds them; then describe each."
            )
            yield Finding(lint.places.of_entry(node, "columns"), message, node)


def _upstream_description(lint: Lint, node: Node, column: str) -> str | None:
    """As it is written, so that a doc() stays one."""
    sql = sql_of(lint, node)
    passed = sql.passed_through.items() if sql else ()
    origin = next((origin for name, origin in passed if name_key(name) == name_key(column)), None)
    if origin is None:
        return None
    parent, own = lint.project.nodes[origin[0]], origin[1]
    for name, about in (parent.entry.get("columns") or {}).items():
        if (
            name_key(name) == name_key(own)
            and parent.package == node.package
            and not is_blank(about.get("description"))
        ):
            entry = lint.places.column(parent, name)
            written = entry.mapping.get("description") if entry else None
            return written.text if isinstance(written, yaml_tree.Scalar) else None
    return None


def _describe(lint: Lint, column: yaml_tree.Mapping, text: str) -> list[Change]:
    if (written := column.get("description")) and str(written.value()).strip():
        raise CannotEdit("The description holds a note. Replace it by hand.", written.position)
    return [*yaml_file(lint, column.path).set_key(column, "description", text)]


@rule("W", "-", "W")
def source_description_missing(lint: Lint) -> Iterator[Finding]:
    """A source, or one of its tables, has no description.

    Say which system the data comes from, and what one row is. No SQL in the project can tell a reader that.
    """
    # A source that is split across files needs its description in one.
    done = {
        table.source_name
        for table in lint.every("source")
        if not is_blank(table.entry.get("source_description"))
    }
    for table in lint.sources:
        if table.source_name not in done and (source := lint.places.source_entry(table)):
            done.add(table.source_name)
            message = (
                f"The source '{table.source_name}' has no description. "
                "Add `description:`, and name its system."
            )
            yield Finding(source.position, message)
        if is_blank(table.entry.get("description")):
            message = (
                f"'{table.source_name}.{table.name}' has no description. "
                "Add `description:`, and say what one row is."
            )
            yield Finding(lint.places.of_entry(table, "description"), message, table)
