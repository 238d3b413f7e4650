"""Runs batches of statements on the user's real target."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from assay.core.errors import AssayError
from assay.dbt.engine.results import read_result
from assay.dbt.engine.statement import Statement
from assay.dbt.operations.login import Login, cause_of
from assay.dbt.operations.project import Call
from assay.dbt.operations.run import Operations, Outcome
from assay.dbt.program import Program
from assay.engine.base import Engine, Limits, ResultSet
from assay.sql.problems import LimitExceeded

_GRACE_SECONDS = 1  # so that a warehouse that keeps the time limit itself gets to do so
_LINE = re.compile(r"^\s*LINE (\d+):|\bline (\d+)(?:,| at)? pos|\bat \[(\d+):\d+\]", re.MULTILINE)
_PLACE = re.compile(r"[;,]? ?(?:error )?\(?line \d+(?:,| at)? pos(?:ition)? \d+\)?;?| at \[\d+:\d+\]")
# dbt passes on no error codes, so only words tell the warehouse's troubles from the query's.
_TROUBLE = re.compile(
    r"connect(ion|ing|ed)?\b|server (closed|process)|\bssl\b|socket|network|broken pipe|timed? ?out|"
    r"could not (send|receive)|\beof\b|cancel|interrupt|shut(ting)? ?down|terminat(ing|ed) |recovery|"
    r"authenticat|credential|token (has|is)|expired|permission|privilege|access denied|read-only|"
    r"out of memory|no space|quota|rate limit|unavailable|no active warehouse|retries|"
    r"\b(io|http|internal|fatal|backend) ?error",
    re.IGNORECASE,
)
_FROM_THE_DATABASE = re.compile(r"\s*(Database|Runtime) Error")
_ABOUT_A_NAME = re.compile(r'"[^"]*"|`[^`]*`')


class WarehouseTrouble(AssayError):
    """The query got no verdict, so it neither passes nor counts as an expected error."""


@dataclass(frozen=True)
class Request:
    sql: str
    wants_rows: bool


class Warehouse:
    def __init__(
        self, program: Program, login: Login, limits: Limits, local: Engine, zone: str | None = None
    ) -> None:
        self._operations = Operations(
            program, login, login.target.warehouse.macros, seconds=limits.seconds + _GRACE_SECONDS
        )
        self._limits = limits
        self._local = local
        self._zone = None if login.target.time_zone else zone  # None leaves the session as it is

    def send(self, requests: Sequence[Request], on_done: Callable[[], object]) -> list[Outcome]:
        shared = {"seconds": self._limits.seconds, "zone": self._zone}
        most_rows = self._limits.rows + 1
        arguments = ({"sql": each.sql, "most_rows": most_rows * each.wants_rows} for each in requests)
        return self._operations.run([Call("assay_query", own | shared) for own in arguments], on_done)

    def read(self, outcome: Outcome, statement: Statement) -> ResultSet:
        if outcome.error is not None:
            raise self._problem(outcome, outcome.error, statement)
        if len(outcome.value["rows"]) > self._limits.rows:
            raise LimitExceeded(
                f"The query was stopped at {self._limits.rows:,} rows. Look for a recursion or a join that "
                "multiplies rows, or raise limits.rows in assay.yml."
            )
        return read_result(outcome.value, self._local)

    def _problem(self, outcome: Outcome, message: str, statement: Statement) -> AssayError:
        # One line only: the rest may quote the query, where an expected error's words could be found.
        cause = cause_of(message)
        if outcome.is_late or "due to statement timeout" in cause:
            return LimitExceeded(
                f"The query was stopped after {self._limits.seconds:g} seconds. Look for a recursion or a "
                "join that never ends, or raise limits.seconds in assay.yml."
            )
        is_refusal = outcome.had_connected and _FROM_THE_DATABASE.match(message)
        if not is_refusal or _TROUBLE.search(_ABOUT_A_NAME.sub("", cause)):
            return WarehouseTrouble(f"The warehouse gave no answer: {cause}")
        line = _LINE.search(message)
        return statement.blame(_PLACE.sub("", cause), int(line[line.lastindex or 0]) if line else None)
