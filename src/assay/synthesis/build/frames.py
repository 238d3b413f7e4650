"""The situations that take a run of rows: one just past the edge of a frame, of a `lag` or of a `limit`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from sqlglot import exp

from assay.sql.syntax.calls import kind_of
from assay.synthesis.build.aim import AimKind, Situation
from assay.synthesis.build.clauses import Clauses, Partition, arguments_of, call_in, gathered_by
from assay.synthesis.build.draft import Need
from assay.synthesis.build.select import SelectRow
from assay.synthesis.build.twins import compare, put_in_order, twin_of
from assay.synthesis.build.words import noun_of, phrase, plural
from assay.synthesis.solve.terms import Const, Op, Want

_FARTHEST = 31  # rows. A month of days can still be read
_STANDS_OUT: dict[type, Want] = dict.fromkeys((exp.Max, exp.LogicalOr), Want.ABOVE)
_STANDS_OUT |= dict.fromkeys((exp.Min, exp.LogicalAnd), Want.BELOW)


def situations_of_frames(clauses: Clauses) -> Iterator[Situation]:
    rows = plural(noun_of(next(iter(clauses.joined), None)))
    for window in clauses.windows:
        partition, spec = clauses.partitions[id(window)], window.args.get("spec")
        for edge, looks_back in _edges(clauses, window):
            count, is_range = int(edge.name), spec is not None and spec.text("kind").lower() == "range"
            if is_range and len(partition.order) == 1:
                arrange = partial(_apart_by, partition, window, count + 1, looks_back)
                words = phrase("two", rows, f"{count + 1}_apart")
                yield Situation(AimKind.BOUNDARY, edge, words, arrange, window)
            elif count <= _FARTHEST:
                for is_set in (False, True):
                    arrange = partial(_past_the_edge, partition, window, count + 1, looks_back, is_set)
                    words = phrase(f"a_run_of_{count + 2}", rows)
                    yield Situation(AimKind.BOUNDARY, edge, words, arrange, window)
    limit = clauses.node.args.get("limit")
    most = limit and (limit.args.get("expression") or limit.args.get("count"))
    if clauses.first_only and most and most.is_int and 1 < (count := int(most.name)) <= _FARTHEST:
        words = phrase(f"a_run_of_{count + 1}", rows)
        yield Situation(AimKind.BOUNDARY, most, words, partial(_run, clauses.first_only, count, True))


def _edges(clauses: Clauses, window: exp.Expr) -> Iterator[tuple[exp.Expr, bool]]:
    """Each number of rows that it reaches, and whether those are earlier ones."""
    spec, call = window.args.get("spec") or exp.WindowSpec(), call_in(window)
    found = [
        (spec.args.get(end), spec.text(f"{end}_side").lower() == "preceding") for end in ("start", "end")
    ]
    if (kind := kind_of(call, clauses.syntax)) in (exp.Lag, exp.Lead):
        found += [(each, kind is exp.Lag) for each in arguments_of(call)[1:2] if each.name != "1"]
    return ((edge, is_back) for edge, is_back in found if isinstance(edge, exp.Literal) and edge.is_int)


def _run(
    partition: Partition, count: int, is_first: bool, row: SelectRow, *varied: exp.Expr
) -> list[SelectRow]:
    """So many more rows, ever farther from this one."""
    keys = [*varied, *(key for key, _ in partition.order)]
    twins = [twin_of(row, partition.keys, keys) for _ in range(count)]
    row.peers[partition] = [row, *twins] if is_first else [*reversed(twins), row]
    for first, second in pairwise(row.peers[partition]):
        put_in_order(first, second, partition.order[:1])
    return twins


def _past_the_edge(
    partition: Partition, window: exp.Expr, count: int, looks_back: bool, is_set: bool, row: SelectRow
) -> None:
    """Unless `is_set`, only this row has a value, as where the others are days of a spine."""
    value = gathered_by(window)
    twins = _run(partition, count, looks_back, row, *([value] if is_set and value else []))
    _give_value(row, window)
    if is_set and value:
        want = _STANDS_OUT.get(kind_of(call_in(window), row.layout.syntax), Want.DIFFERENT)
        for twin in twins:
            compare(row, want, twin, value, Need.SOFT)


def _apart_by(partition: Partition, window: exp.Expr, gap: int, looks_back: bool, row: SelectRow) -> None:
    (twin,), (key, is_descending) = _run(partition, 1, looks_back, row), partition.order[0]
    low, high = (row, twin) if looks_back != is_descending else (twin, row)
    row.draft.want(Op("+", low.term(key), Const(gap)), Want.EQUAL, high.term(key))
    _give_value(row, window)


def _give_value(row: SelectRow, window: exp.Expr) -> None:
    if (value := gathered_by(window)) is not None:
        row.want(value, Want.NOT_NULL, need=Need.SOFT)
        row.want(value, Want.TRUE, need=Need.SOFT)
