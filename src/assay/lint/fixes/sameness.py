"""Tells whether fixes changed what a project builds or tests."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from assay.edit.selectors import selector_terms
from assay.files.yaml_tree import parse_yaml
from assay.project.config_calls import config_calls
from assay.project.criteria import Address
from assay.project.model import Project

_FIELDS = {
    "relation": ("database", "schema", "alias", "identifier", "quoting"),
    "columns": ("columns", "constraints"),
    "description": ("description", "source_description"),
    "freshness": ("freshness", "loaded_at_field", "loaded_at_query"),
    "arguments": ("test_metadata", "column_name"),
    "properties": ("meta", "source_meta", "access", "group", "version", "latest_version"),
    "loading": ("loader", "external"),
}
_CONFIG_SECTIONS = ("models", "seeds", "snapshots", "sources", "tests", "data_tests", "analyses")
_TAG_END = re.compile(r"\s*-?[%}]}")
_GROUPS = ("exposures", "metrics", "groups", "semantic_models", "saved_queries")


@dataclass(frozen=True)
class Difference:
    node: str | None  # the unique id of the node that it concerns
    reason: str


class Meaning:
    """What a project builds and tests, taken while its files are in one state."""

    def __init__(self, project: Project) -> None:
        self._project = project
        rest = project.load_rest()
        self._entries = {key: node.entry for key, node in project.nodes.items()} | dict(rest["nodes"])
        self._entries |= {key: entry for group in _GROUPS for key, entry in rest[group].items()}
        self._terms = selector_terms(project)
        own = [node for node in project.nodes.values() if node.package == project.name]
        self._code = {n.unique_id: project.read(n.path) for n in own if n.path.endswith((".sql", ".py"))}
        files = project.packages[project.name]
        texts = {f.path: project.read(f.path) for f in (*files.files, *files.assay_files) if f.is_yaml}
        self._with_unit_tests = {path: text for path, text in texts.items() if "unit_tests" in text}

    def changes_in(self, new: Meaning) -> Iterator[Difference]:
        """Everything that a safe fix must not do."""
        for key in sorted(self._entries.keys() | new._entries.keys()):
            was, now = self._entries.get(key), new._entries.get(key)
            entry = was or now or {}
            owner = entry.get("attached_node") or key
            if was is None or now is None:
                verb = "add" if now else "lose"
                yield Difference(owner, f"It would {verb} the {entry['resource_type']} '{entry['name']}'.")
            elif aspect := next(self._changed_aspects(new, key), None):
                yield Difference(owner, f"It would change the {aspect} of '{entry['name']}'.")
        if self._macros() != new._macros():
            yield Difference(None, "It would change a macro.")
        if self._settings() != new._settings():
            yield Difference(None, "It would change the settings of the whole project.")
        if self._with_unit_tests != new._with_unit_tests and self._unit_tests() != new._unit_tests():
            yield Difference(None, "It would change a unit test, or the config that applies to it.")

    def losses_in(self, new: Meaning) -> Iterator[Difference]:
        """What no fix may do. dbt only warns of a test or an exposure whose ref() finds nothing."""
        was, now = self._counts(), new._counts()
        for kind in (was - now).keys() - {"source", "test", "broken"}:
            yield Difference(None, f"The project would lose a {kind.replace('_', ' ')}.")
        if now["broken"] > was["broken"]:
            yield Difference(None, "A test or an exposure would name something that is not there.")

    def _changed_aspects(self, new: Meaning, key: str) -> Iterator[str]:
        was, now = self._entries[key], new._entries[key]
        old_config, config = was.get("config") or {}, now.get("config") or {}
        for aspect, fields in _FIELDS.items():
            if any(_plain(was.get(field), field) != _plain(now.get(field), field) for field in fields):
                yield aspect
        for name in sorted(old_config.keys() | config.keys()):
            if _plain(old_config.get(name), name) != _plain(config.get(name), name):
                yield f"config '{name}'"
        if set(was.get("tags") or ()) != set(now.get("tags") or ()):
            yield "tags"
        if _parents(was) != _parents(now):
            yield "dependencies"
        old_code, code = self._code.get(key, ""), new._code.get(key, "")
        if old_code != code and _less_config(old_code) != _less_config(code):
            yield "SQL"
        if self._selectors(was) != new._selectors(now):
            yield "selection by selectors.yml"

    def _selectors(self, entry: Mapping[str, Any]) -> list[bool]:
        patch = (entry.get("patch_path") or "").rpartition("://")[2]
        paths = [path.replace("\\", "/") for path in (entry["original_file_path"], patch) if path]
        address = Address(entry["name"], entry.get("fqn") or [entry["name"]], paths)
        return [term.picks(address) for term in self._terms]

    def _counts(self) -> Counter[str]:
        counts = Counter(entry["resource_type"] for entry in self._entries.values())
        switched_off = (e for e in self._entries.values() if (e.get("config") or {}).get("enabled") is False)
        broken = sum(1 for _ in switched_off) + len(self._project.disabled)
        return counts + Counter(broken=broken)

    def _macros(self) -> dict[str, str]:
        return {key: macro.sql for key, macro in self._project.macros.items()}

    def _settings(self) -> dict[str, Any]:
        config = self._project.packages[self._project.name].config
        return {key: value for key, value in config.items() if key not in _CONFIG_SECTIONS}

    def _unit_tests(self) -> Counter[tuple[str, str]]:
        """dbt is not shown them, so they are compared as they are written."""
        by_folder = self._settings().get("unit_tests")
        tests: Counter[tuple[str, str]] = Counter()
        for path, text in self._with_unit_tests.items():
            listed = parse_yaml(text, path).as_mapping(path).get("unit_tests")
            folders = "/".join(
                part for part in posixpath.dirname(path).split("/") if f"'{part}'" in str(by_folder)
            )
            tests.update((folders, repr(test.value())) for test in (listed.as_list(path) if listed else ()))
        return tests


def _parents(entry: Mapping[str, Any]) -> set[str]:
    return set((entry.get("depends_on") or {}).get("nodes") or ())


def _plain(value: Any, name: str = "") -> Any:
    """Absent and empty mean the same, tags have no order, and a description's last line end is layout."""
    if name == "description" and isinstance(value, str):
        return value.rstrip() or None
    if (
        name == "columns"
        and isinstance(value, Mapping)
        and all(isinstance(c, Mapping) for c in value.values())
    ):
        return {key: {k: _plain(v, k) for k, v in column.items()} for key, column in value.items()} or None
    if name == "tags" and value:
        return {value} if isinstance(value, str) else set(value)
    return None if value in ("", [], {}) else value


def _less_config(code: str) -> list[str]:
    for call in reversed(config_calls(code)):
        tag_end = _TAG_END.match(code, call.end)
        code = code[: call.start] + code[tag_end.end() if tag_end else call.end :]
    return [line.rstrip() for line in code.strip().split("\n") if line.strip()]
