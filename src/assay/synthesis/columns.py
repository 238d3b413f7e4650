"""Leaves out the input columns that do not matter to a test."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TypeAlias

from assay.sql.shapes import ROW, Origins
from assay.synthesis.space.example import Example
from assay.synthesis.space.space import Space
from assay.synthesis.subject import Subject

Columns: TypeAlias = frozenset[tuple[str, str]]  # each a table and a column, by their names in the space


def columns_in(example: Example) -> Columns:
    return frozenset((table, column) for table, _, column, _ in example.cells())


def restricted(example: Example, columns: Collection[tuple[str, str]]) -> Example:
    return Example(
        {
            table: [{name: value for name, value in row.items() if (table, name) in columns} for row in rows]
            for table, rows in example.tables.items()
        }
    )


def together(space: Space, one: Example, other: Example) -> Example:
    """A table whose rows are fixed, as a seed's are, has them once."""
    both, columns = one + other, columns_in(one) | columns_in(other)
    fixed = {name: table.fixed for name, table in space.tables.items() if table.fixed is not None}
    return Example({**both.tables, **restricted(Example(fixed), columns).tables})


def most_rows(space: Space, example: Example) -> int:
    """Of any table whose rows are not fixed."""
    return max((len(rows) for t, rows in example.tables.items() if space.tables[t].fixed is None), default=0)


def filled(space: Space, example: Example, column: tuple[str, str], first_row: int) -> Example:
    """With plain values in the column's gaps."""
    table, name = column
    rows = enumerate(example.rows(table), first_row)
    return example.with_rows(table, [{name: space.plain(table, name, nth), **row} for nth, row in rows])


def is_possible(space: Space, example: Example, stated: Columns = frozenset()) -> bool:
    """Whether it is, once the columns that it leaves out have values. A gap in one of `stated` is NULL."""
    whole = space.repaired(example)
    stated |= {(table.name, column) for table in space.tables.values() for column in table.named}
    return space.allows(whole) and restricted(whole, stated | columns_in(example)) == example


def columns_behind(subject: Subject, origins: Origins) -> Columns:
    tables = {name: table for table, name in subject.names.items()}
    return frozenset(
        (table, field.name)
        for origin in origins
        if origin.table and (table := tables.get(origin.table))
        for field in subject.space.tables[table].read
        if origin.column in (None, ROW, field.name.lower())
    )


def inputs_of(subject: Subject, outputs: Iterable[str]) -> Columns:
    origins: Origins = frozenset().union(*map(subject.query.shape.origins, outputs))
    return columns_behind(subject, origins)
