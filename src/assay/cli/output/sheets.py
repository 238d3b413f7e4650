"""A table of results as text that fits the terminal, as CSV or as Markdown."""

from __future__ import annotations

import csv
import io
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from assay.cli.output.terminal import printable, style
from assay.files.spreadsheet import inert

_NUMBER = re.compile(r"[-+]?[\d,]*\.?\d+([eE][-+]?\d+)?%?")
_GAP = "  "


@dataclass(frozen=True)
class Sheet:
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]
    null: str = ""  # what stands for None, except in CSV
    cuts: bool = True  # false where no name may be shortened

    def as_text(self) -> str:
        """Columns that do not fit go below, beside the first again. Only a very long text is cut."""
        room = shutil.get_terminal_size((120, 24)).columns
        grid = [[printable(self._cell(value)) for value in row] for row in (self.headers, *self.rows)]
        most = max(room // 2 - 2, 12) if self.cuts else sys.maxsize
        first, *others = (_aligned(cells, most) for cells in zip(*grid, strict=True))
        blocks = [[first]]
        for column in others:
            used = sum(cell_len(each[0]) + len(_GAP) for each in blocks[-1])
            if used + cell_len(column[0]) > room and len(blocks[-1]) > 1:
                blocks.append([first])
            blocks[-1].append(column)
        return "\n\n".join("\n".join(_lines(block)) for block in blocks)

    def as_csv(self) -> str:
        text = io.StringIO()
        rows = ([_in_csv(value) for value in row] for row in (self.headers, *self.rows))
        csv.writer(text, lineterminator="\n").writerows(rows)
        return text.getvalue().removesuffix("\n")

    def as_markdown(self) -> str:
        head, *body = ([markdown(self._cell(value)) for value in row] for row in (self.headers, *self.rows))
        return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))

    def _cell(self, value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return self.null if value is None else f"{value:,}" if isinstance(value, int) else str(value)


Block = Sheet | str  # a text that starts with "# " is a heading


def document(blocks: Sequence[Block], output_format: str) -> str:
    def written(block: Block) -> str:
        if isinstance(block, Sheet):
            return block.as_markdown() if output_format == "markdown" else block.as_text()
        if not block.startswith("# "):
            return markdown(block) if output_format == "markdown" else printable(block)
        return (
            f"### {markdown(block[2:])}"
            if output_format == "markdown"
            else style(printable(block[2:]), bold=True)
        )

    return "\n\n".join(map(written, blocks))


def markdown(text: str) -> str:
    """An underscore inside a word is no emphasis, and is easier to read as it is."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def _in_csv(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return inert(value) if isinstance(value, str) else value


def _aligned(cells: Sequence[str], most: int) -> list[str]:
    if all(_NUMBER.fullmatch(cell) or cell in ("", "NULL") for cell in cells[1:]) and any(cells[1:]):
        width = max(map(cell_len, cells))
        return [" " * (width - cell_len(cell)) + cell for cell in cells]
    width = min(max(map(cell_len, cells)), most)
    return [
        set_cell_size(cell, width) if cell_len(cell) <= width else set_cell_size(cell, width - 1) + "…"
        for cell in cells
    ]


def _lines(columns: Sequence[Sequence[str]]) -> Iterator[str]:
    head, *body = (_GAP.join(cells).rstrip() for cells in zip(*columns, strict=True))
    yield style(head, dim=True)
    yield from body
