"""Where in the user's files a node, a column or a setting is written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from assay.core.errors import Position
from assay.dbt.layout import PROJECT_FILE
from assay.files import yaml_tree
from assay.project.config_calls import COMPUTED, Argument, ConfigCall, config_calls
from assay.project.model import Node, Project
from assay.templating.tokens import without_comments

_SECTIONS = {"model": "models", "seed": "seeds", "snapshot": "snapshots", "analysis": "analyses"}
_SET_BY_MACROS = ("materialized", "schema")  # their written and resolved values compare as they are


@dataclass(frozen=True)
class Entry:
    """An item of a YAML list, such as a model, a source, a table or a column."""

    mapping: yaml_tree.Mapping
    siblings: yaml_tree.Sequence
    parent: yaml_tree.Mapping  # the mapping that holds the list

    @property
    def position(self) -> Position:
        return self.mapping.position


@dataclass(frozen=True)
class Setting:
    """Where a config's winning value is set."""

    position: Position
    origin: str  # "sql", "yaml", "project", "default", or "macro" if no file shows the value
    owner: yaml_tree.Mapping | None = None  # the mapping that has the key, if it is in YAML
    key: str | None = None  # as it is written there, maybe with a +
    depth: int = 0  # in the project file, how many parts of the node's fqn lead to it
    value: Any = None  # as it is written; COMPUTED if Jinja works it out
    call: ConfigCall | None = None  # if it is in the SQL
    argument: Argument | None = None


def entries(parent: yaml_tree.Item | None, key: str) -> Iterator[Entry]:
    listed = parent.get(key) if isinstance(parent, yaml_tree.Mapping) else None
    if isinstance(parent, yaml_tree.Mapping) and isinstance(listed, yaml_tree.Sequence):
        yield from (
            Entry(item, listed, parent) for item in listed.items if isinstance(item, yaml_tree.Mapping)
        )


def name_of(entry: Entry) -> str | None:
    name = entry.mapping.get("name")
    return name.text if isinstance(name, yaml_tree.Scalar) else None


