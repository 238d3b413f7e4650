"""The order in which a warehouse applies filters, where one keeps another from failing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from assay.core.errors import AssayError, Position
from assay.execution.doubts.doubt import Answer, Doubt, Question
from assay.execution.doubts.met import error_of
from assay.execution.doubts.row_order import outline
from assay.execution.job import Job
from assay.sql.problems import Code, QueryProblem

if TYPE_CHECKING:
    from assay.sql.outline.clauses import Query

# Reading SQL is slow, so a query with none of these is not read.
_MAY_FAIL = re.compile(
    r"::|[/%]|\b(cast|convert|to_|parse_|strptime|make_|date|time|mod|div|ln|log|sqrt|pow|json|element_at"
    r"|offset|ordinal)\w*\s*\(|_from_parts"
)
_FILTERS = re.compile(r"\b(where|on|having)\b")


def plan_doubts(question: Question) -> Iterator[Doubt]:
    job, syntax = question.job, question.engine.dialect
    texts = {name: sql for name, sql in job.queries() if name is None or name in job.parents}
    words = [_has_words(sql) for sql in texts.values()]
    if question.is_of_mutant or not question.engine.is_local or not all(map(any, zip(*words, strict=True))):
        return
    from assay.sql.order.filters import Planner, risky_filters

    queries = {name: whole for name, sql in texts.items() if (whole := outline(sql, syntax))}
    views = {name: whole for name, whole in queries.items() if name and job.parents[name]}

    def view_at(path: Sequence[str]) -> Query | None:
        table = next((each for each in job.tables if each.name.answers_to(path)), None)
        return views.get(table.name) if table else None

    @cache
    def columns_of(sql: str) -> set[str]:
        try:
            return {each.name.lower() for each in _on(job, sql).describe(question.engine)}
        except AssayError:  # such as a lateral source, which cannot stand alone
            return set()

    for name, whole in queries.items():
        earlier = tuple(view for view in views.values() if view is not whole)
        for select, condition in risky_filters(whole, earlier):
            for sql in Planner(view_at, columns_of).probes(select, condition):
                if _fails(probe := _on(job, sql), question):
                    yield _doubt(
                        question, probe, whole.text(condition), job.position(condition[0].start, name)
                    )
                    return


@lru_cache(maxsize=256)
def _has_words(sql: str) -> tuple[bool, bool]:
    return bool(_MAY_FAIL.search(sql.lower())), bool(_FILTERS.search(sql.lower()))


def _on(job: Job, sql: str) -> Job:
    """Another query of the same tables."""
    return replace(job, rendered=replace(job.rendered, sql=sql, spans=()))


def _fails(probe: Job, question: Question) -> bool:
    """On a value. One that reads a column of an outer query does not even bind, and shows nothing."""
    error = error_of(probe, replace(question, compared=None))
    return isinstance(error, QueryProblem) and error.code in (Code.BAD_VALUE, Code.OUT_OF_RANGE)


def _doubt(question: Question, probe: Job, condition: str, position: Position | None) -> Doubt:
    remedy = f"the guard and the expression in one `case`, or {question.engine.dialect.planning.safe_forms}."
    return Doubt(
        "plan",
        f"`{' '.join(condition.split())}` fails on a row that another filter or a join removes, "
        "and the warehouse may evaluate it first.",
        f"Put {remedy}",
        [Answer("the row is removed first"), Answer("the expression is evaluated first", lambda _: probe)],
        position,
        advice_on_error=f"Filters may run in any order. If one should remove this row, put {remedy}",
    )
