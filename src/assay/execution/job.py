"""A rendered query with its typed tables: a value that is cheap to vary and to run again."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from assay.core.errors import AssayError, Position
from assay.engine.base import UNSETTLED, Engine, QueryTable, ResultSet, RowsTable, Session, Table
from assay.engine.row_order import RowOrder, following
from assay.engine.values import NOT_COMPUTED
from assay.execution.convert import Converter
from assay.execution.deadline import check_deadline
from assay.execution.mocks import BEFORE_FIXTURE, TypedMock
from assay.execution.rewrite import spliced
from assay.render.interface import Rendered
from assay.sql.problems import Code, MissingTable, QueryProblem, SqlError
from assay.sql.rewrites.edits import Edit, edited
from assay.sql.tables import TableName
from assay.sql.types import Column

# The faults that a wrong guess at a column's type can cause.
ABOUT_TYPES = frozenset({Code.TYPE_MISMATCH, Code.BAD_VALUE, Code.OUT_OF_RANGE})


class NotGiven(AssayError):
    """The query reads a node that has no rows."""


class ErrorUnderGuesses(SqlError):
    """`error`, with the guessed types that may have caused it."""

    def __init__(self, error: SqlError, guesses: Sequence[str]) -> None:
        super().__init__(
            f"{error.message}\nThese types were guessed from the rows: {', '.join(guesses)}. "
            "If one is wrong, give the column a data_type in YAML.",
            error.offset,
            error.table,
            code=error.code,
        )
        self.error, self.position = error, error.position


def name_run(error: AssayError, run_name: str) -> AssayError:
    if run_name and not error.run_name:
        error.run_name, error.message = run_name, f"In {run_name}: {error.message}"
    return error


def as_stored(result: ResultSet) -> ResultSet:
    """A value is left uncomputed only if no later run needs it, so NULL can stand for it."""
    rows = [tuple(None if value is NOT_COMPUTED else value for value in row) for row in result.rows]
    return ResultSet(result.columns, rows)


@dataclass(eq=False)
class Made:
    """A table that holds the result of another job, such as that of the run before."""

    job: Job
    result: ResultSet | None = None

    def rows(self, engine: Engine) -> ResultSet:
        self.result = self.result or as_stored(self.job.run(engine))
        return self.result


@dataclass(frozen=True)
class Job:
    """It holds no engine, so it can run on several. What it raises is placed in the user's files."""

    rendered: Rendered
    tables: Sequence[Table] = ()  # each after those that it reads
    mocks: Mapping[TableName, TypedMock] = field(default_factory=dict)  # how tables came of fixtures
    sources: Mapping[TableName, Rendered | None] = field(default_factory=dict)  # the SQL of each table
    missing: Mapping[TableName, NotGiven] = field(default_factory=dict)  # what to say if one is read
    session: Session = UNSETTLED
    converter: Converter | None = None  # what made the mocks' cells into values
    parents: Mapping[TableName, bool] = field(default_factory=dict)  # those that run, and if each is a view
    order: RowOrder | None = None  # of the rows that tie, where the SQL asks for it
    made: Mapping[TableName, Made] = field(default_factory=dict)  # `tables` has their likeliest rows
    run_name: str = ""  # as in "run 2"

    def jobs(self) -> Iterator[Job]:
        """Those that made its tables, then itself."""
        for made in self.made.values():
            yield from made.job.jobs()
        yield self

    def throughout(self, change: Callable[[Job], Job]) -> Job:
        """With a change to each of its `jobs`."""
        made = {name: Made(each.job.throughout(change)) for name, each in self.made.items()}
        return change(replace(self, made=made) if made else self)

    def with_made_rows(self, engine: Engine) -> Job:
        job = self
        for name, made in self.made.items():
            result = made.rows(engine)
            job = job.with_table(RowsTable(name, result.columns, result.rows))
        return job

    def queries(self) -> Iterator[tuple[TableName | None, str]]:
        """Its own SQL, and that of each table that has any."""
        yield None, self.rendered.sql
        yield from ((table.name, table.sql) for table in self.tables if isinstance(table, QueryTable))

    def edited(self, table: TableName | None, edits: Sequence[Edit]) -> Job:
        """With changes to one of its `queries`."""
        for each in self.tables:
            if each.name == table and isinstance(each, QueryTable):
                return self.with_table(replace(each, sql=edited(each.sql, edits)))
        return replace(self, rendered=spliced(self.rendered, edits))

    def position(self, offset: int, table: TableName | None) -> Position | None:
        """Of a place in one of its `queries`."""
        return self._explained(QueryProblem("", offset, table)).position

    def with_table(self, table: Table) -> Job:
        """In place of the one of the same name."""
        return replace(self, tables=[table if each.name == table.name else each for each in self.tables])

    def describe(self, engine: Engine) -> tuple[Column, ...]:
        try:
            return engine.under(self.session).describe(self.rendered.sql, self.tables)
        except QueryProblem as problem:
            raise name_run(self._explained(problem), self.run_name) from None

    def run(self, engine: Engine) -> ResultSet:
        """Once. `doubts.settle` runs it under each answer to a doubt."""
        check_deadline()
        tables = self.with_made_rows(engine).tables
        try:
            with following(self.order):
                return engine.under(self.session).run(self.rendered.sql, tables)
        except QueryProblem as problem:
            raise name_run(self._explained(problem), self.run_name) from None

    def _explained(self, problem: QueryProblem) -> AssayError:
        source = self.rendered if problem.table is None else self.sources.get(problem.table)
        if problem.table and problem.table in self.mocks:
            problem.position = self.mocks[problem.table].mock.rows.position
            problem.offset = problem.offset and problem.offset - len(BEFORE_FIXTURE)
        if source and source.path:
            problem.position = source.position(problem.offset)
        for name, error in self.missing.items():
            if isinstance(problem, MissingTable) and problem.is_about(name):
                place = problem.position if problem.position and problem.position.line else error.position
                return NotGiven(error.message, place)
        guesses = [f"{c.name} {mock.types[c].name}" for mock in self.mocks.values() for c in mock.guessed]
        if guesses and isinstance(problem, SqlError) and problem.code in ABOUT_TYPES:
            return ErrorUnderGuesses(problem, guesses)
        return problem
