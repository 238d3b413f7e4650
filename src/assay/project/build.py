"""From a manifest's entries to a Project."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import Any

from assay.core.errors import AssayError
from assay.dbt.layout import Package
from assay.dbt.manifest import Manifest
from assay.project.model import Macro, Node, Project

_last: tuple[object, Mapping[str, Node]] = None, {}


def with_manifest(project: Project, manifest: Manifest) -> Project:
    packages, entries = project.packages, manifest.core["nodes"]
    return replace(
        project,
        parse_key=manifest.key,
        dbt_version=manifest.core["dbt_version"],
        nodes=_nodes(entries, packages),
        disabled=tuple(node_of(entry, packages, entries) for entry in manifest.core["disabled"]),
        macros={key: macro_of(key, entry, packages) for key, entry in manifest.core["macros"].items()},
        load_rest=lambda: manifest.rest,
    )


def _nodes(entries: Mapping[str, Mapping[str, Any]], packages: Mapping[str, Package]) -> dict[str, Node]:
    """`--watch` asks at each save, with nearly all the very same entries."""
    global _last
    basis = [(name, package.prefix) for name, package in packages.items()], list(entries)
    last_basis, last = _last
    kept = (
        {key: node for key, node in last.items() if node.entry is entries[key]} if basis == last_basis else {}
    )
    nodes = {key: kept.get(key) or node_of(entry, packages, entries) for key, entry in entries.items()}
    _last = basis, nodes
    return nodes


def macro_of(unique_id: str, entry: Sequence[str], packages: Mapping[str, Package]) -> Macro:
    package, name, path, sql = entry
    return Macro(
        unique_id, package, name, packages[package].path_of(path) if package in packages else None, sql
    )


def node_of(entry: Mapping[str, Any], packages: Mapping[str, Package], enabled: Container[str]) -> Node:
    if (package := packages.get(entry["package_name"])) is None:
        raise AssayError(
            f"The manifest has a package '{entry['package_name']}' that is not here. Run `dbt deps`."
        )
    version, latest = (
        None if (v := entry.get(key)) is None else str(v) for key in ("version", "latest_version")
    )
    return Node(
        unique_id=entry["unique_id"],
        resource_type=entry["resource_type"],
        package=package.name,
        name=entry["name"],
        path=package.path_of(entry["original_file_path"]),
        fqn=tuple(entry["fqn"]),
        database=entry.get("database"),
        schema=entry.get("schema"),
        identifier=entry.get("identifier") or entry.get("alias") or entry["name"],
        source_name=entry.get("source_name"),
        version=version,
        latest_version=latest,
        tags=tuple(entry.get("tags") or ()),
        parents=tuple(dict.fromkeys(p for p in entry.get("depends_on", {}).get("nodes", ()) if p in enabled)),
        config=entry.get("config") or {},
        entry=entry,
    )
