"""Facts about a model's SQL, for rules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from assay.core.errors import AssayError, Position, Unsupported
from assay.lint.context import Lint
from assay.lint.model_sql.facts import UNKNOWN_COLUMNS, Facts, HardCoded, Output, Step
from assay.lint.model_sql.store import Store
from assay.project.model import Node


@dataclass(frozen=True)
class SqlColumn:
    name: str  # as it is written, without quotes
    position: Position


@dataclass(frozen=True)
class IncrementalSql:
    """What changes when is_incremental() is true."""

    limits_rows: bool  # it adds a filter, or a read of `this`
    cursor_columns: Sequence[SqlColumn]  # those that the added filters compare by order
    hard_coded: Sequence[HardCoded]
    always_filters: bool  # some filter is the same in both kinds of run


@dataclass(frozen=True)
class DataTestSql:
    hard_coded: Sequence[HardCoded]
    unique_keys: Sequence[Sequence[str]]
    required_columns: Sequence[str]


class ModelSql:
    """The model as its first run builds it."""

    def __init__(self, models: _Models, node: Node, facts: Facts) -> None:
        self._models = models
        self.node = node
        self.facts = facts

    def at(self, line: int) -> Position:
        return Position(self.node.path, line)

    @property
    def keeps_grain(self) -> bool:
        """It gives one row for each row of one table."""
        return self.facts.tables == 1 and not self.facts.steps

    @property
    def has_logic(self) -> bool:
        """It does more than rename and cast."""
        return self.facts.computes or bool(self.facts.steps)

    def steps(self, *kinds: str) -> list[Step]:
        return [step for step in self.facts.steps if step.kind in kinds]

    @property
    def extracts_json(self) -> bool:
        return self.facts.extracts_json

    @cached_property
    def outputs(self) -> Sequence[Output]:
        """With each `*` spelt out, where that can be done."""
        return self._models.outputs(self.node)

    @cached_property
    def output_columns(self) -> Sequence[SqlColumn] | None:
        """None where a `*` cannot be resolved. An expression with no name is left out."""
        if any(each.name == "*" for each in self.outputs):
            return None
        named = {each.name.lower(): each for each in reversed(self.outputs) if each.name}
        return [SqlColumn(each.name, self.at(each.line)) for each in reversed(named.values())]

    @cached_property
    def passed_through(self) -> Mapping[str, tuple[str, str]]:
        """For each column that a parent gives unchanged, the parent's unique id and its name there."""
        return {
            each.name: (each.parent, each.column)
            for each in reversed(self.outputs)
            if each.parent and each.column and each.name != "*"
        }


def sql_of(lint: Lint, node: Node) -> ModelSql | None:
    """None for a Python model, and for SQL that cannot be rendered or parsed."""
    return lint.shared(_models).sql(node)


def problem_of(lint: Lint, node: Node) -> AssayError | None:
    """Why the SQL cannot be rendered or parsed. It is `Unsupported` if only the warehouse can tell."""
    answer = lint.shared(_models).store.answer(node) if _is_sql(node) else {}
    if "problem" not in answer:
        return None
    kind = Unsupported if answer["needs_warehouse"] else AssayError
    return kind(answer["problem"], Position(node.path, answer["line"] or 1))


def incremental_sql_of(lint: Lint, node: Node, *, alone: bool = False) -> IncrementalSql | None:
    """None as for `sql_of`. Unless it is wanted `alone`, all incremental models are read at once."""
    store = lint.shared(_incremental_store if alone else _prepared_incremental_store)
    if not _is_sql(node) or not (facts := store.answer(node).get("facts")):
        return None
    limits_rows, cursors, hard_coded, always_filters = facts
    columns = [SqlColumn(name, Position(node.path, line)) for name, line in cursors]
    return IncrementalSql(
        limits_rows, columns, [HardCoded._make(each) for each in hard_coded], always_filters
    )


def data_test_sql_of(lint: Lint, test: Node) -> DataTestSql | None:
    """None for SQL that cannot be rendered or parsed."""
    if not (facts := lint.shared(_models).store.answer(test).get("facts")):
        return None
    return DataTestSql([HardCoded._make(each) for each in facts[0]], *facts[1:])


def _is_sql(node: Node) -> bool:
    return node.resource_type in ("model", "snapshot") and node.entry.get("language") != "python"


def _models(lint: Lint) -> _Models:
    models = _Models(lint)
    models.store.prepare([node for node in lint.models if _is_sql(node)])
    return models


def _incremental_store(lint: Lint) -> Store:
    return Store(lint.project, lint.shared(_models).column_names, is_incremental=True)


def _prepared_incremental_store(lint: Lint) -> Store:
    store = lint.shared(_incremental_store)
    store.prepare([node for node in lint.models if node.materialized == "incremental" and _is_sql(node)])
    return store


class _Models:
    def __init__(self, lint: Lint) -> None:
        self._project = lint.project
        self.store = Store(lint.project, self.column_names, is_incremental=False)
        self._sql: dict[str, ModelSql | None] = {}
        self._outputs: dict[str, Sequence[Output]] = {}

    def sql(self, node: Node) -> ModelSql | None:
        if node.unique_id not in self._sql:
            data = self.store.answer(node).get("facts") if _is_sql(node) else None
            self._sql[node.unique_id] = ModelSql(self, node, Facts.from_data(data)) if data else None
        return self._sql[node.unique_id]

    def column_names(self, node: Node) -> list[str]:
        return [
            UNKNOWN_COLUMNS if each.name == "*" else each.name for each in self.outputs(node) if each.name
        ]

    def outputs(self, node: Node) -> Sequence[Output]:
        # Parents first, and without recursion, as a chain of models can be thousands long.
        waiting, started = [node], set()
        while waiting:
            current = waiting[-1]
            if current.unique_id not in started and current.unique_id not in self._outputs:
                started.add(current.unique_id)
                starred = {each.parent for each in self._own(current) if each.name == "*" and each.parent}
                waiting += [self._project.nodes[key] for key in starred - started]
            elif waiting.pop().unique_id not in self._outputs:
                spelt = [column for each in self._own(current) for column in self._spelt_out(each)]
                self._outputs[current.unique_id] = spelt
        return self._outputs[node.unique_id]

    def _spelt_out(self, star: Output) -> Sequence[Output]:
        if star.name != "*" or star.parent not in self._outputs:
            return [star]
        parent = star.parent if star.column else None
        return [
            Output(each.name, star.line, parent, parent and each.name, each.is_quoted, is_raw=each.is_raw)
            for each in self._outputs[star.parent]
            if each.name.lower() not in star.without
        ]

    def _own(self, node: Node) -> Sequence[Output]:
        if node.resource_type == "model" and (sql := self.sql(node)):
            return sql.facts.outputs
        if node.resource_type == "seed":
            return self._seed_header(node)
        return [
            *(Output(name.strip('"`'), 1, is_raw=True) for name in node.entry.get("columns") or ()),
            Output("*", 1),
        ]

    def _seed_header(self, seed: Node) -> Sequence[Output]:
        import csv

        header = self._project.read(seed.path).partition("\n")[0]
        names = next(csv.reader([header], delimiter=seed.config.get("delimiter") or ","), [])
        return [Output(name, 1, is_raw=True) for name in names]
