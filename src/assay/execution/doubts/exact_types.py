"""The exact type of a column that nothing declares."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from math import prod

from assay.core.errors import AssayError
from assay.engine.base import RowsTable
from assay.engine.values import Value
from assay.execution.doubts.doubt import Answer, Doubt, Question
from assay.execution.doubts.time_zone import time_zone_doubts
from assay.execution.doubts.type_remedy import where_to_declare
from assay.execution.job import Job
from assay.execution.mocks import TypedMock
from assay.schema.plausible import other_types
from assay.sql.dialect import Dialect
from assay.sql.problems import Code, QueryProblem, SqlError
from assay.sql.query import Resolved
from assay.sql.sensitivity import Effect, Operation, Sensitivity
from assay.sql.shapes import ROW, UNFOLLOWED, InputColumn, Origins
from assay.sql.tables import TableName
from assay.sql.types import INSTANTS, NUMBERS, Kind, SqlType

_MOST_COMBINATIONS = 16  # of columns that meet. Past that, they vary alone and all together.
_VARIED = NUMBERS | INSTANTS | {Kind.JSON}


@dataclass(eq=False)
class _Guess:
    mock: TypedMock
    column: InputColumn
    effects: set[Effect] = field(default_factory=set)
    others: Sequence[SqlType] = ()

    @property
    def type(self) -> SqlType:
        return self.mock.types[self.column]

    def is_among(self, origins: Origins) -> bool:
        names = (self.column.name.lower(), ROW, None)
        is_named = any(each.table == self.mock.name and each.column in names for each in origins)
        return is_named or origins >= UNFOLLOWED


_Choice = Mapping[_Guess, SqlType]


def type_doubts(question: Question) -> Iterator[Doubt]:
    job = question.job
    read = [(each, query) for each in job.jobs() if (query := _query_of(each))]
    if not read or not (guesses := _guesses(job)):
        return
    every = [
        Operation(effect, _through_runs(operands, each))
        for each, query in read
        for effect, operands in query.sensitivity.operations
    ]
    has_fractions = any(_has_fractions(each, query.sensitivity) for each, query in read)
    for_whole_numbers = (
        every if has_fractions else [each for each in every if each.effect is not Effect.EXACT]
    )
    for guess in guesses:
        operations = for_whole_numbers if guess.type.kind is Kind.INTEGER else every
        effects = {each.effect for each in operations if guess.is_among(each.operands)}
        if effects and guess.is_among(_reached(question, read[-1][1])):
            guess.effects = effects
    if answers := list(_answers(question, guesses, every)):
        about = "The result depends on the exact type of a column that nothing declares."
        yield Doubt("types", about, "", [Answer("the types are as guessed"), *answers])


def with_types_that_bind(question: Question) -> Job | None:
    """For a query that refuses the guessed types. The model builds, so they are not the real ones."""
    guesses = [guess for guess in _guesses(question.job) if guess.column.is_read]
    if not guesses or (query := guesses[0].mock.query) is None:
        return None
    for guess in guesses:
        guess.effects = {Effect.UNKNOWN, Effect.DIVIDED}
    for answer in _answers(question, guesses, query.sensitivity.operations):
        with suppress(AssayError):
            (job := answer.apply(question.job)).describe(question.engine)
            return job
    return None


def _guesses(job: Job) -> list[_Guess]:
    """A column has one type in all runs, so the last run that has it speaks for them."""
    guesses: dict[tuple[TableName, str], _Guess] = {}
    for mock in (mock for each in job.jobs() for mock in each.mocks.values()):
        loose = mock.mock.loosely_typed
        unsure = (column for column in mock.read.columns if column.type is None or column.name in loose)
        guesses |= {(mock.name, c.name): _Guess(mock, c) for c in unsure if mock.types[c].kind in _VARIED}
    return list(guesses.values())


def _query_of(job: Job) -> Resolved | None:
    return next((mock.query for mock in job.mocks.values()), None)


def _through_runs(origins: Origins, job: Job) -> Origins:
    """A stored column has the type of what an earlier run made it from."""
    for table, column, _ in origins:
        if table and (made := job.made.get(table)) and (query := _query_of(made.job)):
            earlier = query.shape.origins(column) if column and column != ROW else UNFOLLOWED
            origins |= _through_runs(earlier, made.job)
    return origins


def _has_fractions(job: Job, sensitivity: Sensitivity) -> bool:
    """Without them, sums and products are exact in every type."""
    return sensitivity.makes_fractions or any(
        _Guess(mock, column).is_among(operation.operands)
        for mock in job.mocks.values()
        for column in mock.read.columns
        if mock.types[column].kind in (Kind.DECIMAL, Kind.FLOAT)
        for operation in sensitivity.operations
    )


def _reached(question: Question, query: Resolved) -> Origins:
    """What the verdict is made from."""
    if not question.compared or question.in_order or question.job.made or query.sensitivity.hides_filters:
        return UNFOLLOWED
    return query.shape.filtered_by.union(*map(query.shape.origins, question.compared))


def _answers(
    question: Question, guesses: Sequence[_Guess], operations: Sequence[Operation]
) -> Iterator[Answer]:
    dialect = question.engine.dialect
    for guess in (guess for guess in guesses if guess.effects):
        values = list(_values(question.job, guess))
        guess.others = other_types(guess.column.name, guess.type, values, guess.effects, dialect)
        if guess.column.type:  # it was worked out for a source of integers or dates too
            guess.others = [each for each in guess.others if each.kind not in (Kind.INTEGER, Kind.DATE)]
    if not (varied := [guess for guess in guesses if guess.others]):
        return
    meetings = [[guess for guess in varied if guess.is_among(each.operands)] for each in operations]
    meetings += [[g for g in varied if g is one or g.column in one.column.peers] for one in varied]
    # Where a value keeps its own zone, its clock reads as it was written in any session.
    zone_doubts = [time_zone_doubts] * getattr(dialect, "shows_instants_in_session_zone", True)
    seen: set[frozenset[tuple[_Guess, SqlType]]] = {frozenset()}
    for group in dict.fromkeys(map(tuple, [*([guess] for guess in varied), *meetings, varied])):
        for choice in _choices(group, may_mix=list(group) in meetings):
            if (key := frozenset(choice.items())) in seen:
                continue
            seen.add(key)
            met = [g for each in meetings if choice.keys() & each and len(each) <= 4 for g in each]
            named = [(g.mock, g.column) for g in dict.fromkeys([*choice, *met])]
            yield Answer(
                " and ".join([f"{g.column.name} is {type_.name.lower()}" for g, type_ in choice.items()]),
                partial(_retyped, choice, dialect),
                partial(_rules_out, any(Effect.PRINTED in guess.effects for guess in choice)),
                " and ".join([f"{g.column.name} is {g.type.name.lower()}" for g in choice]),
                partial(where_to_declare, named),
                zone_doubts * any(type_.kind is Kind.TIMESTAMPTZ for type_ in choice.values()),
            )


def _choices(group: Sequence[_Guess], *, may_mix: bool) -> Iterator[_Choice]:
    if may_mix and prod(len(guess.others) + 1 for guess in group) <= _MOST_COMBINATIONS:
        for types in product(*([guess.type, *guess.others] for guess in group)):
            yield {guess: type_ for guess, type_ in zip(group, types, strict=True) if type_ != guess.type}
    else:
        for type_ in dict.fromkeys(type_ for guess in group for type_ in guess.others):
            yield {guess: type_ for guess in group if type_ in guess.others}


def _retyped(choice: _Choice, dialect: Dialect, job: Job) -> Job:
    changes: defaultdict[TableName, dict[str, SqlType]] = defaultdict(dict)
    for guess, type_ in choice.items():
        changes[guess.mock.name][guess.column.name] = type_

    def alone(job: Job) -> Job:
        for name, mock in job.mocks.items():
            if name in changes:
                found = ((mock.read.find(column), type_) for column, type_ in changes[name].items())
                mock = replace(mock, types={**mock.types, **{c: type_ for c, type_ in found if c}})
                job = replace(
                    job.with_table(mock.table(dialect, job.converter)), mocks={**job.mocks, name: mock}
                )
        return job

    return job.throughout(alone)


def _values(job: Job, guess: _Guess) -> Iterator[Value]:
    for each in job.jobs():
        mock = each.mocks.get(guess.mock.name)
        table = next((table for table in each.tables if table.name == guess.mock.name), None)
        if mock and isinstance(table, RowsTable) and (column := mock.read.find(guess.column.name)):
            place = mock.read.columns.index(column)
            yield from (row[place] for row in table.rows if row[place] is not None)


def _rules_out(is_printed: bool, error: AssayError) -> bool:
    """The model builds, so the real type binds and is wide enough. Only a fault on a value is a result."""
    if not isinstance(error, QueryProblem):
        return False
    if error.code is Code.BAD_VALUE:
        return is_printed  # such as '1.00' read back as a whole number, which fails on every row
    return isinstance(error, SqlError) or error.code in (Code.TYPE_MISMATCH, Code.OUT_OF_RANGE)
