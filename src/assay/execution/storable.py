"""Results that a query can give, but that no table can hold."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence

from assay.core.errors import AssayError, Position
from assay.engine.base import ResultSet
from assay.engine.values import Value
from assay.project.model import Node
from assay.sql.dialect import Dialect, Syntax
from assay.sql.types import Column, Kind, Unnamed


def repeated_name(columns: Sequence[Column], key: Callable[[str], str] = str) -> str | None:
    counts = Counter(key(column.name) for column in columns)
    return next((column.name for column in columns if counts[key(column.name)] > 1), None)


def renamed_twin(sql: str, columns: Sequence[Column], dialect: Dialect) -> str | None:
    """A name that the query gives twice, if one of these is the `c_1` that DuckDB made of the second `c`."""
    stems = {found[1].lower() for each in columns if (found := re.fullmatch(r"(.+)_\d+", each.name))}
    if not stems:
        return None
    from assay.sql.query import resolve  # it imports sqlglot, which is slow

    written = Counter(each.name.lower() for each in resolve(sql, dialect).shape.columns)
    return next((stem for stem in sorted(stems) if written[stem] > 1), None)


def check_storable(model: Node, columns: Sequence[Column], syntax: Syntax) -> None:
    if name := repeated_name(columns, syntax.name_key):
        message = f"The model gives two columns named '{name}', which no table or view can have. Rename one."
        raise AssayError(message, Position(model.path))
    for number, column in enumerate(columns, 1):
        if isinstance(column.name, Unnamed):
            message = (
                f"The model's column {number} has no name, so no table or view can hold it. Give it an alias."
            )
            raise AssayError(message, Position(model.path))


def check_arrays(model: Node, result: ResultSet) -> None:
    """BigQuery will not store a NULL in an array. Pass only compared columns: others lack their inputs."""
    nested = [at for at, column in enumerate(result.columns) if column.type.kind in (Kind.ARRAY, Kind.STRUCT)]
    for at in nested if model.materialized not in ("view", "ephemeral") else ():
        if any(_has_null_element(row[at]) for row in result.rows):
            name, advice = result.columns[at].name, "Leave NULLs out, as array_agg(... ignore nulls) does."
            message = f"An array in the column '{name}' holds a NULL, which BigQuery cannot store. {advice}"
            raise AssayError(message, Position(model.path))


def _has_null_element(value: Value) -> bool:
    if isinstance(value, dict):
        return any(map(_has_null_element, value.values()))
    return isinstance(value, list | tuple) and any(item is None or _has_null_element(item) for item in value)
