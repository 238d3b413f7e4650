"""The tests and exposures that rest on some columns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from assay.core.errors import AssayError
from assay.core.names import name_key
from assay.execution.given import Rows
from assay.lineage.graph import ColumnGraph
from assay.lineage.links import OTHERS, ROWS, ColumnId, Gap
from assay.project.data_tests import DataTest, data_tests
from assay.unit.case import Listing
from assay.unit.suite import list_tests


@dataclass(frozen=True)
class Reach:
    """All are names, as a user reads them."""

    columns: Sequence[str] = ()  # as model.column
    rows: Sequence[str] = ()  # the nodes whose rows it may change
    data_tests: Sequence[str] = ()
    unit_tests: Sequence[str] = ()
    exposures: Sequence[str] = ()
    unfollowed: Sequence[str] = ()  # a sentence for each place where it may reach further


class Dependants:
    def __init__(self, graph: ColumnGraph) -> None:
        self._graph, self._project = graph, graph.project
        self._named: dict[str, list[tuple[str, set[str] | None]]] = {}

    def reach(self, starts: Sequence[ColumnId], reached: Iterable[ColumnId], gaps: Iterable[Gap]) -> Reach:
        graph, nodes = self._graph, self._project.nodes
        every = list(dict.fromkeys([*starts, *reached]))
        columns = [column for column in every if column.name != ROWS]
        rows = graph.below(column.node for column in every if column.name == ROWS)
        tests = [test for key in rows for test in self._data_tests.get(key, ())]
        tests += [t for c in columns for t in self._data_tests.get(c.node, ()) if self._checks(t, c)]
        own_rows = {column.node for column in every if column.name == ROWS}
        unit_tests = [test.name for test in self._unit_tests if own_rows.intersection(test.parents)]
        unit_tests += [
            name
            for column in columns
            for name, named in self._fixtures(column.node)
            if named is None or column.name in (*named, OTHERS)
        ]
        keys, first = {*rows, *(column.node for column in columns)}, set(starts)
        exposures = self._project.load_rest()["exposures"].values()
        return Reach(
            [graph.label(column) for column in columns if column not in first],
            [nodes[key].title for key in rows if ColumnId(key, ROWS) not in first],
            sorted({test.entry["name"] for test in tests}),
            sorted(set(unit_tests)),
            sorted(each["name"] for each in exposures if keys.intersection(each["depends_on"]["nodes"])),
            list(dict.fromkeys(f"{nodes[gap.column.node].title}: {gap.reason}" for gap in gaps)),
        )

    @cached_property
    def _data_tests(self) -> dict[str, list[DataTest]]:
        by_node: dict[str, list[DataTest]] = {}
        for test in data_tests(self._project):
            for key in test.reads:
                by_node.setdefault(key, []).append(test)
        return by_node

    def _checks(self, test: DataTest, column: ColumnId) -> bool:
        if not test.name:
            return bool(self._graph.reads_of(column, test.entry["unique_id"]))
        arguments = {k: v for k, v in test.arguments.items() if k not in ("model", "to", "values")}
        if test.owner != column.node:
            arguments.pop("column_name", None)
        else:
            arguments |= {"column_name": test.column, "where": (test.entry.get("config") or {}).get("where")}
            if len(test.reads) > 1:
                arguments.pop("field", None)
        words, listed = set(_words(list(arguments.values()))), self._graph.trace(column.node).columns
        if column.name == OTHERS:
            return not test.column or test.column.lower() not in listed
        # A test that names no column, such as `equality`, may read them all.
        return column.name in words or (not test.column and words.isdisjoint(listed))

    @cached_property
    def _unit_tests(self) -> list[Listing]:
        return list_tests(self._project)

    def _fixtures(self, key: str) -> list[tuple[str, set[str] | None]]:
        """The tests that give or expect the node's rows, each with the columns that it names, if known."""
        if key not in self._named:
            near = {key, *self._graph.children(key)}
            tests = (test for test in self._unit_tests if near.intersection(test.parents))
            self._named[key] = [(test.name, named) for test in tests for named in _named(test, key)]
        return self._named[key]


def _named(test: Listing, key: str) -> Iterator[set[str] | None]:
    try:
        case = test.load()
    except AssayError:
        yield None
        return
    given = [mock.fixture for mock in case.ever_given if mock.node.unique_id == key]
    for fixture in (*given, *[case.expect] * (key in test.parents and case.expect is not None)):
        yield {name.lower() for name in fixture.columns} if isinstance(fixture, Rows) else None


def _words(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _words(each)
    elif isinstance(value, str):
        yield from (name_key(value), *re.findall(r"\w+", value.lower()))
