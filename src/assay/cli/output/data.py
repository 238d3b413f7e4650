"""Rows as JSON's own types."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from assay.engine.base import ResultSet
from assay.engine.values import NOT_COMPUTED, for_json
from assay.sql.types import Column


def rows_as_data(result: ResultSet) -> list[dict[str, object]]:
    keys = keys_of(result.columns)
    return [
        {
            key: None if value is NOT_COMPUTED else for_json(value)
            for key, value in zip(keys, row, strict=True)
        }
        for row in result.rows
    ]


def keys_of(columns: Sequence[Column]) -> list[str]:
    """A CTE may have two columns of one name."""
    seen, keys = Counter[str](), []
    for column in columns:
        seen[column.name] += 1
        keys.append(column.name if seen[column.name] == 1 else f"{column.name} ({seen[column.name]})")
    return keys
