"""The name under which each node appears in rendered SQL."""

from __future__ import annotations

from itertools import product

from assay.project.model import Node, Project
from assay.render.database.relation import EPHEMERAL_PREFIX, Relation, table_of
from assay.sql.tables import TableName
from assay.templating.settings import render_setting
from assay.warehouses.base import Policy


def table_name(project: Project, node: Node) -> TableName:
    return table_of(referenced_relation(project, node))


def referenced_relation(project: Project, node: Node) -> Relation:
    """What ref() or source() gives.

    A DuckDB source with an `external_location` keeps its name too, so that a fixture can replace it.
    """
    if node.materialized != "ephemeral":
        return own_relation(project, node)
    warehouse = project.target.warehouse
    unquoted = warehouse.quoting.replace(identifier=False)
    return Relation(
        warehouse.name, None, None, EPHEMERAL_PREFIX + node.identifier, unquoted, warehouse.including, "cte"
    )


def own_relation(project: Project, node: Node) -> Relation:
    """What `this` is."""
    warehouse = project.target.warehouse
    kind = "function" if node.resource_type == "function" else None

    def quoted(policy: Policy) -> Relation:
        return Relation(
            warehouse.name, node.database, node.schema, node.identifier, policy, warehouse.including, kind
        )

    if node.resource_type == "source" and "quoting" in node.entry:
        return quoted(
            warehouse.quoting.replace_dict(node.entry["quoting"] or {})
        )  # the project's does not apply
    usual = quoted(project_quoting(project))
    recorded = node.entry.get("relation_name")
    if recorded in (None, usual.render()):
        return usual
    # Some versions of dbt take quoting from more places, and the manifest keeps only the outcome.
    others = (quoted(Policy(*choice)) for choice in product((True, False), repeat=3))
    return next((other for other in others if other.render() == recorded), usual)


def project_quoting(project: Project) -> Policy:
    configured = project.packages[project.name].config.get("quoting")
    default = project.target.warehouse.quoting
    if not configured:
        return default
    aliases = {"project": "database", "dataset": "schema", "catalog": "database"}
    return default.replace_dict(
        {
            aliases.get(part, part): _setting(project, value) if isinstance(value, str) else value
            for part, value in configured.items()
        }
    )


def _setting(project: Project, text: str) -> object:
    return render_setting(text, env=project.env, variables=project.cli_vars, target=project.target.context)


def event_time_of(project: Project, node: Node) -> str | None:
    """The column, as SQL, by which a microbatch model filters the node."""
    if not (name := node.config.get("event_time")):
        return None
    is_quoted = (node.entry.get("columns") or {}).get(name, {}).get("quote")
    if is_quoted is None:
        is_quoted = (node.entry.get("quoting") or {}).get("column")
    return project.target.warehouse.syntax.quote(name) if is_quoted else str(name)
