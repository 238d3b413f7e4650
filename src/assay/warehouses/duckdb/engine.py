"""Runs a DuckDB project's SQL as it is, on tables that carry their real names."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any

import duckdb

from assay.core.errors import Position
from assay.engine.base import Limits, QueryTable, ResultSet, RowsTable, Session, Table
from assay.engine.database import Database
from assay.engine.literals import as_text, literal, many_rows, quote_name
from assay.engine.plans import MOST_ROWS, as_argument, can_keep, rows_of
from assay.engine.row_order import start_again
from assay.engine.values import CastText, Expression, Json, Value, read_interval
from assay.sql.problems import NO_SEMICOLON, SqlError, UnsupportedSql
from assay.sql.tables import TableName
from assay.sql.types import Column, Kind, SqlType
from assay.warehouses.duckdb.as_ctes import CTE_PREFIX, reading_ctes
from assay.warehouses.duckdb.dialect import NativeDialect, from_duckdb
from assay.warehouses.duckdb.errors import blaming, lacking

if TYPE_CHECKING:
    from assay.engine.user_functions import Definition

_NESTED = (Kind.ARRAY, Kind.STRUCT, Kind.MAP)
_FETCHED_AS_TEXT = (Kind.OTHER, Kind.INTERVAL)
_MOST_DATABASES = 16
_SELECT = "select * from ("  # as in dbt's `create table as (...)`, only a query fits between brackets
_NOT_CONSTANT = re.compile(r";|\b(from|random|\w*uuid\w*)\b", re.IGNORECASE)
# DuckDB 1.5 runs these although its configuration is locked, and every later query then prints or fails.
_CHANGES_THE_SESSION = re.compile(r'(enable_(?:logging|profiling))"?\s*\(', re.IGNORECASE)
# Every way for SQL to make a zoned value, or to read the zone.
_ZONED = re.compile(
    r"timestamptz|\btimetz|time\s+zone|%z|\b(current_(date|time|timestamp)|localtime(stamp)?)\b|\b(timezone|now"
    r"|today|ago|age|to_timestamp|transaction_timestamp|get_current_\w+|current_(local\w+|setting)"
    r"|uuid_extract_timestamp)\s*\(",
    re.IGNORECASE,
)


class NativeEngine:
    is_local = True
    own_types: frozenset[str] = frozenset()  # as in `Session`
    make_other: Callable[[Mapping[str, Any], Sequence[Definition]], NativeEngine]  # see `under`
    _definitions: Sequence[Definition] = ()

    def __init__(self, limits: Limits, home: tuple[str, str], settings: Mapping[str, Any]) -> None:
        """`home` is the database and schema of the target."""
        self._database = Database(limits, settings)
        self._settings = {name.lower(): value for name, value in settings.items()}
        self._others: dict[tuple[object, ...], NativeEngine] = {}
        self._connection = self._database.connection
        self._home = home
        self._schemas: set[tuple[str, str]] = set()
        self._held: dict[str, str] = {}  # the tables of the last call, which the next replaces or drops
        self._last: Sequence[Table] = ()
        self._known_types: dict[str, SqlType] = {}
        self.dialect = NativeDialect(self._database)
        self._connection.execute(f"use {self._schema(*home)}")

    def under(self, session: Session) -> NativeEngine:
        """The configuration is locked, so other settings need another database."""
        settings = self._settings | dict(session.settings or ())
        settings |= {"timezone": session.time_zone} if session.time_zone else {}
        trusted = (_of_no_type(*each) for each in sorted(session.trusted or ()))
        functions = tuple(dict.fromkeys((*self._definitions, *(session.functions or ()), *trusted)))
        if settings == self._settings and len(functions) == len(self._definitions):
            return self
        if (key := (*settings.items(), *functions)) not in self._others:
            if len(self._others) >= _MOST_DATABASES:
                del self._others[next(iter(self._others))]
            self._others[key] = self.make_other(settings, functions)
        return self._others[key]

    def assumes_zone(self, sql: str, tables: Sequence[Table]) -> bool:
        return "timezone" not in self._settings and (
            _is_zoned(sql)
            or any(t.has_instants if isinstance(t, RowsTable) else _is_zoned(t.sql) for t in tables)
        )

    def describe(self, sql: str, tables: Sequence[Table]) -> tuple[Column, ...]:
        with self._holding(tables), blaming(_SELECT, sql):
            try:
                relation = self._connection.sql(_query(sql))
            except duckdb.Error:
                self._connection.execute(f"{_query(sql)} limit 0")  # only this error has a position
                raise
            return tuple(map(Column, relation.columns, map(self._type, relation.types)))

    def run(self, sql: str, tables: Sequence[Table]) -> ResultSet:
        self._database.prepare_for(sql, *(table.sql for table in tables if isinstance(table, QueryTable)))
        if result := self._run_on_kept_plan(sql, tables):
            return result
        try:
            return self._run(sql, tables)
        except SqlError:
            if not any(isinstance(table, QueryTable) and table.is_fixture for table in tables):
                raise
        # A view's fault shows in the query that reads it. As tables, each answers for itself.
        return self._run(
            sql, [replace(t, is_fixture=False) if isinstance(t, QueryTable) else t for t in tables]
        )

    def _run_on_kept_plan(self, sql: str, tables: Sequence[Table]) -> ResultSet | None:
        """None if it cannot, or on any fault: the SQL as it was written has the last word on those."""
        plain = [table for table in tables if isinstance(table, RowsTable) and _is_plain(table)]
        if not plain or len(plain) < len(tables) or not can_keep(sql):
            return None
        if not (rewritten := reading_ctes(sql, tuple(table.name for table in plain))):
            return None
        (query, names), ctes, arguments = rewritten, [], dict[str, str]()
        for place, name in names.items():
            parameter = f"{CTE_PREFIX}{place}"
            body, argument = _from_parameter(plain[place], parameter)
            ctes.append(f"{name} as not materialized ({body})")
            arguments |= {parameter: argument} if argument else {}
        if not arguments:
            return None
        start = f"with {', '.join(ctes)} "
        with self._holding(()):
            try:
                result = self._result(query, lambda own: self._database.plans.execute(start + own, arguments))
            except (duckdb.InterruptException, duckdb.OutOfMemoryException):
                raise
            except (duckdb.Error, SqlError, UnsupportedSql):
                result = None
        # A subquery that has no alias is named after its text.
        if result and not any(CTE_PREFIX in column.name for column in result.columns):
            return result
        start_again()
        return None

    def _run(self, sql: str, tables: Sequence[Table]) -> ResultSet:
        with self._holding(tables), blaming(_SELECT, sql):
            return self._result(sql, self._connection.execute)

    def _result(self, sql: str, execute: Callable[[str], duckdb.DuckDBPyConnection]) -> ResultSet:
        described = execute(_query(sql)).description
        columns = tuple(Column(name, self._type(native)) for name, native, *_ in described)
        if any(column.type.holds(*_FETCHED_AS_TEXT) for column in columns):
            execute(f"select {', '.join(map(_exactly, columns))} from ({sql}\n)")
        rows = self._database.fetch()
        if any(column.type.kind in _READERS or column.type.kind in _NESTED for column in columns):
            types = [column.type for column in columns]
            rows = [tuple(map(_canonical, row, types)) for row in rows]
        return ResultSet(columns, rows)

    def explain(self, sql: str, tables: Sequence[Table]) -> str:
        created = [f"create table {self._name(table.name)} as\n{_contents(table)};" for table in tables]
        return "\n\n".join([*created, sql.strip()])

    @contextmanager
    def _holding(self, tables: Sequence[Table]) -> Iterator[None]:
        # A transaction would be simpler, but can write to only one database.
        with self._database.limited(), lacking(self.own_types):
            # A test's probes and mutants all run on the same tables.
            if tables and list(map(id, tables)) == list(map(id, self._last)):
                yield
                return
            self._last = ()
            plain = {self._name(table.name): table for table in tables if _is_plain(table)}
            # Views are quicker to make than tables, and quicker still in one call.
            script = [
                f"drop {form} if exists {name}"
                for name, form in self._held.items()
                if form == "table" or name not in plain
            ]
            script += [
                f"create or replace view {name} as {_contents(table)}" for name, table in plain.items()
            ]
            self._held = dict.fromkeys(plain, "view")
            if script:
                with blaming("", None):
                    self._connection.execute(";".join(script))
            for table in tables:
                if (name := self._name(table.name)) not in plain:
                    start = f"create table {name} as "
                    with blaming(
                        start + _SELECT, table.sql if isinstance(table, QueryTable) else None, table.name
                    ):
                        self._connection.execute(start + _contents(table))
                    self._held[name] = "table"
            self._last = tuple(tables)
            yield

    def _name(self, name: TableName) -> str:
        schema = self._schema(name.database or self._home[0], name.schema or self._home[1])
        return f"{schema}.{quote_name(name.identifier)}"

    def _schema(self, database: str, schema: str) -> str:
        quoted = f"{quote_name(database)}.{quote_name(schema)}"
        if (database, schema) not in self._schemas:
            attach = f"attach if not exists ':memory:' as {quote_name(database)}"
            self._connection.execute(f"{attach}; create schema if not exists {quoted}")
            self._schemas.add((database, schema))
        return quoted

    def _type(self, native: Any) -> SqlType:
        if (name := str(native)) not in self._known_types:
            self._known_types[name] = from_duckdb(native)
        return self._known_types[name]


@lru_cache(maxsize=64)
def _is_zoned(sql: str) -> bool:
    return bool(_ZONED.search(sql))


def _holds(rows: Sequence[Sequence[Value]], *classes: type) -> bool:
    return any(issubclass(each, classes) for each in set(map(type, chain.from_iterable(rows))))


def _of_no_type(name: str, count: int) -> Definition:
    """A macro binds only the arguments that it uses."""
    parameters = [f"p{index}" for index in range(count)]
    body = f"[null][cast(hash({', '.join(['0', *parameters])}) as bigint)]"
    return f"{'.'.join(map(quote_name, name.split('.')))}({', '.join(parameters)})", body, Position("")


def _query(sql: str) -> str:
    if switch := _CHANGES_THE_SESSION.search(sql):
        raise UnsupportedSql(f"Offline, SQL cannot change the session, as {switch[1]} does.", switch.start())
    if ";" in sql:
        encoded = sql.encode()
        for offset, kind in duckdb.tokenize(sql):
            if kind != duckdb.token_type.comment and encoded[offset : offset + 1] == b";":
                raise SqlError(NO_SEMICOLON, len(encoded[:offset].decode()))
    return f"{_SELECT}{sql}\n)"


def _contents(table: Table) -> str:
    if isinstance(table, QueryTable):
        return _query(table.sql)
    filled = _filled(table)
    rows = [[row[index] for index in filled] for row in table.rows]
    types = [table.columns[index].type for index in filled]
    if not rows:
        return f"select {_select_list(table, {})} where false"
    if _holds(rows, Expression, list, dict):
        cells = (", ".join(map(_typed_literal, row, types)) for row in rows)
    elif len(rows) <= MOST_ROWS:  # past this, JSON is quicker for DuckDB to read
        cells = (", ".join(map(literal, row)) for row in rows)
    else:
        return _from_cells(table, filled, many_rows(list(map(as_text, row)) for row in rows))
    listed = _select_list(table, {index: f"col{place}" for place, index in enumerate(filled)})
    return f"select {listed} from (values\n  (" + "),\n  (".join(cells) + "))"


def _from_parameter(table: RowsTable, parameter: str) -> tuple[str, str | None]:
    """Its query, and the parameter's value if the query has it."""
    if not table.rows:
        return _contents(table), None
    filled = _filled(table)
    texts = ([as_text(row[index]) for index in filled] for row in table.rows)
    return _from_cells(table, filled, rows_of(parameter)), as_argument(texts)


