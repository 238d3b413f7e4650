"""Runs another warehouse's SQL on DuckDB, with that warehouse's result or else `UnsupportedSql`."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from assay.engine.base import UNSETTLED, Limits, QueryTable, ResultSet, RowsTable, Session, Table
from assay.engine.needed_columns import fetch_needed
from assay.engine.plans import can_keep
from assay.engine.switch import SWITCH, for_each_setting, is_ranging, is_switched, with_switch
from assay.engine.translate.dialect import TranslatedDialect
from assay.engine.translate.expression.user_calls import body_of
from assay.engine.translate.query.queries import Translation, translate
from assay.engine.translate.query.sources import input_name
from assay.engine.translate.rows import canonical_rows, fetchable, rows_sql
from assay.engine.translate.runtime import UDF, dispatch, raised_problem, without_failures
from assay.engine.translate.stand_ins import real_type
from assay.engine.translate.wire import decoder, to_wire
from assay.engine.user_functions import Definition, read_functions
from assay.engine.values import NOT_COMPUTED, Expression, Json, Row
from assay.sql.problems import Code, QueryProblem, SqlError, UnsupportedSql
from assay.sql.tables import TableName
from assay.sql.types import UNKNOWN, Column, Kind, SqlType

if TYPE_CHECKING:
    from assay.engine.database import Database

_Fetch = Callable[[str], list[Row]]

# DuckDB's messages for faults that every warehouse finds too.
_SHARED_FAULTS = {
    "More than one row returned by a subquery": (
        Code.BAD_VALUE,
        "A subquery that is used as a value gave more than one row.",
    ),
    "Overflow ": (Code.OUT_OF_RANGE, "An integer is out of range for its type."),
    "out of range for the destination type": (
        Code.OUT_OF_RANGE,
        "A number is out of range for the type to which it is cast.",
    ),
    "ntile must be greater than zero": (Code.OUT_OF_RANGE, "The argument of ntile must be positive."),
    "LIMIT/OFFSET cannot be negative": (Code.OUT_OF_RANGE, "LIMIT and OFFSET must not be negative."),
}


@dataclass(frozen=True, slots=True)
class _Plan:
    query: Translation
    inputs: dict[int, RowsTable | Translation]  # by place in the list of tables; only those that are read


@lru_cache(maxsize=32)
def _configured(
    plain: TranslatedDialect, functions: tuple[Definition, ...], session: Session
) -> TranslatedDialect:
    """Translations are cached by dialect, so each choice of settings has its own."""
    if not functions and session == UNSETTLED:
        return plain
    dialect = copy(plain)
    dialect.user_functions, dialect.session = (
        read_functions((*functions, *(session.functions or ())), dialect),
        session,
    )
    for function in dialect.user_functions:
        body_of(function, dialect)
    return dialect


class TranslatingEngine:
    is_local = True

    def __init__(
        self,
        dialect: TranslatedDialect,
        limits: Limits,
        functions: Sequence[Definition] = (),
        session: Session = UNSETTLED,
    ) -> None:
        self._plain, self._functions = dialect, tuple(functions)
        self._dialect = _configured(dialect, self._functions, session)
        self._limits = limits
        self._registered: set[str] = set()  # shared with its copies, as the database is
        self._passed_checks: set[str] = set()

    @property
    def dialect(self) -> TranslatedDialect:
        return self._dialect

    def under(self, session: Session) -> TranslatingEngine:
        if session == UNSETTLED:
            return self
        other = copy(self)
        other._dialect = _configured(self._plain, self._functions, session.over(self._dialect.session))
        other._database, other._passed_checks = self._database, set()
        return other

    def assumes_zone(self, sql: str, tables: Sequence[Table]) -> bool:
        if self._dialect.session.time_zone:
            return False
        try:
            plan = self._plans(sql, tables)[0]
        except QueryProblem:
            return False
        parts = (plan.query, *plan.inputs.values())
        return any(p.has_instants if isinstance(p, RowsTable) else p.reads_zone for p in parts)

    def describe(self, sql: str, tables: Sequence[Table]) -> tuple[Column, ...]:
        likeliest, *others = (plan.query.columns for plan in self._plans(sql, tables))
        return tuple(
            column if all(other[at] == column for other in others) else Column(column.name, UNKNOWN)
            for at, column in enumerate(likeliest)
        )

    def explain(self, sql: str, tables: Sequence[Table]) -> str:
        from assay.engine.translate.readable import unused, with_names, written

        plan = self._plans(sql, tables)[0]
        definitions = self._definitions(plan, in_full=True)
        inputs: dict[str, tuple[str | None, Sequence[str]]] = {}
        named = {}
        for index, content in plan.inputs.items():
            columns = [column.name for column in content.columns]
            aliases = content.names if isinstance(content, Translation) else {}
            body = with_names(definitions[index], columns, aliases, inputs)
            name = unused(tables[index].name.identifier, (name or "" for name, _ in inputs.values()))
            inputs[input_name(index)], named[written(name)] = (name, columns), body
        query = with_names(
            plan.query.sql, [each.name for each in plan.query.columns], plan.query.names, inputs
        )
        statement = self._with(query, named)
        try:
            self._fetch(f"DESCRIBE {statement}")
        except QueryProblem:  # a name of the user's hides one of ours
            return self._statement(plan.query.sql, definitions)
        return statement

    def run(self, sql: str, tables: Sequence[Table]) -> ResultSet:
        try:
            plan = self._plan(sql, tables)
        except SqlError as error:
            if self._dialect.session.needed is None:
                raise
            # The query bound without stand-ins, so they are at fault.
            message = "assay cannot compute this value offline, so this use of it is not supported."
            raise UnsupportedSql(message, error.offset, error.table) from None
        arguments: dict[str, str] = {}
        parts = (plan.query, *plan.inputs.values())
        keeps_plan = all(can_keep(part.sql) for part in parts if isinstance(part, Translation))
        definitions = self._definitions(plan, arguments if keeps_plan else None)
        fetch = partial(self._fetch, arguments=arguments)
        columns = tuple(Column(column.name, real_type(column.type)) for column in plan.query.columns)
        left_out = set[int]()

        def statement(query: str) -> str:
            return for_each_setting(self._statement(query, definitions))

        try:
            if needed := self._dialect.session.needed:
                rows, left_out = fetch_needed(plan.query, needed.columns, statement, fetch)
            else:
                rows = fetch(statement(fetchable(plan.query.sql, columns)))
        except (SqlError, UnsupportedSql) as problem:
            self._blame_query_tables(tables, definitions, problem, fetch)
            raise
        self._check_constants(plan.query)
        if plan.query.whole_ctes and not is_switched():  # a switch is only for finding rows
            self._check_whole_ctes(statement(plan.query.whole_ctes), fetch)
        for index, content in plan.inputs.items():
            if isinstance(content, Translation):
                self._check_constants(content, tables[index].name)
        columns += (Column(SWITCH, UNKNOWN),) * is_ranging()
        read = canonical_rows(rows, columns, self._dialect.has_infinities)
        if any(column.type.kind is Kind.JSON for column in columns):
            shown = self._dialect.json_result
            read = [tuple(Json(shown(v.text)) if isinstance(v, Json) else v for v in row) for row in read]
        if left_out:
            read = [tuple(NOT_COMPUTED if at in left_out else v for at, v in enumerate(row)) for row in read]
        return ResultSet(columns, read)

    def _check_whole_ctes(self, statement: str, fetch: _Fetch) -> None:
        try:
            with suppress(UnsupportedSql):  # a value that only we cannot work out, and that nothing uses
                fetch(without_failures(statement, Code.UNKNOWN_VALUE))
        except SqlError as error:  # it is no certain error, since the plan may never ask for that row
            message = (
                f"{error.message} The result does not need this value, but {self._dialect.name} evaluates "
                "every column of a CTE that is materialized or read twice, so the query may fail."
            )
            raise UnsupportedSql(message, error.offset, code=error.code) from None

    def _check_constants(self, query: Translation, table: TableName | None = None) -> None:
        for check, is_certain in query.checks_without_rows.items():
            if check in self._passed_checks:
                continue
            try:
                self._fetch(f"SELECT {check}")
            except QueryProblem as problem:
                if isinstance(problem, SqlError) and not is_certain:
                    doubt = (
                        "A constant expression fails here. No row reaches it, so assay cannot tell whether "
                        f"the warehouse would fail: {problem.message}"
                    )
                    raise UnsupportedSql(doubt, problem.offset, table, code=problem.code) from None
                problem.table = table
                raise
            self._passed_checks.add(check)

    def _plans(self, sql: str, tables: Sequence[Table]) -> list[_Plan]:
        """The likeliest first. There are two if ANSI mode decides a type, and the query binds without it."""
        try:
            return [self._plan(sql, tables)]
        except UnsupportedSql as problem:
            if problem.code is not Code.ANSI_MODE:
                raise
            stop = problem
        try:
            plans = [self.under(Session(ansi_mode=True))._plan(sql, tables)]
        except QueryProblem as problem:
            raise (stop if problem.offset == stop.offset else problem) from None
        with suppress(QueryProblem):
            plans.append(self.under(Session(ansi_mode=False))._plan(sql, tables))
        return plans

    def _plan(self, sql: str, tables: Sequence[Table]) -> _Plan:
        dialect = self._dialect
        shapes: list[tuple[TableName, tuple[Column, ...]]] = []
        contents: list[RowsTable | Translation] = []
        for table in tables:
            try:
                content = table if isinstance(table, RowsTable) else translate(table.sql, dialect, (*shapes,))
            except QueryProblem as problem:
                problem.table, problem.columns = table.name, None
                raise
            contents.append(content)
            shapes.append((table.name, content.columns))
        query = translate(sql, dialect, tuple(shapes))
        read = set(query.tables_read)
        for index, content in reversed(list(enumerate(contents))):
            if index in read and isinstance(content, Translation):
                read |= content.tables_read
        return _Plan(query, {index: contents[index] for index in sorted(read)})

    def _definitions(
        self, plan: _Plan, arguments: dict[str, str] | None = None, *, in_full: bool = False
    ) -> dict[int, str]:
        queries = [each for each in (plan.query, *plan.inputs.values()) if isinstance(each, Translation)]
        read = frozenset().union(*(each.columns_read for each in queries))

        def places(index: int, table: RowsTable) -> list[int]:
            return [at for at in range(len(table.columns)) if in_full or (index, at) in read]

        return {
            index: content.sql
            if isinstance(content, Translation)
            else rows_sql(content, self._dialect, self._value, arguments, places(index, content))
            for index, content in plan.inputs.items()
        }

    def _statement(self, sql: str, definitions: dict[int, str]) -> str:
        return self._with(sql, {input_name(index): body for index, body in definitions.items()})

    def _with(self, sql: str, definitions: dict[str, str]) -> str:
        if not definitions:
            return sql
        how = (
            "NOT MATERIALIZED " if self._dialect.session.needed else ""
        )  # so that unread columns are skipped
        inputs = ",\n".join(f"{name} AS {how}({body})" for name, body in definitions.items())
        return f"WITH {inputs}\n" + (f"SELECT * FROM (\n{sql}\n)" if sql.startswith("WITH") else sql)

    def _blame_query_tables(
        self, tables: Sequence[Table], definitions: dict[int, str], met: QueryProblem, fetch: _Fetch
    ) -> None:
        """All the SQL runs as one statement, so after a failure each table's is tried alone."""
        for index in definitions:
            if isinstance(tables[index], QueryTable):
                try:
                    fetch(self._statement(f"SELECT * FROM {input_name(index)}", definitions))
                except QueryProblem as problem:
                    if problem.code is Code.UNKNOWN_VALUE and problem.message != met.message:
                        continue  # in a column that may not be read
                    problem.table = tables[index].name
                    raise problem from None

    def _value(self, expression: Expression, type_: SqlType) -> Any:
        query = translate(f"select ({expression.sql}\n)", self._dialect, (), type_)
        ((text,),) = self._fetch(f"SELECT {to_wire('c0', type_)} FROM ({query.sql})")
        return None if text is None else decoder(type_)(text)

    @cached_property
    def _database(self) -> Database:
        from assay.engine.database import Database

        # Sharing an expression between two uses would work it out where coalesce never reaches it. And
        # rewriting `n + 1 > 0` as `n > -1`, or knowing that it is never NULL, would hide an overflow.
        disabled = "common_subexpressions,expression_rewriter,statistics_propagation"
        return Database(self._limits, {"disabled_optimizers": disabled})

    def _fetch(self, statement: str, arguments: Mapping[str, str] | None = None) -> list[Row]:
        import duckdb

        database = self._database
        statement, arguments = with_switch(statement, arguments)
        if UDF not in self._registered and UDF in statement:  # registering imports numpy, which is slow
            register: Any = database.connection.create_function
            register(UDF, dispatch, ["VARCHAR", "INTEGER", "VARCHAR[]"], "VARCHAR", null_handling="special")
            self._registered.add(UDF)
        database.prepare_for(statement)
        try:
            with database.limited():
                if arguments:
                    database.plans.execute(statement, arguments)
                else:
                    database.connection.execute(statement)
                return database.fetch()
        except (duckdb.Error, OverflowError) as error:
            raise self._problem(str(error)) from None

    def _problem(self, message: str) -> QueryProblem:
        with suppress(ValueError, KeyError):
            message = json.JSONDecoder().raw_decode(message, message.index("{"))[0]["exception_message"]
        if problem := raised_problem(message):
            return (
                self._dialect.refusal(problem.message, problem.offset, code=problem.code)
                if isinstance(problem, SqlError)
                else problem
            )
        for symptom, (code, fault) in _SHARED_FAULTS.items():
            if symptom in message:
                return self._dialect.refusal(fault, code=code)
        return UnsupportedSql(
            f"The local engine could not run its translation of this query ({message.splitlines()[0]})."
        )
