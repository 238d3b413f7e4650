"""Moves rows between their canonical form and the form in which DuckDB holds them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID

from assay.engine.base import RowsTable
from assay.engine.literals import many_rows
from assay.engine.plans import MOST_ROWS, as_argument, rows_of
from assay.engine.translate.dialect import TranslatedDialect
from assay.engine.translate.runtime import failure, value_code
from assay.engine.translate.typed import column_names, quoted, select_list
from assay.engine.translate.wire import Interval, constant, decoder, encoder, from_wire, is_map, storage
from assay.engine.values import CastText, Expression, Json, Months, Row, Value, read_interval
from assay.sql.problems import Code, QueryProblem, SqlError, UnsupportedSql
from assay.sql.types import Column, Kind, SqlType

_MOST_LISTED_CELLS = 200  # beyond this, JSON is quicker for DuckDB to read than VALUES
_Evaluate = Callable[[Expression, SqlType], Any]


def rows_sql(
    table: RowsTable,
    dialect: TranslatedDialect,
    evaluate: _Evaluate,
    arguments: dict[str, str] | None,
    places: Sequence[int],
) -> str:
    """Given `arguments`, it may read the rows from a parameter, which it adds to them.

    It lists only the columns in `places`, since DuckDB can spend most of its planning on the rest.
    """
    types = [column.type for column in table.columns]

    def listing(value: Callable[[int], str]) -> str:
        return ", ".join(f"{value(at)} AS c{at}" for at in places) or "NULL"

    if not table.rows and not (table.varied and arguments is not None):
        return f"SELECT {listing(lambda at: constant(None, types[at]))} WHERE false"
    if not types:
        return f"SELECT NULL FROM range({len(table.rows)})"
    texts, stops = [], {}
    for index in range(len(types)):
        try:
            texts.append(_column_texts(table, index, dialect, evaluate))
        except UnsupportedSql as problem:
            if problem.code is not Code.UNKNOWN_VALUE or dialect.session.needed is None:
                raise
            texts.append([None if row[index] is None else "" for row in table.rows])
            stops[index] = failure(problem, -1)
    rows = list(zip(*texts, strict=True))

    def read(index: int, cell: str) -> str:
        held = (
            f"CAST(CASE WHEN {cell} IS NOT NULL THEN {stops[index]} END AS VARCHAR)"
            if index in stops
            else cell
        )
        return from_wire(held, types[index])

    is_parameter = arguments is not None and len(rows) <= MOST_ROWS
    if not is_parameter and len(rows) * len(types) > _MOST_LISTED_CELLS:
        listed = listing(lambda at: read(at, f"cells[{at + 1}]"))
        return f"SELECT {listed} FROM ({many_rows(rows)})"
    # Each cell costs DuckDB time, so the columns that are NULL throughout share one. A constant would not
    # do: DuckDB skips a call's other arguments if one is a constant NULL.
    empty = [index for index, column in enumerate(texts) if column.count(None) == len(column)]
    empty = [index for index in empty if index not in table.varied]
    kept = [index for index in range(len(types)) if index not in empty[1:]]
    sources = [at if at in kept else empty[0] for at in range(len(types))]
    if arguments is not None and is_parameter:
        parameter = f"rows{len(arguments)}"
        arguments[parameter] = as_argument(zip(*(texts[index] for index in kept), strict=True))
        listed = listing(lambda at: read(at, f"cells[{kept.index(sources[at]) + 1}]"))
        return f"SELECT {listed} FROM ({rows_of(parameter)})"
    listed = listing(lambda at: read(at, f"c{sources[at]}"))
    cells = [["NULL" if text is None else quoted(text) for text in texts[index]] for index in kept]
    values = ", ".join(f"({', '.join(row)})" for row in zip(*cells, strict=True))
    return f"SELECT {listed} FROM (VALUES {values}) AS v({', '.join(f'c{index}' for index in kept)})"


def _column_texts(
    table: RowsTable, index: int, dialect: TranslatedDialect, evaluate: _Evaluate
) -> list[str | None]:
    column = table.columns[index]
    encode = encoder(column.type)
    values = [row[index] for row in table.rows]
    is_free_text = column.type.kind is Kind.TEXT and column.type.size is None
    if is_free_text and all(value is None or (type(value) is str and "\0" not in value) for value in values):
        return values  # most cells of a large fixture, and they need nothing
    try:
        held = [_held(value, column.type, dialect, evaluate) for value in values]
        return [None if value is None else encode(value) for value in held]
    except QueryProblem as problem:
        kind = SqlError if isinstance(problem, SqlError) else type(problem)
        is_unheld = kind is UnsupportedSql and problem.code is Code.OTHER
        code = Code.UNKNOWN_VALUE if is_unheld else value_code(problem)
        raise kind(f"Column '{column.name}': {problem.message}", table=table.name, code=code) from None
    except (ArithmeticError, ValueError) as error:
        message = f"Column '{column.name}': a value is not supported as {column.type.name} ({error})."
        raise UnsupportedSql(message, table=table.name, code=Code.UNKNOWN_VALUE) from None


def _held(value: Value, type_: SqlType, dialect: TranslatedDialect, evaluate: _Evaluate) -> Any:
    if value is None:
        return None
    if isinstance(value, Expression):
        return evaluate(value, type_)
    if isinstance(value, CastText) and type_.kind is Kind.OTHER:
        return value.text
    if isinstance(value, Json):
        return dialect.read_document(value.text, type_)
    if isinstance(value, CastText):
        return dialect.read(value.text, type_)
    kind = type_.kind
    if kind is Kind.ARRAY and type_.element:
        return [_held(item, type_.element, dialect, evaluate) for item in value]
    if kind is Kind.STRUCT and dialect.has_structs:
        return tuple(_held(value.get(field.name), field.type, dialect, evaluate) for field in type_.fields)
    if is_map(type_) and type_.element:
        keys = [_held(key, type_.fields[0].type, dialect, evaluate) for key in value]
        items = [_held(item, type_.element, dialect, evaluate) for item in value.values()]
        return dict(zip(keys, items, strict=True))
    if kind is Kind.TIMESTAMPTZ and not type_.has_zone:
        value = value.astimezone(timezone.utc).replace(tzinfo=None)
    elif kind is Kind.INTERVAL:
        is_calendar = isinstance(value, Months)
        return Interval.of(value.rest)._replace(months=value.count) if is_calendar else Interval.of(value)
    elif kind is Kind.BINARY:
        return "\\x" + value.hex()
    elif kind in (Kind.STRUCT, Kind.MAP):
        raise UnsupportedSql(f"Values of type {type_.name} are not supported.")
    elif kind is Kind.FLOAT and not (dialect.has_infinities or math.isfinite(value)):
        raise UnsupportedSql(f"The value {value} is not supported.")
    return dialect.fit(value, type_)


def fetchable(sql: str, columns: Sequence[Column]) -> str:
    """The query with its intervals as text, since DuckDB would hand over a month as 30 days."""
    held = [storage(column.type) for column in columns]
    if not any("INTERVAL" in each for each in held):
        return sql
    casts = [f"CAST(c{index} AS {each.replace('INTERVAL', 'VARCHAR')})" for index, each in enumerate(held)]
    return f"SELECT {select_list(casts)} FROM (\n{sql}\n) AS q({column_names(len(held))})"


def canonical_rows(rows: Sequence[Row], columns: Sequence[Column], infinities: bool = False) -> Sequence[Row]:
    readers = [_reader(column.type, infinities) for column in columns]
    if not any(readers):
        return rows
    return [
        tuple(
            read(cell) if read and cell is not None else cell for read, cell in zip(readers, row, strict=True)
        )
        for row in rows
    ]


def _reader(type_: SqlType, infinities: bool = False) -> Callable[[Any], Value] | None:
    if infinities and type_.kind is Kind.FLOAT:
        return None
    if type_.kind is Kind.ARRAY and type_.element and (read := _reader(type_.element, infinities)):
        return lambda items: [None if item is None else read(item) for item in items]
    if type_.kind is Kind.STRUCT and type_.fields:
        return lambda held: _struct(held, type_.fields, infinities)
    if is_map(type_) and type_.element:
        columns = (type_.fields[0], Column("value", type_.element))
        return lambda held: dict(canonical_rows([tuple(e.values()) for e in held], columns, infinities))
    if type_.has_zone:
        return decoder(type_)
    return _READERS.get(type_.kind)


def _struct(held: dict[str, Any], fields: Sequence[Column], infinities: bool) -> dict[str, Value]:
    names = [field.name or f"_field_{index + 1}" for index, field in enumerate(fields)]
    if len(set(names)) < len(names):
        raise UnsupportedSql("A result that has a struct with two fields of one name is not supported.")
    return dict(zip(names, canonical_rows([tuple(held.values())], fields, infinities)[0], strict=True))


def _in_range(value: Any) -> Any:
    if not isinstance(value, date | time):  # DuckDB gives text for what Python cannot hold
        raise UnsupportedSql(f"The date or time {value} is not supported.")
    return value


def _finite(number: float) -> float:
    if not math.isfinite(number):
        raise UnsupportedSql("A floating-point result that overflows or is not a number is not supported.")
    return number


_READERS: dict[Kind, Callable[[Any], Value]] = {
    Kind.DECIMAL: Decimal,
    Kind.FLOAT: _finite,
    Kind.BINARY: lambda text: bytes.fromhex(text[2:]),
    Kind.DATE: _in_range,
    Kind.TIME: _in_range,
    Kind.TIMESTAMP: _in_range,
    Kind.TIMESTAMPTZ: lambda moment: datetime.replace(_in_range(moment), tzinfo=timezone.utc),
    Kind.INTERVAL: read_interval,
    Kind.JSON: Json,
    Kind.UUID: UUID,
}
