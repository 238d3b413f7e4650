"""Writes values as DuckDB SQL."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from datetime import timedelta

from assay.engine.values import CastText, Expression, Json, Months, Value


def quote_text(text: str) -> str:
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def as_text(value: Value) -> str | None:
    """The text from which DuckDB's cast gives back a scalar value."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, (Json, CastText)):
        return value.text
    if isinstance(value, bytes):
        return "".join(f"\\x{byte:02X}" for byte in value)
    if isinstance(value, timedelta):
        return f"{value.days} days {value.seconds} seconds {value.microseconds} microseconds"
    if isinstance(value, Months):
        return f"{value.count} months {as_text(value.rest)}"
    return str(value)


def many_rows(rows: Iterable[Sequence[str | None]]) -> str:
    """A query with each row as a list of texts, named `cells`."""
    # A line a row: of one JSON document, DuckDB would make an object for each cell while it plans.
    lines = quote_text("\n".join(map(json.dumps, rows)))
    return (
        """select from_json(line, '["varchar"]') as cells """
        f"from (select unnest(string_split({lines}, chr(10))) as line)"
    )


def literal(value: Value) -> str:
    """SQL that gives the value once it is cast to its type. Scalars are written as text."""
    if isinstance(value, Expression):
        return f"({value.sql}\n)"
    if isinstance(value, list):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    text = as_text(value)
    return "null" if text is None else quote_text(text)