class Places:
    """Files are read when a finding first needs them."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._texts: dict[str, str] = {}
        self._documents: dict[str, yaml_tree.Item] = {}
        self._calls: dict[str, list[ConfigCall]] = {}
        self._named: dict[tuple[int, str], dict[str | None, Entry]] = {}

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = self._project.read(path)
        return self._texts[path]

    def document(self, path: str) -> yaml_tree.Item:
        if path not in self._documents:
            self._documents[path] = yaml_tree.parse_yaml(self.text(path), path)
        return self._documents[path]

    def at(self, path: str, offset: int) -> Position:
        return Position.at(path, self.text(path), offset)

    def yaml_path(self, node: Node) -> str | None:
        last = self._project.files_of(node)[0 if node.resource_type == "source" else -1]
        return last if last.endswith((".yml", ".yaml")) else None

    def named(self, parent: yaml_tree.Item | None, key: str, name: str) -> Entry | None:
        """The entry of that name in the list under `key`. One whose name is Jinja stands for any."""
        if (id(parent), key) not in self._named:
            self._named[id(parent), key] = {name_of(entry): entry for entry in entries(parent, key)}
        by_name = self._named[id(parent), key]
        return by_name.get(name) or next((each for own, each in by_name.items() if "{{" in (own or "")), None)

    def source_entry(self, table: Node) -> Entry | None:
        """The source that holds a table."""
        return self.named(self.document(table.path), "sources", table.source_name or "")

    def entry(self, node: Node) -> Entry | None:
        if node.resource_type == "source":
            source = self.source_entry(node)
            return self.named(source.mapping, "tables", node.name) if source else None
        path = self.yaml_path(node)
        return (
            self.named(self.document(path), _SECTIONS.get(node.resource_type, ""), node.name)
            if path
            else None
        )

    def column(self, node: Node, name: str) -> Entry | None:
        entry = self.entry(node)
        return self.named(entry.mapping, "columns", name) if entry else None

    def of_file(self, node: Node) -> Position:
        """For a finding about the node's file itself, such as its name or its folder."""
        return self.of_entry(node) if node.path.endswith((".yml", ".yaml")) else Position(node.path, 1)

    def of_entry(self, node: Node, key: str | None = None) -> Position:
        """The node's YAML entry, or one key of it; failing that, its file."""
        if (entry := self.entry(node)) is None:
            return Position(node.path, 1)
        return entry.mapping.keys[key].position if key in entry.mapping.keys else entry.position

    def of_call(self, node: Node, parent: Node) -> Position:
        """The line on which the node names its parent, in a ref or source or a macro around one."""
        text = without_comments(self.text(node.path))
        name = rf"""['"]{re.escape(parent.name)}['"]"""
        source = rf"""['"]{re.escape(parent.source_name or "")}['"]\s*,\s*{name}"""
        patterns = (source if parent.source_name else rf"\bref\s*\([^)]*{name}", name)
        found = next(filter(None, (re.search(pattern, text) for pattern in patterns)), None)
        return self.at(node.path, found.start() if found else 0)

    def setting(self, node: Node, key: str) -> Setting:
        """config() comes before the YAML entry, and that before the project file."""
        found = next(self.own_settings(node, key), None) or self.project_setting(node, key)
        default = "view" if (key, node.resource_type) == ("materialized", "model") else None
        written, resolved = default if found.origin == "default" else found.value, node.config.get(key)
        if key in _SET_BY_MACROS and written is not COMPUTED and resolved not in (None, written):
            return Setting(self.of_file(node), "macro", value=COMPUTED)
        return found

    def config_calls(self, node: Node) -> list[ConfigCall]:
        if node.unique_id not in self._calls:
            text = self.text(node.path) if node.path.endswith((".sql", ".py")) else ""
            calls = config_calls(text)
            if node.resource_type == "snapshot":  # a file may hold several
                block = re.search(rf"(?s)\bsnapshot\s+{re.escape(node.name)}\b.*?endsnapshot", text)
                calls = [call for call in calls if block and block.start() < call.start < block.end()]
            self._calls[node.unique_id] = calls
        return self._calls[node.unique_id]

    def own_settings(self, node: Node, key: str) -> Iterator[Setting]:
        """Those in the node's file and YAML entry, the winner first."""
        for call in reversed(self.config_calls(node)):
            for argument in (each for each in call.arguments if each.key == key):
                value = argument.value if call.is_plain else COMPUTED
                yield Setting(self.at(node.path, argument.start), "sql", None, key, 0, value, call, argument)
        entry = self.entry(node)
        versions = (
            (each for each in entries(entry.mapping, "versions") if is_version(each, node)) if entry else ()
        )
        for holder in (*versions, entry) if entry else ():
            for owner in (holder.mapping.get("config"), holder.mapping):
                if isinstance(owner, yaml_tree.Mapping) and key in owner.keys:
                    yield Setting(owner.keys[key].position, "yaml", owner, key, 0, _value(owner.entries[key]))

    def project_setting(self, node: Node, key: str) -> Setting:
        found = Setting(self.of_file(node), "default")
        level: yaml_tree.Item | None = self.document(PROJECT_FILE)
        for depth, part in enumerate((_SECTIONS.get(node.resource_type, "sources"), *node.fqn)):
            level = level.get(part) if isinstance(level, yaml_tree.Mapping) else None
            if not isinstance(level, yaml_tree.Mapping):
                break
            # Without a +, a mapping is a folder that has the config's name.
            is_folder = isinstance(level.get(key), yaml_tree.Mapping)
            for written in (f"+{key}",) if is_folder else (key, f"+{key}"):
                if written in level.keys:
                    value = _value(level.entries[written])
                    found = Setting(level.keys[written].position, "project", level, written, depth, value)
        return found


def is_version(entry: Entry, node: Node) -> bool:
    version = entry.mapping.get("v")
    return isinstance(version, yaml_tree.Scalar) and version.text == node.version


def _value(item: yaml_tree.Item) -> Any:
    value = item.value()
    return COMPUTED if re.search("{[{%]", str(value)) else value
