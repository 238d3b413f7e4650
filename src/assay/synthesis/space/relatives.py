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
from assay.schema.guess import choose_type, same_typed
from assay.schema.infer import describe_probes
from assay.sql.dialect import Dialect
from assay.sql.query import Resolved
from assay.sql.shapes import InputColumn
from assay.sql.types import INSTANTS, NUMBERS, Column, Kind
from assay.synthesis.space.evidence import Evidence

_MOST_MODELS = 12  # for one column, the nearest first


class Relatives:
    def __init__(self, context: RunContext) -> None:
        self.context = context
        self._read: dict[str, Evidence | None] = {}
        self._kinds: dict[tuple[str, str], Kind | None] = {}
        self._described: dict[str, list[tuple[Column, ...] | None]] = {}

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
            yield from self._computed(table, name)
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
                    if (used := _kind_by_use(read, dialect)) is not Kind.UNKNOWN:
                        yield used
                    yield from evidence.read_as.get(read, ())
                if child is table:
                    waiting += [(parent, read.name.lower() if read else name)] * bool(read or is_starred)
                else:
                    passed = [each.name.lower() for each in shape.columns if read and each.passes is read]
                    waiting += [(child, each) for each in passed + [name] * is_starred]

    def _computed(self, model: Node, name: str) -> Iterator[Kind]:
        """The SQL can show that `amount * 2` is a number, though not which kind."""
        if (evidence := self.evidence(model)) is None:
            return
        query, engine = evidence.query, self.context.engine
        output = next((each for each in query.shape.columns if each.name.lower() == name), None)
        sources = evidence.behind(output) if output and not output.typed_like else []
        if not sources or any(_kind_by_use(each, engine.dialect) is Kind.UNKNOWN for each in sources):
            return
        if model.unique_id not in self._described:
            self._described[model.unique_id] = describe_probes(query.parsed.sql, query.inputs, engine)
        answers = self._described[model.unique_id]
        kinds = [c.type.kind for each in answers for c in each or () if c.name.lower() == name]
        if len(kinds) == len(answers) and any({*kinds} <= each for each in (NUMBERS, INSTANTS, {kinds[0]})):
            yield kinds[0]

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


def _kind_by_use(column: InputColumn, dialect: Dialect) -> Kind:
    """To be added says nothing: that is done to numbers and to dates."""
    is_used = any(each.type or each.peer_types or each.uses or each.parts for each in same_typed(column))
    return choose_type(column, lambda _: (), dialect).kind if is_used else Kind.UNKNOWN


relatives_in = lru_cache(maxsize=2)(Relatives)  # a comparison has two projects
