"""Last touches to an example, for its reader. The caller checks that each leaves the test as good."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from assay.engine.values import Value
from assay.synthesis.columns import filled
from assay.synthesis.space.believable import identifies
from assay.synthesis.space.example import Example
from assay.synthesis.space.space import Space

_MOST_COUNTED = 99  # a higher id was not counted out, but is one that the SQL names


def lacking_columns(space: Space, example: Example) -> Iterator[tuple[str, str]]:
    """Left out, they would be NULL against a rule, or let a key seem to repeat."""
    for name, rows in example.tables.items():
        table, listed = space.tables[name], {column for row in rows for column in row}
        keys = [[table[column].name for column in key] for key in table.keys if rows[1:]]
        keyed = {column for key in keys if listed.intersection(key) for column in key}
        for field in table.fields if table.fixed is None else ():
            if field.name not in listed and ((field.not_null and field.is_read) or field.name in keyed):
                yield name, field.name


def with_column(space: Space, example: Example, column: tuple[str, str]) -> Example:
    """One that points to another table takes a value that is there, if there is one."""
    table, name = column
    for link in space.tables[table].links:
        there = [row[link.to] for row in example.rows(link.table) if link.to in row]
        if link.column == name and there:
            rows = enumerate(example.rows(table))
            return example.with_rows(table, [{name: there[at % len(there)], **row} for at, row in rows])
    return filled(space, example, column, 0)


def with_one_value(example: Example, column: tuple[str, str]) -> Example:
    table, name = column
    rows = example.rows(table)
    return example.with_rows(table, [{**row, name: rows[0][name]} for row in rows])


def renumbered(space: Space, example: Example) -> Iterator[Example]:
    """With no gaps among its ids: those of each column name, or else all together, as a join may need."""
    for group_of in (str.lower, lambda _: ""):
        if (other := _renumbered(space, example, group_of)) != example:
            yield other


def _renumbered(space: Space, example: Example, group_of: Callable[[str], str]) -> Example:
    cells = [
        (table, at, column, value, number)
        for table, at, column, value in example.cells()
        if identifies(column) and space.tables[table].fixed is None and (number := _count_in(value))
    ]
    used = defaultdict[str, set[int]](set)
    for _, _, column, _, number in cells:
        used[group_of(column)].add(number)
    for table, at, column, value, number in cells:
        new = sorted(used[group_of(column)]).index(number) + 1
        is_text = isinstance(value, str)
        example = example.with_value(
            table, at, column, f"{value.rstrip('0123456789')}{new}" if is_text else new
        )
    return example


def _count_in(value: Value) -> int:
    found = re.fullmatch(r"(?:\w+_)?([1-9][0-9]*)", str(value)) if type(value) in (int, str) else None
    return int(found[1]) if found and int(found[1]) <= _MOST_COUNTED else 0
