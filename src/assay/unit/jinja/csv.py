"""The table form of a `dbt_unit_testing` fixture, in which each cell is a SQL expression."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from assay.core.errors import AssayError
from assay.render.interface import Rendered, Span
from assay.warehouses import warehouse_for

_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_HIDDEN = "\0"


@dataclass(frozen=True)
class Separators:
    column: str = ","
    line: str = "\n"
    type: str = "::"


@dataclass(frozen=True)
class _Piece:
    start: int
    text: str
    mask: str  # the text, with all that is inside quotes or brackets hidden

    def split(self, separator: str, most: int = -1) -> Iterator[_Piece]:
        start = 0
        for part in self.mask.split(separator, most):
            trimmed = part.strip()
            first = start + len(part) - len(part.lstrip())
            yield _Piece(self.start + first, self.text[first : first + len(trimmed)], trimmed)
            start += len(part) + len(separator)


def csv_as_sql(table: Rendered, separators: Separators, adapter: str) -> Rendered:
    lines = [line for line in _masked(table, separators, adapter).split(separators.line) if line.text]
    if not lines:
        raise AssayError("This table is empty. Its first line must name the columns.", table.position(0))
    header, *rows = lines
    columns = [
        [part.text for part in cell.split(separators.type, 1)] for cell in header.split(separators.column)
    ]
    if not all(map(all, columns)):
        raise AssayError("A column in this header lacks its name or its type.", table.position(header.start))
    sql, spans = "", []
    for row in rows or [header]:
        cells = [cell.text for cell in row.split(separators.column)] if rows else [""] * len(columns)
        position = table.position(row.start)
        if len(cells) != len(columns):
            counts = f"The header has {len(columns)} columns, but this row has {len(cells)}."
            raise AssayError(f"{counts} Text needs single quotes.", position)
        spans.append(Span(len(sql), position.line or 1, None))
        sql += f"{'union all ' if sql else ''}select {', '.join(map(_selected, cells, columns))}\n"
    if not rows:
        sql += "from (select 1 as one) as t where 1 = 0\n"
    return replace(table, sql=sql, spans=tuple(spans))


def _selected(cell: str, column: list[str]) -> str:
    name, *typed = column
    value = cell or "null"
    return f"cast({value} as {typed[0]}) as {name}" if typed else f"{value} as {name}"


@cache
def _tokens(adapter: str) -> re.Pattern[str]:
    escaped = [rf"{mark}(?:[^{mark}\\]|\\.)*{mark}" for mark in "'\""]
    plain = ["'[^']*'", '"[^"]*"']
    quoted = escaped if warehouse_for(adapter).escapes_with_backslash else [rf"\be{escaped[0]}", *plain]
    return re.compile(
        rf"(?P<quoted>{'|'.join(quoted)}|`[^`]*`|\$\$.*?\$\$)|(?P<comment>--[^\n]*|/\*.*?\*/)"
        r"""|(?P<open>[(\[{]|\b(?:struct|array|map)<)|(?P<close>[)\]}>])|(?P<unclosed>['"`])""",
        re.DOTALL | re.IGNORECASE,
    )


def _masked(table: Rendered, separators: Separators, adapter: str) -> _Piece:
    text, mask = list(table.sql), list(table.sql)
    opened: list[tuple[int, str]] = []
    at = 0
    while token := _tokens(adapter).search(table.sql, at):
        start, at = token.span()
        used = (each for each in (separators.column, separators.line) if table.sql.startswith(each, start))
        if not opened and (separator := next(used, None)):
            at = start + len(separator)
        elif token.lastgroup == "comment":
            text[start:at] = mask[start:at] = " " * (at - start)
        elif token.lastgroup == "quoted":
            mask[start:at] = _HIDDEN * (at - start)
        elif token.lastgroup == "open":
            opened.append((start, _CLOSERS[token[0][-1]]))
        elif token.lastgroup == "unclosed":
            raise AssayError(f"A {token[0]} in this table is never closed.", table.position(start))
        elif opened and opened[-1][1] == token[0]:
            start = opened.pop()[0]
            mask[start:at] = _HIDDEN * (at - start)
    if opened:
        raise AssayError(f"A bracket on this line lacks its '{opened[0][1]}'.", table.position(opened[0][0]))
    return _Piece(0, "".join(text), "".join(mask))
