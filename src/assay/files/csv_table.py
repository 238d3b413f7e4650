"""CSV as people and spreadsheets save it."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from assay.core.errors import AssayError, Position
from assay.files.cells import DECIMAL_COMMA, MaybeGrouped
from assay.files.text import MOST_BYTES

MOST_ROWS = 1_000_000
_DELIMITERS = ",;\t|"
_QUOTED = re.compile(r'"[^"]*"')
_POINT_AND_THREE = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_SEPARATOR_LINE = re.compile(r"sep=(.)\n")  # how Excel is told the delimiter

csv.field_size_limit(MOST_BYTES)


@dataclass(frozen=True)
class CsvTable:
    header: tuple[str, ...]
    header_line: int
    rows: list[tuple[int, list[str]]]  # each with its line, and as wide as the header
    delimiter: str = ","


def parse_csv(text: str, start: Position, *, delimiter: str | None = None, saved: bool = True) -> CsvTable:
    """`saved` is false for text typed inside another file, which no spreadsheet can have written."""
    if told := _SEPARATOR_LINE.match(text):
        delimiter, text = told[1], text[told.end() - 1 :]
    first = next((line for line in io.StringIO(text) if line.strip()), "").rstrip("\n")
    unquoted = _QUOTED.sub("x", first)
    delimiter = delimiter or next((mark for mark in _DELIMITERS if mark in unquoted), ",")
    if any(name != name.strip() for name in unquoted.split(delimiter)):
        text = _without_padding(text, delimiter)
    table = parse_exact_csv(text, start, delimiter, strips_names=True)
    if _POINT_AND_THREE.search(text):
        _mark_maybe_grouped(table, is_european=delimiter == ";")
    # The columns come first, so that a title above the header is reported, and not the gap below it.
    return replace(table, rows=_without_empty_rows(table.rows, text.split("\n"), start)) if saved else table


def parse_exact_csv(text: str, start: Position, delimiter: str, *, strips_names: bool) -> CsvTable:
    """With no allowance for how it was saved: padding is data, and a row of separators is a row."""
    records = list(islice(_records(text, delimiter, start), MOST_ROWS + 2))
    if len(records) > MOST_ROWS + 1:
        raise AssayError(f"The CSV is over the limit of {MOST_ROWS:,} rows. Make it smaller.", start)
    while records and not any(records[0][1]):
        del records[0]
    if not records:
        return CsvTable((), start.line or 1, [])
    (header_line, names), *rows = records
    names = [name.strip() if strips_names else name for name in names]
    return replace(_named_columns(names, header_line, rows, start.path), delimiter=delimiter)


def _mark_maybe_grouped(table: CsvTable, *, is_european: bool) -> None:
    """Where the decimal mark is a comma, spreadsheets separate with ; and group thousands with a point."""
    rows = [cells for _, cells in table.rows]
    for index in range(len(table.header)):
        with_comma = (cells[index].strip() for cells in rows if "," in cells[index])
        if is_european or any(map(DECIMAL_COMMA.fullmatch, with_comma)):
            for cells in rows:
                if _POINT_AND_THREE.fullmatch(cells[index].strip()):
                    cells[index] = MaybeGrouped(cells[index])


def _without_padding(text: str, delimiter: str) -> str:
    """A padded header shows that the columns were lined up, so that padding outside quotes is not data."""
    pad, mark = rf"[^\S\n{re.escape(delimiter)}]*", re.escape(delimiter)
    cell = rf'{pad}(?:("[^"]*(?:""[^"]*)*"){pad}|([^{mark}\n]*))({mark}|\n|\Z)'
    return re.sub(cell, lambda match: (match[1] or match[2].rstrip()) + match[3], text)


def _records(text: str, delimiter: str, start: Position) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    first_line = line = start.line or 1
    try:
        for cells in reader:
            if len(cells) > 1 or (cells and not cells[0].isspace()):
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        remedy = 'Close each quoted cell, and write a quote inside one as "".'
        raise AssayError(f"This is not valid CSV: {error}. {remedy}", Position(start.path, line)) from None


def _without_empty_rows(
    rows: list[tuple[int, list[str]]], lines: list[str], start: Position
) -> list[tuple[int, list[str]]]:
    def is_empty(line: int, cells: list[str]) -> bool:
        return not any(cells) and '"' not in lines[line - (start.line or 1)]

    while rows and is_empty(*rows[-1]):
        rows.pop()
    for line, cells in rows:
        if is_empty(line, cells):
            raise AssayError(
                'This row holds only separators. Delete it or, for a row of NULLs, write "" in one cell.',
                Position(start.path, line),
            )
    return rows


def _named_columns(names: list[str], line: int, rows: list[tuple[int, list[str]]], path: str) -> CsvTable:
    named = [index for index, name in enumerate(names) if name]
    lowered = [names[index].lower() for index in named]
    if twice := next((name for name in lowered if lowered.count(name) > 1), None):
        raise AssayError(f"The header has '{twice}' twice. Keep one.", Position(path, line))
    table = CsvTable(tuple(names[index] for index in named), line, [])
    for row_line, cells in rows:
        if len(cells) != len(names) or len(named) != len(names):
            for index, cell in enumerate(cells):
                if cell.strip() and index not in named:
                    raise AssayError(
                        f"'{cell}' is in column {index + 1}, which the header on line {line} does not name. "
                        "Put the header first, with no title above, and quote a value that has a separator.",
                        Position(path, row_line),
                    )
            cells = [cells[index] if index < len(cells) else "" for index in named]
        table.rows.append((row_line, cells))
    return table
