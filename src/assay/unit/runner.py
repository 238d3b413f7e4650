"""Runs tests: render, type, execute, compare."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from assay.core.errors import AssayError, Unsupported, own_fault
from assay.engine.base import Engine
from assay.execution.context import RealColumns, RunContext
from assay.project.model import Project
from assay.sql.problems import UnsupportedSql
from assay.unit.attempt import Attempt, Failure
from assay.unit.case import Listing
from assay.unit.result import Result, Status

TESTS_WORTH_WORKERS = 24  # each worker needs an engine, which takes as long to start as several tests


class Runner:
    def __init__(
        self,
        project: Project,
        *,
        keep_sql: bool = False,
        engine: Engine | None = None,
        real_columns: RealColumns | None = None,
    ) -> None:
        self.project, self._keep_sql, self._is_local = project, keep_sql, engine is None
        self.context = RunContext(project, engine=engine, real_columns=real_columns)

    def run_all(self, tests: Sequence[Listing]) -> Iterator[Result]:
        """In the order given."""
        is_large = len(tests) >= TESTS_WORTH_WORKERS
        return self.context.spread(lambda group: map(self.run, group), by_model(tests), in_workers=is_large)

    def run(self, test: Listing) -> Result:
        return self.attempt(test)[0]

    def attempt(self, test: Listing) -> tuple[Result, Attempt | None]:
        started = time.perf_counter()
        _ = self.context.schemas  # bad settings stop the run here, instead of failing each test
        attempt, result = None, Result(test, Status.PASS, test.position)
        try:
            attempt = Attempt(test.load(), self.context)
            attempt.judge()
        except Failure as failure:
            position = failure.position or test.position
            result = Result(test, Status.FAIL, position, failure.message, failure.difference)
        except AssayError as error:
            result = self._problem(test, error)
        except RecursionError:
            result = self._problem(test, Unsupported("The SQL nests too deeply for assay to follow."))
        except Exception as error:  # not even a fault of ours may stop the other tests
            message = own_fault(error, "test")
            result = Result(test, Status.ERROR, test.position, message)
        if attempt is not None:
            logs = attempt.rendered.logs if attempt.rendered else ()
            sql = attempt.sql() if self._keep_sql else None
            result = replace(result, sql=sql, logs=logs, warnings=attempt.warnings)
        return replace(result, seconds=time.perf_counter() - started), attempt

    def _problem(self, test: Listing, error: AssayError) -> Result:
        position = error.position or test.position
        if not isinstance(error, Unsupported):
            return Result(test, Status.ERROR, position, error.message)
        remedy = (
            ""
            if not self._is_local or not isinstance(error, UnsupportedSql)
            else "Run this test with --engine warehouse."
        )
        if self.project.target.assumed and isinstance(error, UnsupportedSql):
            remedy = (
                "There is no profile to name the warehouse: pass --adapter, or set 'adapter' in assay.yml."
            )
        return Result(test, Status.UNSUPPORTED, position, f"{error.message.rstrip('.')}. {remedy}".strip())


def by_model(tests: Sequence[Listing]) -> list[list[Listing]]:
    """Neighbours that test one model stay together, as they share work."""
    return [list(group) for _, group in groupby(tests, key=lambda test: test.model)]
