"""The project's data tests, as the manifest has them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from assay.project.build import node_of
from assay.project.model import Node, Project


@dataclass(frozen=True)
class DataTest:
    name: str  # of the generic test, without its package; "" for a singular test
    namespace: str | None
    column: str | None
    arguments: Mapping[str, Any]
    owner: str | None  # the unique id of the node that declares it; None for a singular test
    reads: Sequence[str]
    entry: Mapping[str, Any] = field(repr=False)  # the manifest's

    @property
    def allows_no_failure(self) -> bool:
        """Whether one failing row, among those that its `where` keeps, is an error."""
        config = self.entry.get("config") or {}
        is_error = str(config.get("severity", "error")).lower() == "error"
        return is_error and str(config.get("error_if", "!=0")).replace(" ", "") in ("!=0", "<>0", ">0", ">=1")


def data_tests(project: Project) -> list[DataTest]:
    """Every enabled one."""
    generic = (entry for entry in project.load_rest()["nodes"].values() if entry.get("test_metadata"))
    singular = (node.entry for node in project.nodes.values() if node.resource_type == "test")
    # dbt keeps a test of a disabled model among the nodes, and marks it.
    return [data_test_of(entry) for entry in (*generic, *singular) if entry["config"].get("enabled", True)]


def data_test_nodes(project: Project) -> list[Node]:
    """Each enabled one as a node, which can be rendered and run as a model can."""
    return [node_of(test.entry, project.packages, project.nodes) for test in data_tests(project)]


def tests_by_node(tests: Iterable[DataTest]) -> dict[str, list[DataTest]]:
    """A generic test belongs to the node that declares it, and a singular one to each that it reads."""
    by_node: dict[str, list[DataTest]] = {}
    for test in tests:
        for key in [test.owner] if test.owner else test.reads:
            by_node.setdefault(key, []).append(test)
    return by_node


def data_test_of(entry: Mapping[str, Any]) -> DataTest:
    about, reads = entry.get("test_metadata") or {}, entry["depends_on"]["nodes"]
    arguments = about.get("kwargs") or {}
    owner = entry.get("attached_node")
    if about and not owner:  # dbt attaches no source, but names it in the test's `model`
        sources = [key for key in reads if key.startswith("source.")]
        named = (key for key in sources if f"'{key.rpartition('.')[2]}'" in str(arguments.get("model")))
        owner = next(named, sources[-1] if sources else None)
    column = entry.get("column_name") or arguments.get("column_name")
    return DataTest(about.get("name", ""), about.get("namespace"), column, arguments, owner, reads, entry)
