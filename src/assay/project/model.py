"""The parts of a project that assay works with."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from assay.core.errors import AssayError
from assay.core.suggest import did_you_mean
from assay.dbt.layout import Package
from assay.dbt.profile import Target
from assay.project.settings import Settings
from assay.workspace.base import Workspace
from assay.workspace.overlay import Overlay
from assay.workspace.reads import Read, note

REFABLE = ("model", "seed", "snapshot")
INPUT, OUTPUT = "TEST_INPUT_", "TEST_OUTPUT_"  # how the names of a seed pair start, in any letter case


@dataclass(frozen=True)
class Node:
    """A model, seed, snapshot, source table, analysis, function or data test.

    Generic tests are not among a project's `nodes`: see `data_test_nodes`.
    """

    unique_id: str
    resource_type: str
    package: str
    name: str
    path: str  # relative to the root project, also for a package's node
    fqn: tuple[str, ...]
    database: str | None
    schema: str | None
    identifier: str
    source_name: str | None
    version: str | None
    latest_version: str | None
    tags: tuple[str, ...]
    parents: tuple[str, ...]
    config: Mapping[str, Any] = field(compare=False, repr=False)
    entry: Mapping[str, Any] = field(compare=False, repr=False)  # the manifest's, less raw_code

    @property
    def label(self) -> str:
        """Its name, which for a versioned model is not enough."""
        return f"{self.name}_v{self.version}" if self.version else self.name

    @property
    def title(self) -> str:
        """Its label, or for a source's table both names."""
        return f"{self.source_name}.{self.name}" if self.source_name else self.label

    @property
    def materialized(self) -> str | None:
        return self.config.get("materialized")

    @property
    def is_generic_test(self) -> bool:
        return bool(self.entry.get("test_metadata"))

    @property
    def is_inlined(self) -> bool:
        """True if a test that does not mock this node gets its real rows."""
        return self.resource_type == "seed" or self.materialized == "ephemeral"

    @property
    def call(self) -> str:
        """How a model or a test's input names this node."""
        if self.source_name is not None:
            return f"source('{self.source_name}', '{self.name}')"
        pinned = self.version != self.latest_version
        return f"ref('{self.name}', v={self.version})" if pinned else f"ref('{self.name}')"


@dataclass(frozen=True)
class Macro:
    unique_id: str
    package: str
    name: str
    path: str | None  # relative to the root project; None for the macros of dbt and its adapters
    sql: str  # the whole {% macro %} block


@dataclass(frozen=True, eq=False)
class Project:
    workspace: Workspace
    name: str
    target_dir: Path  # where dbt writes
    cache_dir: Path
    parse_key: str  # the same as long as what dbt parsed is
    jinja_key: str  # the same as long as the files are, plain SQL and unit tests aside
    dbt_version: str
    target: Target
    settings: Settings
    packages: Mapping[str, Package]  # by name, the root project first
    cli_vars: Mapping[str, Any]
    env: Mapping[str, str]
    # Stand-in values for unset environment variables that only say where a source lives.
    stand_ins: Mapping[str, str]
    nodes: Mapping[str, Node]  # the enabled ones, by unique id
    disabled: tuple[Node, ...]
    macros: Mapping[str, Macro]  # by unique id
    # The rest of the manifest, which is large and seldom needed: "nodes" (generic tests and hooks),
    # "exposures", "metrics", "groups", "semantic_models" and "saved_queries".
    load_rest: Callable[[], Mapping[str, Mapping[str, Any]]]
    state: Path | None = None  # the folder of an earlier manifest, for `state:` selectors

    @property
    def root(self) -> Path:
        """On disk, where the files may differ from this project's. Read them through `workspace`."""
        return self.workspace.root

    def read(self, path: str) -> str:
        return self.workspace.read_text(path)

    def with_texts(self, texts: Mapping[str, str | None]) -> Project:
        """The same parse, with unsaved texts in place of files. A change that dbt must see needs a load."""
        workspace = Overlay(self.workspace, texts)
        packages = {name: replace(package, workspace=workspace) for name, package in self.packages.items()}
        cache_dir = self.target_dir / "assay" / workspace.cache_name
        return replace(self, workspace=workspace, packages=packages, cache_dir=cache_dir)

    def files_of(self, node: Node) -> tuple[str, ...]:
        """The node's own file, then the YAML file that describes it."""
        patch = (node.entry.get("patch_path") or "").rpartition("://")[2]
        return (node.path, self.packages[node.package].path_of(patch)) if patch else (node.path,)

    def ref(self, name: str, package: str | None, version: object, caller_package: str) -> Node:
        """The node that ref() gives in `caller_package`, which is searched after the root project."""
        named = [node for node in self._refable.get(name, ()) if package in (None, node.package)]
        wanted = None if version is None else str(version)
        found = [node for node in named if node.version == (wanted or node.latest_version)]
        if found:
            return self._closest(found, caller_package)
        if named:
            versions = ", ".join(node.version for node in named if node.version)
            has = f"Its versions are {versions}." if versions else "It is not versioned."
            raise AssayError(f"'{name}' has no version {wanted}. {has}")
        if any(node.name == name and node.resource_type in REFABLE for node in self.disabled):
            raise AssayError(f"'{name}' is disabled.")
        where = f" in the package '{package}'" if package else ""
        others = (other for other in self._refable if other != name)
        raise AssayError(f"There is no model, seed or snapshot '{name}'{where}.{did_you_mean(name, others)}")

    def source(self, source_name: str, table: str, caller_package: str) -> Node:
        key = f"{source_name}.{table}"
        if key not in self._sources:
            raise AssayError(f"There is no source table '{key}'.{did_you_mean(key, self._sources)}")
        return self._closest(self._sources[key], caller_package)

    def versions_of(self, node: Node) -> list[Node]:
        return [other for other in self._refable[node.name] if other.package == node.package]

    @cached_property
    def children(self) -> Mapping[str, list[str]]:
        children: dict[str, list[str]] = {unique_id: [] for unique_id in self.nodes}
        for node in self.nodes.values():
            for parent in node.parents:
                children[parent].append(node.unique_id)
        return children

    def _closest(self, nodes: list[Node], caller_package: str) -> Node:
        found = min(nodes, key=lambda node: (node.package != self.name, node.package != caller_package))
        note(Read.NODE, found.unique_id)
        return found

    @cached_property
    def _refable(self) -> Mapping[str, list[Node]]:
        by_name: dict[str, list[Node]] = {}
        for node in self.nodes.values():
            if node.resource_type in REFABLE:
                by_name.setdefault(node.name, []).append(node)
        return by_name

    @cached_property
    def _sources(self) -> Mapping[str, list[Node]]:
        by_name: dict[str, list[Node]] = {}
        for node in self.nodes.values():
            if node.resource_type == "source":
                by_name.setdefault(f"{node.source_name}.{node.name}", []).append(node)
        return by_name
