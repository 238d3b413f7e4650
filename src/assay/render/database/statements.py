"""Holds the results of `statement` blocks until load_result() takes them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from assay.core.errors import AssayError
from assay.engine.base import ResultSet
from assay.warehouses import warehouse_for


@dataclass(frozen=True)
class Response:
    _message: Any = "OK"
    code: Any = None
    rows_affected: Any = None

    def __str__(self) -> str:
        return str(self._message)


class Statements:
    def __init__(self) -> None:
        self._results: dict[str, dict[str, Any] | None] = {}

    def store(self, name: str, response: Any, agate_table: Any = None) -> str:
        from assay.render.database import results  # agate is slow to import

        table = (
            results.agate_table(ResultSet((), ()), warehouse_for(None))
            if agate_table is None
            else agate_table
        )
        self._results[name] = {
            "response": response,
            "data": [row.values() for row in table.rows],
            "table": table,
        }
        return ""

    def store_raw(
        self,
        name: str,
        message: Any = None,
        code: Any = None,
        rows_affected: Any = None,
        agate_table: Any = None,
    ) -> str:
        return self.store(name, Response(message, code, rows_affected), agate_table)

    def load(self, name: str) -> dict[str, Any] | None:
        if name not in self._results:
            return None
        result = self._results[name]
        if result is None:
            raise AssayError(
                f"The result of the statement '{name}' was already loaded. Keep it in a variable."
            )
        if name != "main":
            self._results[name] = None
        return result
