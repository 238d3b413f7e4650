"""Writes typed rows as a fixture: in YAML, or in SQL for what dbt cannot read from YAML."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal

from assay.dbt.engine.statement import RowWriter
from assay.edit.yaml.text import indented, inline
from assay.engine.base import ResultSet
from assay.engine.literals import quote_text
from assay.engine.values import Value
from assay.execution.context import RunContext
from assay.execution.spell import Unspellable, yaml_cell
from assay.generate.recorded.layout import selects, yaml_rows
from assay.generate.spelling import Spelling
from assay.sql.types import Column, Kind, SqlType

_MOST_NULLS_AMONG_VALUES = 8
_OPENS_JINJA = re.compile(r"{(?=[{%#])")


def _whole_number(text: str) -> str:
    """Text, a number and a boolean can each be cast from one."""
    if not re.fullmatch(r"0|[1-9][0-9]{0,3}", text):
        raise Unspellable("The real column may not take text.")
    return text


@dataclass(frozen=True)
class FixtureWriter:
    context: RunContext
    for_dbt: bool = True

    def as_yaml(self, table: ResultSet, guessed: Collection[str] = (), blind: Collection[str] = ()) -> str:
        """The values of a `guessed` column must show its type, and those of a `blind` one suit any.

        Raises Unspellable.
        """
        spelling = self._spelling
        if self.for_dbt and table.rows:
            self.check_castable(table.columns)
        keys = [inline(spelling.fixture_key(column.name), in_flow=True) for column in table.columns]
        rows = [
            [
                _whole_number(value)
                if self.for_dbt and c.name in blind and isinstance(value, str)
                else self._cell(value, c.type, c.name in guessed)
                for value, c in zip(row, table.columns, strict=True)
            ]
            for row in table.rows
        ]
        return yaml_rows(keys, rows)

    def check_castable(self, columns: Sequence[Column]) -> None:
        """dbt finds a column by its name in lower case, and casts to the type that the catalog gives."""
        if len({column.name.lower() for column in columns}) < len(columns):
            raise Unspellable("Two columns differ only in letter case.")
        for column in columns:
            if column.type.kind in self._spelling.warehouse.kinds_unnamed_in_catalog:
                raise Unspellable(f"dbt cannot cast to the type of '{column.name}'.")

    def as_sql(self, table: ResultSet) -> str:
        names = [self._spelling.name(column.name) for column in table.columns]
        types = [column.type for column in table.columns]
        every = range(len(names))

        def cell(value: Value, at: int, *, is_first: bool = True) -> str:
            return f"{self._literal(value, types[at], is_first)} as {names[at]}"

        filled = [at for at in every if any(row[at] is not None for row in table.rows)]
        if not filled or (len(names) - len(filled)) * len(table.rows) <= _MOST_NULLS_AMONG_VALUES:
            filled = list(every)
        rows = table.rows or [(None,) * len(names)]
        sql = selects([[cell(row[at], at, is_first=not n) for at in filled] for n, row in enumerate(rows)])
        if len(filled) < len(names):  # the rows come first, apart from the columns that only have to exist
            whole = selects([[names[at] if at in filled else cell(None, at) for at in every]])
            sql = f"with given_rows as (\n{indented(sql, 2)}\n)\n{whole}\nfrom given_rows"
        sql += "\nlimit 0" * (not table.rows)
        # dbt renders this text twice, so no escape would do. Only a string can hold such a pair.
        sql = _OPENS_JINJA.sub("{' || '", sql)
        return f"format: sql\nrows: |\n{indented(sql, 2)}\n"

    @property
    def _spelling(self) -> Spelling:
        return Spelling(self.context.project.target.warehouse)

    def _cell(self, value: Value, type_: SqlType, is_guessed: bool) -> str:
        cell = yaml_cell(value, type_, self._spelling.warehouse, for_dbt=self.for_dbt)
        looks_whole = isinstance(value, (Decimal, float)) and re.fullmatch(r"-?\d+", cell)
        return f"{cell}.0" if is_guessed and looks_whole else cell

    def _literal(self, value: Value, type_: SqlType, is_first: bool) -> str:
        """The first row of a union sets the types, so the simplest values of the others need no cast."""
        dialect, warehouse = self.context.engine.dialect, self._spelling.warehouse
        if isinstance(value, bool):
            return str(value).lower()
        if value is None and not is_first:
            return "null"
        if type_.kind is Kind.TEXT and isinstance(value, str):
            if type_.name == dialect.type_of(Kind.TEXT).name or not is_first:
                return self._text(value)
        elif type_.kind is Kind.INTEGER and isinstance(value, int):
            is_plain = not is_first or type_.name == dialect.type_of(Kind.INTEGER, 32).name
            return str(value) if is_plain else f"cast({value} as {warehouse.cast_name(type_)})"
        elif type_.kind is Kind.DECIMAL and isinstance(value, Decimal) and "." in (digits := f"{value:f}"):
            value = Decimal(digits.rstrip("0").rstrip("."))
        sql = RowWriter(dialect, self._text).typed(value, type_)
        return sql.replace(" without time zone", "") if type_.kind is Kind.TIMESTAMP else sql

    def _text(self, text: str) -> str:
        warehouse = self._spelling.warehouse
        is_plain = text.replace("\n", "").isprintable() and not warehouse.escapes_with_backslash
        return quote_text(text) if is_plain else warehouse.text_literal(text)
