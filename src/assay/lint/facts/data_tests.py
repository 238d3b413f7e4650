"""Finds data tests in YAML, and writes new ones there."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from assay.core.names import name_key
from assay.dbt.layout import PROJECT_FILE
from assay.edit.changes import CannotEdit, Change
from assay.files import yaml_tree
from assay.lint.context import Lint
from assay.lint.fixes.config_edits import yaml_file
from assay.lint.folder_config import folder_subject
from assay.lint.rule import Finding
from assay.project.data_tests import DataTest
from assay.project.model import Node
from assay.project.places import entries, name_of

_KEYS = ("data_tests", "tests")


def items_of(lint: Lint, test: DataTest) -> list[yaml_tree.Item]:
    """The items of its owner's or column's list that declare a test of this name."""
    owner = lint.project.nodes.get(test.owner or "")
    if owner is None:
        return []
    column = lint.places.column(owner, test.column) if test.column else None
    holders = (entry.mapping for entry in (column, lint.places.entry(owner)) if entry)
    lists = (holder.get(key) for holder in holders for key in _KEYS)
    items = (item for listed in lists if isinstance(listed, yaml_tree.Sequence) for item in listed.items)
    return [item for item in items if test.name in (name.rpartition(".")[2] for name in _names(item))]


def _names(item: yaml_tree.Item) -> list[str]:
    if isinstance(item, yaml_tree.Mapping):
        named = item.get("test_name")
        return _names(named) if named else list(item.keys)
    return [item.text] if isinstance(item, yaml_tree.Scalar) else []


def declared(lint: Lint, node: Node) -> list[tuple[str, str | None]]:
    """The name and column of each test in the node's YAML, even one that is disabled."""
    entry = lint.places.entry(node)
    columns = [(name_of(each), each) for each in entries(entry.mapping, "columns")] if entry else []
    return [
        (name.rpartition(".")[2], column)
        for column, holder in ([(None, entry), *columns] if entry else [])
        for key in _KEYS
        if isinstance(listed := holder.mapping.get(key), yaml_tree.Sequence)
        for item in listed.items
        for name in _names(item)
    ]


def tests_disabled(lint: Lint, node: Node) -> Finding:
    """Where the project file switches tests off, every model gives the same finding, and so just one."""
    path = lint.places.yaml_path(node) or node.path
    roots = (folder for listed in lint.project.packages[node.package].folders.values() for folder in listed)
    below = next((path.removeprefix(f"{root}/") for root in roots if path.startswith(f"{root}/")), path)
    document = lint.places.document(PROJECT_FILE).as_mapping(PROJECT_FILE)
    level, switch = document.get("data_tests") or document.get("tests"), None
    for part in (node.package, *below.split("/")):
        if isinstance(level, yaml_tree.Mapping):
            switch, level = level.get("+enabled") or level.get("enabled") or switch, level.get(part)
    off = f"disabled on the target '{lint.project.target.name}'. Enable them."
    if switch is None or switch.value() is True:
        return Finding(lint.places.of_entry(node), f"The tests of '{node.name}' are {off}", node)
    return Finding(switch.position, f"Tests that the YAML declares are {off}", folder_subject(lint, node))


def comparing_package(lint: Lint) -> str | None:
    """An installed package that has `equality` and `equal_rowcount`."""
    return next((name for name in ("dbt_utils", "assay") if name in lint.project.packages), None)


def with_arguments(lint: Lint, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    flags = lint.project.packages[lint.project.name].config.get("flags") or {}
    is_nested = flags.get("require_generic_test_arguments_property", True)
    return {name: {"arguments": dict(arguments)} if is_nested else dict(arguments)}


def add_tests(lint: Lint, node: Node, tests: Sequence[Any], column: str | None = None) -> list[Change]:
    entry = lint.places.entry(node)
    if entry is None or node.version:
        raise CannotEdit(f"The test must be added to '{node.name}' by hand.", lint.places.of_entry(node))
    there = {(name, own and name_key(own)) for name, own in declared(lint, node)}
    if any(isinstance(test, str) and (test, column and name_key(column)) in there for test in tests):
        raise CannotEdit("The test is there, but disabled.", entry.position)
    file, holder = yaml_file(lint, entry.mapping.path), entry.mapping
    if column is not None:
        listed = (name for name in node.entry.get("columns") or () if name_key(name) == name_key(column))
        if (found := lint.places.column(node, next(listed, column))) is None:
            return [*file.append(holder, "columns", {"name": column, "data_tests": list(tests)})]
        holder = found.mapping
    key = next((key for key in _KEYS if key in holder.keys), _KEYS[0])
    if holder.get(key) is None:
        return [*file.set_key(holder, key, list(tests))]
    return [change for test in tests for change in file.append(holder, key, test)]
