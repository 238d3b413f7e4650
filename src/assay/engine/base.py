"""What every engine takes and gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Protocol, TypeAlias

from assay.core.errors import Position
from assay.engine.values import Row
from assay.sql.dialect import Dialect
from assay.sql.tables import TableName
from assay.sql.types import Column, Kind


@dataclass(frozen=True, slots=True)
class RowsTable:
    name: TableName
    columns: tuple[Column, ...]
    rows: Sequence[Row] = ()
    varied: frozenset[int] = (
        frozenset()
    )  # columns that later runs may fill, so one plan should serve all rows

    @property
    def has_instants(self) -> bool:
        zoned = [place for place, column in enumerate(self.columns) if column.type.holds(Kind.TIMESTAMPTZ)]
        return any(row[place] is not None for place in zoned for row in self.rows)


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


@dataclass(frozen=True, slots=True)
class Needed:
    """The part of a result that is looked at. The rest may hold values that cannot be computed."""

    columns: frozenset[str] | None  # in lower case; None is all
    in_order: bool


@dataclass(frozen=True, slots=True)
class Session:
    """The settings on which a result may depend. None is not known: the engine stops where it matters."""

    collation: str | None = None
    ansi_mode: bool | None = None
    own_types: frozenset[str] | None = None  # those that the project creates or declares, in lower case
    needed: Needed | None = None
    time_zone: str | None = None  # if it is not known, the engine assumes UTC: see `Engine.assumes_zone`
    settings: tuple[tuple[str, str], ...] | None = None  # the warehouse's own, as a header or hook sets them
    functions: tuple[tuple[str, str, Position], ...] | None = None  # those that it creates, as in assay.yml
    # Set only where nothing runs. The functions, by name and number of arguments, that give an unknown type.
    trusted: frozenset[tuple[str, int]] | None = None

    def over(self, base: Session) -> Session:
        own = {each.name: getattr(self, each.name) for each in fields(self)}
        return replace(base, **{name: value for name, value in own.items() if value is not None})


UNSETTLED = Session()
LIKELIEST = Session(collation="C")  # for what needs some answer, and decides no verdict


@dataclass(frozen=True, slots=True)
class Limits:
    """What one query may cost."""

    seconds: float = 30
    memory_mb: int = 1024
    rows: int = 1_000_000


class Engine(Protocol):
    """Nothing passes from one call to the next. An engine serves one thread at a time."""

    is_local: bool  # or else it is the warehouse itself

    @property
    def dialect(self) -> Dialect: ...

    def under(self, session: Session) -> Engine:
        """This engine, with those of the settings that are known in place of its own."""

    def assumes_zone(self, sql: str, tables: Sequence[Table]) -> bool:
        """Whether the result may rest on a time zone that the engine has not been told."""

    def describe(self, sql: str, tables: Sequence[Table]) -> tuple[Column, ...]:
        """The columns that the query would give. Nothing runs. See also `QueryProblem.columns`."""

    def run(self, sql: str, tables: Sequence[Table]) -> ResultSet: ...

    def explain(self, sql: str, tables: Sequence[Table]) -> str:
        """The SQL that `run` executes, for a person to read."""
