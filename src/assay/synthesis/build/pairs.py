"""The situations that take two rows: groups, partitions, orders, duplicates, and a filter among them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from sqlglot import exp

from assay.sql.lookup import Source
from assay.sql.syntax.calls import kind_of
from assay.synthesis.build.aim import AimKind, Situation
from assay.synthesis.build.choices import About
from assay.synthesis.build.clauses import (
    Clauses,
    Joined,
    Operand,
    Partition,
    call_in,
    gathered_by,
    inside,
    order_keys,
    reads_columns,
)
from assay.synthesis.build.draft import Need
from assay.synthesis.build.guards import comparison_around, let_decide, show
from assay.synthesis.build.layout import Layout, Route
from assay.synthesis.build.select import SelectRow
from assay.synthesis.build.twins import AROUND, compare, more_members, put_in_order, twin_of
from assay.synthesis.build.words import item_name, key_name, name_of, noun_of, phrase, plural, said
from assay.synthesis.solve.terms import Const, Term, Want

_TELLING_COLUMNS = 3  # in which two rows differ, so that the output shows which of them it has
_MOST_KEYS = 12
_EXTREMES = (exp.Min, exp.Max, exp.LogicalOr, exp.LogicalAnd)


def shown_of(layout: Layout, clauses: Clauses, joined: Joined) -> exp.Expr | int | None:
    """Where a select gives a column of this item of FROM on to the model's output."""
    tied = {id(node) for each in clauses.joined for top in each.conditions for node in inside(top)}
    candidates: list[tuple[bool, exp.Expr | int, int]] = []
    for (source, _), uses in layout.uses_in(clauses).items():
        if source == id(joined.node):
            is_key = any(id(use) in tied for use in uses)
            places = ((use, clauses.items.get(id(clauses.top_of[id(use)]))) for use in uses)
            candidates += [(is_key, use, at) for use, at in places if at is not None]
    starred = (at for at in clauses.columns if isinstance(clauses.makers[at], Source))
    candidates += [(False, at, at) for at in reversed(list(starred)) if clauses.makers[at] is joined.source]
    candidates.sort(key=lambda each: each[0])
    return next((shown for _, shown, at in candidates if layout.is_shown(clauses.node, at)), None)


def _telling(layout: Layout, clauses: Clauses) -> list[int]:
    """The columns that may tell two rows apart: those that reach the output, then those that decide."""
    computed = {id(clauses.top_of[id(each)]) for each in clauses.windows}
    plain = (at for at in clauses.columns if id(clauses.makers[at]) not in computed)
    routes = {at: route for at in plain if (route := layout.route(clauses.node, at))}
    return sorted(routes, key=lambda at: routes[at].is_lost)


def differ(one: SelectRow, other: SelectRow, alike: Sequence[Operand] = ()) -> None:
    """In a few columns that matter."""
    keys = {one.term(key) for key in alike}
    shown = (at for at in _telling(one.layout, one.clauses) if one.term(at) not in keys)
    for at in islice((at for at in shown if one.term(at) != other.term(at)), _TELLING_COLUMNS):
        compare(one, Want.DIFFERENT, other, at, Need.SOFT)


def situations_of_pairs(layout: Layout, clauses: Clauses) -> Iterator[Situation]:
    rows = plural(noun_of(next(iter(clauses.joined), None)))
    if clauses.is_grouped:
        yield from _groups(clauses, rows)
    for partition in dict.fromkeys(filter(None, (*clauses.partitions.values(), clauses.first_only))):
        for call in partition.calls:
            yield from _partition(layout, clauses, partition, call, rows)
    for call in (*clauses.aggregates, *clauses.windows):
        yield from _call(clauses, call, rows)
    is_arm = clauses.is_arm or clauses.node is layout.root
    if clauses.is_distinct or (is_arm and not clauses.is_grouped):
        at = clauses.node.args.get("distinct") or clauses.node
        yield Situation(AimKind.DUPLICATE, at, phrase("duplicate", rows), _duplicate)
    if layout.compares_rows:
        for condition in filter(reads_columns, clauses.where):
            words = phrase("also_one_where", said(condition, False))
            yield Situation(AimKind.BESIDE, condition, words, partial(_beside, condition))


