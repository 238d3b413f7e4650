"""One SELECT that holds a query and all its tables, in the warehouse's dialect."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from assay.dbt.engine.redirect import offset_of_line, redirect
from assay.engine import literals
from assay.engine.base import QueryTable, RowsTable, Table
from assay.engine.values import CastText, Expression, Json, Months, Value
from assay.sql.dialect import Dialect
from assay.sql.problems import Code, QueryProblem, SqlError
from assay.sql.tables import TableName
from assay.sql.types import Kind, SqlType
from assay.warehouses import warehouse_for

# dbt passes on only the text of a warehouse's error.
_ABOUT_TYPES = re.compile(r"\btypes?\b|overflow|out of range|cast|convert|operator", re.IGNORECASE)
_TYPE_NAME = re.compile(
    r"""(?!.*\b(select|from)\b)([\w\s,.:<>()\[\]]|"[^"]*"|`[^`]*`|'[^'\\]*')+""", re.I | re.S
)


@dataclass(frozen=True)
class Part:
    """A piece of the user's SQL in a statement."""

    first_line: int
    last_line: int
    table: TableName | None
    sql: str | None  # as it was written; None for rows


@dataclass(frozen=True)
class Statement:
    sql: str
    parts: Sequence[Part] = ()

    def blame(self, message: str, line: int | None) -> SqlError:
        code = Code.TYPE_MISMATCH if _ABOUT_TYPES.search(message) else Code.OTHER
        for part in self.parts:
            if line is not None and part.first_line <= line <= part.last_line:
                offset = offset_of_line(part.sql, line - part.first_line + 1) if part.sql else None
                return SqlError(message, offset, part.table, code=code)
        return SqlError(message, code=code)


def build_statement(sql: str, tables: Sequence[Table], dialect: Dialect) -> Statement:
    stand_ins = {table.name: f"assay_input_{number}" for number, table in enumerate(tables, 1)}
    query = redirect(sql, stand_ins, dialect)
    pieces: list[tuple[TableName | None, str | None, str]] = [(None, sql, query.sql)]
    reads = set(query.reads)
    for place, table in reversed(list(enumerate(tables))):
        if stand_ins[table.name] not in reads:
            continue
        try:
            if isinstance(table, QueryTable):
                own = redirect(
                    table.sql, {each.name: stand_ins[each.name] for each in tables[:place]}, dialect
                )
                reads |= own.reads
                pieces.insert(0, (table.name, table.sql, own.sql))
            else:
                pieces.insert(0, (table.name, None, RowWriter(dialect).rows(table)))
        except QueryProblem as problem:
            problem.table = table.name
            raise
    how = warehouse_for(dialect.name).cte_keyword
    text, parts = "", []
    for owner, written, body in pieces:
        if owner is not None:
            text += f"{',' if text else 'with'} {stand_ins[owner]} {how} (\n"
        else:
            text += "\nselect * from (\n" * bool(text)
        first = text.count("\n") + 1
        parts.append(Part(first, first + body.count("\n"), owner, written))
        text += body + ("\n)" if owner else "\n) as assay_query" * (len(pieces) > 1))
    return Statement(text, parts)


class RowWriter:
    def __init__(self, dialect: Dialect, text: Callable[[str], str] | None = None) -> None:
        self._dialect = dialect
        self._warehouse = warehouse_for(dialect.name)
        self._text = text or self._warehouse.text_literal
        self._name = dialect.sqlglot_name

    def rows(self, table: RowsTable) -> str:
        names = [self._dialect.quote(column.name) for column in table.columns]
        types = [column.type for column in table.columns]
        for type_ in types:
            if not _TYPE_NAME.fullmatch(type_.name) or type_.name.count("(") != type_.name.count(")"):
                raise QueryProblem(f"'{type_.name}' is not a type. Correct the column's data_type.")
        rows = [list(map(self.typed, row, types)) for row in table.rows or [(None,) * len(types)]]
        if len(rows) > 1 and self._warehouse.has_values:
            listed = "),\n  (".join(map(", ".join, rows))
            return f"select * from (values\n  ({listed})\n) as assay_rows ({', '.join(names)})"
        selects = ("select " + ", ".join(map("{} as {}".format, row, names)) for row in rows)
        return "\nunion all ".join(selects) + " from (select 1 as n) as nothing where 1 = 0" * (
            not table.rows
        )

    def typed(self, value: Value, type_: SqlType) -> str:
        if type_.kind is Kind.UNKNOWN:
            return "null"
        if type_.kind is Kind.JSON and self._warehouse.json_parser and isinstance(value, Json):
            return f"{self._warehouse.json_parser}({self._text(value.text)})"
        if type_.kind is Kind.TEXT and isinstance(value, str) and len(value) > (type_.size or len(value)):
            raise QueryProblem(f"'{value}' is too long for {type_.name}.")  # a cast would cut it short
        return f"cast({self._value(value, type_)} as {self._warehouse.cast_name(type_)})"

    def _value(self, value: Value, type_: SqlType) -> str:
        if value is None:
            return "null"
        if isinstance(value, Expression):
            redirect(f"select {value.sql}\n", {}, self._dialect)
            return f"({value.sql}\n)"
        if isinstance(value, list) and type_.element:
            items = ", ".join(self.typed(item, type_.element) for item in value)
            return self._warehouse.array_literal.format(items)
        if isinstance(value, dict):
            return self._mapping(value, type_)
        if isinstance(value, bytes):
            return self._warehouse.bytes_literal.format(value.hex())
        if isinstance(value, (timedelta, Months)):
            return self._text(literals.as_text(value) or "")
        if isinstance(value, (Json, CastText)):
            return self._text(value.text)
        return self._text(_plain(value))

    def _mapping(self, value: dict[Value, Value], type_: SqlType) -> str:
        if type_.element:
            key_type = type_.fields[0].type
            pairs = [(self.typed(k, key_type), self.typed(v, type_.element)) for k, v in value.items()]
        else:
            pairs = [(self._text(f.name), self.typed(value[f.name], f.type)) for f in type_.fields]
        return self._warehouse.mapping_literal(pairs, bool(type_.element))


def _plain(value: Value) -> str:
    if isinstance(value, Decimal):
        return format(value, "f")
    return str(value).lower() if isinstance(value, bool) else str(value)
