"""The session's time zone, where neither the profile nor assay.yml gives it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from assay.core.zones import UTC
from assay.engine.base import Engine
from assay.execution.convert import Converter
from assay.execution.doubts.doubt import Answer, Doubt, Outcome, Question
from assay.execution.job import Job
from assay.sql.dialect import Dialect

# Far west and far east, half an hour off, and with daylight saving on the dates of three continents.
_ZONES = (UTC, "America/Los_Angeles", "Europe/Berlin", "Asia/Kolkata", "Pacific/Auckland", "Pacific/Honolulu")
_KEY = "time zone"
_REMEDY = "Set your warehouse's zone in assay.yml, as in 'time_zone: UTC' or 'time_zone: Europe/Berlin'."
UNTRIED_ZONE = f"The result depends on the session's time zone, and these rows are for UTC.\n{_REMEDY}"


def time_zone_doubts(question: Question) -> Iterator[Doubt]:
    job, engine = question.job, question.engine
    if assumes_zone(job, engine) or (question.expects_by_zone and not job.session.time_zone):
        yield Doubt(
            _KEY,
            "The result depends on the session's time zone.",
            _REMEDY,
            [Answer(f"the zone is {zone}", partial(in_zone, zone, engine.dialect)) for zone in _ZONES],
        )


def varies_only_the_zone(outcome: Outcome) -> bool:
    return all(doubt.key == _KEY for doubt, _ in outcome.answers)


def assumes_zone(job: Job, engine: Engine) -> bool:
    return any(engine.under(each.session).assumes_zone(each.rendered.sql, each.tables) for each in job.jobs())


def in_zone(zone: str, dialect: Dialect, job: Job) -> Job:
    return job.throughout(partial(_alone_in_zone, zone, dialect))


def _alone_in_zone(zone: str, dialect: Dialect, job: Job) -> Job:
    """A fixture's time with no offset is read again, on that zone's clocks."""
    converter = Converter.in_zone(zone, dialect, is_input=True)
    for mock in job.mocks.values():
        if mock.is_zoned:
            job = job.with_table(mock.table(dialect, converter))
    return replace(job, converter=converter, session=replace(job.session, time_zone=zone))
