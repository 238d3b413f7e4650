"""Compares rows as typed multisets, and pairs each wrong row with the one that it is nearest to."""

from __future__ import annotations

import math
import struct
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import takewhile
from typing import Any, TypeAlias

from assay.engine.values import Json, Row, Value
from assay.sql.types import Kind, SqlType

# A few thousand units in the last place of a double, and a few of a single.
_ALLOWANCE = {64: 1e-12, 32: 2.5e-7}
_LARGEST_ALLOWANCE = 0.25  # so that it never hides a difference between whole numbers
_LARGEST_INTEGER = 2.0**64  # a float beyond it is no id or count, and its last two bits may differ
_MOST_COMPARISONS = 250_000  # in one search for the best pairs

Tolerances: TypeAlias = Mapping[int, Decimal]
_NONE: Tolerances = {}
_Loose: TypeAlias = tuple[Any, float, Fraction | None]  # a number, its allowance and its tolerance


@dataclass(frozen=True)
class Mismatch:
    """The indexes of an expected row and of the actual row nearest to it. Either may be absent."""

    expected: int | None
    actual: int | None
    differing: frozenset[int] = frozenset()  # columns


@dataclass(frozen=True, slots=True)
class _Split:
    """A value or a row as the part that must be equal, and the numbers that need only be close."""

    exact: Hashable
    floats: tuple[_Loose, ...]

    def is_close_to(self, other: _Split) -> bool:
        return self.exact == other.exact and all(map(_is_close, self.floats, other.floats))


def _is_close(one: _Loose, other: _Loose) -> bool:
    (value, allowance, tolerance), (theirs, _, _) = one, other
    size = max(abs(value), abs(theirs))
    if allowance and size > _LARGEST_INTEGER:
        slack = 4 * math.ulp(size) if allowance == _ALLOWANCE[64] else allowance * size
    else:
        slack = min(allowance * size, _LARGEST_ALLOWANCE)
    return bool(abs(value - theirs) - (tolerance or 0) <= slack)


def _as_printed(single: float) -> float:
    """A warehouse prints the single 123456792 as 1.2345679e8, and a test may expect either."""
    if 2**21 < abs(single) < _LARGEST_INTEGER and _to_single(single) == single:
        shortened = (float(f"{single:.{digits}g}") for digits in range(1, 10))
        return next(each for each in shortened if _to_single(each) == single)
    return single


def _to_single(number: float) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0])


def compare(
    expected: Sequence[Row], actual: Sequence[Row], types: Sequence[SqlType], tolerances: Tolerances = _NONE
) -> list[Mismatch]:
    """Nothing if the rows are the same. `tolerances` are by column."""
    columns = _Columns(types, tolerances)
    groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    splits = [[columns.split(row) for row in rows] for rows in (expected, actual)]
    for side in (0, 1):
        for index, split in enumerate(splits[side]):
            groups[split.exact][side].append(index)
    missing: list[int] = []
    extra: list[int] = []
    for wanted, found in groups.values():
        pairs = _match(wanted, found, *splits)
        missing += set(wanted).difference(pairs.values())
        extra += set(found).difference(pairs)
    return _pair_nearest(sorted(missing), sorted(extra), expected, actual, columns)


def compare_in_order(
    expected: Sequence[Row], actual: Sequence[Row], types: Sequence[SqlType], tolerances: Tolerances = _NONE
) -> list[Mismatch]:
    """Wrong rows are reported first, since one missing row puts all that follow out of place."""
    if wrong := compare(expected, actual, types, tolerances):
        return wrong
    columns = _Columns(types, tolerances)
    pairs = enumerate(zip(map(columns.cells, expected), map(columns.cells, actual), strict=True))
    return [Mismatch(index, index, differing) for index, pair in pairs if (differing := _differing(*pair))]


class _Columns:
    def __init__(self, types: Sequence[SqlType], tolerances: Tolerances) -> None:
        self.each = [(type_, tolerances.get(index)) for index, type_ in enumerate(types)]

    def split(self, row: Row) -> _Split:
        floats: list[_Loose] = []
        exact = [
            _exact(value, type_, floats, within)
            for value, (type_, within) in zip(row, self.each, strict=True)
        ]
        return _Split(tuple(exact), tuple(floats))

    def cells(self, row: Row) -> list[_Split]:
        splits = []
        for value, (type_, within) in zip(row, self.each, strict=True):
            floats: list[_Loose] = []
            splits.append(_Split(_exact(value, type_, floats, within), tuple(floats)))
        return splits


def _differing(one: Sequence[_Split], other: Sequence[_Split]) -> frozenset[int]:
    return frozenset(index for index, cell in enumerate(one) if not cell.is_close_to(other[index]))


def _exact(value: Value, type_: SqlType, floats: list[_Loose], tolerance: Decimal | None = None) -> Hashable:
    if value is None or (tolerance is None and isinstance(value, (str, int))):
        return value
    if isinstance(value, (float, Decimal)) and not Decimal(value).is_finite():
        return (Kind.FLOAT, str(float(value)))
    if isinstance(value, float) and type_.size == 32 and tolerance is None:
        value = _as_printed(value)
    if isinstance(value, float) or tolerance is not None:
        allowance = _ALLOWANCE[32 if type_.size == 32 else 64] if isinstance(value, float) else 0
        floats.append(
            (value, allowance, None)
            if tolerance is None
            else (Fraction(value), allowance, Fraction(tolerance))
        )
        return Kind.FLOAT
    if isinstance(value, Json):
        return _json_key(value.parsed())
    if isinstance(value, list):
        return tuple(_exact(item, type_.element or type_, floats) for item in value)
    if isinstance(value, dict) and type_.element:
        return tuple((key, _exact(value[key], type_.element, floats)) for key in sorted(value))
    if isinstance(value, dict):
        return tuple(_exact(value[field.name], field.type, floats) for field in type_.fields)
    key: Hashable = value
    return key


