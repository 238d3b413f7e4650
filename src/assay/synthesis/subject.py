"""One query, with the space of rows that it may be given."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from functools import cached_property

from sqlglot import exp

from assay.core.errors import Position
from assay.engine.base import Engine, ResultSet, RowsTable
from assay.engine.values import Value
from assay.execution.clock import stop_clock
from assay.execution.given import Mock, Rows, Scenario
from assay.execution.job import Job
from assay.execution.spell import Unspellable, read_back
from assay.files.cells import Cell
from assay.project.model import Node
from assay.render.interface import Overrides, Rendered
from assay.schema.infer import placeholder
from assay.sql.dialect import Dialect
from assay.sql.problems import Code, SqlError, UnsupportedSql
from assay.sql.query import Resolved, resolve
from assay.sql.rewrites.clock import clock_edits
from assay.sql.tables import KnownColumn, Schema, TableName
from assay.sql.types import INSTANTS, NUMBERS, Column, Kind, SqlType
from assay.synthesis.space.example import Example
from assay.synthesis.space.space import Space
from assay.synthesis.space.tables import Field
from assay.synthesis.space.values import Misfit, fitted
from assay.warehouses import warehouse_for

# They differ in every part, and lie on both sides of any day on which a test will run.
CLOCKS = (
    datetime(2025, 6, 18, 12, 30, 15, tzinfo=timezone.utc),
    datetime(2038, 11, 6, 3, 5, 40, tzinfo=timezone.utc),
    datetime(2071, 3, 31, 21, 50, 5, tzinfo=timezone.utc),
)


@dataclass(frozen=True, eq=False)
class Subject:
    """`renderings.subjects_of` makes those of a model, and `of_sql` one of bare SQL."""

    rendered: Rendered
    space: Space
    engine: Engine
    names: Mapping[str, TableName]  # of each table of the space that it reads
    model: Node | None = None
    nodes: Mapping[str, Node] = field(default_factory=dict)  # of each table; the model itself for `this`
    overrides: Overrides = field(default_factory=Overrides)  # as a test must state them
    zone: str | None = None
    by_clock: Mapping[datetime, Rendered] = field(default_factory=dict)  # if the template reads the clock
    # In a space that it shares with another query, the columns that its own inputs do not have.
    lacks: frozenset[tuple[str, str]] = frozenset()
    is_timed: bool = False  # its tests state a `now`, so only assay can run them

    @classmethod
    def of_sql(cls, sql: str, space: Space, engine: Engine) -> Subject:
        names = {name: TableName(None, None, name) for name in space.tables}
        return cls(Rendered(sql, "", (), {}), space, engine, names)

    @property
    def sql(self) -> str:
        return self.rendered.sql

    @property
    def dialect(self) -> Dialect:
        return self.engine.dialect

    @cached_property
    def query(self) -> Resolved:
        """Read against the settled types, so every input is closed and every star is known."""
        schemas = tuple(
            (self.names[name], Schema(tuple(KnownColumn(c.name, c.type) for c in columns), is_open=False))
            for name, columns in self._columns.items()
        )
        return resolve(self.sql, self.dialect, schemas)

    def table_of(self, table: exp.Table) -> str | None:
        """The space's name for a stored table of the query."""
        found = self.query.input_of(table)
        return next((name for name, each in self.names.items() if each == found), None)

    @cached_property
    def reads_clock(self) -> bool:
        """If so, an example is stable only if it gives the same under each of `clocks`."""
        try:
            return bool(self.by_clock) or any(clock_edits(self.query.parsed, lambda *_: ""))
        except UnsupportedSql:
            return True

    @cached_property
    def can_stop_clock(self) -> bool:
        """Whether it reads a clock that a test can stop."""
        try:
            self.job(Example(), CLOCKS[0])
        except UnsupportedSql:
            return False
        return self.reads_clock

    @property
    def clocks(self) -> Sequence[datetime | None]:
        """With no offset, a `now` gives the same day in every zone."""
        return [CLOCKS[0].replace(tzinfo=None)] if self.is_timed else CLOCKS

    def job(self, example: Example, now: datetime | None = None) -> Job:
        """With no `now`, its SQL is `sql`, in which the clock runs. See `stopped`."""
        tables = [self.table(name, example) for name in self.names]
        rendered = self.by_clock.get(now, self.rendered) if now else self.rendered
        job = Job(rendered, tables, session=rendered.session)
        return self.stopped(job, now) if now else job

    def stopped(self, job: Job, now: datetime = CLOCKS[0]) -> Job:
        """A job, perhaps edited, with its clock fixed. Raises `UnsupportedSql` if that cannot be done."""
        if not self.reads_clock:
            return job
        if (key := (job.rendered.sql, now)) not in self._stopped:
            self._stopped[key] = stop_clock(job.rendered, now, self.dialect, self.zone)
        return replace(job, rendered=self._stopped[key])

    def run(self, example: Example, now: datetime | None = None) -> ResultSet:
        return self.job(example, now).run(self.engine)

    def scenario(self, example: Example, now: datetime | None = None) -> Scenario:
        """With its rows as a YAML test has them.

        Guessed types of numbers and times are stated, as a test does by giving its rows in SQL. Otherwise
        a result that depends on one would be in doubt, and no test could expect it.
        """
        assert self.model is not None
        at = Position(self.model.path)
        given = []
        for name, node in self.nodes.items():
            rows, table = self._fixture(name, example, at), self.space.tables[name]
            fields = (table[column] for column in rows.columns)
            types = {f.name: f.type.name for f in fields if f.is_guess and f.kind in NUMBERS | INSTANTS}
            given.append(Mock(node, rows, types=types))
        return Scenario(
            self.model, tuple(given), self.overrides, now=self.clocks[0] if self.is_timed else now
        )

    def _fixture(self, name: str, example: Example, at: Position) -> Rows:
        rows = example.rows(name)
        fields = [each for each in self._fields(name) if any(each.name in row for row in rows)]
        cells = [(0, [self._cell(row.get(each.name), each.type) for each in fields]) for row in rows]
        omitted = frozenset(each.name for each in fields if not all(each.name in row for row in rows))
        return Rows(at, {each.name: at for each in fields}, cells, omitted)

    def _cell(self, value: Value, type_: SqlType) -> Cell:
        if value is None:
            return None
        value, warehouse = _fitted(value, type_), warehouse_for(self.dialect.name)
        try:  # dbt takes a struct as SQL, which could not be written again in another form
            return read_back(value, type_, warehouse, for_dbt=not type_.holds(Kind.STRUCT))
        except Unspellable:
            return read_back(value, type_, warehouse, for_dbt=False)

    def table(self, name: str, example: Example) -> RowsTable:
        columns = self._columns[name]
        rows = [
            tuple(_fitted(row[each.name], each.type) if each.name in row else None for each in columns)
            for row in example.rows(name)
        ]
        read = frozenset(at for at, each in enumerate(self._fields(name)) if each.is_read)
        return RowsTable(self.names[name], columns, rows, read)

    @cached_property
    def _columns(self) -> Mapping[str, tuple[Column, ...]]:
        return {
            name: tuple(Column(each.name, each.type) for each in self._fields(name))
            or placeholder(self.dialect)
            for name in self.names
        }

    def _fields(self, name: str) -> list[Field]:
        return [each for each in self.space.tables[name].fields if (name, each.name) not in self.lacks]

    @cached_property
    def _stopped(self) -> dict[tuple[str, datetime], Rendered]:
        return {}


def _fitted(value: Value, type_: SqlType) -> Value:
    try:
        return fitted(value, type_)
    except Misfit as misfit:
        raise SqlError(f"{value!r} {misfit}", code=Code.BAD_VALUE) from None
