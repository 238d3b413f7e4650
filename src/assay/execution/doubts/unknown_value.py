"""A value that cannot be computed, such as a hash. None is invented, so there is one answer."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from assay.engine.base import Needed, QueryTable, RowsTable
from assay.execution.doubts.doubt import Answer, Doubt, Question
from assay.execution.job import Job, Made
from assay.sql.dialect import Dialect
from assay.sql.problems import QueryProblem
from assay.sql.shapes import ROW, UNFOLLOWED
from assay.sql.tables import KnownColumn, Schema, TableName


def unknown_value_doubt(question: Question, stop: QueryProblem) -> Doubt:
    needed = Needed(None if question.compared is None else frozenset(question.compared), question.in_order)
    return Doubt(
        "unknown value",
        f"{stop.message} The result depends on it.",
        "If only one column depends on it, leave that column out of the expected rows.",
        [Answer("the value is not needed", partial(_needing, needed, question.engine.dialect))],
        stop.position,
    )


def _needing(needed: Needed, dialect: Dialect, job: Job) -> Job:
    made = {
        name: Made(_needing(Needed(_read_of(name, job, needed, dialect), False), dialect, each.job))
        for name, each in job.made.items()
    }
    return replace(job, session=replace(job.session, needed=needed), made=made)


def _read_of(stored: TableName, job: Job, needed: Needed, dialect: Dialect) -> frozenset[str] | None:
    """The columns of an earlier run's table on which the needed ones rest. None is all."""
    from assay.sql.query import resolve  # it imports sqlglot, which is slow

    schemas = tuple(
        (table.name, Schema(tuple(KnownColumn(c.name, c.type) for c in table.columns), is_open=False))
        for table in job.tables
        if isinstance(table, RowsTable)
    )
    steps = tuple((table.name, table.sql) for table in job.tables if isinstance(table, QueryTable))
    query = resolve(job.rendered.sql, dialect, schemas, steps)
    names = [column.name for column in query.shape.columns] if needed.columns is None else needed.columns
    origins = query.shape.filtered_by.union(*map(query.shape.origins, names))
    read = {origin.column or ROW for origin in origins if origin.table == stored}
    is_unclear = needed.in_order or query.sensitivity.hides_filters or origins >= UNFOLLOWED or ROW in read
    return None if is_unclear else frozenset(read)
