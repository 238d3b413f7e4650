"""Changes cells and rows of CSV where they stand, in a file of its own or inside YAML."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from assay.edit.changes import Replace
from assay.execution.given import Rows
from assay.files.cells import DECIMAL_COMMA
from assay.sql.types import NUMBERS
from assay.update.row_changes import Cells, RowChanges, Spell


class CsvRows:
    def __init__(self, text: str, fixture: Rows, delimiter: str, spell: Spell, indent: int = 0) -> None:
        self._text, self._path, self._spell = text, fixture.position.path, spell
        self._delimiter, self._indent = delimiter, " " * indent
        self._field = re.compile(rf' *"[^"]*(?:""[^"]*)*" *|[^{re.escape(delimiter)}\n]*')
        starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        lines = [fixture.position.line or 1, *(line for line, _ in fixture.rows)]
        self._header, *self._rows = (self._fields(starts[line - 1] + indent) for line in lines)
        self._places = {_unquoted(each[0]): at for at, each in enumerate(self._header)}
        self._is_padded = any(each[0] != each[0].strip() for each in self._header)

    def edits(self, changes: RowChanges) -> Iterator[Replace]:
        for index, cells in changes.changed.items():
            old = self._rows[index]
            yield Replace(self._path, old[0].start(), old[-1].end(), self._record(cells, old, is_new=False))
        for index in sorted(changes.removed):  # each goes with the line break above it
            old = self._rows[index]
            yield Replace(self._path, old[0].start() - len(self._indent) - 1, old[-1].end(), "")
        for index, rows in changes.added.items():
            above = [self._header, *self._rows][index]
            lines = (f"\n{self._indent}{self._record(cells, above, is_new=True)}" for cells in rows)
            yield Replace(self._path, above[-1].end(), above[-1].end(), "".join(lines))

    def _fields(self, start: int) -> list[re.Match[str]]:
        fields: list[re.Match[str]] = []
        while (not fields or self._text[start - 1 : start] == self._delimiter) and (
            field := self._field.match(self._text, start)
        ):
            fields.append(field)
            start = field.end() + 1
        return fields

    def _record(self, cells: Cells, like: Sequence[re.Match[str]], *, is_new: bool) -> str:
        old = [each[0] for each in like] + [""] * (len(self._header) - len(like))
        fields = [self._padded("", each) for each in old] if is_new else list(old)
        for name, (value, type_) in cells.items():
            text, at = self._spell(value, type_), self._places[name]
            has_comma = DECIMAL_COMMA.fullmatch(_unquoted(old[at]))
            if type_.kind in NUMBERS and (has_comma or self._delimiter == ";"):
                text += "0" * bool(re.search(r"\.\d{3}$", text))  # or the mark may seem to group thousands
                text = text.replace(".", ",") if has_comma else text
            needs_quotes = text != text.strip() or any(mark in text for mark in (self._delimiter, '"', "\n"))
            if needs_quotes or (text and old[at].lstrip().startswith('"')):
                text = '"' + text.replace('"', '""').replace("\n", f"\n{self._indent}") + '"'
            fields[at] = self._padded(text, old[at])
        if not "".join(fields).strip():  # a row of bare separators is no row
            fields[0] = '""'
        record = self._delimiter.join(fields)
        return record.rstrip(" ") if self._is_padded else record

    def _padded(self, text: str, old: str) -> str:
        if not self._is_padded:
            return text
        lead = len(old) - len(old.lstrip(" ")) if old.strip() else min(len(old), 1)
        return (" " * lead + text).ljust(len(old) if old.endswith(" ") else 0)


def _unquoted(field: str) -> str:
    field = field.strip()
    return field[1:-1].replace('""', '"').strip() if field.startswith('"') else field
