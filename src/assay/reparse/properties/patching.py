"""Puts into the draft what a changed entry changes: its node's fields, and its data tests."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from assay.project.model import Node
from assay.reparse.draft import Draft
from assay.reparse.properties.columns import (
    column_of,
    constraints_of,
    contract_checksum,
    foreign_targets,
    primary_key,
)
from assay.reparse.properties.data_tests import DataTests
from assay.reparse.properties.declared_tests import DeclaredTest, declared_tests
from assay.reparse.properties.entries import Entry
from assay.reparse.properties.source_tables import place_of
from assay.reparse.properties.texts import Texts
from assay.reparse.properties.values import TEST_KEYS, check_plain, listed, same, without
from assay.reparse.store import NeedsDbt

# Before 1.10.8, a test's `arguments:` was an argument itself. dbt v2 has a parser of its own.
_FIRST_KNOWN, _FIRST_UNKNOWN = (1, 10, 8), (1, 13)
_UNRENDERED = ("description", *TEST_KEYS)
_LEFT_TO_DBT = frozenset(
    {
        "versions",
        "time_spine",
        "semantic_model",
        "metrics",
        "derived_semantics",
        "agg_time_dimension",
        "primary_entity",
        "overrides",
    }
)


class Reading:
    """What entries give, with the docs blocks of before the edit or of after it."""

    def __init__(self, draft: Draft, render: Texts) -> None:
        self._draft, self.render = draft, render
        self._version = tuple(map(int, re.findall(r"\d+", draft.before.dbt_version)[:3]))

    @cached_property
    def data_tests(self) -> DataTests:
        return DataTests(self._draft.project, self.render, self._version)

    def read(self, entry: Entry | None, node: Node) -> tuple[dict[str, Any], dict[str, DeclaredTest]]:
        """The node's fields that depend on the entry, and its tests by unique id."""
        if not _FIRST_KNOWN <= self._version < _FIRST_UNKNOWN:
            raise NeedsDbt(f"it is not known how dbt {self._draft.before.dbt_version} reads YAML")
        entry = entry and self._rendered(entry)
        data = entry.data if entry else {}
        columns = [column_of(column, self.render, self._version) for column in listed(data, "columns")]
        fields = {**self.render.described(data), "columns": {column["name"]: column for column in columns}}
        tests = self._tests(entry) if entry else []
        if len(by_id := {test.unique_id: test for test in tests}) < len(tests):
            raise NeedsDbt(f"'{node.name}' has a data test twice")
        if entry and entry.source:
            about = self.render.described(entry.source)["description"]
            return fields | place_of(self._draft.before, entry) | {"source_description": about}, by_id
        fields["patch_path"] = f"{entry.package}://{entry.path}" if entry else None
        if node.resource_type == "model":
            fields["constraints"] = constraints_of(data, ("to_columns", "columns"))
            fields["primary_key"] = primary_key(fields, ((t, self.data_tests.is_enabled(t)) for t in tests))
            if (contract := node.entry["contract"])["enforced"]:
                checksum = contract_checksum({**node.entry, **fields}) if entry else None
                fields["contract"] = {**contract, "checksum": checksum}
        return fields, by_id

    def _rendered(self, entry: Entry) -> Entry:
        def rendered(holder: dict[str, Any]) -> dict[str, Any]:
            return {**holder, **self.render.value(without(holder, *_UNRENDERED))}

        if not _LEFT_TO_DBT.isdisjoint({*entry.data, *entry.source}):
            raise NeedsDbt(f"'{entry.name}' has versions or a part in the semantic layer")
        own = {key: value for key, value in entry.data.items() if key in (*_UNRENDERED, "constraints")}
        own = rendered(own) | {"columns": [rendered(column) for column in listed(entry.data, "columns")]}
        check_plain(own, may_be_renamed=bool(entry.source))
        data, source = (
            part | {key: self.render.value(part[key]) for key in ("tags", "quoting") if key in part}
            for part in (entry.data, entry.source)
        )
        return replace(entry, data=data | own, source=source)

    def _tests(self, entry: Entry) -> list[DeclaredTest]:
        project = self._draft.before
        flags = project.packages[project.name].config.get("flags") or {}
        mark = project.target.warehouse.syntax.quote("x")[0]  # dbt escapes nothing
        has_key = flags.get("require_generic_test_arguments_property", True)
        return declared_tests(entry, lambda name: f"{mark}{name}{mark}", has_key)


