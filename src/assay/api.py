"""assay from Python: run a project's unit tests, or run a model on rows and get rows back."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, TypeAlias

from assay.core.errors import AssayError, Position, Unsupported
from assay.dbt.options import ProjectOptions
from assay.engine.values import Json
from assay.execution.given import Mock, Rows, Scenario, Unmocked
from assay.execution.run import run_model
from assay.execution.storable import repeated_name
from assay.files.cells import cell_from_python
from assay.project.model import Node
from assay.render.interface import Overrides
from assay.reparse.load import load_project
from assay.unit.result import Result, Status
from assay.unit.runner import Runner
from assay.unit.suite import select_tests
from assay.workspace.write_lock import check_whole

__all__ = ["AssayError", "Project", "Result", "Row", "Status", "Unsupported"]

Row: TypeAlias = dict[str, Any]


class Project:
    """A dbt project as it is now. The arguments are the command line's options."""

    def __init__(
        self,
        project_dir: str | os.PathLike[str] | None = None,
        *,
        profiles_dir: str | os.PathLike[str] | None = None,
        target: str | None = None,
        vars: Mapping[str, Any] | None = None,
        adapter: str | None = None,
        dbt: str | None = None,
    ) -> None:
        folders = (
            None if each is None else Path(each)
            for each in (project_dir, profiles_dir or os.environ.get("DBT_PROFILES_DIR"))
        )
        options = ProjectOptions(
            next(folders),
            next(folders),
            target or os.environ.get("DBT_TARGET"),
            vars or {},
            adapter,
            dbt or os.environ.get("ASSAY_DBT"),
        )
        self.runner = Runner(load_project(options))

    def test(self, *select: str, exclude: Sequence[str] = ()) -> list[Result]:
        """Runs the selected unit tests, or all."""
        check_whole(self.runner.project.root)
        return [self.runner.run(test) for test in select_tests(self.runner.project, select, exclude).tests]

    def run(
        self,
        model: str,
        given: Mapping[str, Sequence[Mapping[str, Any]]] | None = None,
        *,
        cte: str | None = None,
        vars: Mapping[str, Any] | None = None,
        macros: Mapping[str, Any] | None = None,
        env_vars: Mapping[str, str] | None = None,
        now: datetime | None = None,
    ) -> list[Row]:
        """The rows that the model selects, or those of its `cte`. Parents that are not given run too.

        A key of `given` is a model's or seed's name, "source_name.table", or "this", which makes the run
        incremental. Raises Unsupported if the answer cannot be known offline, else AssayError for a fault.
        """
        check_whole(self.runner.project.root)
        node, given = self._node(model), given or {}
        mocks = tuple(
            Mock(node if key == "this" else self._node(key), _rows(key, given[key])) for key in given
        )
        macros = {"is_incremental": "this" in given, **(macros or {})}
        overrides = Overrides(macros, vars or {}, env_vars or {})
        context = self.runner.context
        result = run_model(Scenario(node, mocks, overrides, unmocked=Unmocked.RUN, now=now), context, cte)
        if name := repeated_name(result.columns):
            raise AssayError(f"Two columns are named '{name}', and a dict can hold only one. Rename one.")
        names = [column.name for column in result.columns]
        return [dict(zip(names, map(_plain, row), strict=True)) for row in result.rows]

    def _node(self, name: str) -> Node:
        project = self.runner.project
        first, _, rest = name.partition(".")
        if not rest:
            return project.ref(name, None, None, project.name)
        if any(node.source_name == first for node in project.nodes.values()) or not rest.startswith("v"):
            return project.source(first, rest, project.name)
        return project.ref(first, None, rest[1:], project.name)


def _rows(name: str, rows: Sequence[Mapping[str, Any]]) -> Rows:
    """An error's position is the key of `given`, and the number of the row."""
    columns = dict.fromkeys((key for row in rows for key in row), Position(name))
    cells = [
        (number, [cell_from_python(row.get(key)) for key in columns]) for number, row in enumerate(rows, 1)
    ]
    omitted = frozenset(key for key in columns if any(key not in row for row in rows))
    return Rows(Position(name), columns, cells, omitted)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value.parsed() if isinstance(value, Json) else value
