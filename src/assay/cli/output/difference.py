"""Draws the rows of a failed test."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from functools import partial

from rich.cells import cell_len

from assay.cli.output.terminal import style
from assay.engine.values import Value, show
from assay.unit.compare import Mismatch
from assay.unit.result import Difference

MOST_ROWS = 20
_WIDEST_CELL = 44
_GAP = "  "


def draw(difference: Difference, width: int) -> list[str]:
    shown = _sorted(difference)[:MOST_ROWS]
    names = [column.name for column in difference.expected.columns]
    table: list[tuple[str, str | None, list[str], frozenset[int]]] = [("", None, names, frozenset())]
    for mismatch in shown:
        table += [
            (label, colour, cells, mismatch.differing) for label, colour, cells in _rows(difference, mismatch)
        ]
    label_width = max(len(label) for label, *_ in table)
    widths = [max(cell_len(cells[index]) for _, _, cells, _ in table) for index in range(len(names))]
    kept = columns_that_fit(
        widths, {index for each in shown for index in each.differing}, width - label_width
    )
    lines = []
    for label, colour, cells, differing in table:
        parts = [style(label.ljust(label_width), fg=colour)]
        for index in kept:
            is_marked = index in differing or (colour is not None and not differing)
            padding = " " * (widths[index] - cell_len(cells[index]))
            parts.append(style(cells[index], fg=colour if is_marked else None, bold=colour is None) + padding)
        lines.append(_GAP.join(parts).rstrip())
        if colour == "red" and differing:
            marks = (("^" if index in differing else " ") * widths[index] for index in kept)
            lines.append(style(_GAP.join([" " * label_width, *marks]).rstrip(), fg="red"))
    if hidden := [name for index, name in enumerate(names) if index not in kept]:
        lines.append(style(f"Columns not shown: {', '.join(hidden)}", dim=True))
    if more := len(difference.mismatches) - len(shown):
        lines.append(style(f"Rows not shown: {more:,}", dim=True))
    return lines


def _sorted(difference: Difference) -> list[Mismatch]:
    """By the columns that the test names, each of which may be followed by `desc`."""
    mismatches = list(difference.mismatches)
    names = [column.name.lower() for column in difference.expected.columns]
    for term in reversed((difference.comparison.sort_by or "").lower().split(",")):
        name, is_descending = (
            term.strip().removesuffix(" asc").removesuffix(" desc").strip('"` '),
            term.endswith("desc"),
        )
        if name in names:
            mismatches.sort(key=partial(_sort_key, difference, names.index(name)), reverse=is_descending)
    return mismatches


def _sort_key(difference: Difference, column: int, mismatch: Mismatch) -> tuple[bool, Value, str]:
    one, other = mismatch.expected, mismatch.actual
    value = (difference.actual[other or 0] if one is None else difference.expected.rows[one])[column]
    is_number = isinstance(value, (int, float, Decimal)) and value == value
    return (not is_number, value if is_number else 0, "\uffff" if value is None else str(value))


def _marked(value: Value, space: str) -> str:
    if isinstance(value, str) and (kept := value.rstrip(" ")) != value:
        value = kept + space * (len(value) - len(kept))
    return show(value)


def _rows(difference: Difference, mismatch: Mismatch) -> list[tuple[str, str, list[str]]]:
    one, other, space = mismatch.expected, mismatch.actual, difference.comparison.trailing_space
    wanted = [] if one is None else [_marked(value, space) for value in difference.expected.rows[one]]
    found = [] if other is None else [_marked(value, space) for value in difference.actual[other]]
    is_full = difference.is_of_full_refresh
    if one is None:
        return [("only after the runs" if is_full else "not expected", "red", [cut(cell) for cell in found])]
    line = difference.expected.lines[one]
    if other is None:
        return [
            (
                "only in a full refresh" if is_full else f"missing (line {line})",
                "green",
                [cut(cell) for cell in wanted],
            )
        ]
    for index in mismatch.differing:
        if wanted[index].isprintable() and _look_alike(wanted[index], found[index]):
            wanted[index], found[index] = ascii(wanted[index])[1:-1], ascii(found[index])[1:-1]
    # A long value is cut so that its first difference stays in view.
    starts = [
        common_length(*pair) if index in mismatch.differing else 0
        for index, pair in enumerate(zip(wanted, found, strict=True))
    ]
    return [
        ("full refresh" if is_full else f"expected (line {line})", "green", list(map(cut, wanted, starts))),
        ("after the runs" if is_full else "actual", "red", list(map(cut, found, starts))),
    ]


def common_length(one: str, other: str) -> int:
    differing = (index for index, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))


def _look_alike(one: str, other: str) -> bool:
    from unicodedata import normalize

    return one != other and normalize("NFKC", one) == normalize("NFKC", other)


def cut(text: str, first_difference: int = 0) -> str:
    if first_difference > _WIDEST_CELL - 10:
        text = "…" + text[first_difference - 15 :]
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…"


def columns_that_fit(widths: Sequence[int], differing: set[int], room: int) -> list[int]:
    """Every column that differs, then from the left, where keys usually are, as many others as fit."""
    kept = differing | {0} if widths else set()
    for index in range(len(widths)):
        if sum(widths[each] + len(_GAP) for each in kept | {index}) <= room:
            kept.add(index)
    return sorted(kept)
