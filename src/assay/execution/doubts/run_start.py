"""A setting that on-run-start makes. dbt makes it on one connection, and a model may be given another."""

from __future__ import annotations

from collections.abc import Iterator

from assay.execution.doubts.doubt import Answer, Doubt, Question, in_session
from assay.execution.doubts.time_zone import in_zone
from assay.execution.job import Job


def run_start_doubts(question: Question) -> Iterator[Doubt]:
    sessions = (job.rendered.session_after_start for job in question.job.jobs())
    if (session := next(filter(None, sessions), None)) is None:
        return

    def reached(job: Job) -> Job:
        job = in_zone(session.time_zone, question.engine.dialect, job) if session.time_zone else job
        return in_session("", settings=session.settings).apply(job)

    yield Doubt(
        "on-run-start",
        "The result depends on a setting that on-run-start makes on only one of dbt's connections.",
        "Move the setting to '+pre-hook' under 'models' in dbt_project.yml.",
        [Answer("the model has another connection"), Answer("the model has the same connection", reached)],
    )