def _json_key(document: Any) -> Hashable:
    if isinstance(document, dict):
        return frozenset((key, _json_key(item)) for key, item in document.items())
    if isinstance(document, list):
        return ("array", *map(_json_key, document))
    return ("boolean" if isinstance(document, bool) else "scalar", document)  # Python has True == 1


def _match(
    wanted: list[int], found: list[int], expected: list[_Split], actual: list[_Split]
) -> dict[int, int]:
    """As many pairs of close rows as there can be, as actual index -> expected index."""
    if not wanted or not found or not expected[wanted[0]].floats:
        return dict(zip(found, wanted, strict=False))
    if len(wanted) == len(found) == 1:
        return {found[0]: wanted[0]} if expected[wanted[0]].is_close_to(actual[found[0]]) else {}
    pairs = _match_in_order(wanted, found, expected, actual)
    paired = set(pairs.values())
    left_over = [one for one in wanted if one not in paired]
    # With many rows, stop once the verdict is certain: only the report could be a little shorter.
    is_large = max(len(left_over), len(found)) * len(found) > _MOST_COMPARISONS
    if is_large and (len(wanted) != len(found) or len(expected[wanted[0]].floats) == 1):
        return pairs
    found = sorted(found, key=lambda index: actual[index].floats[0][0])
    for one in left_over:
        if not _make_room(one, pairs, found, expected, actual) and is_large:
            break
    return pairs


def _match_in_order(
    wanted: list[int], found: list[int], expected: list[_Split], actual: list[_Split]
) -> dict[int, int]:
    """Pairs nearly all rows, and with one number a row, all that can be."""
    theirs = sorted((_rank(actual[other]), other) for other in found)
    pairs: dict[int, int] = {}
    at = 0
    for rank, one in sorted((_rank(expected[one]), one) for one in wanted):
        while at < len(theirs):
            their_rank, other = theirs[at]
            if expected[one].is_close_to(actual[other]):
                pairs[other], at = one, at + 1
                break
            if their_rank > rank:
                break
            at += 1
    return pairs


def _rank(row: _Split) -> list[Any]:
    """Rounded first, so that a difference in one number's last digits does not misorder the next."""
    numbers = [number for number, _, _ in row.floats]
    return [*(float(f"{each:.5g}") if isinstance(each, float) else each for each in numbers), *numbers]


def _make_room(
    start: int, pairs: dict[int, int], found: list[int], expected: list[_Split], actual: list[_Split]
) -> bool:
    """Pairs one more expected row, by moving others along a chain of close rows to one that is free."""
    waiting: list[tuple[int, int | None]] = [(start, None)]  # an expected row, and its actual row so far
    claims: dict[int, tuple[int, int | None]] = {}
    searched: set[tuple[_Loose, ...]] = set()
    for one, held in waiting:
        if (row := expected[one]).floats in searched:
            continue
        searched.add(row.floats)
        for other in _nearby(row.floats[0], found, actual):
            if other in claims or not row.is_close_to(actual[other]):
                continue
            claims[other] = (one, held)
            if other not in pairs:
                freed: int | None = other
                while freed is not None:
                    pairs[freed], freed = claims[freed]
                return True
            waiting.append((pairs[other], other))
    return False


def _nearby(number: _Loose, found: list[int], actual: list[_Split]) -> Iterator[int]:
    """The rows whose first number is close to this one. `found` is sorted by it."""
    middle = bisect_left(found, number[0], key=lambda index: actual[index].floats[0][0])
    for places in (range(middle, len(found)), range(middle - 1, -1, -1)):
        others = (found[place] for place in places)
        yield from takewhile(lambda other: _is_close(number, actual[other].floats[0]), others)


def _pair_nearest(
    missing: list[int], extra: list[int], expected: Sequence[Row], actual: Sequence[Row], columns: _Columns
) -> list[Mismatch]:
    width = len(columns.each)
    searched = missing[: max(_MOST_COMPARISONS // max(len(extra) * width, 1), 1)]
    actual_cells = {other: columns.cells(actual[other]) for other in (extra if missing else ())}
    candidates = []
    for one in searched:
        own = columns.cells(expected[one])
        for other, theirs in actual_cells.items():
            differing = _differing(own, theirs)
            # Rows with nothing in common are not a pair, unless there is no other to choose.
            if len(differing) < width or width == 1 or len(missing) == len(extra) == 1:
                candidates.append((len(differing), 0 in differing, one, other, differing))
    pairs: dict[int, Mismatch] = {}
    taken: set[int] = set()
    for *_, one, other, differing in sorted(candidates, key=lambda candidate: candidate[:4]):
        if one not in pairs and other not in taken:
            pairs[one] = Mismatch(one, other, differing)
            taken.add(other)
    lone = [Mismatch(None, other) for other in extra if other not in taken]
    return [pairs.get(one) or Mismatch(one, None) for one in missing] + lone
