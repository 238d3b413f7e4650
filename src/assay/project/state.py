"""dbt's `state:` selectors, which compare the project with an earlier manifest."""

from __future__ import annotations

import csv
import hashlib
import io
import json
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from assay.core.errors import AssayError, Position
from assay.core.suggest import did_you_mean
from assay.dbt.manifest import read_whole
from assay.project.config_calls import COMPUTED
from assay.project.model import Node, Project
from assay.project.places import Places

Entry = Mapping[str, Any]

_PLACE = ("database", "schema", "alias")
_NOT_COMPARED = frozenset({*_PLACE, "tags", "group"})
_SOURCE_FIELDS = ("database", "schema", "identifier", "quoting", "freshness", "loaded_at_field", "external")
_OTHER_FIELDS = ("fqn", "latest_version", "access", "deprecation_date", "arguments", "returns")
_EXPOSURE_FIELDS = ("fqn", "type", "owner", "maturity", "url", "description", "label", "config")
_LARGEST_HASHED_SEED = 1024**2


class State:
    def __init__(self, project: Project, value: str) -> None:
        """`value` is what follows `state:`."""
        self._project, self._value = project, value
        self._parts: Mapping[str, Callable[[Entry, Node], bool]] = {
            "modified.body": self._body_differs,
            "modified.configs": self._config_differs,
            "modified.persisted_descriptions": _descriptions_differ,
            "modified.relation": self._relation_differs,
            "modified.macros": lambda _, node: self._calls_other_macros(node),
            "modified.contract": _contract_differs,
        }
        if value not in (known := ["new", "old", "modified", "unmodified", *self._parts]):
            raise AssayError(f"There is no selector 'state:{value}'.{did_you_mean(value, known)}")
        if project.state is None:
            raise AssayError(f"'state:{value}' needs --state, with the folder of an earlier manifest.json.")
        # dbt takes a relative path from the project's folder.
        given = project.root / project.state if (project.root / project.state).exists() else project.state
        file = given if given.is_file() else given / "manifest.json"
        try:
            self._old = read_whole(file.read_bytes(), str(file))
        except OSError as error:
            raise AssayError(f"--state cannot be read: {error.strerror}.", Position(str(file))) from None
        self._nodes = {**self._old["nodes"], **self._old["sources"], **(self._old.get("functions") or {})}
        self._places = Places(project)

    def has_node(self, node: Node) -> bool:
        old, is_source = self._nodes.get(node.unique_id), node.resource_type == "source"
        if self._value == "modified.macros":
            return self._calls_other_macros(node)
        if self._value in self._parts:
            if is_source and self._value not in ("modified.configs", "modified.relation"):
                return False
            return old is None or self._parts[self._value](old, node)
        if old is None and is_source and self._value.endswith("modified"):
            return self._value == "unmodified"  # as in dbt
        return self._has(old, lambda old: self._differs(old, node))

    def has_test(self, unique_id: str, path: str) -> bool:
        """A test that dbt does not know is always new."""
        if node := self._test_nodes.get(path):
            return self.has_node(node)
        old = (self._old.get("unit_tests") or {}).get(unique_id)
        return self._has(old, lambda old: self._test_differs(old, path))

    def has_exposure(self, exposure: Entry) -> bool:
        def told(entry: Entry) -> object:
            return set(entry["depends_on"]["nodes"]), [entry.get(name) for name in _EXPOSURE_FIELDS]

        old = (self._old.get("exposures") or {}).get(exposure["unique_id"])
        return self._has(old, lambda old: told(old) != told(exposure))

    def _has(self, old: Entry | None, differs: Callable[[Entry], bool]) -> bool:
        if self._value in ("new", "old"):
            return (old is None) == (self._value == "new")
        return self._value not in self._parts and (old is None or differs(old)) == (self._value == "modified")

    def _differs(self, old: Entry, node: Node) -> bool:
        is_source = node.resource_type == "source"
        fields = ("fqn", *_SOURCE_FIELDS) if is_source else _OTHER_FIELDS
        parts = [self._config_differs] if is_source else self._parts.values()
        return any(old.get(f) != node.entry.get(f) for f in fields) or any(part(old, node) for part in parts)

    def _body_differs(self, old: Entry, node: Node) -> bool:
        """By the file, since assay's own parse does not follow plain SQL or a seed's rows."""
        if node.is_generic_test:
            return False  # a generic test's arguments are part of its id
        if node.resource_type == "seed":
            content = self._project.workspace.read_bytes(node.path)
            if old["checksum"]["name"] == "path":
                return len(content) <= _LARGEST_HASHED_SEED
            return str(old["checksum"]["checksum"]) != hashlib.sha256(content.strip()).hexdigest()
        code = node.entry.get("raw_code") or self._project.read(node.path)
        if node.resource_type == "snapshot":
            tags = rf"(?s)\{{%-?\s*snapshot\s+{re.escape(node.name)}\s*-?%\}}(.*?)\{{%-?\s*endsnapshot"
            code = block[1] if (block := re.search(tags, code)) else code
        return _lines(old.get("raw_code")) != _lines(code)

    def _config_differs(self, old: Entry, node: Node) -> bool:
        keys = (old["config"].keys() | node.config.keys()) - _NOT_COMPARED
        return any(self._setting_differs(old, node, key) for key in keys)

    def _relation_differs(self, old: Entry, node: Node) -> bool:
        if node.resource_type == "source":
            return any(old.get(field) != node.entry.get(field) for field in _SOURCE_FIELDS[:3])
        return any(self._setting_differs(old, node, key) for key in _PLACE)

    def _setting_differs(self, old: Entry, node: Node, key: str) -> bool:
        """The same Jinja in YAML is no change, whatever it gives on each target."""
        if old["config"].get(key) == node.config.get(key):
            return False
        was, now = (old.get("unrendered_config") or {}).get(key), self._places.setting(node, key)
        return not (
            now.value is COMPUTED and now.owner and now.key and now.owner.entries[now.key].value() == was
        )

    def _calls_other_macros(self, node: Node) -> bool:
        return not self._other_macros.isdisjoint(node.entry.get("depends_on", {}).get("macros", ()))

    @cached_property
    def _other_macros(self) -> set[str]:
        """Those that were edited, added or removed, and all that call one."""
        old, new = self._old["macros"], self._project.macros
        found = set(old.keys() ^ new.keys())
        added = {new[key].name.rpartition("__")[2] for key in found if key in new}
        found |= {k for k in old.keys() & new.keys() if _lines(old[k]["macro_sql"]) != _lines(new[k].sql)}
        hidden = {key for key, macro in old.items() if macro["name"].rpartition("__")[2] in added}
        calls = {key: set(macro["depends_on"]["macros"]) for key, macro in old.items()}
        while callers := {key for key in calls.keys() - found if calls[key] & found or calls[key] & hidden}:
            found |= callers
        return found

    @cached_property
    def _test_nodes(self) -> Mapping[str, Node]:
        return {node.path: node for node in self._project.nodes.values() if node.resource_type == "test"}

    def _test_differs(self, old: Entry, path: str) -> bool:
        try:
            entry = self._places.named(self._places.document(path), "unit_tests", old["name"])
            now = entry.mapping.value() if entry else {}
            return self._case(old, is_parsed=True) != self._case(now, is_parsed=False)
        except (AssayError, LookupError, TypeError, AttributeError, csv.Error):
            return True  # it is written wrongly, which running it will tell

    def _case(self, test: Entry, *, is_parsed: bool) -> str:
        def rows(fixture: Entry) -> object:
            found = fixture.get("rows")
            if not is_parsed and fixture.get("fixture"):
                found = self._project.read(self._fixtures[fixture["fixture"]]).strip()
            if isinstance(found, str) and fixture.get("format") == "csv":
                found = list(csv.DictReader(io.StringIO(found)))
            if isinstance(found, str):
                return _lines(found)
            is_csv = fixture.get("format") == "csv"
            filled = [{k: v for k, v in row.items() if not is_csv or v} for row in found or ()]
            # dbt moves a row that has no NULL to the front.
            return sorted(json.dumps(row, sort_keys=True, default=str) for row in filled)

        given = [(each["input"], rows(each)) for each in test.get("given") or ()]
        overrides = {key: value for key, value in (test.get("overrides") or {}).items() if value}
        return json.dumps([given, rows(test["expect"]), overrides], sort_keys=True, default=str)

    @cached_property
    def _fixtures(self) -> Mapping[str, str]:
        files = (
            file for package in reversed(list(self._project.packages.values())) for file in package.files
        )
        return {PurePosixPath(file.path).stem: file.path for file in files if file.role == "fixture"}


def _lines(text: str | None) -> list[str]:
    return (text or "").strip().splitlines()


def _descriptions_differ(old: Entry, node: Node) -> bool:
    def of_columns(entry: Entry) -> object:
        return {name: column.get("description") for name, column in (entry.get("columns") or {}).items()}

    persisted = node.config.get("persist_docs") or {}
    return bool(
        (persisted.get("relation") and old.get("description") != node.entry.get("description"))
        or (persisted.get("columns") and of_columns(old) != of_columns(node.entry))
    )


def _contract_differs(old: Entry, node: Node) -> bool:
    was, now = (entry.get("contract") or {} for entry in (old, node.entry))
    return bool(was.get("enforced") or now.get("enforced")) and was.get("checksum") != now.get("checksum")
