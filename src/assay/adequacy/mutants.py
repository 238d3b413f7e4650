"""Turns edits to rendered SQL into one-line changes of the model's own file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from assay.adequacy.operators import Edit, edits_of
from assay.adequacy.outline import outline
from assay.adequacy.source_map import SourceMap
from assay.adequacy.usage import usage_of
from assay.errors import AssayError
from assay.files.cache import digest
from assay.project.model import Node
from assay.render.interface import Rendered


@dataclass(frozen=True, slots=True)
class Mutant:
    name: str  # the same for as long as the line and its CTE are, wherever they move
    model: str  # its unique id
    operator: str
    line: int
    before: str  # the whole line
    after: str
    anchor: int | None  # a character of the file's own text that it touches

    def applied_to(self, source: str) -> str:
        lines = source.split("\n")
        lines[self.line - 1] = self.after
        return "\n".join(lines)


def mutants_of(model: Node, source: str, renderings: Iterable[Rendered], dialect: str) -> list[Mutant]:
    """A loop's copies, and those of several renderings, are the same change and so one mutant."""
    found: dict[tuple[int, str], tuple[int, str, str, int | None]] = {}
    for rendered in renderings:
        for start, end, text, operator, cte, anchor in _changes(rendered, source, dialect):
            opening, closing = source.rfind("\n", 0, start) + 1, (source + "\n").index("\n", end)
            changed = source[opening:start] + text + source[end:closing]
            found.setdefault((source.count("\n", 0, start) + 1, changed), (start, operator, cte, anchor))
    lines, mutants = source.split("\n"), []
    seen: Counter[str] = Counter()
    for (line, changed), (_, operator, cte, anchor) in sorted(found.items(), key=lambda item: item[1][:2]):
        content = "\n".join("".join(text.lower().split()) for text in (cte, lines[line - 1], changed))
        seen[content] += 1
        name = f"{model.label}-{digest(f'{content}{chr(10)}{seen[content]}'.encode())[:6]}"
        mutants.append(Mutant(name, model.unique_id, operator, line, lines[line - 1], changed, anchor))
    return mutants


def _changes(
    rendered: Rendered, source: str, dialect: str
) -> Iterator[tuple[int, int, str, str, str, int | None]]:
    try:
        whole = outline(rendered.sql, dialect)
    except AssayError:
        return
    places, usage = SourceMap(rendered, source), usage_of(whole)
    is_loud = bool(re.search(r"\bSELECT\b", source)) and not re.search(r"\bselect\b", source)
    for operator, edit in edits_of(whole):
        appends = edit.start == edit.end and edit.text.startswith(" ")
        touched = edit.start - appends
        if not usage.is_unused(touched) and (change := _in_file(edit, places, source, appends)):
            start, end, kept = change
            if edit.is_of_value and source.startswith("{{", start):
                continue  # the value differs from test to test
            text = edit.text.upper() if is_loud and not edit.text.startswith("'") else edit.text
            yield start, end, text + kept, operator, whole.cte_at(touched), places.own_offset(touched)


def _in_file(edit: Edit, places: SourceMap, source: str, appends: bool) -> tuple[int, int, str] | None:
    """None for what a macro wrote, or what takes more than one line."""
    own = places.own_range(edit.start - appends, edit.end)
    kept = places.own_range(edit.kept[0].start, edit.kept[-1].end) if edit.kept else (0, 0)
    return own and kept and (own[1] if appends else own[0], own[1], source[kept[0] : kept[1]])
