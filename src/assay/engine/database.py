"""An in-memory DuckDB that reaches no file or network, and stops a query that costs too much."""

from __future__ import annotations

import re
import threading
import time
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import duckdb

from assay.core.errors import AssayError
from assay.engine.base import Limits
from assay.engine.hard_limits import OutOfTime, alarm, memory_cap
from assay.engine.literals import quote_text
from assay.engine.plans import Plans
from assay.engine.row_order import PLACE, place
from assay.engine.values import Row
from assay.sql.problems import LimitExceeded

_POLL_SECONDS = 0.1
_NO_MEMORY = re.compile(r"MemoryError|OutOfMemory|bad_alloc|[Ff]ailed to allocate|Could not allocate")


class Database:
    def __init__(self, limits: Limits, settings: Mapping[str, object] | None = None) -> None:
        self.limits = limits
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "memory_limit": f"{limits.memory_mb}MiB",
                "python_enable_replacements": False,
                "temp_directory": "",
                "threads": 1,  # fixtures are small, and one thread keeps their order
            }
        )
        for name, value in {"TimeZone": "UTC", "Calendar": "gregorian", **(settings or {})}.items():
            try:
                self.connection.execute(f"set {name} = {quote_text(str(value))}")
            except duckdb.Error as error:
                raise AssayError(f"DuckDB refuses the profile's setting {name}: {error}") from None
        self.connection.execute(
            "set enable_progress_bar = false; set errors_as_json = true;"
            "set enable_external_access = false; set lock_configuration = true"
        )
        self.plans = Plans(self.connection)
        self._deadline: float | None = None
        self._can_place_rows = False
        threading.Thread(target=_interrupt_late_queries, args=(weakref.ref(self),), daemon=True).start()

    def prepare_for(self, *queries: str) -> None:
        """Registering a function imports numpy, which is slow."""
        if not self._can_place_rows and any(PLACE in sql for sql in queries):
            register: Any = self.connection.create_function
            register(PLACE, place, ["INTEGER", "UBIGINT", "VARCHAR[]"], "INTEGER", null_handling="special")
            self._can_place_rows = True

    @contextmanager
    def limited(self) -> Iterator[None]:
        """Holds all that runs in the block to one allowance of time and memory."""
        self._deadline = deadline = time.monotonic() + self.limits.seconds
        try:
            with memory_cap(self.limits.memory_mb), alarm(self.limits.seconds):
                self.plans.hold_to(self.limits.memory_mb / 16)
                yield
        except Exception as error:
            if (
                type(error) is RuntimeError
                and str(error) == "Query interrupted"
                and time.monotonic() < deadline
            ):
                raise KeyboardInterrupt from None  # DuckDB reports Ctrl-C as an error of its own
            # Either cause can arrive wrapped in another error, by DuckDB or by our own callers.
            if time.monotonic() > deadline or isinstance(error, OutOfTime):
                raise LimitExceeded(
                    f"The query was stopped after {self.limits.seconds:g} seconds. Look for a recursion or a "
                    "join that never ends, or raise limits.seconds in assay.yml."
                ) from None
            if _NO_MEMORY.search(repr(error)):
                raise LimitExceeded(
                    f"The query was stopped at {self.limits.memory_mb} MB of memory. Look for a recursion or "
                    "a join that multiplies rows, or raise limits.memory_mb in assay.yml."
                ) from None
            raise
        finally:
            self._deadline = None

    def fetch(self) -> list[Row]:
        """The rows of the statement just executed."""
        rows = self.connection.fetchmany(self.limits.rows + 1)
        if len(rows) > self.limits.rows:
            raise LimitExceeded(
                f"The query was stopped at {self.limits.rows:,} rows. Look for a recursion or a join that "
                "multiplies rows, or raise limits.rows in assay.yml."
            )
        return rows

    def interrupt_if_late(self) -> None:
        deadline = self._deadline
        if deadline is not None and time.monotonic() > deadline:
            self.connection.interrupt()


def _interrupt_late_queries(reference: weakref.ref[Database]) -> None:
    # One polling thread costs less than a timer for each query, and ends with its database.
    while (database := reference()) is not None:
        database.interrupt_if_late()
        del database
        time.sleep(_POLL_SECONDS)
