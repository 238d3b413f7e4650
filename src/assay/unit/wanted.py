"""The rows that a test expects. If SQL gives them, it runs once for each time zone that is tried."""

from __future__ import annotations

from collections.abc import Callable

from assay.core.zones import UTC
from assay.engine.base import Engine
from assay.execution.doubts.doubt import Question
from assay.execution.doubts.settle import sure_rows
from assay.execution.doubts.time_zone import assumes_zone, in_zone
from assay.execution.given import Fixture, Query, Rows, Sql
from assay.execution.job import Job
from assay.unit.expected import rows_from_result


class Wanted:
    def __init__(self, fixture: Fixture, job_of: Callable[[Query | Sql], Job], engine: Engine) -> None:
        self._position, self._engine = fixture.position, engine
        self._rows: dict[str, Rows] = {UTC: fixture} if isinstance(fixture, Rows) else {}
        self._job = None if isinstance(fixture, Rows) else job_of(fixture)
        self.is_by_zone = self._job is not None and assumes_zone(self._job, engine)

    def rows(self, zone: str | None = None) -> Rows:
        zone = zone if zone and self.is_by_zone else UTC
        if self._job and zone not in self._rows:
            job = in_zone(zone, self._engine.dialect, self._job) if self.is_by_zone else self._job
            result, dialect = sure_rows(Question(job, self._engine)), self._engine.dialect
            self._rows[zone] = rows_from_result(result, self._position, job.rendered.sql, dialect)
        return self._rows[zone]
