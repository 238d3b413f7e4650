"""Generic data tests: which are alike, and where each name in one is written."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Mapping

from assay.core.errors import Position
from assay.dbt.layout import PROJECT_FILE
from assay.dry_run.names import (
    PLAIN_NAME,
    column_entry,
    column_of,
    describing,
    in_text,
    in_yaml,
    no_such_column,
    surely_lacks,
    word,
)
from assay.files import yaml_tree
from assay.project.data_tests import DataTest, data_test_of
from assay.project.model import Node, Project
from assay.project.places import Entry, Places
from assay.sql.dialect import Syntax
from assay.sql.tables import Schema

_BUILT_IN = ("not_null", "unique", "accepted_values", "relationships")
_OF_OTHER_TABLE = re.compile(r"field|(to|source|compare)_\w+")  # as tests of two tables name their arguments


class GenericTests:
    def __init__(self, project: Project, places: Places, schema_of: Callable[[Node], Schema]) -> None:
        self._project, self._places, self._schema_of = project, places, schema_of
        own = {macro.name.rpartition("__")[2] for macro in project.macros.values() if macro.path}
        replaced = _BUILT_IN if "get_where_subquery" in own else ()
        self._built_in = {name for name in _BUILT_IN if f"test_{name}" not in own and name not in replaced}

    def shape(self, node: Node, syntax: Syntax) -> Hashable | None:
        """Equal for built-in tests whose columns exist, and which therefore all bind if one does."""
        test = data_test_of(node.entry)
        if test.name not in self._built_in or test.namespace or node.config.get("where") or not test.owner:
            return None
        named = [(test.owner, test.column)]
        if test.name == "relationships":
            if len(others := [key for key in node.parents if key != test.owner]) != 1:
                return None
            to = self._project.nodes[others[0]].call.replace("'", "").replace(" ", "")
            if "".join(c for c in str(test.arguments.get("to")) if c not in "'\" ") != to:
                return None
            named.append((others[0], test.arguments.get("field")))
        columns = []
        for key, name in named:
            if key not in self._project.nodes or not (isinstance(name, str) and PLAIN_NAME.fullmatch(name)):
                return None
            found = column_of(self._schema_of(self._project.nodes[key]), name)
            if not found or syntax.name_key(found.name) != syntax.name_key(syntax.fold(name)):
                return None
            columns.append((found.type, name.isalpha() and name.lower()))  # a single word may be reserved
        rest = {k: v for k, v in test.arguments.items() if k not in ("model", "column_name", "to", "field")}
        return test.name, repr(columns), repr(rest)

    def position(self, node: Node) -> Position:
        test = data_test_of(node.entry)
        return next((item.position for item in self._items(test)), Position(node.path, 1))

    def unknown_column(self, node: Node, name: str) -> tuple[Position, str | None]:
        """Where the name is written and, if one of the test's tables is to blame, what is wrong."""
        test, places = data_test_of(node.entry), self._places
        owner = self._project.nodes.get(test.owner or "")
        is_own = bool(word(name).search(test.column or ""))
        of_other = [each for key, each in test.arguments.items() if _OF_OTHER_TABLE.fullmatch(key)]
        is_other = not is_own and word(name).search(str(of_other))
        tables = [self._project.nodes[key] for key in node.parents]
        tables.sort(key=lambda table: (table == owner) == bool(is_other))
        lacking = [table for table in tables if surely_lacks(self._schema_of(table), name)]
        table = next(iter(lacking or tables), None)
        message = no_such_column("The test reads", name, table, self._schema_of(table)) if table else None
        column = self._column(test) if is_own and table == owner else None
        items = [column.mapping.get("name")] if column else self._items(test)
        found = next(filter(None, (in_yaml(places, name, item) for item in items)), None)
        return found or self._elsewhere(node, name) or self.position(node), message

    def _column(self, test: DataTest) -> Entry | None:
        owner, name = self._project.nodes.get(test.owner or ""), test.entry.get("column_name")
        if not (owner and name):
            return None
        # With `quote: true`, dbt adds the quotes.
        return column_entry(self._places, owner, name) or column_entry(self._places, owner, name.strip('"`'))

    def _items(self, test: DataTest) -> list[yaml_tree.Item]:
        """The entries that may declare it, the likeliest first."""
        owner, column = self._project.nodes.get(test.owner or ""), self._column(test)
        holders = [*filter(None, [column]), *(describing(self._places, owner) if owner else ())]
        wanted = {*_texts(test.arguments), str(test.entry["config"].get("where")), test.entry["name"]}
        found = [item for holder in holders for item in _declared(holder, test)]
        if column and (own := list(_declared(column, test))):
            found = own
        texts = {item: set(_texts(item.value())) for item in found}
        return sorted(found, key=lambda item: (-len(texts[item] & wanted), len(texts[item])))

    def _elsewhere(self, node: Node, name: str) -> Position | None:
        """In a `where` that the project file sets, or in the test's own macro."""
        places = self._places
        if word(name).search(str(node.config.get("where") or "")):
            settings = places.document(PROJECT_FILE).as_mapping("The project file")
            return in_yaml(places, name, settings.get("data_tests") or settings.get("tests"))
        for macro in filter(None, map(self._project.macros.get, node.entry["depends_on"]["macros"])):
            if macro.path and macro.package == self._project.name:
                start = places.text(macro.path).find(macro.sql)
                if start >= 0 and (found := in_text(places, name, macro.path, start, start + len(macro.sql))):
                    return found
        return None


def _declared(holder: Entry, test: DataTest) -> Iterator[yaml_tree.Item]:
    name = ".".join(filter(None, (test.namespace, test.name)))
    listed = holder.mapping.get("data_tests") or holder.mapping.get("tests")
    for item in listed.items if isinstance(listed, yaml_tree.Sequence) else ():
        written: yaml_tree.Item | None = item
        if isinstance(item, yaml_tree.Mapping):
            written = item.get("test_name") or next(iter(item.keys.values()), None)
        if isinstance(written, yaml_tree.Scalar) and written.text == name:
            yield item


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, Mapping | list):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(each)
    else:
        yield str(value)
