"""An input table, its columns, and the rules that its rows obey."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from assay.engine.values import Value
from assay.sql.types import Kind, SqlType
from assay.synthesis.space.example import Row
from assay.synthesis.space.values import Misfit, fitted


@dataclass(frozen=True)
class Field:
    """A column. Only `not_null` says anything against NULL."""

    name: str
    type: SqlType
    is_read: bool = True  # the query uses it, or passes it on to its output
    is_carried: bool = False  # it only passes it on, so an example may leave it out whatever its rules
    not_null: bool = False
    accepted: tuple[Value, ...] | None = None  # the only values that it may have
    refused: tuple[Value, ...] = ()
    low: Value = None  # the least that it may be. A bound that is itself ruled out is also in `refused`
    high: Value = None
    patterns: tuple[str, ...] = ()  # regular expressions, each of which is found in every value
    usual: tuple[Value, ...] = ()  # real values, such as a seed's. Others are allowed too
    holds: Kind | None = None  # what a column of text or JSON holds, such as JSON, a number or a date
    is_guess: bool = False  # nothing declares its type
    is_blind: bool = False  # nor does its use or its name hint at one

    @property
    def kind(self) -> Kind:
        return self.type.kind

    @property
    def holds_json(self) -> bool:
        return Kind.JSON in (self.kind, self.holds)

    def allows(self, value: Value) -> bool:
        if value is None:
            return not self.not_null
        try:
            value = fitted(value, self.type)
        except Misfit:
            return False
        return (
            (self.accepted is None or value in self.accepted)
            and value not in self.refused
            and (self.low is None or value >= self.low)
            and (self.high is None or value <= self.high)
            and all(re.search(pattern, str(value)) for pattern in self.patterns)
        )


@dataclass(frozen=True)
class Link:
    """Each value of `column` that is not NULL is among those of `to` in `table`."""

    column: str
    table: str
    to: str


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    fields: tuple[Field, ...]
    keys: tuple[tuple[str, ...], ...] = ()  # no two rows agree on all of one. NULL in a lone column may recur
    links: tuple[Link, ...] = ()
    checks: tuple[str, ...] = ()  # conditions in SQL on one row, none of which may be false
    # The model's Jinja looks at the table, and writes other SQL unless these hold.
    named: tuple[str, ...] = ()  # each of these columns has a value in some row
    fixed: tuple[Row, ...] | None = None  # it has just these rows

    def find(self, column: str) -> Field | None:
        """In any letter case."""
        return self._by_name.get(column) or self._by_name.get(column.lower())

    def __getitem__(self, column: str) -> Field:
        return self._by_name.get(column) or self._by_name[column.lower()]

    @cached_property
    def read(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.is_read)

    @cached_property
    def _by_name(self) -> Mapping[str, Field]:
        return {each.name.lower(): each for each in self.fields} | {each.name: each for each in self.fields}
