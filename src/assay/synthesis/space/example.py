"""A few rows for each input table.

A value has the Python form that `engine/values.py` gives its type, or a near one, such as an int for a
decimal or a date for a timestamp. A JSON document is a plain dict, list or scalar, also in a column of text.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from assay.engine.values import Value

Row: TypeAlias = Mapping[str, Value]  # by the column's name in the space. An absent column is NULL


class Example:
    """Never change one, or its rows: each method gives another, which shares what is the same."""

    __slots__ = ("_text", "tables")

    def __init__(self, tables: Mapping[str, Iterable[Row]] | None = None) -> None:
        listed = ((name, tuple(map(_without_nulls, rows))) for name, rows in (tables or {}).items())
        self.tables: Mapping[str, tuple[Row, ...]] = {name: rows for name, rows in listed if rows}
        self._text: str | None = None

    def rows(self, table: str) -> tuple[Row, ...]:
        return self.tables.get(table, ())

    def cells(self) -> Iterator[tuple[str, int, str, Value]]:
        """The table, row number, column and value of each that is not NULL."""
        for table, rows in self.tables.items():
            for at, row in enumerate(rows):
                yield from ((table, at, column, value) for column, value in row.items())

    @property
    def size(self) -> int:
        """The number of rows."""
        return sum(map(len, self.tables.values()))

    def with_rows(self, table: str, rows: Iterable[Row]) -> Example:
        """In place of those that the table has."""
        return Example({**self.tables, table: rows})

    def with_value(self, table: str, at: int, column: str, value: Value) -> Example:
        rows = self.tables[table]
        return self.with_rows(table, (*rows[:at], {**rows[at], column: value}, *rows[at + 1 :]))

    def without_row(self, table: str, at: int) -> Example:
        rows = self.tables[table]
        return self.with_rows(table, (*rows[:at], *rows[at + 1 :]))

    def __add__(self, other: Example) -> Example:
        return Example({name: self.rows(name) + other.rows(name) for name in {**self.tables, **other.tables}})

    def __repr__(self) -> str:
        """It tells 1 from true and from 1.0, which Python's own comparison does not."""
        if self._text is None:
            tables = sorted(self.tables.items())
            self._text = repr({name: [dict(sorted(row.items())) for row in rows] for name, rows in tables})
        return self._text

    def __hash__(self) -> int:
        return hash(repr(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Example) and repr(self) == repr(other)


def _without_nulls(row: Row) -> Row:
    if None in row.values():
        return {column: value for column, value in row.items() if value is not None}
    return row