class Patcher:
    def __init__(self, draft: Draft, before: Reading, after: Reading) -> None:
        self._draft, self._before, self._after = draft, before, after
        self._load_rest = draft.project.load_rest
        self._tests: dict[str, dict[str, Any] | None] = {}

    def patch(self, node: Node, old: Entry | None, new: Entry | None) -> None:
        if not same(settings_of(old), settings_of(new)):
            raise NeedsDbt(f"the config of '{node.name}' has changed")
        old_fields, old_tests = self._before.read(old, node)
        new_fields, new_tests = self._after.read(new, node)
        # This also finds an entry in another file, and whatever dbt does that is not known here.
        if _comparable(old_fields) != _comparable({key: node.entry.get(key) for key in old_fields}):
            raise NeedsDbt(f"the earlier YAML of '{node.name}' does not give what dbt made of it")
        if node.resource_type == "model" and foreign_targets(old_fields) != foreign_targets(new_fields):
            raise NeedsDbt(f"a foreign key of '{node.name}' has changed")
        if old and new and "relation" in new.data and old.path != new.path:
            raise NeedsDbt(f"the snapshot '{node.name}' has moved")
        self._draft.put_node(node.unique_id, {**node.entry, **new_fields})
        self._tests |= dict.fromkeys(old_tests.keys() - new_tests.keys())
        for key, test in new_tests.items():
            if new and not self._keep(old_tests.get(key), test):
                made = self._after.data_tests.node(test, new, node)
                self._tests[key] = made if made["config"]["enabled"] else None

    def finish(self) -> None:
        for key, test in self._tests.items():
            self._draft.put_rest("nodes", key, test)
        if any(test and test["relation_name"] for test in self._tests.values()):
            nodes = (node.entry for node in self._draft.project.nodes.values() if node.source_name is None)
            _check_distinct((*nodes, *self._draft.rest("nodes").values()), self._tests.keys())

    def _keep(self, old: DeclaredTest | None, new: DeclaredTest) -> bool:
        """Keeps dbt's own node, if at most its file differs."""
        tests = self._after.data_tests
        if old is None or not same(replace(old, path=new.path), new):
            return False
        if self._before.render.described(vars(old)) != self._after.render.described(vars(new)):
            return False
        if old.path != new.path:
            if tests.fqn(old) != tests.fqn(new):  # which the config and the schema may depend on
                return False
            if cached := self._load_rest()["nodes"].get(new.unique_id):
                self._tests[new.unique_id] = {**cached, "original_file_path": new.path}
        return True


def settings_of(entry: Entry | None) -> list[list[tuple[str, Any]]]:
    """What only dbt can apply."""
    if entry is None:
        return [[], []]
    own = ("constraints",) if entry.section == "models" else ()
    parts = without(entry.data, "name", "columns", *own, *_UNRENDERED), without(entry.source, "description")
    return [sorted(part.items(), key=lambda item: str(item[0])) for part in parts]


def _comparable(fields: dict[str, Any]) -> dict[str, Any]:
    """dbt keeps a column's tags in no fixed order."""

    def sorted_tags(holder: dict[str, Any]) -> dict[str, Any]:
        return holder | {"tags": sorted(holder["tags"])}

    columns = [
        sorted_tags(each) | {"config": sorted_tags(each["config"])} for each in fields["columns"].values()
    ]
    return fields | {"columns": columns}


def _check_distinct(nodes: Iterable[Any], made: Iterable[str]) -> None:
    """A test that stores its failures has a table, whose name must be its own."""
    seen: dict[Any, str] = {}
    new = set(made)
    for node in (node for node in nodes if node.get("relation_name")):
        for name in (node["relation_name"], (node["package_name"], node["name"])):
            first = seen.setdefault(name, node["unique_id"])
            if first != node["unique_id"] and not new.isdisjoint((first, node["unique_id"])):
                raise NeedsDbt(f"two nodes are named '{node['name']}'")
