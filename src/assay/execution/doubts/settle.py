"""Runs a query under each answer to each doubt that it meets.

A doubt is either foreseen from the query and its tables, or met: the engine stops, with that doubt's code,
at the first value on which the answers differ. So a query that meets none runs once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from assay.core.errors import AssayError, Unsupported
from assay.engine.base import ResultSet
from assay.execution.doubts.alike import are_alike
from assay.execution.doubts.doubt import Answer, Doubt, Foresight, InDoubt, Outcome, Question
from assay.execution.doubts.earlier_runs import earlier_run_doubts
from assay.execution.doubts.message import in_doubt
from assay.execution.doubts.met import MET
from assay.execution.doubts.plan import plan_doubts
from assay.execution.doubts.row_order import row_order_doubts
from assay.execution.doubts.run_start import run_start_doubts
from assay.execution.doubts.snapshots import snapshot_doubts
from assay.execution.doubts.time_zone import time_zone_doubts
from assay.sql.problems import Code, LimitExceeded, QueryProblem


def _type_doubts(question: Question) -> Iterable[Doubt]:
    if not any(mock.query for job in question.job.jobs() for mock in job.mocks.values()):
        return ()
    from assay.execution.doubts.exact_types import type_doubts  # it imports sqlglot, which is slow

    return type_doubts(question)


_FORESEEN: Sequence[Foresight] = (
    row_order_doubts,
    plan_doubts,
    snapshot_doubts,
    earlier_run_doubts,
    time_zone_doubts,
    run_start_doubts,
    _type_doubts,
)


def settle(question: Question, check: Callable[[Outcome], object]) -> Outcome:
    """The likeliest outcome, if all pass the check. If none does, raises what the check first raised."""
    passed: Outcome | None = None
    failed: tuple[Outcome, AssayError] | None = None
    advice: dict[str, None] = {}
    for outcome in _outcomes(question):
        if _is_ruled_out(outcome):
            continue
        advice |= {doubt.advice_on_error: None for doubt, _ in outcome.answers if doubt.advice_on_error}
        if isinstance(outcome.result, Unsupported | LimitExceeded) and not failed:
            if passed and any(answer.remedy for _, answer in outcome.answers):
                raise in_doubt(question, passed, outcome)
            raise outcome.result
        try:
            check(outcome)
            passed = passed or outcome
        except AssayError as error:
            if question.is_of_mutant:
                raise
            failed = failed or (outcome, error)
        if passed and failed:
            raise in_doubt(question, passed, failed[0])
    if failed:
        if isinstance(failed[1], QueryProblem) and failed[1].code in (Code.BAD_VALUE, Code.OUT_OF_RANGE):
            failed[1].message = "\n".join([failed[1].message, *advice])
        raise failed[1]
    assert passed is not None
    return passed


def sure_rows(question: Question) -> ResultSet:
    """For a query of which nothing is expected, but that every answer gives the same."""
    seen: list[Outcome] = []

    def as_the_first(outcome: Outcome) -> None:
        outcome.rows()
        seen.append(outcome)
        if len(seen) > 1 and not are_alike(question, seen[0], outcome):
            raise AssayError("The rows differ.")

    return settle(question, as_the_first).rows()


def likeliest(question: Question) -> Outcome:
    """For what needs some rows, and decides no verdict."""
    return next(_outcomes(question))


def _outcomes(question: Question) -> Iterator[Outcome]:
    """Each foreseen doubt varies alone. Its first answer is the one that the job has already."""
    unvaried = _under(question, ())
    first = next(unvaried)
    if _refuses_a_guess(first) and not question.is_of_mutant:
        from assay.execution.doubts.exact_types import with_types_that_bind

        if job := with_types_that_bind(question):
            unvaried = _under(question := replace(question, job=job), ())
            first = next(unvaried)
    yield first
    yield from unvaried
    try:
        yield from _others(question, _FORESEEN, ())
    except Unsupported as untried:  # it stops a pass, but must not hide a failure
        yield Outcome(question.job, untried)


def _others(
    question: Question, foreseen: Sequence[Foresight], answers: Sequence[tuple[Doubt, Answer]]
) -> Iterator[Outcome]:
    for doubt in (doubt for foresee in foreseen for doubt in foresee(question)):
        for answer in doubt.answers[1:]:
            varied, answered = replace(question, job=answer.apply(question.job)), (*answers, (doubt, answer))
            for outcome in _under(varied, answered):
                yield outcome
            if not _is_ruled_out(outcome):
                yield from _others(varied, answer.leads_to, answered)


def _is_ruled_out(outcome: Outcome) -> bool:
    error = outcome.result
    return isinstance(error, AssayError) and any(each.is_ruled_out_by(error) for _, each in outcome.answers)


def _refuses_a_guess(outcome: Outcome) -> bool:
    is_mismatch = isinstance(outcome.result, QueryProblem) and outcome.result.code is Code.TYPE_MISMATCH
    return is_mismatch and any(mock.query for mock in outcome.job.mocks.values())


def _under(question: Question, answers: Sequence[tuple[Doubt, Answer]]) -> Iterator[Outcome]:
    job = question.job
    try:
        result: ResultSet | AssayError = job.run(question.engine)
    except AssayError as error:
        result = error
    if isinstance(result, QueryProblem) and (meet := MET.get(result.code)):
        doubt = meet(question, result)
        if all(answered.key != doubt.key for answered, _ in answers):
            for answer in doubt.answers:
                yield from _under(replace(question, job=answer.apply(job)), (*answers, (doubt, answer)))
            return
        result = InDoubt(f"{doubt.about} {doubt.remedy}", doubt)  # the engine cannot run this answer
    yield Outcome(job, result, answers)
