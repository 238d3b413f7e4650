"""Finds the part of a result that rests on no doubt and no clock, and so can be expected by a test."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from assay.core.errors import AssayError
from assay.engine.base import ResultSet
from assay.execution.context import RunContext
from assay.execution.doubts.doubt import Question
from assay.execution.doubts.settle import sure_rows
from assay.execution.inputs import Inputs
from assay.execution.job import Job
from assay.execution.run import inputs_for
from assay.execution.storable import check_arrays, check_storable
from assay.synthesis.results import bag_of, computed, only
from assay.synthesis.space.example import Example
from assay.synthesis.subject import Subject
from assay.synthesis.trials import Trials


@dataclass(frozen=True)
class Written:
    """An example as `assay test` runs it."""

    inputs: Inputs
    job: Job
    expected: ResultSet


def is_sure(trials: Trials, example: Example, names: Sequence[str]) -> bool:
    """A quick check under the space's own types, which finds ties, zones and clocks."""
    if (key := (example, frozenset(names))) not in trials.sure:
        subject, trials.sure[key] = trials.subject, False
        with suppress(AssayError):
            jobs = [subject.job(example, now) for now in (subject.clocks if trials.now else [None])]
            _agreed(trials, jobs, names)
            trials.sure[key] = True
    return trials.sure[key]


def as_written(trials: Trials, example: Example, names: Sequence[str], context: RunContext) -> Written:
    """With as many of the columns as are sure. Raises an `AssayError` if none is, or if the model fails."""
    subject = trials.subject
    assert subject.model is not None
    runs = [inputs_for(subject.scenario(example, now), context) for now in _clocks(subject)]
    jobs = [inputs.job(inputs.render(subject.model), checks_spelling=True) for inputs in runs]

    def expected(among: Sequence[str]) -> ResultSet:
        assert subject.model is not None
        result = _agreed(trials, jobs, among)
        check_storable(subject.model, result.columns, subject.dialect)
        if not context.project.target.warehouse.stores_any_array:
            check_arrays(subject.model, only(result, among))
        return only(result, among)

    def passes(among: Sequence[str]) -> bool:
        try:
            expected(among)
        except AssayError:
            return False
        return True

    try:
        return Written(runs[0], jobs[0], expected(names))
    except AssayError:
        sure = sure_among(names, passes) if len(names) > 1 and passes(()) else []
        if not sure:
            raise
    return Written(runs[0], jobs[0], expected(sure))


def _clocks(subject: Subject) -> Sequence[datetime | None]:
    return subject.clocks if subject.reads_clock else [None]


def _agreed(trials: Trials, jobs: Sequence[Job], names: Sequence[str]) -> ResultSet:
    """The clock varies alone, as each doubt does."""
    first = sure_rows(Question(jobs[0], trials.subject.engine, names))
    if not set(names) <= set(computed(first)):
        raise AssayError("A column that is to be expected cannot be computed.")
    for job in jobs[1:]:
        if bag_of(trials.run(job), names) != bag_of(first, names):
            raise AssayError("The result depends on the time at which the model runs.")
    return first


def sure_among(names: Sequence[str], passes: Callable[[Sequence[str]], bool]) -> list[str]:
    """Of columns that are not sure together. Two may each be sure, and yet pair up by chance."""
    sure: list[str] = []
    waiting = [names[len(names) // 2 :], names[: len(names) // 2]]
    while waiting:
        if passes([*sure, *(group := waiting.pop())]):
            sure += group
        elif len(group) > 1:
            waiting += [group[len(group) // 2 :], group[: len(group) // 2]]
    return sure
