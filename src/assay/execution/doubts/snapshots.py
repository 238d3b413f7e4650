"""The time of a snapshot's run where the test has no `now`, and the ids of its rows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta, timezone

from assay.execution.doubts.doubt import Answer, Doubt, Question
from assay.execution.job import Job

SNAPSHOT_SOURCE = "_assay_snapshot_source"  # a CTE in every query for a snapshot's table
STAND_IN = "'_assay_stand_in'"  # hashed into a dbt_scd_id that is not the warehouse's own
_LATER = timedelta(days=400, hours=7, minutes=11, seconds=13)  # every part of the time differs


def snapshot_doubts(question: Question) -> Iterator[Doubt]:
    job = question.job
    if SNAPSHOT_SOURCE not in job.rendered.sql:
        return
    from assay.execution.clock import stop_clock  # it imports sqlglot, which is slow

    def later(each: Job) -> Job:
        now = datetime.now(timezone.utc) + _LATER
        rendered = stop_clock(each.rendered, now, question.engine.dialect, each.session.time_zone)
        return replace(each, rendered=rendered)

    if any(later(each).rendered.sql != each.rendered.sql for each in job.jobs()):
        yield Doubt(
            "snapshot clock",
            "The result depends on when the snapshot runs.",
            "Give each run a 'now', as in 'now: 2025-03-01 06:00:00'.",
            [Answer("it runs today"), Answer("it runs next year", lambda last: last.throughout(later))],
        )
    if STAND_IN in job.rendered.sql:
        yield Doubt(
            "snapshot id",
            "dbt_scd_id is a hash of a time written as text, and the format of that text depends on the "
            "warehouse's settings.",
            "Leave that column out of the expected rows.",
            [
                Answer("the time has one format"),
                Answer("the time has another format", lambda last: last.throughout(_other_ids)),
            ],
        )


def _other_ids(job: Job) -> Job:
    places = re.finditer(STAND_IN, job.rendered.sql)
    return job.edited(None, [(*place.span(), "'other'") for place in places])
