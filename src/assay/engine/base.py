"""What every engine takes, gives and raises."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from assay.engine.types import Column, Kind, SqlType
from assay.engine.values import Row
from assay.errors import AssayError, Unsupported

# Stands before a name that means the warehouse's own table, never a test's. White space is safe in a comment.
REAL_TABLE = " \t\t \t\t "


@dataclass(frozen=True, slots=True)
class TableName:
    """SQL finds a table by these parts in any letter case, and may leave out the leading ones."""

    database: str | None
    schema: str | None
    identifier: str

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(part for part in (self.database, self.schema, self.identifier) if part)

    def answers_to(self, written: Sequence[str]) -> bool:
        return [part.lower() for part in self.parts[-len(written) :]] == [part.lower() for part in written]


@dataclass(frozen=True, slots=True)
class RowsTable:
    name: TableName
    columns: tuple[Column, ...]
    rows: Sequence[Row] = ()


@dataclass(frozen=True, slots=True)
class QueryTable:
    """A table that holds the result of a query on the tables listed before it."""

    name: TableName
    sql: str
    is_fixture: bool = False  # it is small, so an engine may run it each time that it is read


Table: TypeAlias = RowsTable | QueryTable


@dataclass(frozen=True, slots=True)
class ResultSet:
    columns: tuple[Column, ...]
    rows: Sequence[Row]
    order_in_doubt: QueryProblem | None = None  # the rows are right; raise this if their order matters


@dataclass(frozen=True, slots=True)
class Limits:
    """What one query may cost."""

    seconds: float = 30
    memory_mb: int = 1024
    rows: int = 1_000_000


class QueryProblem(AssayError):
    """A problem at `offset` in the query or, if `table` is set, in that table's rows or SQL."""

    def __init__(self, message: str, offset: int | None = None, table: TableName | None = None) -> None:
        super().__init__(message)
        self.offset = offset
        self.table = table


NO_SEMICOLON = "A model is one query, with no semicolon. Remove it."  # dbt puts it between brackets


class SqlError(QueryProblem):
    """The warehouse would refuse this query too."""


class MissingTable(SqlError):
    def __init__(self, identifier: str, offset: int | None = None, table: TableName | None = None) -> None:
        remedy = "Read it through ref() or source(), so that a test can give its rows."
        super().__init__(f"There is no table '{identifier}'. {remedy}", offset, table)
        self.identifier = identifier

    def is_about(self, name: TableName) -> bool:
        return self.identifier.lower() == name.identifier.lower()


class UnsupportedSql(QueryProblem, Unsupported):
    """The message names the construct."""


class LimitExceeded(QueryProblem):
    pass


class Dialect(Hashable, Protocol):
    """What the layers above need to know of a warehouse's SQL."""

    @property
    def sqlglot_name(self) -> str: ...

    def parse_type(self, text: str) -> SqlType:
        """The type that YAML, a catalog or a cast spells so. One that is not known is of kind OTHER."""

    def type_of(self, kind: Kind, size: int | None = None, scale: int | None = None) -> SqlType:
        """The warehouse's usual type of a scalar kind, wide enough for `size` and `scale`."""

    def array_of(self, element: SqlType) -> SqlType: ...

    def struct_of(self, fields: Sequence[Column]) -> SqlType: ...

    def fold(self, name: str) -> str:
        """The name under which the warehouse stores an identifier that was written without quotes."""

    def quote(self, name: str) -> str: ...


class Engine(Protocol):
    """Nothing passes from one call to the next. An engine serves one thread at a time."""

    @property
    def dialect(self) -> Dialect: ...

    def describe(self, sql: str, tables: Sequence[Table]) -> tuple[Column, ...]:
        """The columns that the query would give. Nothing runs."""

    def run(self, sql: str, tables: Sequence[Table]) -> ResultSet: ...

    def explain(self, sql: str, tables: Sequence[Table]) -> str:
        """The SQL that `run` executes, for a person to read."""
