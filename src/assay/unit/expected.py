"""The rows that a test expects, in the types that the model gives."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from assay.core.errors import AssayError, Position, Unsupported
from assay.core.suggest import did_you_mean
from assay.engine.base import Engine, ResultSet, RowsTable
from assay.engine.values import CastText, Expression, Json, Months, Row, Value
from assay.execution.columns import convert_rows
from assay.execution.convert import Converter
from assay.execution.given import Rows
from assay.execution.storable import renamed_twin, repeated_name
from assay.files.cells import Cell, Document, cell_from_python
from assay.sql.dialect import Dialect
from assay.sql.problems import QueryProblem
from assay.sql.tables import TableName
from assay.sql.types import Column, GuessedName, Kind, SqlType


@dataclass(frozen=True)
class Expected:
    columns: tuple[Column, ...]
    places: tuple[int, ...]  # of each column among the model's
    rows: Sequence[Row]
    lines: Sequence[int]
    path: str


def rows_from_result(result: ResultSet, position: Position, sql: str, dialect: Dialect) -> Rows:
    """So that an expectation in SQL takes the same road as any other."""
    if name := repeated_name(result.columns) or renamed_twin(sql, result.columns, dialect):
        raise AssayError(f"The expected rows have two columns named '{name}'. Keep one.", position)
    rows = [(position.line or 1, [_cell(value) for value in row]) for row in result.rows]
    return Rows(position, {column.name: position for column in result.columns}, rows)


def typed_expectation(
    fixture: Rows, actual: Sequence[Column], engine: Engine, converter: Converter
) -> Expected:
    if fixture.rows and not fixture.columns:
        raise AssayError(
            "The expected rows have no column, so no value would be compared. "
            "Name at least one column. To expect no rows, give none.",
            fixture.position,
        )
    places = tuple(_place(name, position, actual) for name, position in fixture.columns.items())
    if not fixture.rows:
        places = tuple(range(len(actual)))  # all the columns, to show of any row that should not be there
        return Expected(tuple(actual), places, (), (), fixture.position.path)
    columns = tuple(actual[place] for place in places)
    types = [column.type for column in columns]
    rows = convert_rows(fixture, types, converter)
    lines = [line for line, _ in fixture.rows]
    if any(isinstance(value, (CastText, Expression, list, dict)) for row in rows for value in row):
        settler = _Settler(engine, converter)
        for place, type_ in enumerate(types):
            settler.settle_together([row[place] for row in rows], type_)
        for index, row in enumerate(rows):
            try:
                rows[index] = tuple(map(settler.settle, row, types))
            except QueryProblem as problem:
                problem.position = Position(fixture.position.path, lines[index])
                raise
    return Expected(columns, places, rows, lines, fixture.position.path)


def _place(name: str, position: Position, actual: Sequence[Column]) -> int:
    names = [column.name for column in actual]
    name = name if name in names else name.strip('"`')
    alike = [index for index, each in enumerate(names) if each.lower() == name.lower()]
    exact = [index for index in alike if names[index] == name] or alike
    may_be_meant = [names[index] for index in exact] or ([] if name.isidentifier() else names)
    if any(isinstance(each, GuessedName) for each in may_be_meant):
        message = f"Only the warehouse knows whether a column with no alias is called '{name}'. Give it one."
        raise Unsupported(message, position)
    if not exact:
        raise AssayError(f"The model gives no column '{name}'.{did_you_mean(name, names)}", position)
    if len(exact) > 1:
        raise AssayError(f"The model gives two columns named '{name}'. Rename one.", position)
    return exact[0]


def _cell(value: Value) -> Cell:
    if isinstance(value, list):
        return [_cell(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _cell(item) for key, item in value.items()}
    if isinstance(value, timedelta):
        return f"{value.days} days {value.seconds}.{value.microseconds:06} seconds"
    if isinstance(value, Months):
        return f"{value.count} months {_cell(value.rest)}"
    return Document(value.text) if isinstance(value, Json) else cell_from_python(value)


class _Settler:
    """Has the engine work out the values that only it can read, such as '1 day'."""

    def __init__(self, engine: Engine, converter: Converter) -> None:
        self._engine = engine
        self._converter = converter
        self._known: dict[tuple[CastText | Expression, SqlType], Value] = {}

    def settle_together(self, values: Sequence[Value], type_: SqlType) -> None:
        """One query for a long column. If it fails, a query for each value will find the line at fault."""
        texts = list(dict.fromkeys(value for value in values if isinstance(value, CastText)))
        if len(texts) < 2:
            return
        columns = (Column("place", self._engine.dialect.type_of(Kind.INTEGER)), Column("value", type_))
        table = RowsTable(TableName(None, None, "expected"), columns, list(enumerate(texts)))
        with suppress(QueryProblem):
            for place, value in self._engine.run("select * from expected", [table]).rows:
                self._known[texts[int(place)], type_] = value

    def settle(self, value: Value, type_: SqlType) -> Value:
        if isinstance(value, list) and type_.element:
            return [self.settle(item, type_.element) for item in value]
        if isinstance(value, dict) and type_.element:
            return {key: self.settle(item, type_.element) for key, item in value.items()}
        if isinstance(value, dict):
            return {field.name: self.settle(value[field.name], field.type) for field in type_.fields}
        if not isinstance(value, (CastText, Expression)):
            return value
        if (value, type_) not in self._known:
            self._known[value, type_] = self._evaluate(value, type_)
        return self._known[value, type_]

    def _evaluate(self, value: CastText | Expression, type_: SqlType) -> Value:
        if isinstance(value, Expression):  # not cast to the type, which could drop digits
            cell = _cell(self._engine.run(f"select {value.sql}\n", ()).rows[0][0])
            rows = Rows(Position(""), {"value": Position("")}, [(1, [cell])])
            return self.settle(convert_rows(rows, [type_], self._converter)[0][0], type_)
        table = RowsTable(TableName(None, None, "expected"), (Column("value", type_),), [(value,)])
        return self._engine.run("select * from expected", [table]).rows[0][0]
