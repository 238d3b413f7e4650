"""Plans that DuckDB keeps, so that a query runs again on other rows without being planned again.

On a few rows, planning is three quarters of DuckDB's work. It plans anew whatever reads a table, so the
rows come as parameters.
"""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from assay.engine.literals import quote_text

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MOST_ROWS = 50  # of one parameter. Past this, planning is the smaller cost.
_MOST_PLANS = 128
_SECONDS_BETWEEN_CHECKS = 0.05  # too short to fill much memory
# DuckDB reads the clock while it plans. It then plans each run again, or keeps a time that has passed.
_READS_THE_CLOCK = re.compile(
    r"localtime|current_(date|time)|transaction_timestamp|\b(now|today|ago|age\w*)\s*[(#]", re.IGNORECASE
)


@lru_cache(maxsize=_MOST_PLANS)
def can_keep(sql: str) -> bool:
    return not _READS_THE_CLOCK.search(sql)


def rows_of(parameter: str) -> str:
    """A query with each row of the parameter as a list of texts, named `cells`."""
    return f"""select unnest(from_json(cast(${parameter} as varchar), '[["varchar"]]')) as cells"""


def as_argument(rows: Iterable[Sequence[str | None]]) -> str:
    return json.dumps(list(rows))


class Plans:
    def __init__(self, connection: DuckDBPyConnection) -> None:
        self._connection = connection
        self._numbers: dict[str, int] = {}  # by SQL, the last used last
        self._checked = time.monotonic()

    def hold_to(self, megabytes: float) -> None:
        """A plan keeps the CTEs that its last run materialized, and they count against the next query."""
        if not self._numbers or time.monotonic() < self._checked + _SECONDS_BETWEEN_CHECKS:
            return
        ((held,),) = self._connection.execute(
            "select sum(memory_usage_bytes) from duckdb_memory()"
        ).fetchall()
        if held > megabytes * 1024**2:
            self._connection.execute(";".join(f"deallocate assay_plan_{n}" for n in range(_MOST_PLANS)))
            self._numbers.clear()
        self._checked = time.monotonic()

    def execute(self, sql: str, arguments: Mapping[str, str]) -> DuckDBPyConnection:
        if (number := self._numbers.pop(sql, None)) is None:
            if len(self._numbers) == _MOST_PLANS:
                del self._numbers[next(iter(self._numbers))]
            number = min(set(range(_MOST_PLANS)).difference(self._numbers.values()))
            self._connection.execute(f"prepare assay_plan_{number} as {sql}")
        self._numbers[sql] = number
        listed = ", ".join(f"{name} := {quote_text(text)}" for name, text in arguments.items())
        return self._connection.execute(f"execute assay_plan_{number}({listed})")
