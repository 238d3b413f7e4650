"""The engine for a DuckDB project whose assay.yml defines functions. Each becomes a macro."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from assay.engine.base import Limits, QueryTable, ResultSet, Table
from assay.engine.literals import quote_name
from assay.engine.user_functions import Definition, UserFunction, function_for, read_functions
from assay.sql.outline.calls import calls_in
from assay.sql.problems import QueryProblem, SqlError, UnsupportedSql
from assay.sql.rewrites.edits import edited
from assay.sql.rewrites.expression import Expression
from assay.sql.syntax.parsing import parse
from assay.sql.tables import TableName
from assay.sql.types import Column
from assay.warehouses.duckdb.engine import NativeEngine
from assay.warehouses.duckdb.errors import blaming

_Answer = TypeVar("_Answer")
_NOTHING = "_assay_nothing"


@dataclass(frozen=True, slots=True)
class _Renamed:
    sql: str
    changes: Sequence[tuple[int, int, int]] = ()  # where each name was, its length, and its new length

    def place(self, problem: QueryProblem, ask: Callable[[str], object]) -> int | None:
        """Where the problem is in the SQL as it was written.

        DuckDB places a fault in a macro within the macro's own text, so that offset does not move when the
        query does. The call to blame is then the one without which the fault is gone.
        """

        def outcome(sql: str) -> tuple[str, int | None] | None:
            try:
                ask(sql)
            except QueryProblem as again:
                return again.message, again.offset
            return None

        if problem.offset is not None and outcome(f" {self.sql}\n--") == (
            problem.message,
            problem.offset + 1,
        ):
            return self._original(problem.offset)
        shift = sum(new - old for _, old, new in self.changes)
        for start, old, new in reversed(self.changes):
            shift -= new - old
            without = outcome(f"{self.sql[: start + shift]}{_NOTHING}{self.sql[start + shift + new :]}")
            if without is None or without[0] != problem.message:
                return start
        return None

    def _original(self, offset: int) -> int:
        for start, old, new in self.changes:
            if offset >= start:
                offset = start if offset < start + new else offset - new + old
        return offset


class NativeEngineWithFunctions(NativeEngine):
    def __init__(
        self,
        limits: Limits,
        home: tuple[str, str],
        settings: Mapping[str, Any],
        definitions: Sequence[Definition],
    ) -> None:
        super().__init__(limits, home, settings)
        self._definitions = definitions
        self._functions = read_functions(definitions, self.dialect)
        self._with_query: set[UserFunction] = set()
        self._macros: list[str] = []
        counts = {len(function.parameters) for function in self._functions}
        nulls = ", ".join(f"({', '.join(f'p{index}' for index in range(n))}) as null" for n in counts)
        self._connection.execute(f"create temporary macro {_NOTHING}{nulls}")
        for function in self._functions:
            try:
                self._macros.append(self._macro(function))
                with blaming("", None):
                    self._connection.execute(self._macros[-1])
            except QueryProblem as problem:
                raise function.fault(problem.message) from None

    def assumes_zone(self, sql: str, tables: Sequence[Table]) -> bool:
        return super().assumes_zone(
            "\n".join([sql, *(function.body for function in self._functions)]), tables
        )

    def describe(self, sql: str, tables: Sequence[Table]) -> tuple[Column, ...]:
        return self._asking(super().describe, sql, tables)

    def run(self, sql: str, tables: Sequence[Table]) -> ResultSet:
        return self._asking(super().run, sql, tables)

    def explain(self, sql: str, tables: Sequence[Table]) -> str:
        return ";\n\n".join([*self._macros, self._asking(super().explain, sql, tables)])

    def _asking(
        self, ask: Callable[[str, Sequence[Table]], _Answer], sql: str, tables: Sequence[Table]
    ) -> _Answer:
        queries = {table.name: table.sql for table in tables if isinstance(table, QueryTable)}
        renamed = {name: self._renamed(text, name) for name, text in [(None, sql), *queries.items()]}

        def answer(changed: Mapping[TableName | None, str]) -> _Answer:
            texts = {name: changed.get(name, each.sql) for name, each in renamed.items()}
            listed = [replace(t, sql=texts[t.name]) if isinstance(t, QueryTable) else t for t in tables]
            return ask(texts[None], listed)

        try:
            return answer({})
        except (SqlError, UnsupportedSql) as problem:
            if (query := renamed.get(table := problem.table)) and query.changes:
                problem.offset = query.place(problem, lambda text: answer({table: text}))
            raise

    def _macro_name(self, function: UserFunction) -> str:
        return quote_name(f"{function.name}/{len(function.parameters)}")

    def _renamed(self, sql: str, table: TableName | None = None) -> _Renamed:
        if not any(function.path[-1] in sql.lower() for function in self._functions):
            return _Renamed(sql)
        try:
            whole = parse(sql, self.dialect).outline
        except QueryProblem:
            return _Renamed(sql)  # DuckDB says what is wrong with it
        edits = []
        for call in calls_in(whole.phrase):
            try:
                function = function_for(call.path, len(call.arguments), self._functions)
                arguments = (Expression(whole.text(each), self.dialect) for each in call.arguments)
                if function in self._with_query and any(each.reads_many_rows for each in arguments):
                    name = ".".join(call.path)
                    raise UnsupportedSql(f"An aggregate or window as an argument of {name} is not supported.")
            except QueryProblem as problem:
                problem.offset, problem.table = call.start, table
                raise
            if function is not None:
                edits.append((call.start, call.name_end, self._macro_name(function)))
        return _Renamed(edited(sql, edits), [(start, end - start, len(name)) for start, end, name in edits])

    def _macro(self, function: UserFunction) -> str:
        """DuckDB pastes arguments into a macro, where a subquery or lambda could take their names."""
        expression = Expression(self._renamed(function.body).sql, self.dialect)
        body = f"({expression.with_lambda_names('_assay_')}\n)"
        parameters = list(map(quote_name, function.parameters))
        calls = calls_in(parse(body, self.dialect).outline.phrase)
        if any(quote_name(".".join(call.path)) in map(self._macro_name, self._with_query) for call in calls):
            self._with_query.add(function)
        if parameters and expression.has_query:
            self._with_query.add(function)
            given = [f"_assay_argument{index}" for index in range(len(parameters))]
            listed = ", ".join(map("{} as {}".format, given, parameters))
            body, parameters = f"(select {body} from (select {listed}) as _assay_arguments)", given
        return f"create temporary macro {self._macro_name(function)}({', '.join(parameters)}) as {body}"
