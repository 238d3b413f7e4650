"""All the input tables of a query, and which examples are possible in them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from assay.engine.values import Value
from assay.sql.types import INSTANTS, NUMBERS
from assay.synthesis.space.believable import candidates, identifies, in_plain_form
from assay.synthesis.space.example import Example, Row
from assay.synthesis.space.tables import Field, Link, Table
from assay.synthesis.space.values import Misfit, fitted

_MOST_TRIES = 12
_BLIND_PLACES = 9  # so that their values have two digits at most
_FAR = 60  # so many plain values on, a number or a date is past those of the other columns


class Space:
    """A column that decides nothing may be left out whatever its rules, as in a test that a person writes.

    `passes` says whether a row passes the `checks` of its table.
    """

    def __init__(self, tables: Iterable[Table], passes: Callable[[Table, Row], bool] | None = None) -> None:
        self.tables: Mapping[str, Table] = {table.name: table for table in tables}
        self._passes = passes
        self._plain: dict[tuple[str, str, int], Value] = {}
        self._places = _places(self.tables.values())

    def field(self, table: str, column: str) -> Field:
        return self.tables[table][column]

    def plain(self, table: str, column: str, nth: int = 0) -> Value:
        """The nth believable value that the column allows, from 0. None if none is found."""
        if (table, column, nth) not in self._plain:
            field = self.field(table, column)
            found = candidates(field, nth, self._places.get(field.name.lower(), 0))
            allowed = (in_plain_form(value, field) for value in found if field.allows(value))
            self._plain[table, column, nth] = next(allowed, None)
        return self._plain[table, column, nth]

    def plain_row(self, table: str, nth: int = 0) -> Row:
        return {field.name: self.plain(table, field.name, nth) for field in self.tables[table].read}

    def plain_example(self, rows: int = 1) -> Example:
        return self.repaired(Example({t: [self.plain_row(t, n) for n in range(rows)] for t in self.tables}))

    def allows(self, example: Example) -> bool:
        for name, table in self.tables.items():
            rows = example.rows(name)
            if table.fixed is not None:
                if rows != table.fixed:
                    return False
            elif (rows or table.named) and not (
                all(table[column].allows(value) for row in rows for column, value in row.items())
                and all(field.name in row for field in _required(table, rows) for row in rows)
                and all(any(column in row for row in rows) for column in table.named)
                and not any(_repeats(table, key, rows) for key in table.keys)
                and not any(self._orphans(example, table, link) for link in table.links)
                and (not table.checks or not self._passes or all(self._passes(table, row) for row in rows))
            ):
                return False
        return True

    def repaired(self, example: Example, first_row: int = 0) -> Example:
        """As near to possible as small changes bring it. Ask `allows` whether they were enough."""
        example = Example(
            {name: self._mended(table, example.rows(name), first_row) for name, table in self.tables.items()}
        )
        for _ in self.tables:  # a row that is added may need another
            before = example
            for table in self.tables.values():
                for link in table.links:
                    if orphans := self._orphans(example, table, link):
                        rows = (*example.rows(link.table), *({link.to: value} for value in orphans))
                        example = example.with_rows(
                            link.table, self._mended(self.tables[link.table], rows, first_row)
                        )
            if example is before:
                break
        return example

    def _mended(self, table: Table, rows: Sequence[Row], first_row: int = 0) -> Sequence[Row]:
        if table.fixed is not None:
            return table.fixed
        if lacking := [name for name in table.named if not any(name in row for row in rows)]:
            first, *others = rows or [{}]
            rows = [{**first, **{name: self.plain(table.name, name) for name in lacking}}, *others]
        mended: list[Row] = []
        required = _required(table, rows) if rows else []
        for nth, given in enumerate(rows, first_row):
            row = {table[name].name: value for name, value in given.items() if table[name].allows(value)}
            for field in (*(table[name] for name in given), *required):
                if field.name not in row and (value := self.plain(table.name, field.name, nth)) is not None:
                    row[field.name] = value
            for key in table.keys:
                # What was left open changes first.
                columns = sorted(key, key=lambda name: name not in given)[::-1]
                changes = ((name, n) for name in columns for n in range(nth, nth + _MOST_TRIES))
                while _repeats(table, key, [*mended, row]) and (change := next(changes, None)):
                    row[change[0]] = self.plain(table.name, *change)
            mended.append(self._passing(table, row, nth))
        return mended

    def _passing(self, table: Table, row: Row, nth: int) -> Row:
        """With another value in one column, if that is what the table's checks need."""
        if not table.checks or not self._passes or self._passes(table, row):
            return row
        text = " ".join(table.checks).lower()
        fields = sorted((f for f in table.read if f.name.lower() in text), key=lambda f: f.name in row)
        tried = [{**row, f.name: self.plain(table.name, f.name, nth + n)} for n in (0, _FAR) for f in fields]
        tried += [{**row, field.name: None} for field in fields if not field.not_null]
        return next((each for each in tried if self._passes(table, each)), row)

    def _orphans(self, example: Example, table: Table, link: Link) -> list[Value]:
        field = self.field(link.table, link.to)
        there = [_compared(row.get(link.to), field) for row in example.rows(link.table)]
        found = []
        for row in example.rows(table.name):
            if link.column in row and (value := _compared(row[link.column], field)) not in there:
                there.append(value)
                found.append(row[link.column])
        return found


def _is_left_out(field: Field, rows: Sequence[Row]) -> bool:
    return (field.is_carried or not field.is_read) and not any(field.name in row for row in rows)


def _required(table: Table, rows: Sequence[Row]) -> list[Field]:
    return [field for field in table.read if field.not_null and not _is_left_out(field, rows)]


def _repeats(table: Table, key: tuple[str, ...], rows: Sequence[Row]) -> bool:
    """A column of the key that is left out could tell any two rows apart."""
    fields = [table[name] for name in key]
    if len(rows) < 2 or any(_is_left_out(field, rows) for field in fields):
        return False
    values = [[_compared(row.get(field.name), field) for field in fields] for row in rows]
    return any(each != [None] and each in values[:at] for at, each in enumerate(values))


def _compared(value: Value, field: Field) -> Value:
    try:
        return fitted(value, field.type)
    except Misfit:
        return value


def _places(tables: Iterable[Table]) -> dict[str, int]:
    """Namesakes share one, since they are often joined."""
    places: dict[str, int] = {}
    for kinds in (NUMBERS, INSTANTS):
        fields = (f for table in tables for f in table.read if (f.holds or f.kind) in kinds)
        names = dict.fromkeys(field.name.lower() for field in fields if not identifies(field.name))
        places |= {name: at for at, name in enumerate(names)}
    blind = dict.fromkeys(f.name.lower() for table in tables for f in table.read if f.is_blind)
    return {name: at % _BLIND_PLACES for at, name in enumerate(blind)} | places
