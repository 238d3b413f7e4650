"""Renders and reads models, each once, and remembers the facts between runs."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

from assay.core.errors import AssayError, Unsupported
from assay.core.workers import in_parallel
from assay.lint.model_sql.facts import UNKNOWN_COLUMNS
from assay.project.model import Node, Project
from assay.render.no_warehouse import ColumnsOnly, NoWarehouse
from assay.sql.tables import KnownColumn, Schema, TableName
from assay.sql.types import Kind, SqlType
from assay.workspace.cache import Memo, digest

if TYPE_CHECKING:
    from assay.execution.context import RunContext
    from assay.render.interface import Rendered
    from assay.render.renderer import Renderer

Answer: TypeAlias = dict[str, Any]  # has "facts", or else "problem", "line" and "needs_warehouse"
ColumnsOf: TypeAlias = Callable[[Node], Sequence[str]]

_BATCH = 25


class Store:
    """The facts of a model's first run or, with `is_incremental`, of what later runs add."""

    def __init__(self, project: Project, columns_of: ColumnsOf, *, is_incremental: bool) -> None:
        self._project = project
        self._columns_of = columns_of
        self._is_incremental = is_incremental
        self._answers: dict[str, Answer] = {}

    def answer(self, node: Node) -> Answer:
        if node.unique_id not in self._answers:
            self._answers[node.unique_id] = self._recall(node)
        return self._answers[node.unique_id]

    def prepare(self, nodes: Sequence[Node]) -> None:
        batches = [nodes[start : start + _BATCH] for start in range(0, len(nodes), _BATCH)]
        if batches[1:] and not (self._project.cache_dir / "sql").is_dir():  # every worker will need these
            import_module("assay.lint.model_sql.reading")
            _ = self._renderer, self._settings_key
        for answers in in_parallel(lambda batch: {n.unique_id: self.answer(n) for n in batch}, batches):
            self._answers.update(answers)

    def _recall(self, node: Node) -> Answer:
        """Rendering is skipped only if the parse and the file are all that it depended on."""
        # A file a model, so that linting one reads little and workers need not agree on anything.
        memo = Memo(
            self._project.cache_dir / "sql" / digest(f"{node.unique_id} {self._is_incremental}".encode())
        )
        fresh: list[Answer] = []

        def lasting() -> Answer | None:
            answer, is_repeatable = self._work_out(node, memo)
            fresh.append(answer)
            return answer if is_repeatable else None

        source = f"{self._settings_key}\n{self._project.read(node.path)}".encode()
        answer: Answer = memo.get("file", source, lasting) or (fresh or self._work_out(node, memo))[0]
        memo.save()
        return answer

    def _work_out(self, node: Node, memo: Memo) -> tuple[Answer, bool]:
        warehouse = self._warehouse(node)
        try:
            renderings = [
                self._render(node, warehouse, is_incremental=each)
                for each in ((False, True) if self._is_incremental else (False,))
            ]
        except AssayError as error:
            return _problem(error, node), False
        tables = self._tables(node, [key for rendered in renderings for key in rendered.reads])
        source = repr((self._reader, tables, [(each.sql, each.spans) for each in renderings])).encode()
        answer = memo.get("sql", source, lambda: self._read(node, renderings, tables))
        return answer, not warehouse.listed and all(each.is_repeatable for each in renderings)

    def _tables(self, node: Node, read: Sequence[str] = ()) -> dict[str, TableName]:
        from assay.render.database.relation import table_of
        from assay.render.names import own_relation, table_name

        names = {key: table_name(self._project, self._project.nodes[key]) for key in (*node.parents, *read)}
        return names | {node.unique_id: table_of(own_relation(self._project, node))}

    def _warehouse(self, node: Node) -> ColumnsOnly:
        from assay.render.names import table_name

        parents = {
            table_name(self._project, each): each
            for each in (self._project.nodes[key] for key in node.parents)
        }

        def schema_of(table: TableName) -> Schema:
            names = self._columns_of(parents[table]) if table in parents else [UNKNOWN_COLUMNS]
            return Schema(tuple(KnownColumn(name, None) for name in names))

        refuse = NoWarehouse("It depends on rows in the warehouse, so review it by hand.").query
        return ColumnsOnly(list(parents), schema_of, SqlType(Kind.TEXT, "varchar"), refuse)

    def _render(self, node: Node, warehouse: ColumnsOnly, *, is_incremental: bool) -> Rendered:
        from assay.render.interface import Overrides

        overrides = Overrides({**self._row_counts, "is_incremental": is_incremental})
        try:
            return self._renderer.render(node, warehouse, overrides)
        except AssayError as error:
            if isinstance(error, Unsupported) or not warehouse.listed:
                raise
        # The macro may have refused a column for its type. Real types cost an engine, so they come second.
        return self._run_context.schemas.rendered(node, overrides)

    @cached_property
    def _run_context(self) -> RunContext:
        from assay.execution.context import RunContext

        return RunContext(self._project, "run")

    def _read(self, node: Node, renderings: list[Rendered], tables: dict[str, TableName]) -> Answer:
        from assay.lint.model_sql.query import ModelQuery
        from assay.lint.model_sql.reading import read_facts, read_incremental, read_test
        from assay.warehouses import warehouse_for

        syntax = warehouse_for(self._project.target.adapter).syntax
        try:
            queries = [ModelQuery(rendered, syntax, tables) for rendered in renderings]
            read = read_test if node.resource_type == "test" else read_facts
            facts = (
                read_incremental(queries[0], queries[1], node.unique_id) if queries[1:] else read(queries[0])
            )
        except AssayError as error:
            return _problem(error, node)
        except RecursionError:
            return _problem(AssayError("It is nested too deeply."), node)
        return {"facts": json.loads(json.dumps(facts))}

    @cached_property
    def _renderer(self) -> Renderer:
        from assay.render.renderer import Renderer

        return Renderer(self._project, "run")

    @cached_property
    def _row_counts(self) -> dict[str, int]:
        """A date spine asks the warehouse how long it is, which changes nothing that a rule looks at."""
        macros = (macro for macro in self._project.macros.values() if macro.name == "get_intervals_between")
        return {f"{macro.package}.{macro.name}": 2 for macro in macros}

    @cached_property
    def _reader(self) -> tuple[str, str]:
        from importlib.metadata import version

        return self._project.target.adapter, version("sqlglot")

    @cached_property
    def _settings_key(self) -> str:
        project = self._project
        # A manifest that the user gave says nothing of vars.
        settings = [package.config for package in project.packages.values()]
        return digest(
            repr((self._reader, project.parse_key, project.target, project.cli_vars, settings)).encode()
        )


def _problem(error: AssayError, node: Node) -> Answer:
    is_here = error.position is not None and error.position.path == node.path
    line = error.position.line if error.position and is_here else None
    return {"problem": error.message, "line": line, "needs_warehouse": isinstance(error, Unsupported)}
