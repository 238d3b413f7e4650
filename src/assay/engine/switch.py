"""A number that SQL can read as a column, and that may change between runs of one kept plan."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

SWITCH = "assay_switch"
SWITCH_SQL = f"CAST(CAST(${SWITCH} AS VARCHAR) AS INTEGER)"  # in DuckDB's SQL

_current: ContextVar[int | None] = ContextVar("switch", default=None)


@contextmanager
def switched_to(number: int) -> Iterator[None]:
    token = _current.set(number)
    try:
        yield
    finally:
        _current.reset(token)


def is_switched() -> bool:
    return _current.get() is not None


def with_switch(statement: str, arguments: Mapping[str, str] | None) -> tuple[str, Mapping[str, str] | None]:
    """Each use gets a parameter of its own, or else DuckDB would plan every run anew."""
    if not is_switched():
        return statement, arguments
    first, *rest = statement.split(SWITCH_SQL)
    uses = (SWITCH_SQL.replace(SWITCH, f"{SWITCH}_{at}") + text for at, text in enumerate(rest))
    values = {f"{SWITCH}_{at}": str(_current.get()) for at in range(len(rest))}
    return first + "".join(uses), {**(arguments or {}), **values}
