"""Changes cells and rows of a YAML list where they stand, in block or flow style."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

from assay.edit.changes import Replace
from assay.edit.yaml.layout import Layout
from assay.edit.yaml.text import inline
from assay.files.yaml_tree import Item, Mapping, Scalar, parse_yaml
from assay.sql.types import UNKNOWN
from assay.templating import has_jinja
from assay.update.row_changes import Cells, RowChanges, Spell

_ANCHOR = re.compile(r"(&\S+\s+)?")
_COMMA = re.compile(r"\s*(#.*\s*)*,")


class YamlRows:
    def __init__(self, layout: Layout, spell: Spell) -> None:
        self._layout, self._text, self._spell = layout, layout.text, spell

    def edits(self, key: Item, listed: Item, changes: RowChanges) -> Iterator[Replace]:
        rows = [row.as_mapping("A row") for row in listed.as_list("'rows'")]
        changed = dict(changes.changed)
        kept = [at for at in range(len(rows)) if at not in changes.removed]
        if kept and not changes.added:  # a column that only a removed row names must still be compared
            named = {name.lower() for at in kept for name in (*rows[at].entries, *changed.get(at, ()))}
            lost = {
                name: (None, UNKNOWN) for row in rows for name in row.entries if name.lower() not in named
            }
            changed[kept[0]] = {**changed.get(kept[0], {}), **lost}
        for at, cells in changed.items():
            yield from self._change(rows[at], cells)
        if not rows:
            yield from self._fill(key, listed, changes.added[0])
        elif not listed.is_block:
            yield from self._in_flow(listed, changes, kept)
        else:
            yield from self._in_block(listed, changes)
            if not kept and not changes.added:
                yield self._insert(_after_anchor(self._text, self._layout.after_colon(key)), " []")

    def cell(self, old: Item, text: str) -> Iterator[Replace]:
        if any(isinstance(part, Scalar) and has_jinja(part.text) for part in old.walk()):
            raise self._layout.refusal("A cell that needs to change is written in Jinja.", old.start)
        start = old.start + len(_matched(_ANCHOR, self._text, old.start))
        if old.is_block or (isinstance(old, Scalar) and old.style in ("|", ">")):
            end = self._layout.value_end(old)
            indent = "  " * old.is_block  # a list may stand at the very column of its key
            yield Replace(old.path, start, end - (self._text[end - 1] == "\n"), indent + text)
        else:
            yield Replace(old.path, start, old.end, " " * (old.start == old.end) + _quoted_as(old, text))

    def _change(self, row: Mapping, cells: Cells) -> Iterator[Replace]:
        own = {key.text.lower(): value for key, value in _pairs(row)}
        absent = {name: cell for name, cell in cells.items() if name.lower() not in own}
        for name in cells.keys() - absent.keys():
            yield from self.cell(own[name.lower()], self._spell(*cells[name]))
        if absent and row.is_block:
            indent = " " * self._layout.indent(row)
            lines = "".join(f"\n{indent}{entry}" for entry in self._entries(absent, None))
            yield self._insert(self._last_line_end(row), lines)
        elif absent and row.children:
            yield self._insert(row.children[-1].end, ", " + ", ".join(self._entries(absent, None)))
        elif absent:
            yield Replace(row.path, row.start, row.end, self._flow_row(absent, None))

    def _in_block(self, listed: Item, changes: RowChanges) -> Iterator[Replace]:
        """Comments on lines of their own stay."""
        layout, rows = self._layout, listed.children
        indent = " " * layout.indent(listed)
        starts = [layout.line_start(layout.head(listed, row)) - 1 for row in rows]
        for at in sorted(changes.removed):
            yield Replace(listed.path, starts[at], self._last_line_end(rows[at]), "")
        for at, added in changes.added.items():
            like = rows[max(at - 1, 0)].resolved
            joint = f"\n{indent}  "
            texts = (
                joint.join(self._entries(cells, like)) if like.is_block else self._flow_row(cells, like)
                for cells in added
            )
            place = self._last_line_end(rows[at - 1]) if at else starts[0]
            yield self._insert(place, "".join(f"\n{indent}- {text}" for text in texts))

    def _in_flow(self, listed: Item, changes: RowChanges, kept: Sequence[int]) -> Iterator[Replace]:
        rows, text = listed.children, self._text
        head = text[self._layout.line_start(rows[-1].start) : rows[-1].start]
        is_tall = not head.strip() or rows[0].line != rows[-1].line
        gap = "\n" + " " * len(head) if is_tall else " "
        has_last_comma = bool(_matched(_COMMA, text, rows[-1].end))
        appended = changes.added.get(len(rows), ())
        for at, row in enumerate(rows):
            if before := changes.added.get(at):
                yield self._insert(
                    row.start, "".join(f"{self._flow_row(c, row.resolved)},{gap}" for c in before)
                )
            comma_end = row.end + len(_matched(_COMMA, text, row.end))
            if (
                at in changes.removed
                and kept
                and at > kept[-1]
                and not any(each > kept[-1] for each in changes.added)
            ):
                above = rows[at - 1].end  # it goes with the comma before it, unless a comment stands between
                yield Replace(
                    listed.path,
                    *((row.start, comma_end) if "#" in text[above : row.start] else (above, row.end)),
                    "",
                )
            elif at in changes.removed:
                is_last = at == len(rows) - 1
                end = comma_end if is_last else comma_end + len(_matched(re.compile(r"\s*"), text, comma_end))
                yield Replace(listed.path, row.start, end, "")
        if appended:
            new = f",{gap}".join(self._flow_row(cells, rows[-1].resolved) for cells in appended)
            if len(rows) - 1 not in kept:
                yield self._insert(rows[-1].start, new + "," * has_last_comma)
            else:
                yield self._insert(rows[-1].end, f",{gap}{new}")

    def _fill(self, key: Item, listed: Item, added: Sequence[Cells]) -> Iterator[Replace]:
        layout, rows = self._layout, [self._flow_row(cells, None) for cells in added]
        colon = layout.after_colon(key)
        if layout.parents[key].is_block and self._text[colon : listed.end].split() == ["[]"]:
            indent = " " * (layout.column(key.start) + layout.indents.dash)
            yield Replace(listed.path, colon, listed.end, "")
            yield self._insert(self._last_line_end(listed), "".join(f"\n{indent}- {row}" for row in rows))
        else:
            yield self._insert(listed.end - 1, ", ".join(rows))

    def _entries(self, cells: Cells, like: Item | None) -> list[str]:
        pairs = {key.text.lower(): (key, value) for key, value in _pairs(like)} if like else {}
        entries = []
        for name, cell in cells.items():
            key, value = pairs.get(name.lower(), (None, None))
            written = self._text[key.start : key.end] if key else inline(name, in_flow=True)
            entries.append(f"{written}: {_quoted_as(value, self._spell(*cell))}")
        return entries

    def _flow_row(self, cells: Cells, like: Item | None) -> str:
        pad = " " if like and self._text.startswith("{ ", like.start) else ""
        return "{" + pad + ", ".join(self._entries(cells, like)) + pad + "}"

    def _last_line_end(self, item: Item) -> int:
        end = self._layout.value_end(item)
        return end - (self._text[end - 1] == "\n")

    def _insert(self, offset: int, text: str) -> Replace:
        return Replace(self._layout.path, offset, offset, text)


def _pairs(row: Item) -> Iterator[tuple[Scalar, Item]]:
    """As they are written: an alias gives way to a value, and a merged key gets one of its own."""
    pairs = zip(row.children[::2], row.children[1::2], strict=True)
    return ((key, value) for key, value in pairs if isinstance(key, Scalar))


def _quoted_as(old: Item | None, text: str) -> str:
    if not isinstance(old, Scalar) or old.style not in ("'", '"'):
        return text
    new = parse_yaml(text, "")
    if not isinstance(new, Scalar) or new.is_null or not new.text.isprintable():
        return text
    if new.is_plain and new.text in ("true", "false"):
        return text
    return (
        json.dumps(new.text, ensure_ascii=False)
        if old.style == '"'
        else "'" + new.text.replace("'", "''") + "'"
    )


def _matched(pattern: re.Pattern[str], text: str, offset: int) -> str:
    return found[0] if (found := pattern.match(text, offset)) else ""


def _after_anchor(text: str, offset: int) -> int:
    return offset + len(_matched(re.compile(r" +&\S+"), text, offset))
