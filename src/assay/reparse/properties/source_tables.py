"""Where a source table stands, and the node of a new one."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from assay.project.build import node_of
from assay.project.model import Node, Project
from assay.reparse.folder_config import folder_layers
from assay.reparse.properties.entries import Entry
from assay.reparse.properties.values import same
from assay.reparse.store import NeedsDbt


def place_of(project: Project, table: Entry) -> dict[str, Any]:
    folders = [folder for listed in project.packages[project.name].folders.values() for folder in listed]
    around = {folder for folder in folders if table.path.startswith(f"{folder}/")}
    if len(around) != 1:
        raise NeedsDbt(f"{table.path} is not in just one of the project's folders")
    fqn = [table.package, *table.path.removeprefix(f"{around.pop()}/").split("/")[:-1], *table.names]
    return {"path": table.path, "original_file_path": table.path, "fqn": fqn}


def check_same_config(project: Project, one: Entry, other: Entry) -> None:
    sources = project.packages[project.name].config.get("sources")
    if not same(*(folder_layers(sources, place_of(project, table)["fqn"]) for table in (one, other))):
        raise NeedsDbt(f"dbt_project.yml gives '{other.name}' another config")


def table_like(project: Project, sibling: Node, table: Entry) -> Node:
    """A node for a new table, that has yet its sibling's columns and descriptions."""
    from assay.render.names import own_relation

    identifier = table.data.get("identifier", table.name)
    if not all(isinstance(name, str) and re.fullmatch(r"[\w$-]+", name) for name in (table.name, identifier)):
        raise NeedsDbt(f"the source table '{table.name}' has no plain name")
    # dbt keeps a test of a missing table, and a table of the root project hides that of a package.
    known = (*project.nodes.values(), *project.disabled)
    if (
        any([node.source_name, node.name] == table.names for node in known)
        or any(table.names in test.get("sources", ()) for test in project.load_rest()["nodes"].values())
        or any(table.names in node.entry.get("sources", ()) for node in known)
    ):
        raise NeedsDbt(f"the source table '{table.name}' is named elsewhere")
    if own_relation(project, sibling).render() != sibling.entry["relation_name"]:
        raise NeedsDbt(f"the adapter has its own way to name '{table.name}'")
    relation = own_relation(project, replace(sibling, identifier=identifier)).render()
    own = {
        "name": table.name,
        "unique_id": table.unique_id,
        "identifier": identifier,
        "relation_name": relation,
    }
    return node_of({**sibling.entry, **own, **place_of(project, table)}, project.packages, {})
