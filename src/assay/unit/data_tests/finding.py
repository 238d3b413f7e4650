"""Which of a project's data tests are meant, and where each is written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from assay.core.errors import AssayError, Position
from assay.project.build import node_of
from assay.project.data_tests import DataTest, data_test_of, data_tests, tests_by_node
from assay.project.model import OUTPUT, Node, Project
from assay.project.places import Places
from assay.unit.jinja.listing import has_cases
from assay.workspace.reads import Read, note


@lru_cache(maxsize=2)
def _by_node(project: Project) -> Mapping[str, Sequence[DataTest]]:
    return tests_by_node(data_tests(project))


def own_data_tests(project: Project, owner: Node) -> list[Node]:
    """The generic tests that it declares, and the singular ones that read it."""
    note(Read.DATA_TESTS)
    note(Read.CHILDREN, owner.unique_id)
    entries = (test.entry for test in _by_node(project).get(owner.unique_id, ()))
    nodes = (node_of(entry, project.packages, project.nodes) for entry in entries)
    return sorted((node for node in nodes if not _is_unit_test(project, node)), key=lambda node: node.name)


def _is_unit_test(project: Project, test: Node) -> bool:
    """Seed pairs and Jinja test files are data tests to dbt."""
    if any(project.nodes[key].name.upper().startswith(OUTPUT) for key in test.parents):
        return True
    return not test.is_generic_test and has_cases(project, test)


def data_tests_named(project: Project, name: str) -> list[Node]:
    """dbt lets several generic tests have one name."""
    note(Read.DATA_TESTS)
    entries = (test.entry for test in data_tests(project) if test.entry["name"] == name)
    return [node_of(entry, project.packages, project.nodes) for entry in entries]


def position_of(project: Project, places: Places, test: Node) -> Position:
    """A generic test is at the column or the node that declares it."""
    about = data_test_of(test.entry)
    if owner := project.nodes.get(about.owner or ""):
        with suppress(AssayError):
            column = places.column(owner, about.column) if isinstance(about.column, str) else None
            return column.position if column else places.of_entry(owner)
    return Position(test.path, 1)
