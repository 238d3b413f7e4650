"""Settles a type for each input column, such that the query runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import count, takewhile

from assay.core.errors import AssayError
from assay.schema.guess import choose_type, same_typed
from assay.sql.dialect import Dialect
from assay.sql.problems import Code, QueryProblem
from assay.sql.shapes import ELEMENT, InputColumn, Use
from assay.sql.types import INSTANTS, NUMBERS, Column, Kind, SqlType
from assay.synthesis.space.believable import plain_text
from assay.synthesis.space.evidence import Evidence
from assay.synthesis.space.names import is_named_as_text, kind_by_name
from assay.synthesis.space.tables import Field

_TRIED = (
    Kind.INTEGER,
    Kind.TEXT,
    Kind.DATE,
    Kind.TIMESTAMP,
    Kind.TIMESTAMPTZ,
    Kind.BOOLEAN,
    Kind.JSON,
    Kind.ARRAY,
)
_CAN_BE_MADE = frozenset({*_TRIED, *NUMBERS, Kind.TIME, Kind.UUID})
_NOT_ABOUT_TYPES = (Code.UNKNOWN_TABLE, Code.UNKNOWN_COLUMN, Code.UNREADABLE)
_OF_VALUES = (Code.BAD_VALUE, Code.OUT_OF_RANGE, Code.UNKNOWN_VALUE, Code.OTHER)
_MOST_RUNS, _NAMES_SUSPECTED = 80, 5

Fields = Mapping[InputColumn, Field]


class Settling:
    """`elsewhere` says what other models take a column for."""

    def __init__(
        self, evidence: Evidence, dialect: Dialect, elsewhere: Callable[[InputColumn], Kind | None]
    ) -> None:
        self._evidence, self._dialect, self._elsewhere = evidence, dialect, elsewhere

    def field(self, column: InputColumn, is_read: bool) -> Field:
        """The likeliest."""
        type_ = column.type or (self._guess(column) if is_read else self._type(Kind.TEXT))
        holds = next(iter(self._evidence.read_as.get(column, ())), None)
        if type_.kind is Kind.TEXT and Use.JSON in column.uses:
            holds = Kind.JSON
        elif holds is None and type_.name.lower() in ("variant", "super") and column.type:
            holds = kind_by_name(column.name) or Kind.TEXT
        is_blind = is_read and type_.kind is Kind.TEXT and holds is None and self._is_blind(column)
        return Field(
            column.name,
            self._type(Kind.TEXT) if type_.kind is Kind.UNKNOWN else type_,
            is_read,
            is_carried=is_read and column not in self._evidence.deciding,
            holds=holds if type_.kind in (Kind.TEXT, Kind.JSON) else None,
            is_guess=column.type is None or column.is_guess,
            is_blind=is_blind,
        )

    def _is_blind(self, column: InputColumn) -> bool:
        group = same_typed(column)
        return (
            not any(each.type or each.peer_types or is_named_as_text(each.name) for each in group)
            and choose_type(column, lambda _: (), self._dialect).kind is Kind.UNKNOWN
            and next(self._hints(group, far=True), None) is None
        )

    def mended(self, fields: Fields, problem_with: Callable[[Fields], AssayError | None]) -> Fields:
        """Tries other types for the columns near each problem, as long as that gets the query past it."""
        problem, met, runs, best = problem_with(fields), set(), count(), fields
        while isinstance(problem, QueryProblem) and problem.code not in _NOT_ABOUT_TYPES:
            met.add(_identity(problem))
            for changed, other in takewhile(
                lambda _: next(runs) < _MOST_RUNS, self._changes(fields, problem)
            ):
                after = problem_with(other)
                if after is None:
                    return other
                if (
                    isinstance(after, QueryProblem)
                    and _identity(after) not in met
                    and (after.code in _OF_VALUES or problem.code not in _OF_VALUES)
                    and (after.offset is None or changed not in self._suspects(other, after, 1))
                ):
                    fields, problem = other, after
                    best = best if after.code is Code.TYPE_MISMATCH else other
                    break
            else:
                break
        return best

    def _changes(self, fields: Fields, problem: QueryProblem) -> Iterator[tuple[InputColumn, Fields]]:
        is_of_a_value = problem.code in _OF_VALUES
        for column in self._suspects(fields, problem, _NAMES_SUSPECTED):
            field = fields[column]
            if is_of_a_value and field.kind not in (Kind.TEXT, Kind.JSON):
                continue  # another type would only hide a fault such as a zero divisor
            for kind in dict.fromkeys([kind_by_name(column.name) or Kind.INTEGER, *_TRIED]):
                if is_of_a_value and (field.kind is Kind.JSON or not field.is_guess):
                    yield column, {**fields, column: replace(field, holds=kind)}
                elif field.is_guess and kind is not field.kind:
                    group = (each for each in same_typed(column) if each in fields and fields[each].is_guess)
                    new = {each: replace(fields[each], type=self._type(kind), holds=None) for each in group}
                    yield column, {**fields, **new}

    def _suspects(self, fields: Fields, problem: QueryProblem, most: int) -> list[InputColumn]:
        """Plain text is made of its column's name, so a message that quotes some points to the column."""
        read = [column for column, field in fields.items() if field.is_read]
        texts = (each for each in read if fields[each].kind in (Kind.TEXT, Kind.JSON))
        if quoted := [each for each in texts if plain_text(each.name, 0) in problem.message]:
            return quoted
        near = read if problem.offset is None else self._evidence.near(problem.offset, most)
        return [each for each in near if each in read]

    def _guess(self, column: InputColumn) -> SqlType:
        dialect, used = self._dialect, choose_type(column, lambda _: (), self._dialect)
        if used.kind is Kind.ARRAY and ELEMENT in column.parts:
            return dialect.stored_array(self._guess(column.parts[ELEMENT]))
        if used.kind is Kind.STRUCT and column.parts:
            parts = (part for name, part in column.parts.items() if name != ELEMENT)
            return dialect.struct_of([Column(part.name, self._guess(part)) for part in parts])
        group = same_typed(column)
        if any(each.type or each.peer_types for each in group) and used.kind is not Kind.UNKNOWN:
            return used
        if used.kind is Kind.UNKNOWN:
            return self._usual(next(self._hints(group, far=True), Kind.TEXT))
        # Its use leaves open which kind of number or of instant it is, and of a sum even which of the two.
        is_only_added = used.kind is Kind.INTEGER and not any(Use.NUMBER in each.uses for each in group)
        alike = NUMBERS | INSTANTS if is_only_added else NUMBERS if used.kind in NUMBERS else INSTANTS
        hints = (kind for kind in self._hints(group, far=is_only_added) if {kind, used.kind} <= alike)
        return self._usual(kind) if (kind := next(hints, None)) else used

    def _usual(self, kind: Kind) -> SqlType:
        """Where times with and without a zone cannot be compared, tables mostly have the first."""
        is_zoned = kind is Kind.TIMESTAMP and self._dialect.keeps_instants_apart
        return self._type(Kind.TIMESTAMPTZ if is_zoned else kind)

    def _hints(self, group: list[InputColumn], *, far: bool) -> Iterator[Kind]:
        named = [kind for each in group if (kind := kind_by_name(each.name))]
        read_as = (kind for each in group for kind in self._evidence.read_as.get(each, ()))
        elsewhere = (kind for each in group if far and (kind := self._elsewhere(each)))
        for kinds in (read_as, elsewhere):
            for kind in (kind for kind in kinds if kind in _CAN_BE_MADE):
                # A timestamp is often cast to a date, and a use as a number does not say which kind.
                is_loose = kind in (Kind.DATE, Kind.TIMESTAMP, Kind.INTEGER)
                family = INSTANTS if kind in INSTANTS else NUMBERS
                yield next((each for each in named if is_loose and each in family), kind)
        yield from named

    def _type(self, kind: Kind) -> SqlType:
        if kind is Kind.ARRAY:
            return self._dialect.stored_array(self._type(Kind.TEXT))
        if kind is Kind.DECIMAL:
            return self._dialect.type_of(kind, 18, 4)
        return self._dialect.type_of(kind, 32) if kind is Kind.INTEGER else self._dialect.type_of(kind)


def _identity(problem: QueryProblem) -> object:
    return problem.message if problem.offset is None else problem.offset
