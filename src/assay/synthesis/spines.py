"""Sets the var that bounds a series of dates, so that the series is neither empty nor too long to read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from sqlglot import exp

from assay.core.errors import AssayError
from assay.execution.context import RunContext
from assay.synthesis.build.functions import is_series
from assay.synthesis.renderings import subject_of
from assay.synthesis.subject import CLOCKS, Subject
from assay.synthesis.switches import vars_in

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_LENGTH = timedelta(3)
_GOOD_LENGTHS = range(2, 11)  # in days


def with_short_spines(subjects: Sequence[Subject], context: RunContext) -> list[Subject]:
    """The plainest is kept in any case, for tests that can set no var."""
    return list(dict.fromkeys([*(_shortened(each, context) or each for each in subjects), subjects[0]]))


def _shortened(subject: Subject, context: RunContext) -> Subject | None:
    if (bounds := _bounds(subject)) is None or (bounds[1] - bounds[0]).days in _GOOD_LENGTHS:
        return None
    assert subject.model is not None
    names = vars_in(context.project.read(subject.model.path))
    for start, end in _periods(*bounds):
        for name in names:
            value = str(end if start == bounds[0] else start)
            overrides = replace(subject.overrides, vars={**subject.overrides.vars, name: value})
            with suppress(AssayError):
                other = subject_of(subject.model, context, overrides)
                if _bounds(other) == (start, end):
                    return other
    return None


def _periods(start: date, end: date) -> Iterator[tuple[date, date]]:
    with suppress(OverflowError):
        yield start, start + _LENGTH
    with suppress(OverflowError):
        yield end - _LENGTH, end


def _bounds(subject: Subject) -> tuple[date, date] | None:
    """The dates that are written in its first series. One that has only a start runs to today."""
    tree = subject.query.parsed.tree
    for call in filter(is_series, tree.find_all(exp.Func) if tree else ()):
        literals = sorted(call.find_all(exp.Literal), key=lambda each: each.meta_get("start") or 0)
        with suppress(ValueError):
            days = [date.fromisoformat(day[0]) for each in literals if (day := _DAY.match(each.name))]
            if len(days) == 2 or (len(days) == 1 and subject.reads_clock):
                return days[0], [*days, CLOCKS[0].date()][1]
    return None
