"""Gives up work of many queries between two of them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import thread_time

_end: ContextVar[float] = ContextVar("deadline", default=math.inf)


class OutOfTime(Exception):
    """It is no `AssayError`, so that nothing takes it for a query's result."""


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Of this thread's own work."""
    token = _end.set(thread_time() + seconds)
    try:
        yield
    finally:
        _end.reset(token)


def check_deadline() -> None:
    if thread_time() > _end.get():
        raise OutOfTime
