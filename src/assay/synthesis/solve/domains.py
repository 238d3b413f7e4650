"""The values that a column may take."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from assay.sql.types import Kind
from assay.synthesis.solve.terms import Cell
from assay.synthesis.solve.values import MISFITS, Unknown, converted
from assay.synthesis.space.space import Space
from assay.synthesis.space.tables import Field

_PLAIN = 6  # values that are tried for a cell


def default(space: Space, cell: Cell) -> Any:
    """What a cell holds while nothing is demanded of it."""
    is_required = space.field(cell.table, cell.column).not_null
    return space.plain(cell.table, cell.column, cell.row) if is_required else None


def plain_values(space: Space, cell: Cell) -> Iterator[Any]:
    for nth in range(cell.row, cell.row + _PLAIN):
        if (value := space.plain(cell.table, cell.column, nth)) is not None:
            yield value
    field = space.field(cell.table, cell.column)
    yield from fitting(field, [*(field.accepted or ()), field.low, field.high])


def fitting(field: Field, guesses: Iterable[Any]) -> Iterator[Any]:
    """Those that the column allows, in its type. Text that the query could not cast comes last."""
    uncastable = []
    for guess in guesses:
        if guess is None or isinstance(guess, Unknown):
            continue
        try:
            value = _in_type(guess, field)
        except MISFITS:
            continue
        if not field.allows(value):
            continue
        try:
            converted(value, field.holds or Kind.OTHER)
        except MISFITS:
            uncastable.append(value)
        else:
            yield value
    yield from uncastable


def _in_type(value: Any, field: Field) -> Any:
    if field.kind is Kind.JSON or (field.holds_json and isinstance(value, dict | list)):
        return value
    value = converted(value, field.kind)
    if field.kind is Kind.DECIMAL:
        scale = min(6 if field.type.scale is None else field.type.scale, 9)
        return value if value == round(value, scale) else round(value, scale)
    return value
