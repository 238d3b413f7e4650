"""Rows as JSON's own types."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from assay.engine.base import ResultSet
from assay.engine.values import NOT_COMPUTED, Json, Value
from assay.sql.types import Column


def rows_as_data(result: ResultSet) -> list[dict[str, object]]:
    keys = keys_of(result.columns)
    return [dict(zip(keys, map(plain, row), strict=True)) for row in result.rows]


def keys_of(columns: Sequence[Column]) -> list[str]:
    """A CTE may have two columns of one name."""
    seen, keys = Counter[str](), []
    for column in columns:
        seen[column.name] += 1
        keys.append(column.name if seen[column.name] == 1 else f"{column.name} ({seen[column.name]})")
    return keys


def plain(value: Value) -> object:
    """A number that JSON would round is given as text."""
    if value is NOT_COMPUTED:
        return None
    if isinstance(value, Json):
        return value.text
    if isinstance(value, list):
        return list(map(plain, value))
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, float | Decimal):
        is_exact = math.isfinite(value) and Decimal(str(float(value))) == Decimal(str(value))
        return float(value) if is_exact else str(value)
    return value if value is None or isinstance(value, str | int) else str(value)
