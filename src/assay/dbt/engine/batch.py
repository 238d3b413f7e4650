"""An engine that collects its queries, so that one start of dbt can answer them all.

A test runs again and again. A query that has no answer yet is noted, and the local engine's result stands in
for it, so that the test goes on to show its later queries. The verdict of such a run counts for nothing.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from assay.core.errors import Unsupported
from assay.dbt.engine.engine import Request, Warehouse, WarehouseTrouble
from assay.dbt.engine.statement import Statement, build_statement
from assay.dbt.operations.run import Outcome
from assay.engine.base import Engine, ResultSet, Session, Table
from assay.sql.dialect import Dialect
from assay.sql.problems import QueryProblem, SqlError, UnsupportedSql
from assay.sql.types import Column

_FORBIDDEN = re.compile(r"permission|privilege|access denied", re.IGNORECASE)
_CLOCK_OR_ID = re.compile(r"[\da-f-]{36}|\d+")


class Unanswered(BaseException):
    """Not an Exception, so that nothing on the way takes it for the test's own failure."""


class BatchingEngine:
    is_local = False

    def __init__(self, warehouse: Warehouse, local: Engine) -> None:
        self._warehouse = warehouse
        self._local = local
        self._outcomes: dict[Request, Outcome] = {}
        self.waiting: dict[Request, None] = {}
        self.has_guessed = False
        self.trouble: WarehouseTrouble | None = None  # met in this run of a test
        self._history: list[Request] = []
        self._asked = 0

    @property
    def dialect(self) -> Dialect:
        return self._local.dialect

    def begin(self, history: list[Request]) -> None:
        """Starts a run of a test. `history` keeps what its runs have asked without a guess before it."""
        self._history, self._asked, self.has_guessed, self.trouble = history, 0, False, None

    def send(self, on_done: Callable[[], object]) -> None:
        requests, self.waiting = list(self.waiting), {}
        self._outcomes |= zip(requests, self._warehouse.send(requests, on_done), strict=True)

    def under(self, session: Session) -> BatchingEngine:
        if session.time_zone or session.settings:
            raise Unsupported(
                "A sql_header or a hook changes the session's settings, and --engine warehouse does not run "
                "headers or hooks."
            )
        return self

    def assumes_zone(self, sql: str, tables: Sequence[Table]) -> bool:
        return False

    def describe(self, sql: str, tables: Sequence[Table]) -> tuple[Column, ...]:
        try:
            return self._local.describe(sql, tables)
        except QueryProblem:
            if (result := self._ask(sql, tables, wants_rows=False)) is None:
                raise Unanswered from None
            return result.columns

    def run(self, sql: str, tables: Sequence[Table]) -> ResultSet:
        if (result := self._ask(sql, tables, wants_rows=True)) is not None:
            return result
        try:
            return self._local.run(sql, tables)
        except QueryProblem:
            raise Unanswered from None

    def explain(self, sql: str, tables: Sequence[Table]) -> str:
        return build_statement(sql, tables, self.dialect).sql.strip()

    def columns_of(self, relation: str) -> Sequence[Column] | None:
        """Of a real table, of which no row is read. None if there is none, or no answer yet."""
        request = Request(f"select * from {relation}", wants_rows=False)
        if request not in self._outcomes:
            self.waiting[request] = None
            return None
        outcome = self._outcomes[request]
        if outcome.had_connected and _FORBIDDEN.search(outcome.error or ""):
            return None
        try:
            return self._read(request, Statement(request.sql)).columns
        except SqlError:
            return None

    def _read(self, request: Request, statement: Statement) -> ResultSet:
        try:
            return self._warehouse.read(self._outcomes[request], statement)
        except WarehouseTrouble as trouble:
            self.trouble = trouble
            raise

    def _ask(self, sql: str, tables: Sequence[Table], *, wants_rows: bool) -> ResultSet | None:
        statement = self._statement(sql, tables)
        request = Request(statement.sql, wants_rows)
        if not self.has_guessed:
            request = self._as_asked_before(request)
        if request in self._outcomes:
            return self._read(request, statement)
        self.waiting[request], self.has_guessed = None, True
        return None

    def _statement(self, sql: str, tables: Sequence[Table]) -> Statement:
        try:
            return build_statement(sql, tables, self.dialect)
        except UnsupportedSql:
            with suppress(UnsupportedSql):
                self._local.describe(sql, tables)  # it may know that the SQL is wrong, and say how
            raise

    def _as_asked_before(self, request: Request) -> Request:
        """A template that prints the time or a new id never renders the same SQL twice."""
        place, self._asked = self._asked, self._asked + 1
        before = self._history[place] if place < len(self._history) else None
        if before and request not in self._outcomes and _shape(before) == _shape(request):
            return before
        self._history[place : place + 1] = [request]
        return request


def _shape(request: Request) -> Request:
    return Request(_CLOCK_OR_ID.sub("0", request.sql), request.wants_rows)
