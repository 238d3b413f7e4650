"""Which expected cells and rows must change, whatever format they are written in."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import zip_longest

from assay.core.names import name_key
from assay.engine.base import Session
from assay.engine.values import Row, Value
from assay.execution.context import RunContext
from assay.execution.convert import Misfit
from assay.execution.given import Rows
from assay.files.cells import Cell
from assay.sql.types import SqlType
from assay.unit.attempt import Attempt, Failure
from assay.unit.case import Case
from assay.unit.compare import Mismatch, compare
from assay.unit.result import Difference

Cells = Mapping[str, tuple[Value, SqlType]]  # by the test's own name for the column
Spell = Callable[[Value, SqlType], str]


@dataclass(frozen=True)
class RowChanges:
    """Rows go by their index among the expected ones."""

    changed: Mapping[int, Cells]
    removed: frozenset[int]
    added: Mapping[int, Sequence[Cells]]  # before this row; the number of rows stands for the end


def row_changes(fixture: Rows, difference: Difference, *, lowers_names: bool) -> RowChanges:
    columns, actual = difference.expected.columns, difference.actual
    if fixture.rows:
        places = {name: place for place, name in enumerate(fixture.columns)}
    else:  # the difference has all the model's columns, of which a header may name some
        own = [each.name.lower() if lowers_names and each.name.isupper() else each.name for each in columns]
        lowered = [name.lower() for name in own]
        places = {name: lowered.index(name_key(name)) for name in fixture.columns}
        places = places or {name: place for place, name in enumerate(own)}

    def cells(row: Row, only: frozenset[int] | None = None) -> Cells:
        return {n: (row[at], columns[at].type) for n, at in places.items() if only is None or at in only}

    is_ordered = difference.comparison.is_ordered
    changed, removed, added = {}, set(), dict[int, list[Cells]]()
    pairs = _in_order(difference) if is_ordered else [(len(fixture.rows), m) for m in difference.mismatches]
    for before, each in pairs:
        if each.expected is None and each.actual is not None:
            added.setdefault(before, []).append(cells(actual[each.actual]))
        elif each.expected is not None and each.actual is None:
            removed.add(each.expected)
        elif each.expected is not None and each.actual is not None:
            changed[each.expected] = cells(actual[each.actual], each.differing)
    return RowChanges(changed, frozenset(removed), added)


def _in_order(difference: Difference) -> list[tuple[int, Mismatch]]:
    """Each with the expected row that follows it."""
    expected, actual = difference.expected.rows, difference.actual
    types = [column.type for column in difference.expected.columns]
    given = {name.lower(): each.value for name, each in difference.comparison.tolerances.items()}
    names = (column.name.lower() for column in difference.expected.columns)
    tolerances = {at: given[name] for at, name in enumerate(names) if name in given}
    old, new = [[str(list(map(str, row))) for row in rows] for rows in (expected, actual)]
    found = []
    for _, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for one, other in zip_longest(range(start, end), range(first, last)):
            if one is None or other is None:
                found.append((end, Mismatch(one, other)))
            else:
                wrong = compare([expected[one]], [actual[other]], types, tolerances)
                found += [(end, Mismatch(one, other, each.differing)) for each in wrong]
    return found


def difference_despite_misfits(case: Case, fixture: Rows, context: RunContext) -> Difference | None:
    """For a test that expects what its column cannot hold, such as FILL_IN. Those cells just differ."""
    blanks = [(fixture.position.line or 1, [None] * len(fixture.columns))] * (len(fixture.rows) + 1)
    try:
        Attempt(replace(case, expect=replace(fixture, rows=blanks)), context).judge()
    except Failure as failure:
        if (found := failure.difference) is None:
            return None
    else:
        return None
    convert = context.converter(Session(), is_input=False).convert

    def typed(cell: Cell, type_: SqlType) -> Value:
        try:
            return convert(cell, type_)
        except Misfit:
            return "\0misfit"

    types = [column.type for column in found.expected.columns]
    rows = [tuple(map(typed, cells, types)) for _, cells in fixture.rows]
    mismatches = compare(rows, found.actual, types)
    return replace(found, expected=replace(found.expected, rows=rows), mismatches=mismatches)
