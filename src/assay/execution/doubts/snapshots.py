"""The time of a snapshot's run where the test has no `now`, and the ids of its rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta, timezone

from assay.execution.doubts.doubt import Answer, Doubt, Question
from assay.execution.job import Job

SNAPSHOT_SOURCE = "_assay_snapshot_source"  # a CTE in every query for a snapshot's table
STAND_IN = "'_assay_stand_in'"  # hashed into a dbt_scd_id that is not the warehouse's own
_LATER = timedelta(days=400, hours=7, minutes=11, seconds=13)  # every part of the time differs


def snapshot_clock_doubts(question: Question) -> Iterator[Doubt]:
    if all(SNAPSHOT_SOURCE not in job.rendered.sql for job in question.job.jobs()):
        return
    from assay.execution.clock import stop_clock  # it imports sqlglot, which is slow

    def later(job: Job) -> Job:
        now = (
            datetime.now(timezone.utc) + _LATER + timedelta(seconds=len(list(job.jobs())))
        )  # runs stay in order
        rendered = stop_clock(job.rendered, now, question.engine.dialect, job.session.time_zone)
        return replace(job, rendered=rendered)

    if any(later(job).rendered.sql != job.rendered.sql for job in question.job.jobs()):
        yield Doubt(
            "snapshot clock",
            "The result depends on when the snapshot runs.",
            "Give each run a 'now', as in 'now: 2025-03-01 06:00:00'.",
            [Answer("it runs today"), Answer("it runs next year", lambda job: job.throughout(later))],
        )
