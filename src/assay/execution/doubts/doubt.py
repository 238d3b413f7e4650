"""A doubt, its answers, and what a query gives under them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from assay.core.errors import AssayError, Position, Unsupported
from assay.engine.base import Engine, ResultSet
from assay.execution.job import Job


@dataclass(frozen=True, eq=False)
class Answer:
    label: str  # it follows "If", as in "amount is numeric"
    apply: Callable[[Job], Job] = lambda job: job
    is_ruled_out_by: Callable[[AssayError], bool] = lambda _: False  # the model would not build, then
    # For one of many answers: what to call the likeliest beside it, and a remedy for the job that passes.
    instead_of: str = ""
    remedy: Callable[[Job], str] | None = None
    leads_to: Sequence[Foresight] = ()  # the doubts that may arise only under this answer


def in_session(label: str, **settings: Any) -> Answer:
    return Answer(
        label,
        lambda job: job.throughout(lambda each: replace(each, session=replace(each.session, **settings))),
    )


@dataclass(frozen=True, eq=False)
class Doubt:
    key: str  # the same wherever it is met again
    about: str  # a sentence that says what the result depends on
    remedy: str  # the one line that settles it
    answers: Sequence[Answer]  # the likeliest first
    position: Position | None = None
    is_a_bug: bool = False  # the warehouse itself may give either result
    advice_on_error: str = ""  # for a query that stops with an error even under the likeliest answer


@dataclass(frozen=True)
class Question:
    """What is asked of a query. A doubt that cannot reach it is no doubt."""

    job: Job
    engine: Engine
    compared: Collection[str] | None = None  # the columns, in lower case; None is all
    in_order: bool = False
    expects_by_zone: bool = False  # what is expected may itself depend on the time zone
    is_of_mutant: bool = False  # one failing answer is enough, since the test then no longer passes


Foresight: TypeAlias = Callable[[Question], Iterable[Doubt]]


@dataclass(frozen=True)
class Outcome:
    job: Job
    result: ResultSet | AssayError
    answers: Sequence[tuple[Doubt, Answer]] = ()

    def rows(self) -> ResultSet:
        if isinstance(self.result, AssayError):
            raise self.result
        return self.result


class InDoubt(Unsupported):
    """Two answers to a doubt give different verdicts."""

    def __init__(self, message: str, doubt: Doubt) -> None:
        super().__init__(message, doubt.position)
        self.doubt = doubt
