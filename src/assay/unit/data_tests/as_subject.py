"""Reads `data_test:`, which makes a data test the subject of a unit test."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from assay.core.errors import AssayError
from assay.core.suggest import did_you_mean
from assay.files import yaml_tree
from assay.project.data_tests import data_tests
from assay.project.model import Node, Project
from assay.unit.case import Case
from assay.unit.data_tests.finding import data_tests_named
from assay.workspace.reads import Read, note


def subject_of(entry: yaml_tree.Mapping, case: Case, project: Project) -> Node:
    """The data test that the entry names, or a call of a generic one. `case.model` is a stand-in."""
    item = entry.get("data_test") or entry.entries["model"]
    name, listed = item.as_text("'data_test'").strip(), entry.get("arguments")
    on = entry.get("model") if entry.get("data_test") else None
    try:
        table = project.ref(on.as_text("'model'").strip(), None, None, project.name) if on else None
    except AssayError as error:
        raise (on or item).error(error.message) from None
    named = data_tests_named(project, name)
    named = [test for test in named if table is None or table.unique_id in test.parents]
    if named and not (listed and _is_generic(project, name)):
        if listed:
            raise entry.keys["arguments"].error(f"'{name}' takes no 'arguments'. Only a generic test does.")
        if len(named) > 1:
            raise item.error(f"{len(named)} data tests have that name. Give one a 'name' of its own in YAML.")
        return named[0]
    if not _is_generic(project, name):
        note(Read.ANYTHING)
        generic = (each.name[5:] for each in project.macros.values() if each.name.startswith("test_"))
        hint = did_you_mean(name, [*generic, *(test.entry["name"] for test in data_tests(project))])
        where = f" of '{table.name}'" if table else ""
        raise item.error(f"There is no enabled data test '{name}'{where}.{hint}")
    arguments = listed.as_mapping("'arguments'").value() if listed else {}
    if "model" not in arguments:
        if table is None and len(case.given) != 1:
            raise item.error("Say which table it checks: add 'model: NAME', or 'model' under 'arguments'.")
        arguments["model"] = f"{{{{ {(table or case.given[0].node).call} }}}}"
    return call_of(case.model, name, arguments)


def _is_generic(project: Project, name: str) -> bool:
    package, _, test = name.rpartition(".")
    return any(m.name == f"test_{test}" and package in ("", m.package) for m in project.macros.values())


def call_of(stand_in: Node, name: str, arguments: dict[str, Any]) -> Node:
    package, _, test = name.rpartition(".")
    about = {"name": test, "namespace": package or None, "kwargs": arguments}
    entry = {**stand_in.entry, "resource_type": "test", "test_metadata": about}
    return replace(stand_in, resource_type="test", name=test, entry=entry)
