"""Which of a query's output columns the SQL at a place can change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from assay.sql.outline.elements import holds_offset
from assay.sql.shapes import Origin, Origins
from assay.sql.syntax.nodes import offset_of, own_offset
from assay.sql.syntax.parsing import Parsed
from assay.sql.unused import ItemTracer, item_key


@dataclass(frozen=True, slots=True)
class Effect:
    outputs: tuple[str, ...] = ()  # in lower case, in the query's order
    decides_rows: bool = True  # and so may change any column


class Influence:
    """`outputs` are the names of the query's columns, in lower case."""

    def __init__(self, parsed: Parsed, outputs: Sequence[str]) -> None:
        self._parsed, self._tracer = parsed, ItemTracer(parsed)
        shape = self._tracer.resolve()
        self._filtered_by = shape.filtered_by
        self._made_from: dict[str, Origins] = {name: shape.origins(name) for name in outputs}

    def at(self, offset: int) -> Effect:
        whole = self._parsed.outline
        select = whole.select_at(offset)
        while select:
            item = next((each for each in select.items if holds_offset(each, offset)), None)
            if item and (origin := self._items.get(item[0].start)):
                outputs = tuple(name for name, origins in self._made_from.items() if origin in origins)
                if outputs or origin in self._filtered_by:
                    return Effect(outputs, origin in self._filtered_by)
            select = select.query.outer[0] if select.query.outer else None
        return Effect()

    @cached_property
    def _items(self) -> dict[int, Origin]:
        """By where each starts."""
        found, tree = {}, self._parsed.tree
        for node in tree.walk() if tree else ():
            if id(node) in self._tracer.items and (start := own_offset(node) or offset_of(node)) is not None:
                select = self._parsed.outline.select_at(start)
                for item in select.items if select else ():
                    if holds_offset(item, start):
                        found[item[0].start] = Origin(None, item_key(node))
        return found
