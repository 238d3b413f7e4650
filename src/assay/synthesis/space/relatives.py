"""What the rest of the project says of a table. One command works each thing out once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from assay.core.errors import AssayError
from assay.execution.context import RunContext
from assay.project.data_tests import DataTest, data_tests, tests_by_node
from assay.project.model import Node
from assay.render.interface import Overrides
from assay.render.names import table_name
from assay.schema.guess import choose_type
from assay.sql.query import Resolved
from assay.sql.types import Kind
from assay.synthesis.space.evidence import Evidence

_MOST_MODELS = 12  # for one column, the nearest first


class Relatives:
    def __init__(self, context: RunContext) -> None:
        self.context = context
        self._read: dict[str, Evidence | None] = {}
        self._kinds: dict[tuple[str, str], Kind | None] = {}

    def tests_of(self, node: Node) -> Sequence[DataTest]:
        return [test for test in self._tests.get(node.unique_id, ()) if test.owner]

    def evidence(self, node: Node) -> Evidence | None:
        """Of a model's own SQL, if that can be read."""
        if node.unique_id not in self._read:
            self._read[node.unique_id] = self._reading(node) if node.resource_type == "model" else None
        return self._read[node.unique_id]

    def kind_of(self, node: Node, column: str) -> Kind | None:
        """What a column that nothing declares is taken for in the models that it passes through."""
        if (key := (node.unique_id, column.lower())) not in self._kinds:
            self._kinds[key] = next(self._kinds_met(node, column.lower()), None)
        return self._kinds[key]

    def _kinds_met(self, node: Node, column: str) -> Iterator[Kind]:
        project, dialect = self.context.project, self.context.engine.dialect
        waiting, seen = [(node, column)], set[tuple[str, str, str]]()
        for table, name in waiting:
            stated = (
                each.type for each in self.context.schemas.of(table).columns if each.name.lower() == name
            )
            yield from (type_.kind for type_ in stated if type_)
            pairs = [(table, project.nodes[key]) for key in table.parents]
            pairs += [(project.nodes[key], table) for key in project.children[table.unique_id]]
            for child, parent in pairs:
                if (step := (child.unique_id, parent.unique_id, name)) in seen or len(seen) >= _MOST_MODELS:
                    continue
                if (evidence := self.evidence(child)) is None:
                    continue
                seen.add(step)
                shape, given = evidence.query.shape, evidence.query.inputs[table_name(project, parent)]
                is_starred = any(given in rest.tables for rest in shape.may_have(name))
                read = given.find(name)
                if child is table and (
                    output := next((c for c in shape.columns if c.name.lower() == name), None)
                ):
                    read, is_starred = (
                        output.typed_like if output.typed_like in given.columns else None,
                        False,
                    )
                if read:
                    if (used := choose_type(read, lambda _: (), dialect).kind) is not Kind.UNKNOWN:
                        yield used
                    yield from evidence.read_as.get(read, ())
                if child is table:
                    waiting += [(parent, read.name.lower() if read else name)] * bool(read or is_starred)
                else:
                    passed = [each.name.lower() for each in shape.columns if read and each.passes is read]
                    waiting += [(child, each) for each in passed + [name] * is_starred]

    def _reading(self, model: Node) -> Evidence | None:
        project, schemas = self.context.project, self.context.schemas
        parents = [project.nodes[key] for key in model.parents]
        try:
            sql = schemas.rendered(model, Overrides()).sql
        except AssayError:
            return None
        query = Resolved(
            sql, schemas.engine.dialect, tuple((table_name(project, p), schemas.of(p)) for p in parents)
        )
        return Evidence(query) if query.parsed.tree else None

    @cached_property
    def _tests(self) -> Mapping[str, list[DataTest]]:
        return tests_by_node(data_tests(self.context.project))


relatives_in = lru_cache(maxsize=2)(Relatives)  # a comparison has two projects
