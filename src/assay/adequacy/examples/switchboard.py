"""Plants rival mutants in one query, where a switch says which of them is on.

Each adds only a copy of the expression that it changes, so it costs that much to read and plan.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from assay.adequacy.mutants import Mutant
from assay.adequacy.sites import FILTERS, choices_of
from assay.adequacy.source_map import SourceMap
from assay.adequacy.usage import usage_of
from assay.engine.switch import SWITCH
from assay.render.interface import Rendered
from assay.sql.dialect import Syntax
from assay.sql.outline.clauses import Select
from assay.sql.outline.elements import Phrase, words_of
from assay.sql.rewrites.edits import edited
from assay.sql.syntax.parsing import parse


@dataclass(frozen=True, slots=True)
class Variant:
    """A whole expression of the query, as a mutant has it."""

    start: int
    end: int
    sql: str


class Switchboard:
    def __init__(self, rendered: Rendered, source: str, syntax: Syntax) -> None:
        self._rendered, self._source, self._syntax = rendered, source, syntax
        self._places = SourceMap(rendered, source)

    def variants(self, mutant: Mutant) -> list[Variant] | None:
        """One for each copy of its line. None if it changes a template, or more than an expression."""
        before, after, sql = mutant.before.strip(), mutant.after.strip(), self._rendered.sql
        lines_before = self._source.split("\n")[: mutant.line - 1]
        own = sum(map(len, lines_before)) + len(lines_before) + mutant.before.index(before)
        head = _alike(before, after)
        tail = _alike(before[head:][::-1], after[head:][::-1])
        variants = []
        for at in self._places.offsets_of(own, mutant.line):
            start, end = at + head, at + len(before) - tail
            around = [each for each in self._expressions if each[0] <= start and end <= each[1]]
            if not around or not sql.startswith(before, at):
                return None
            first, last = max(around)
            variants.append(
                Variant(first, last, sql[first:start] + after[head : len(after) - tail] + sql[end:last])
            )
        return variants if len({each.start for each in variants}) == len(variants) > 0 else None

    def planted(self, settings: Sequence[Sequence[Variant]]) -> Rendered:
        """With the switch at 0 it is the model itself, and at 1 it has the first of these."""
        arms = defaultdict[tuple[int, int], str](str)
        for number, variants in enumerate(settings, 1):
            for each in variants:
                arms[each.start, each.end] += f"when {SWITCH} = {number} then ({each.sql}) "
        edits = [(start, start, f" case {text}else (") for (start, _), text in arms.items()]
        edits += [(end, end, ") end ") for _, end in arms]
        return replace(self._rendered, sql=edited(self._rendered.sql, edits))

    @cached_property
    def _expressions(self) -> list[tuple[int, int]]:
        whole = parse(self._rendered.sql, self._syntax).outline
        selects = (select for query in whole.queries() for select in query.selects)
        return [(each[0].start, each[-1].end) for select in selects for each in _switchable(select) if each]


def _alike(one: str, other: str) -> int:
    """How many characters they start with in common."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _switchable(select: Select) -> Iterator[Phrase]:
    """A `case` may take the place of these. What is grouped by must keep its spelling."""
    keys = select.clauses.get("GROUP BY", ())
    if "(" in words_of(keys) or "CASE" in words_of(keys):
        return
    yield from (select.clauses.get(clause, ()) for clause in FILTERS)
    for item in (each for each in select.items if usage_of(select.query).alias_of(each)):
        yield item[:-2] if words_of(item[-2:-1]) == ["AS"] else item[:-1]
    for choice in choices_of(select):
        if choice.site.clause in ("SELECT", *FILTERS):
            whole = [choice.site.near(-1), choice.site.element]
            yield from [whole] if choice.is_fallback else (*choice.tests, *choice.results)
