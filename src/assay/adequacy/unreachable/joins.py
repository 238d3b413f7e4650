"""Proves that every row finds a match in a left join."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from assay.adequacy.unreachable.logic import any_of, is_impossible
from assay.adequacy.unreachable.rows import Row, Step
from assay.adequacy.unreachable.terms import is_null
from assay.sql.order import parts
from assay.sql.outline.clauses import Source
from assay.sql.outline.elements import after, conjuncts, names_in, split, words_of

_KEEP_EVERY_KEY = frozenset({"SELECT", "FROM", "GROUP BY", "ORDER BY", "WINDOW"})


def always_matches(row: Row, source: Source) -> bool:
    """The keys are never NULL, and come from a table of which the other side has every key.

    That table is the other side's own, as in a join to its grouping, or one that a relationship ties to it.
    """
    pairs = _equal_columns(row, source) if row.has_plain_joins else []
    if not pairs or any(each is None for pair in pairs for each in pair):
        return False
    shared = [
        set(_common_origins(row, left, right, len(pairs) == 1)) for left, right in pairs if left and right
    ]
    has_null = any_of(*(is_null(row.value(left)) for left, _ in pairs if left))
    return bool(set.intersection(*shared)) and is_impossible(has_null, row.facts(source.earlier))


def _equal_columns(row: Row, source: Source) -> list[tuple[Step | None, Step | None]]:
    """Each pair has the joined table's column last."""
    if names := names_in(after(source.phrase, "USING")):
        first = source.earlier[0] if len(source.earlier) == 1 else None
        return [
            (Step(row, first, name) if first else None, Step(row, source, name)) for name in sorted(names)
        ]
    pairs: list[tuple[Step | None, Step | None]] = []
    for condition in conjuncts(source.on):
        steps = [step for step in map(row.step, split(condition, ("=",))) if step]
        own = [step for step in steps if step.source is source]
        other = [step for step in steps if step.source in source.earlier]
        if len(own) != 1 or len(other) != 1 or words_of(condition).count("=") != 1:
            return []
        pairs.append((other[0], own[0]))
    return pairs


def _common_origins(row: Row, left: Step, right: Step, is_only_key: bool) -> Iterator[Hashable]:
    for theirs in _whole_columns(row, right):
        for own in row.steps(left):
            table, other = own.row.table(own.source), theirs.row.table(theirs.source)
            cte = parts.cte_read(own.source, own.row.select)
            is_same = (
                table == other if table else cte and cte is parts.cte_read(theirs.source, theirs.row.select)
            )
            promises = row.setting.promises_of
            is_tied = (own.name, promises(other).node, theirs.name) in promises(table).relationships
            if (is_same and own.name == theirs.name) or (is_only_key and is_tied):
                yield own.row, own.source, theirs.row, theirs.source


def _whole_columns(row: Row, start: Step) -> Iterator[Step]:
    """The steps from which every value reaches the first."""
    for step in row.steps(start):
        select = step.row.select
        if step is not start:
            is_whole = _KEEP_EVERY_KEY.issuperset(select.clauses) and step.source is select.sources[0]
            keeps_rows = all(
                words_of(each.joining) in (["LEFT", "JOIN"], ["LEFT", "OUTER", "JOIN"])
                for each in select.sources[1:]
            )
            is_cut = len(select.distinct) > 1 or parts.top_of(select) or parts.multiplies_rows(select)
            if is_cut or not (is_whole and keeps_rows):
                return
        yield step
