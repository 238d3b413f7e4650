"""A number that SQL can read as a column, and that may change between runs of one kept plan.

One run can also try a range of numbers. On a few rows that costs hardly more than to try one.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from assay.engine.base import ResultSet
from assay.engine.values import Row

SWITCH = "assay_switch"
SWITCH_SQL = f"CAST(CAST(${SWITCH} AS VARCHAR) AS INTEGER)"  # in DuckDB's SQL

_current: ContextVar[int | range | None] = ContextVar("switch", default=None)


@contextmanager
def switched_to(setting: int | range) -> Iterator[None]:
    """Under a range, a result has one more column, which `by_setting` reads."""
    token = _current.set(setting)
    try:
        yield
    finally:
        _current.reset(token)


def is_switched() -> bool:
    return _current.get() is not None


def is_ranging() -> bool:
    return isinstance(_current.get(), range)


def with_switch(statement: str, arguments: Mapping[str, str] | None) -> tuple[str, Mapping[str, str] | None]:
    """Each use gets a parameter of its own, or else DuckDB would plan every run anew."""
    if not isinstance(setting := _current.get(), int):
        return statement, arguments
    first, *rest = statement.split(SWITCH_SQL)
    uses = (SWITCH_SQL.replace(SWITCH, f"{SWITCH}_{at}") + text for at, text in enumerate(rest))
    values = {f"{SWITCH}_{at}": str(setting) for at in range(len(rest))}
    return first + "".join(uses), {**(arguments or {}), **values}


def for_each_setting(statement: str) -> str:
    """DuckDB cannot run every query in this way."""
    if not isinstance(settings := _current.get(), range):
        return statement
    numbers = f"range({settings.start}, {settings.stop}) AS {SWITCH}(setting)"
    body = statement.replace(SWITCH_SQL, f"{SWITCH}.setting")
    return f"SELECT q.*, {SWITCH}.setting FROM {numbers}, LATERAL (\n{body}\n) AS q"


def by_setting(result: ResultSet, settings: range) -> list[ResultSet]:
    rows: dict[object, list[Row]] = {setting: [] for setting in settings}
    for row in result.rows:
        rows[row[-1]].append(row[:-1])
    return [ResultSet(result.columns[:-1], own) for own in rows.values()]