def _filled(table: RowsTable) -> list[int]:
    """Most columns of most fixtures are NULL throughout, and each cell costs DuckDB time to bind."""
    return [i for i in range(len(table.columns)) if any(row[i] is not None for row in table.rows)] or [0]


def _from_cells(table: RowsTable, filled: Sequence[int], source: str) -> str:
    listed = _select_list(table, {index: f"cells[{place}]" for place, index in enumerate(filled, 1)})
    return f"select {listed} from ({source})"


def _is_plain(table: Table) -> bool:
    """True if it can be a view: one that would raise a fault in its rows would seem to blame the query."""
    if isinstance(table, QueryTable):
        return table.is_fixture and not _NOT_CONSTANT.search(table.sql)
    if len(table.rows) > MOST_ROWS or any(each.type.kind is Kind.OTHER for each in table.columns):
        return False
    return not _holds(table.rows, CastText, Expression, list, dict)


def _select_list(table: RowsTable, cells: Mapping[int, str]) -> str:
    return ", ".join(
        f"{_cast(cells.get(index, 'null'), column.type)} as {quote_name(column.name)}"
        for index, column in enumerate(table.columns)
    )


def _cast(sql: str, type_: SqlType) -> str:
    return "null" if type_.kind is Kind.UNKNOWN else f"cast({sql} as {type_.name})"