def _same(clauses: Clauses, keys: Sequence[Operand], rows: str) -> str:
    names = "_and_".join(key_name(clauses, key) for key in keys[:2])
    return phrase("two", rows, names and f"with_the_same_{names}")


def _groups(clauses: Clauses, rows: str) -> Iterator[Situation]:
    keys, at = clauses.group_keys, clauses.node.args.get("group") or clauses.aggregates[0]
    yield Situation(AimKind.TOGETHER, at, _same(clauses, keys, rows), partial(_together, None, [], None))
    for key in keys[:_MOST_KEYS]:
        words = phrase("two", rows, "that_differ_in", key_name(clauses, key))
        yield Situation(AimKind.APART, at, words, partial(_apart, Partition(keys, []), key))


def _partition(
    layout: Layout, clauses: Clauses, partition: Partition, call: exp.Expr, rows: str
) -> Iterator[Situation]:
    together, shown = _same(clauses, partition.keys, rows), call if item_name(clauses, call) else None
    keys = {key_name(clauses, k).lower() for k in (*partition.keys, *(k for k, _ in partition.order))}
    others = (at for at in _telling(layout, clauses) if key_name(clauses, at).lower() not in keys)
    followed = shown or next(others, None)  # a call that only filters shows in the row that it keeps
    for at, (key, _) in enumerate(partition.order):
        words = phrase(together, "ordered_by", key_name(clauses, key)) if at else together
        place = key if isinstance(key, exp.Expr) and call is partition.calls[0] else call
        yield Situation(AimKind.ORDER, place, words, partial(_ordered, partition, at, followed), followed)
    yield Situation(AimKind.TOGETHER, call, together, partial(_ordered, partition, 0, shown), shown)
    for key in partition.keys[:_MOST_KEYS]:
        words = phrase("two", rows, "that_differ_in", key_name(clauses, key))
        place = key if isinstance(key, exp.Expr) and call is partition.calls[0] else call
        yield Situation(AimKind.APART, place, words, partial(_apart, partition, key, shown=shown), shown)
    if partition.order:
        words = phrase("tie_on", key_name(clauses, partition.order[0][0]))
        yield Situation(
            AimKind.TIE, call, words, partial(_ordered, partition, len(partition.order), shown), shown
        )


def _call(clauses: Clauses, call: exp.Expr, rows: str) -> Iterator[Situation]:
    if (value := gathered_by(call)) is None:
        return
    name, inner = name_of(value), call_in(call)
    if any(isinstance(each, exp.Distinct) for each in inside(inner)):
        words = phrase("two", rows, "with_the_same", name)
        yield Situation(AimKind.DUPLICATE, call, words, partial(_together, call, [], Want.EQUAL), call)
    words = phrase(item_name(clauses, call) or name, "over_two", rows)
    yield Situation(AimKind.TOGETHER, call, words, partial(_together, call, [], Want.DIFFERENT), call)
    order = order_keys(next((each for each in inside(call) if isinstance(each, exp.Order)), None))
    for at, (key, _) in enumerate(order if not isinstance(call, exp.Window) else ()):
        arrange = partial(_together, call, order, Want.DIFFERENT, deciding=at)
        yield Situation(
            AimKind.ORDER, call, phrase(words, "ordered_by", key_name(clauses, key)), arrange, call
        )
    if not isinstance(call, exp.Window) and kind_of(inner, clauses.syntax) not in _EXTREMES:
        yield Situation(AimKind.NULL, call, phrase(name, "is_null"), lambda r: r.want(value, Want.NULL), call)


