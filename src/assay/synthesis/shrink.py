"""Makes an example smaller and plainer, for as long as something stays true of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from assay.synthesis.columns import Columns, columns_in, is_possible, restricted
from assay.synthesis.space.example import Example
from assay.synthesis.space.space import Space

Holds: TypeAlias = Callable[[Example], bool]
_MOST_TRIES = 40  # of each kind of step


def shrunk(example: Example, space: Space, holds: Holds) -> Example:
    example = with_plainer_values(with_fewer_rows(example, space, holds), space, holds)
    return with_fewer_columns(example, space, holds)


def with_fewer_rows(example: Example, space: Space, holds: Holds) -> Example:
    """A table that others point to can lose a row only after they have, so it goes round again."""
    tries = _MOST_TRIES
    while True:
        before = example
        for table, rows in before.tables.items():
            for at in reversed(range(len(rows))):
                if tries > 0 and is_possible(space, smaller := example.without_row(table, at)):
                    tries -= 1
                    example = smaller if holds(smaller) else example
        if example is before:
            return example


def with_fewer_columns(example: Example, space: Space, holds: Holds, kept: Columns = frozenset()) -> Example:
    """A table with rows keeps a column, or its rows could not be written."""
    present = columns_in(example)
    listed = [(t, f.name) for t in example.tables for f in space.tables[t].fields if (t, f.name) in present]
    named = {table for table, _ in kept & present}
    spare = [each for each in listed if each not in kept and each[1] not in space.tables[each[0]].named]
    firsts = {table: (table, column) for table, column in reversed(spare) if table not in named}
    waiting: list[Sequence[tuple[str, str]]] = [[each for each in spare if each not in firsts.values()]]
    waiting[:0] = [[each] for each in firsts.values()]
    for _ in range(_MOST_TRIES):
        if not waiting:
            break
        group = waiting.pop()
        left = columns_in(example).difference(group)
        if not group or not {table for table, _ in group} <= {table for table, _ in left}:
            continue
        if is_possible(space, smaller := restricted(example, left)) and holds(smaller):
            example = smaller
        elif len(group) > 1:
            waiting += [group[: len(group) // 2], group[len(group) // 2 :]]
    return example


def with_plainer_values(example: Example, space: Space, holds: Holds, like: Example | None = None) -> Example:
    """Each cell goes back to what it is in `like`, or else to a plain value."""
    cells = [
        (table, at, column, plain)
        for table, rows in example.tables.items()
        for at, row in enumerate(rows)
        for column, plain in ((like.rows(table)[at:] if like else ()) or [space.plain_row(table, at)])[
            0
        ].items()
        if row.get(column) != plain and (like or column in row)
    ]
    for cell in cells[:_MOST_TRIES]:
        if is_possible(space, plainer := example.with_value(*cell)) and holds(plainer):
            example = plainer
    return example