def _typed_literal(value: Value, type_: SqlType) -> str:
    return _cast(
        ("map " if type_.kind is Kind.MAP and isinstance(value, dict) else "") + literal(value), type_
    )


def _exactly(column: Column) -> str:
    """Python has no form for some values, such as nanoseconds and months, so these come back as text."""
    return f"cast({quote_name(column.name)} as {_readable_name(column.type)})"


def _readable_name(type_: SqlType) -> str:
    if type_.kind is Kind.STRUCT:
        return f"struct({', '.join(f'{quote_name(f.name)} {_readable_name(f.type)}' for f in type_.fields)})"
    if type_.element and type_.kind is Kind.MAP:
        return f"map({_readable_name(type_.fields[0].type)}, {_readable_name(type_.element)})"
    if type_.element:
        return f"{_readable_name(type_.element)}[]"
    return "varchar" if type_.kind in (*_FETCHED_AS_TEXT, Kind.UNKNOWN) else type_.name


def _with_fixed_offset(value: Any) -> Value:
    """In an hour that its zone repeats, Python finds a time equal to none in another zone."""
    if isinstance(value, str) and (late := re.fullmatch(r"10000-01-01 (0\d|1[01])(:[\d:.]+)\+00", value)):
        # The usual "end of time", west of UTC. Python can hold it only on a western clock.
        whole, _, fraction = late[2].partition(".")
        return datetime.fromisoformat(f"9999-12-31 {int(late[1]) + 12}{whole}.{fraction:0<6}-12:00")
    return (
        value.replace(tzinfo=timezone(value.utcoffset() or timedelta()))
        if isinstance(value, datetime)
        else value
    )


_READERS: dict[Kind, Callable[[Any], Value]] = {
    Kind.JSON: Json,
    Kind.INTERVAL: read_interval,
    Kind.TIMESTAMPTZ: _with_fixed_offset,
}


def _canonical(value: Value, type_: SqlType) -> Value:
    if value is None:
        return None
    if type_.kind is Kind.STRUCT:
        return {field.name: _canonical(value[field.name], field.type) for field in type_.fields}
    if type_.element and type_.kind is Kind.MAP:
        return {
            _canonical(key, type_.fields[0].type): _canonical(item, type_.element)
            for key, item in value.items()
        }
    if type_.element:
        return [_canonical(item, type_.element) for item in value]
    return _READERS[type_.kind](value) if type_.kind in _READERS else value
