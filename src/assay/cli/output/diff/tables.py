"""The rows of an example, as lines of aligned text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from assay.cli.output.diff.words import lead
from assay.cli.output.difference import columns_that_fit, common_length, cut
from assay.cli.output.terminal import printable, style
from assay.diff.result import Example, ModelDiff
from assay.engine.base import ResultSet
from assay.engine.values import Row, show

_MOST_ROWS, _MOST_ALIKE = 12, 3
_GAP = "  "
_COLOURS = {"before": "red", "only before": "red", "after": "green", "only after": "green"}


class _Line(NamedTuple):
    label: str
    cells: Sequence[str]
    differing: frozenset[int] = frozenset()


def rows_of(diff: ModelDiff, width: int) -> Iterator[str]:
    """Its example, and the rows that break its data tests. Each part ends with an empty line."""
    if not (example := diff.example):
        return
    yield f"{lead(example)}:"
    yield from _given(example.given, width)
    yield from _results(example, width)
    yield ""
    for breach in diff.breaches:
        is_same = breach.given == example.given
        yield printable(
            f"It can now break its data test {breach.test}, as on {'those' if is_same else 'these'} rows:"
        )
        yield from [""] if is_same else _given(breach.given, width)
        yield from _table(breach.after, [_Line("after", _cells(row)) for row in breach.after.rows], width)
        yield ""


def _given(given: Mapping[str, ResultSet], width: int) -> Iterator[str]:
    yield ""
    for name, table in given.items():
        if table.rows:
            yield _GAP + style(printable(name), fg="cyan")
            if table.columns:
                yield from _table(table, [_Line("", _cells(row)) for row in table.rows], width, is_input=True)
            else:
                yield f"{_GAP * 2}{len(table.rows):,} with any values"
            yield ""


def _results(example: Example, width: int) -> Iterator[str]:
    before, after = example.before, example.after
    if isinstance(before, str) or isinstance(after, str):
        for name, side in (("before", before), ("after", after)):
            if isinstance(side, str) or not side.rows:
                said = f"fails: {side}" if isinstance(side, str) else "no rows"
                yield f"{_GAP}{style(name.ljust(6), fg=_COLOURS[name])}{_GAP}{printable(said)}"
            else:
                yield from _table(side, [_Line(name.ljust(6), _cells(row)) for row in side.rows], width)
        return
    names, lines = [column.name.lower() for column in after.columns], []
    for pair in sorted(example.rows, key=lambda each: each.is_same):
        old = None if pair.before is None else _cells(before.rows[pair.before])
        new = None if pair.after is None else _cells(after.rows[pair.after])
        if old is None or new is None or pair.is_same:
            name = "both" if pair.is_same else "only after" if old is None else "only before"
            lines.append(_Line(name, new or old or ()))
            continue
        differing = frozenset(map(names.index, pair.differing))
        # A long value is cut so that its first difference stays in view.
        starts = [common_length(old[at], new[at]) if at in differing else 0 for at in range(len(names))]
        lines += [
            _Line(n, list(map(cut, c, starts)), differing) for n, c in (("before", old), ("after", new))
        ]
    hidden = max(sum(pair.is_same for pair in example.rows) - _MOST_ALIKE, 0)
    yield from _table(after, lines[: len(lines) - hidden], width)
    if hidden:
        yield style(f"{_GAP}More rows that are the same: {hidden:,}.", dim=True)


def _cells(row: Row) -> list[str]:
    return [printable(show(value)) for value in row]


def _table(result: ResultSet, lines: Sequence[_Line], width: int, *, is_input: bool = False) -> Iterator[str]:
    """An input is shown whole. A result keeps the columns that differ, and others as far as they fit."""
    shown = [
        line if is_input else line._replace(cells=list(map(cut, line.cells))) for line in lines[:_MOST_ROWS]
    ]
    names = [printable(c.name.lower() if c.name.isupper() else c.name) for c in result.columns]
    differing = sorted({at for line in shown for at in line.differing})
    room = width - (indent := max(len(line.label) for line in shown)) - len(_GAP)
    places = [at for at in range(len(names)) if at in differing or any(e.cells[at] != "NULL" for e in shown)]
    places = places or [0]
    widths = {at: max(map(cell_len, (names[at], *(line.cells[at] for line in shown)))) for at in places}
    if is_input:
        blocks = list(_in_blocks(places, widths, room))
    else:
        fitting = columns_that_fit(list(widths.values()), set(map(places.index, differing)), room)
        blocks = list(_in_blocks([places[at] for at in fitting], widths, room))
    for block in blocks:
        for line in (_Line("", names), *shown):
            colour = _COLOURS.get(line.label.strip())
            parts = [style(line.label.ljust(indent), fg=colour)]
            for at in block:
                is_marked = at in line.differing or not line.differing
                cell = style(line.cells[at], fg=colour if is_marked else None, bold=line.cells is names)
                parts.append(cell + " " * (widths[at] - cell_len(line.cells[at])))
            yield (_GAP + _GAP.join(parts)).rstrip()
            if line.label == "after" and line.differing.intersection(block):
                marks = (("^" if at in line.differing else " ") * widths[at] for at in block)
                yield style(_GAP.join([_GAP + " " * indent, *marks]).rstrip(), fg="red")
    left_out = {"rows": len(lines) - len(shown), "columns": len(places) - sum(map(len, blocks))}
    for kind, count in left_out.items():
        if count:
            yield style(f"{_GAP}More {kind}: {count:,}. --format json has them all.", dim=True)


def _in_blocks(places: Sequence[int], widths: Mapping[int, int], room: int) -> Iterator[list[int]]:
    block: list[int] = []
    for at in places:
        if block and sum(widths[each] + len(_GAP) for each in (*block, at)) > room:
            yield block
            block = []
        block.append(at)
    yield block