def _together(
    call: exp.Expr | None,
    order: Sequence[tuple[Operand, bool]],
    want: Want | None,
    row: SelectRow,
    deciding: int = 0,
) -> None:
    """Two rows for one call, or in one group."""
    value = gathered_by(call) if call else None
    varied = [*filter(None, [value]), *(key for key, _ in order)]
    if isinstance(call, exp.Window):
        twin = _peer(row, row.clauses.partitions[id(call)], 0, varied)
    else:
        twin = twin_of(row, row.clauses.group_keys, varied, in_group=True)
        row.members = [row, twin, *more_members(row, varied)]
        put_in_order(row, twin, order, deciding)
    if call and value is not None and want:
        is_sum = kind_of(call_in(call), row.layout.syntax) in (exp.Sum, exp.Avg)
        for each in (row, twin):
            each.want(value, Want.NOT_NULL, need=Need.SOFT if isinstance(call, exp.Window) else Need.HARD)
            if is_sum:
                row.draft.want(each.term(value), Want.DIFFERENT, Const(0), Need.SOFT)
            if isinstance(call, exp.Filter):
                each.want(call.expression.this)
        compare(row, want, twin, value, Need.SOFT if is_sum and want is Want.DIFFERENT else Need.HARD)
        let_decide(row, call)
        show(row, call)
        _contrast(row, call, Const(2) if want is Want.EQUAL else row.term(value))


def _contrast(row: SelectRow, call: exp.Expr, mistaken: Term) -> None:
    """A call that is only compared shows only if a mistaken value would pass where the right one does not."""
    top, term = row.clauses.top_of[id(call)], row.term(call)
    place = row.clauses.items.get(id(top))
    if isinstance(term, Const):
        row.waived.add(id(top))
    elif place is None or not (route := row.layout.route(row.node, place)) or _hides(row.layout, route):
        row.draft.contrast = term, mistaken


def _hides(layout: Layout, route: Route) -> bool:
    uses = ((step.reader, step.use) for step in route.steps if step.use is not None)
    return route.is_lost or any(comparison_around(layout.clauses(reader), use) for reader, use in uses)


def _peer(row: SelectRow, partition: Partition, deciding: int, varied: Sequence[Operand] = ()) -> SelectRow:
    twin = twin_of(row, partition.keys, [*varied, *(key for key, _ in partition.order)])
    is_second = row.draft.choose(row.choice(About.SIZE, partition, len(AROUND[0]))) % 2 != (
        partition.looks < 0
    )
    first, second = row.peers[partition] = [twin, row] if is_second else [row, twin]
    put_in_order(first, second, partition.order, deciding)
    return twin


def _ordered(partition: Partition, deciding: int, shown: Operand | None, row: SelectRow) -> None:
    _tell_apart(row, _peer(row, partition, deciding, _values_in(shown)), partition, shown)


def _apart(partition: Partition, key: Operand, row: SelectRow, shown: exp.Expr | None = None) -> None:
    """The row that is followed comes second, so that it would change if the two were together."""
    alike = [each for each in partition.keys if each is not key]
    twin = twin_of(row, alike, [key, *(each for each, _ in partition.order)])
    compare(row, Want.DIFFERENT, twin, key)
    pair = [row, twin] if partition.looks > 0 else [twin, row]
    put_in_order(pair[0], pair[1], partition.order)
    if partition.looks:  # what follows is then met only if they are together
        row.peers[partition] = pair
    _tell_apart(row, twin, partition, shown)


def _values_in(shown: Operand | None) -> list[Operand]:
    value = gathered_by(shown) if isinstance(shown, exp.Window) else shown if isinstance(shown, int) else None
    return [] if value is None else [value]


def _tell_apart(row: SelectRow, twin: SelectRow, partition: Partition, shown: Operand | None) -> None:
    for value in _values_in(shown):
        compare(row, Want.DIFFERENT, twin, value, Need.SOFT)
    if isinstance(shown, exp.Expr):
        let_decide(row, shown, Need.SOFT)
    differ(row, twin, partition.keys)


def _duplicate(row: SelectRow) -> None:
    twin_of(row, row.clauses.columns)


def _beside(condition: exp.Expr, row: SelectRow) -> None:
    def reject(twin: SelectRow) -> None:
        twin.waived.add(id(condition))
        twin.want(condition, Want.FALSE)

    clauses, row.draft.is_copying = row.clauses, True
    partition = next(iter(clauses.partitions.values()), clauses.first_only)
    keys = clauses.group_keys or (partition.keys if partition else ())
    twin_of(row, keys, [condition], in_group=clauses.is_grouped, arrange=reject)
    give_values(row)


def give_values(row: SelectRow) -> None:
    for at in row.clauses.columns:
        if row.layout.is_shown(row.node, at):
            row.want(at, Want.TELLING, need=Need.SOFT)
