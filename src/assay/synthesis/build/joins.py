"""The situations of a join, and of a union."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from assay.sql.lookup import Source
from assay.synthesis.build.aim import AimKind, Situation
from assay.synthesis.build.clauses import Clauses, Joined, inside
from assay.synthesis.build.draft import Need
from assay.synthesis.build.layout import Layout, arms_of
from assay.synthesis.build.pairs import differ, shown_of
from assay.synthesis.build.rows import UnionRow
from assay.synthesis.build.select import SelectRow
from assay.synthesis.build.twins import renewing
from assay.synthesis.build.words import noun_of, phrase, plural, said
from assay.synthesis.solve.terms import Want


def situations_of_joins(layout: Layout, clauses: Clauses) -> Iterator[Situation]:
    for joined in clauses.joined[1:]:
        other, at = _joined_to(layout, clauses, joined), joined.join or joined.node
        left, right, shown = noun_of(other), noun_of(joined), shown_of(layout, clauses, joined)
        right = "a_match" if right in (left, "row") else right
        yield Situation(AimKind.MATCHED, at, phrase(left, "with", right), partial(_matched, joined), shown)
        words, kept = phrase(left, "without", right), shown_of(layout, clauses, other)
        yield Situation(AimKind.UNMATCHED, at, words, partial(_unmatched, joined), kept)
        if joined.conditions:
            words = phrase(right, "without", left)
            yield Situation(AimKind.UNMATCHED, at, words, partial(_alone, joined), shown)
        for condition in joined.conditions:
            is_using = condition.arg_key == "using"
            words = phrase(
                right, "whose", f"{condition.name}_differs" if is_using else said(condition, False)
            )
            yield Situation(AimKind.NEAR_MISS, condition, words, partial(_missed, joined, condition), shown)
        for many, one in ((joined, other), (other, joined)):
            words = phrase("two", plural(noun_of(many)), "for_one", noun_of(one))
            yield Situation(AimKind.FAN_OUT, at, words, partial(_fanned, joined, many), shown)


def _joined_to(layout: Layout, clauses: Clauses, joined: Joined) -> Joined:
    columns = (node for each in joined.conditions for node in inside(each) if isinstance(node, exp.Column))
    named = (found.to for found in map(layout.reference, columns) if found)
    places = (clauses.places.get(id(each.node)) for each in named if isinstance(each, Source))
    own = clauses.places[id(joined.node)]
    return clauses.joined[next((at for at in places if at is not None and at < own), 0)]


def _matched(joined: Joined, row: SelectRow) -> None:
    row.present[id(joined.node)], row.first = True, 0
    row.source(joined)


def _unmatched(joined: Joined, row: SelectRow) -> None:
    row.present[id(joined.node)], row.first = False, 0


def _alone(joined: Joined, row: SelectRow) -> None:
    row.present[id(joined.node)], row.first = True, row.clauses.places[id(joined.node)]
    matched = row.another(row.world)
    matched.first = 0
    row.draft.forbid(partial(matched.source, joined))


def _missed(joined: Joined, condition: exp.Expr, row: SelectRow) -> None:
    row.waived.add(id(condition))
    _matched(joined, row)
    row.want(condition, Want.NOT_TRUE)
    row.want(condition, Want.FALSE, need=Need.SOFT)


def _fanned(joined: Joined, many: Joined, row: SelectRow) -> None:
    _matched(joined, row)
    row.gather()
    if one := row.source(many):
        twin = renewing(row, one.slots())
        twin.settle()
        if not row.clauses.is_grouped:
            differ(row, twin)


def situations_of_unions(layout: Layout, operation: exp.Expr) -> Iterator[Situation]:
    arms = arms_of(operation)
    for arm in arms[1:]:
        body = layout.body_of(arm)
        joined = layout.clauses(body).joined if isinstance(body, exp.Select) else []
        words = phrase("same_row_also_from", noun_of(next(iter(joined), None)))
        if layout.tables_under(arm):
            yield Situation(AimKind.DUPLICATE, arm, words, partial(_in_both, arm))


def _in_both(arm: exp.Expr, row: UnionRow) -> None:
    row.arm, row.is_arranged = row.arms[0], True
    row.repeat_in(arm)
