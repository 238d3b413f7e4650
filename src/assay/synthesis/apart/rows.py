"""Pairs the rows of two results, and says which cells differ."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import Decimal

from assay.engine.base import ResultSet
from assay.engine.values import Value
from assay.synthesis.apart.findings import RowPair
from assay.synthesis.results import comparable, names_of

_ROUNDING = 2e-7  # what a float of four bytes may lose
_NEAR_ZERO = 1e-9
_MOST_PAIRINGS = 40_000


def in_order(result: ResultSet, names: Sequence[str]) -> ResultSet:
    own = names_of(result)
    places = [own.index(name) for name in names]
    rows = [tuple(row[place] for place in places) for row in result.rows]
    return ResultSet(tuple(result.columns[place] for place in places), rows)


def paired(before: ResultSet, after: ResultSet) -> tuple[RowPair, ...] | None:
    """Of results with the same columns, the most alike first. None if there are too many rows to show."""
    if len(before.rows) * len(after.rows) > _MOST_PAIRINGS:
        return None
    names, options = names_of(after), []
    olds, news = ([[(comparable(v), v) for v in row] for row in each.rows] for each in (before, after))
    for one, old in enumerate(olds):
        for other, new in enumerate(news):
            cells = zip(names, old, new, strict=True)
            differing = tuple(name for name, a, b in cells if a[0] != b[0] and not _is_close(a[1], b[1]))
            if len(differing) < len(names) or len(olds) == len(news):
                options.append(
                    (len(differing), names[0] in differing if names else False, one, other, differing)
                )
    pairs: dict[int, RowPair] = {}
    taken: set[int] = set()
    for *_, one, other, differing in sorted(options):
        if one not in pairs and other not in taken:
            pairs[one] = RowPair(one, other, differing)
            taken.add(other)
    added = (RowPair(None, other) for other in range(len(news)) if other not in taken)
    return (*(pairs.get(one) or RowPair(one, None) for one in range(len(olds))), *added)


def _is_close(one: Value, other: Value) -> bool:
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_alike, one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_is_alike(one[key], other[key]) for key in one)
    return (
        all(isinstance(each, int | float | Decimal) for each in (one, other))
        and any(isinstance(each, float) for each in (one, other))
        and math.isclose(one, other, rel_tol=_ROUNDING, abs_tol=_NEAR_ZERO)
    )


def _is_alike(one: Value, other: Value) -> bool:
    return comparable(one) == comparable(other) or _is_close(one, other)
