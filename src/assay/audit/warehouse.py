"""Calls the bundled package's macros on the user's target."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from assay.dbt.operation import Operations
from assay.dbt.operation_login import cause_of, find_login
from assay.dbt.operation_project import Call
from assay.dbt.program import Program
from assay.errors import AssayError
from assay.project.model import Project

_ADAPTERS = ("duckdb", "postgres", "snowflake", "bigquery", "spark", "databricks")


@dataclass(frozen=True)
class Warehouse:
    project: Project
    program: Program
    on_start: Callable[[int], Callable[[], object]] = lambda total: lambda: None  # gives what counts a call

    def ask_each(self, calls: Sequence[Call]) -> list[Any | AssayError]:
        """Each macro's value or its failure, from one start of dbt."""
        project = self.project
        login = find_login(project.root, project.target, project.env, project.cli_vars)
        if project.target.adapter not in _ADAPTERS:
            raise AssayError(
                f"This command does not support {project.target.adapter}. "
                "It runs on DuckDB, Postgres, Snowflake, BigQuery and Spark."
            )
        operations = Operations(self.program, login, cache_dir=project.cache_dir)
        return [
            outcome.value if outcome.error is None else AssayError(cause_of(outcome.error))
            for outcome in operations.run(calls, self.on_start(len(calls)))
        ]

    def ask(self, macro: str, **arguments: Any) -> Any:
        (answer,) = self.ask_each([Call(f"assay.{macro}", arguments)])
        if isinstance(answer, AssayError):
            raise answer
        return answer
