"""Pairs a fixture's columns with those of its table, and finds the misspelt ones."""

from __future__ import annotations

from collections.abc import Sequence

from assay.core.errors import AssayError, Position
from assay.core.names import name_key
from assay.core.suggest import did_you_mean, is_slip, nearest
from assay.engine.values import Row
from assay.execution.convert import Converter, Misfit
from assay.execution.given import Rows
from assay.project.model import Node
from assay.schema.schemas import Schemas
from assay.sql.dialect import Dialect
from assay.sql.shapes import Input, InputColumn
from assay.sql.types import Column, SqlType

_LONGEST_SHOWN = 60


class MisfitCell(AssayError):
    pass


def match_columns(fixture: Rows, table: Input, node: Node, dialect: Dialect) -> list[InputColumn]:
    """The table's column for each of the fixture's. An open table gains those that it lacks."""
    matched, pseudo = [], dialect.pseudo_columns(table.name.identifier) if table.name else {}
    for key, position in fixture.columns.items():
        name = key if table.find(key) else key.strip('"`')
        if kind := pseudo.get(name.lower()):
            table.ensure(name).type = dialect.type_of(kind)
        if table.find(name) is None and (not table.is_open or name.lower() in table.lacks):
            hint = did_you_mean(name, (column.name for column in table.columns))
            raise AssayError(f"{node.call} has no column '{name}'.{hint}", position)
        matched.append(table.find(name) or table.ensure(dialect.stored_name(name, not key.isidentifier())))
    return matched


def without_spares(given: tuple[Column, ...], table: Input) -> tuple[Column, ...]:
    """A SQL fixture may have a column that its table lacks, unless it looks like one that is left out."""
    named = {column.name.lower() for column in given}
    left_out = [column.name for column in table.columns if column.name.lower() not in named]

    def is_spare(name: str) -> bool:
        looks_alike = nearest(name, left_out, cutoff=0.7) or any(is_slip(name, other) for other in left_out)
        return not (table.is_open or table.find(name) or looks_alike or name.startswith("_"))

    return tuple(column for column in given if not is_spare(column.name)) or given


def check_spelling(fixture: Rows, table: Input, node: Node, schemas: Schemas) -> None:
    """An open table may have any column, but not one that looks like a slip for a column left NULL."""
    known = {column.name.lower() for column in schemas.of(node).columns}
    always_given = {name_key(name) for name in fixture.columns.keys() - fixture.sometimes_omitted}
    real = [column for column in table.columns if column.is_read or column.name.lower() in known]
    left_null = [column.name for column in real if column.name.lower() not in always_given]
    for name, position in fixture.columns.items():
        if table.find(name.strip('"`')) in real:
            continue
        meant = next((other for other in left_null if is_slip(name, other)), None)
        if meant is not None and name.lower() not in schemas.read_by_children(node):
            raise AssayError(
                f"No model reads a column '{name}' of {node.call}. Did you mean '{meant}'? "
                f"If the table has both, list '{name}' among its columns in YAML.",
                position,
            )
    if (
        fixture.columns
        and left_null
        and not any(table.find(name.strip('"`')) in real for name in fixture.columns)
    ):
        _refuse_unrelated(fixture, node, left_null, schemas)


def _refuse_unrelated(fixture: Rows, node: Node, read: list[str], schemas: Schemas) -> None:
    """Odd names of which nothing reads any are a title above the header, or a header split wrongly."""
    for name, position in fixture.columns.items():
        if not name.isidentifier() and name.lower() not in schemas.read_by_children(node):
            raise AssayError(
                f"No model reads a column '{name}' of {node.call}.{did_you_mean(name, read)}", position
            )


def convert_rows(fixture: Rows, types: Sequence[SqlType], converter: Converter) -> list[Row]:
    convert, rows = converter.convert, []
    for line, cells in fixture.rows:
        try:
            rows.append(tuple(map(convert, cells, types)))
        except Misfit:
            for name, cell, type_ in zip(fixture.columns, cells, types, strict=True):
                try:
                    convert(cell, type_)
                except Misfit as misfit:
                    shown = (
                        repr(cell) if len(repr(cell)) <= _LONGEST_SHOWN else repr(cell)[:_LONGEST_SHOWN] + "…"
                    )
                    position = Position(fixture.position.path, line)
                    raise MisfitCell(f"{shown} in the column '{name}' {misfit}", position) from None
    return rows
