"""Runs a sample's model, or its steps, under the likeliest answer to each doubt."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from assay.core.errors import AssayError, Position
from assay.engine.base import ResultSet, RowsTable
from assay.execution.clauses import reading, up_to_cte
from assay.execution.doubts.alike import are_alike
from assay.execution.doubts.doubt import InDoubt, Question
from assay.execution.doubts.settle import likeliest, sure_rows
from assay.execution.given import Setting
from assay.execution.job import Job
from assay.execution.rewrite import spliced
from assay.render.interface import Rendered
from assay.show.sample import Sample
from assay.sql.tables import TableName
from assay.synthesis.results import computed


@dataclass(frozen=True)
class Shown:
    result: ResultSet
    doubt: str | None = None  # why the warehouse may give something else


@dataclass(frozen=True)
class Step:
    kind: str  # input, cte, final or table
    name: str
    position: Position | None
    count: int | None = None
    doubt: str | None = None
    error: AssayError | None = None


def rows_of(sample: Sample, cte: str | None) -> Shown:
    if cte is not None:
        return _of_cte(sample, cte, only_count=False)
    return _run(sample, sample.job_of(sample.table_after() if sample.table_after else sample.rendered))


def steps_of(sample: Sample, last_cte: str | None) -> Iterator[Step]:
    whole = sample.rendered if last_cte is None else cut_at(sample, last_cte)
    for call, name in sample.inputs.items():
        yield _step("input", call, None, partial(_of_input, sample, name))
    with reading(whole, sample.engine.dialect) as parsed:
        ctes = parsed.outline.ctes
    for each in ctes:
        place = whole.position(each.phrase[0].start)
        yield _step("cte", each.name, place, partial(_of_cte, sample, each.name, only_count=True))
    if last_cte is None:
        yield _step(
            "final", "final select", None, lambda: _run(sample, sample.job_of(whole), only_count=True)
        )
        if after := sample.table_after:
            title = "table after the run"
            yield _step("table", title, None, lambda: _run(sample, sample.job_of(after()), only_count=True))


def cut_at(sample: Sample, cte: str) -> Rendered:
    return up_to_cte(sample.rendered, Setting(cte, Position(sample.model.path)), sample.engine.dialect)


def _step(kind: str, name: str, position: Position | None, run: Callable[[], Shown]) -> Step:
    try:
        shown = run()
    except AssayError as error:
        return Step(kind, name, position, error=error)
    return Step(kind, name, position, len(shown.result.rows), shown.doubt)


def _of_input(sample: Sample, name: TableName) -> Shown:
    quoted = ".".join(map(sample.engine.dialect.quote, name.parts))
    job = sample.job_of(replace(sample.rendered, sql=f"select 1 as one from {quoted}", spans=()))
    table = next((each for each in job.tables if each.name == name), None)
    if isinstance(table, RowsTable):
        return Shown(ResultSet(table.columns, table.rows))
    return _run(sample, job, only_count=True)


def _of_cte(sample: Sample, cte: str, *, only_count: bool) -> Shown:
    part = cut_at(sample, cte)
    try:
        return _run(sample, sample.job_of(part), only_count=only_count)
    except AssayError:  # perhaps that of an earlier CTE which this one does not read
        if not (edits := _blanks_for_unread(sample, part)):
            raise
        return _run(sample, sample.job_of(spliced(part, edits)), only_count=only_count)


def _blanks_for_unread(sample: Sample, part: Rendered) -> Sequence[tuple[int, int, str]]:
    """It goes by words, since a query with a fault in it may not resolve. So it may keep too many."""
    with reading(part, sample.engine.dialect) as parsed:
        whole = parsed.outline
    *earlier, last = whole.ctes
    kept, edits = whole.text(last.phrase), []
    for each in reversed(earlier):
        if re.search(rf"(?i)(?<!\w){re.escape(each.name)}(?!\w)", kept):
            kept += f" {whole.text(each.phrase)}"
        else:
            edits.append((each.phrase[0].end, each.phrase[-1].end, " as (select 1 as unread)"))
    return edits


def _run(sample: Sample, job: Job, *, only_count: bool = False) -> Shown:
    first = likeliest(Question(job, sample.engine, compared=()))
    result = first.rows()
    question = Question(job, sample.engine, () if only_count else computed(result))
    try:
        sure_rows(question)
    except InDoubt as unsure:
        doubt = unsure.doubt
        if not are_alike(question, first, likeliest(replace(question, compared=()))):
            return Shown(result, "The result differs each time, as with a random value or a running clock.")
        if doubt.is_a_bug or not doubt.answers[1:]:
            return Shown(result, f"{doubt.about} This is one possible result.")
        return Shown(
            result, f"{doubt.about} This is the most likely result. It holds if {doubt.answers[0].label}."
        )
    except AssayError as error:
        return Shown(result, f"The warehouse may give another result. {error.message}")
    return Shown(result)
