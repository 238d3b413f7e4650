"""Row order and plans in the runs that made a job's tables. Other doubts have one answer for all runs."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from assay.core.errors import AssayError, Unsupported
from assay.execution.doubts.doubt import Answer, Doubt, Foresight, Question
from assay.execution.doubts.met import error_of
from assay.execution.doubts.plan import plan_doubts
from assay.execution.doubts.row_order import row_order_doubts
from assay.execution.doubts.unknown_value import unknown_value_doubt
from assay.execution.job import Job, Made
from assay.sql.problems import Code, QueryProblem
from assay.sql.tables import TableName

_Path: TypeAlias = tuple[
    TableName, ...
]  # from a job, through the tables that other jobs made, to one of those
_MOST_TABLES = 300


def earlier_run_doubts(question: Question) -> Iterator[Doubt]:
    return _doubts(list(_paths(question.job)), set(), question)


def _paths(job: Job) -> Iterator[_Path]:
    """The earliest run first."""
    for name, made in job.made.items():
        yield from ((name, *path) for path in _paths(made.job))
        yield (name,)


def _doubts(paths: Sequence[_Path], seen: set[tuple[_Path, str]], question: Question) -> Iterator[Doubt]:
    """An answer that leaves a new table is followed through the ties of each later run."""
    for at, path in enumerate(paths):
        made = _made_at(question.job, path)
        _is_new(made, path, seen, question)
        own = _with_stored_rows(
            replace(question, job=made.job, compared=_compared(question, path), in_order=False)
        )
        later = [each for each in paths[at + 1 :] if each == path[: len(each)]]
        leads_to: list[Foresight] = [
            partial(_doubts, later, seen),
            lambda last: row_order_doubts(_with_stored_rows(last)),
        ]
        for doubt in (doubt for foresee in (row_order_doubts, plan_doubts) for doubt in foresee(own)):
            for answer in doubt.answers[1:]:
                if not _is_new(other := Made(answer.apply(own.job)), path, seen, question):
                    continue
                if len(seen) > _MOST_TABLES:
                    message = (
                        f"The earlier runs have more than {_MOST_TABLES} possible results, which is too many "
                        f"to check. {doubt.remedy}"
                    )
                    raise Unsupported(message, doubt.position)
                followed = Answer(answer.label, partial(_with_made, path, other), leads_to=leads_to)
                about = f"In {made.job.run_name}: {doubt.about}"
                yield replace(
                    doubt, key=f"{doubt.key} {path}", about=about, answers=[doubt.answers[0], followed]
                )


def _compared(question: Question, path: _Path) -> Collection[str] | None:
    """All of a run's columns, unless one cannot be computed. That would stop the search for ties."""
    if (made := _made_at(question.job, path)).result:
        return None
    stop = error_of(made.job, replace(question, compared=None))
    if not isinstance(stop, QueryProblem) or stop.code is not Code.UNKNOWN_VALUE:
        return None
    needed = _made_at(
        unknown_value_doubt(question, stop).answers[0].apply(question.job), path
    ).job.session.needed
    return needed.columns if needed else None


def _is_new(made: Made, path: _Path, seen: set[tuple[_Path, str]], question: Question) -> bool:
    try:
        key = (path, repr(sorted(map(repr, made.rows(question.engine).rows))))
    except AssayError:  # it meets another doubt, or fails: the whole series will show which
        key = (path, str(len(seen)))
    is_new = key not in seen
    seen.add(key)
    return is_new


def _with_stored_rows(question: Question) -> Question:
    """Whether rows tie depends on what is stored."""
    with suppress(AssayError):
        return replace(question, job=question.job.with_made_rows(question.engine))
    return question


def _made_at(job: Job, path: _Path) -> Made:
    made = job.made[path[0]]
    return _made_at(made.job, path[1:]) if path[1:] else made


def _with_made(path: _Path, made: Made, job: Job) -> Job:
    if path[1:]:
        made = Made(_with_made(path[1:], made, job.made[path[0]].job))
    return replace(job, made={**job.made, path[0]: made})
