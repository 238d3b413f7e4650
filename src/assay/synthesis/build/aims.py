"""The situations of a query, and the input rows that bring one about and carry it to the output."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from sqlglot import exp

from assay.synthesis.build.aim import Aim, AimKind, Situation
from assay.synthesis.build.attempts import example_for
from assay.synthesis.build.conditions import situations_of_rows
from assay.synthesis.build.frames import situations_of_frames
from assay.synthesis.build.joins import situations_of_joins, situations_of_unions
from assay.synthesis.build.layout import Layout
from assay.synthesis.build.pairs import give_values, situations_of_pairs
from assay.synthesis.build.words import noun_of, phrase
from assay.synthesis.space.example import Example
from assay.synthesis.subject import Subject


def aims_of(subject: Subject) -> list[Aim]:
    """The first is a plain row of the whole query. A query that cannot be read has none."""
    try:
        layout = Layout(subject)
    except RecursionError:
        return []
    queries = [each for each in reversed(layout.queries) if layout.tables_under(each) or each is layout.root]
    return [
        Aim(situation.kind, *_span(layout, situation.at), situation.words, layout, query, situation)
        for query in queries
        for situation in _situations(layout, query)
    ]


def build(aim: Aim, rng: Random, first_id: int = 1) -> Example:
    """A guess, which only the engine can confirm. Its rows take plain values from the `first_id`th on."""
    try:
        return example_for(aim, rng, first_id - 1)
    except RecursionError:  # hundreds of CTEs in one chain
        return Example()


def _situations(layout: Layout, query: exp.Expr) -> Iterator[Situation]:
    if isinstance(query, exp.SetOperation):
        yield from situations_of_unions(layout, query)
        return
    clauses = layout.clauses(query)
    noun = noun_of(next(iter(clauses.joined), None))
    if clauses.is_arm:
        yield Situation(AimKind.UNION_ARM, query, phrase("row_from", noun), give_values)
    if query is layout.root or clauses.items or clauses.joined[1:] or clauses.where:
        yield Situation(AimKind.PLAIN, query, phrase("one", noun), give_values)
    yield from situations_of_joins(layout, clauses)
    yield from situations_of_rows(layout, clauses)
    yield from situations_of_pairs(layout, clauses)
    yield from situations_of_frames(clauses)


def _span(layout: Layout, node: exp.Expr) -> tuple[int, int]:
    if id(node) not in layout.spans:
        parts = node.walk(prune=lambda each: isinstance(each, exp.With))
        found = [
            (start, each.meta["end"] + 1) for each in parts if (start := each.meta_get("start")) is not None
        ]
        if isinstance(node, exp.Select | exp.Join | exp.Group | exp.Distinct):
            keyword = layout.resolved.parsed.keyword_offset(node)
            found += [] if keyword is None else [(keyword, keyword + 1)]
        if not found and node.parent is not None:
            found = [_span(layout, node.parent)]
        starts, ends = zip(*found or [(0, 0)], strict=True)
        layout.spans[id(node)] = min(starts), max(ends)
    return layout.spans[id(node)]
