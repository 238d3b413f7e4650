"""Compares a project before and after a save, and says which reads no longer give the same."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from assay.project.model import Node, Project
from assay.workspace.reads import Read, Reads

# Other nodes are also found by their tables' names, for which no read is noted.
_FOUND_ONLY_BY_REF = ("model", "test", "analysis")
# Only a node's own SQL can see these. To other nodes, its columns show through its schema.
_INNER_FIELDS = frozenset(
    {"description", "doc_blocks", "patch_path", "columns", "refs", "sources", "depends_on"}
    | {"unrendered_config", "config_call_dict", "unrendered_config_call_dict"}
)


@dataclass(frozen=True)
class Snapshot:
    project: Project
    contents: Mapping[str, bytes | None]  # by path; None for a file that cannot be read
    roles: Mapping[str, str]  # by path

    def changed_since(self, before: Snapshot) -> set[str]:
        paths = before.contents.keys() | self.contents.keys()
        return {path for path in paths if before.contents.get(path) != self.contents.get(path)}


def outdated_reads(before: Snapshot, now: Snapshot, changed: set[str]) -> Reads | None:
    """None if any test may be affected, whatever it read."""
    old, new = before.project, now.project
    if _settings(old) != _settings(new) or any(p not in before.roles and p not in now.roles for p in changed):
        return None
    stale: Reads = {(Read.ANYTHING, "")} if changed else set()
    stale |= {(Read.FILE, path) for path in changed}
    stale |= {(Read.FIXTURE, PurePosixPath(path).stem) for path in before.roles.keys() ^ now.roles.keys()}
    if old.parse_key == new.parse_key:
        return stale
    if old.macros.keys() != new.macros.keys() or old.disabled != new.disabled:
        return None
    stale |= {(Read.MACRO, m.name) for key, m in new.macros.items() if m != old.macros[key]}
    stale |= {(Read.MACRO, name.partition("__")[2]) for what, name in stale if what is Read.MACRO}
    if any(path.endswith((".yml", ".yaml")) for path in changed):
        stale.add((Read.DATA_TESTS, ""))
    for key in old.nodes.keys() | new.nodes.keys():
        was, node = old.nodes.get(key), new.nodes.get(key)
        if was is node or (was and node and (was.parents, was.entry) == (node.parents, node.entry)):
            continue
        versions = [each for each in (was, node) if each]
        if versions[0].resource_type not in _FOUND_ONLY_BY_REF and _place(was) != _place(node):
            return None
        stale.add((Read.ENTRY, key))
        stale |= {(Read.CHILDREN, parent) for each in versions for parent in each.parents}
        if not was or not node or _outside(was) != _outside(node):
            stale.update(_namesakes(old, versions[0].name))
    return stale


def _settings(project: Project) -> object:
    packages = [(each.prefix, each.config) for each in project.packages.values()]
    return project.target, project.settings, project.dbt_version, project.stand_ins, packages


def _namesakes(project: Project, name: str) -> Iterator[tuple[Read, str]]:
    """A model may hide a package's, or be the latest version in place of another."""
    return ((Read.NODE, key) for key, node in project.nodes.items() if node.name == name)


def _place(node: Node | None) -> object:
    return node and (node.database, node.schema, node.identifier, node.entry.get("relation_name"))


def _outside(node: Node) -> dict[str, Any]:
    seen = {name: value for name, value in node.entry.items() if name not in _INNER_FIELDS}
    columns = node.entry.get("columns") or {}
    has_fields = any("." in name for name in columns)  # they type a mock's structs
    return seen | {"columns": columns if has_fields else None}
