"""Possible rows on which a model fails."""

from __future__ import annotations

import re
from collections.abc import Iterator

from assay.adequacy.examples.findings import Raised
from assay.adequacy.sites import sites_of
from assay.core.errors import AssayError
from assay.execution.context import RunContext
from assay.execution.doubts.doubt import Question
from assay.execution.doubts.settle import sure_rows
from assay.execution.job import ErrorUnderGuesses
from assay.execution.run import inputs_for
from assay.sql.problems import Code, SqlError
from assay.sql.types import NUMBERS
from assay.synthesis.search import Search
from assay.synthesis.shrink import shrunk
from assay.synthesis.space.example import Example
from assay.synthesis.space.space import Space

# Engines have one code for every bad value, so only their words tell these from a cast of made-up text.
_ANY_DATA_MAY_HAVE = re.compile(r"(?i)by zero|more than one (row|element)")
_MOST_DIVISIONS = 20


def failures_in(search: Search, context: RunContext) -> Iterator[Raised]:
    """One for each place, among all that the search has run."""
    subject, trials = search.subject, search.trials
    for example in _with_zero_divisors(search):
        trials.of(example)
    smallest: dict[object, Example] = {}
    for example, error in sorted(trials.failed.items(), key=lambda pair: pair[0].size):
        if _matters(error, subject.space):
            smallest.setdefault(_place(error), example)
    for place, example in smallest.items():

        def fails_there(other: Example, place: object = place) -> bool:
            return trials.of(other) is None and _place(trials.failed[other]) == place

        example = shrunk(example, subject.space, fails_there)
        if confirmed := _as_a_test_fails(search, example, context):
            yield Raised(subject, example, confirmed)


def _with_zero_divisors(search: Search) -> Iterator[Example]:
    space, whole = search.subject.space, search.subject.query.outline
    sites = (site for query in whole.queries() for select in query.selects for site in sites_of(select))
    divisors = [site.near(1) for site in sites if site.word in ("/", "%") and not site.near(1).literal]
    plain = next(filter(None, map(search.made, search.plain())), Example())
    for divisor in divisors[:_MOST_DIVISIONS]:
        example = plain
        for table, column in search.surroundings.focus(divisor.end, 1).columns:
            for at in range(len(example.rows(table))) if space.field(table, column).kind in NUMBERS else ():
                example = example.with_value(table, at, column, 0)
        if space.allows(example):
            yield example


def _matters(error: AssayError, space: Space) -> bool:
    """A failed cast does only if the parent's own tests accept the very value."""
    if not isinstance(error, SqlError) or error.code not in (Code.BAD_VALUE, Code.OUT_OF_RANGE):
        return False
    accepted = (value for table in space.tables.values() for f in table.read for value in f.accepted or ())
    quoted = re.findall(r"""["']([^"']+)["']""", error.message)
    return bool(_ANY_DATA_MAY_HAVE.search(error.message)) or any(value in quoted for value in accepted)


def _place(error: AssayError) -> object:
    return error.position, error.message.partition("\n")[0]


def _as_a_test_fails(search: Search, example: Example, context: RunContext) -> SqlError | None:
    subject = search.subject
    assert subject.model is not None
    try:
        inputs = inputs_for(subject.scenario(example, search.trials.now), context)
        sure_rows(Question(inputs.job(inputs.render(subject.model)), context.engine, ()))
    except AssayError as raised:
        error = raised.error if isinstance(raised, ErrorUnderGuesses) else raised
        return error if isinstance(error, SqlError) and _matters(error, subject.space) else None
    return None
