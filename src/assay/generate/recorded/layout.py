"""Lays rows out as YAML or SQL, with each column under its namesake."""

from __future__ import annotations

from collections.abc import Sequence

_WIDTH = 110
Cells = Sequence[Sequence[str]]


def yaml_rows(keys: Sequence[str], rows: Cells) -> str:
    """The key `rows` with its list. Keys and cells are YAML already."""
    if not rows:
        return "rows: []\n"
    pairs = [[f"{key}: {cell}" for key, cell in zip(keys, row, strict=True)] for row in rows]
    aligned = _aligned(pairs)
    if len(rows) == 1 and len(aligned[0]) > 1:
        return "rows:\n  - " + "\n    ".join(pairs[0]) + "\n"
    return "rows:\n" + "".join("  - {" + "\n     ".join(lines) + "}\n" for lines in aligned)


def selects(rows: Cells) -> str:
    return "\nunion all\n".join("select " + "\n       ".join(lines) for lines in _aligned(rows))


def _aligned(rows: Cells) -> list[list[str]]:
    """The lines of each row. All rows break at the same columns."""
    widths = [max(map(len, column)) + len(", ") for column in zip(*rows, strict=True)]
    lines: list[list[int]] = [[]]
    for at, width in enumerate(widths):
        if lines[-1] and sum(widths[each] for each in lines[-1]) + width > _WIDTH:
            lines.append([])
        lines[-1].append(at)

    def text(row: Sequence[str], places: Sequence[int]) -> str:
        joined = "".join(f"{row[at]},".ljust(widths[at]) for at in places).rstrip()
        return joined.removesuffix(",") if places is lines[-1] else joined

    return [[text(row, places) for places in lines] for row in rows]
