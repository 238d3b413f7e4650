"""Makes a difference as small and as plain as it can be, without turning it into another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from assay.engine.base import ResultSet
from assay.synthesis.apart.findings import Difference
from assay.synthesis.apart.judge import Judge
from assay.synthesis.apart.mixing import without_nulls
from assay.synthesis.columns import columns_behind, inputs_of, is_possible, restricted
from assay.synthesis.results import comparable, names_of
from assay.synthesis.shrink import Holds, with_fewer_columns, with_fewer_rows, with_plainer_values
from assay.synthesis.space.example import Example
from assay.synthesis.space.space import Space
from assay.synthesis.tidy import renumbered


def with_plain_rows(example: Example, space: Space, holds: Holds) -> Example:
    """It keeps a NULL only where that is needed."""

    def is_kept(other: Example) -> bool:
        return space.allows(other) and holds(other)

    example = with_fewer_rows(example, space, is_kept)
    if is_kept(whole := without_nulls(space, example)):
        example = whole
    else:
        example = with_plainer_values(example, space, is_kept, like=whole)
    example = with_fewer_rows(with_plainer_values(example, space, is_kept), space, is_kept)
    return next(filter(is_kept, renumbered(space, example)), example)


def smallest(found: Difference, judge: Judge) -> Difference:
    """The quick check leads the way. If it ends at a tie, each step is checked for sure."""
    for check in (judge.seeming, judge.sure):

        def holds(example: Example) -> bool:
            other = None if judge.limit.is_over() else check(example)  # noqa: B023
            return other is not None and fails(other) == fails(found)

        if small := judge.sure(with_plain_rows(found.given, judge.space, holds)):
            return small
    return found


def with_columns_that_matter(found: Difference, judge: Judge) -> Difference:
    """A key stays, since it tells the reader which row is which."""
    tables, signs = judge.space.tables.values(), _signs(found)
    keys = frozenset(
        (table.name, table[column].name) for table in tables for key in table.keys for column in key
    )
    names = None if fails(found) or not isinstance(found.after, ResultSet) else names_of(found.after)

    def holds(example: Example) -> bool:
        is_tried = judge.space.allows(example) and not judge.limit.is_over()
        other = judge.seeming(example, names) if is_tried else None
        return other is not None and _signs(other) == signs

    given = with_fewer_columns(found.given, judge.space, holds, keys)
    if judge.limit.is_over():  # one more try, since a wide model's example may have hundreds of columns
        behind = (
            inputs_of(side, found.columns) | columns_behind(side, side.query.shape.filtered_by)
            for side in (judge.old.subject, judge.new.subject)
        )
        likely = restricted(given, keys.union(*behind))
        if is_possible(judge.space, likely) and judge.space.allows(likely):
            other = judge.seeming(likely, names)
            given = likely if other and _signs(other) == signs else given
    narrow = judge.sure(given)
    return narrow if narrow and _signs(narrow) == signs else found


def fails(found: Difference) -> bool:
    return not (isinstance(found.before, ResultSet) and isinstance(found.after, ResultSet))


def _signs(found: Difference) -> Hashable:
    """What a reader would say that the difference is."""
    before, after = found.before, found.after
    if not (isinstance(before, ResultSet) and isinstance(after, ResultSet)):
        return tuple(len(each.rows) if isinstance(each, ResultSet) else str(each) for each in (before, after))
    names = names_of(after)
    cells = Counter(
        (name, comparable(before.rows[pair.before][at]), comparable(after.rows[pair.after][at]))
        for pair in found.rows
        if pair.before is not None and pair.after is not None
        for at, name in enumerate(names)
        if name in pair.differing
    )
    return len(before.rows), len(after.rows), frozenset(cells.items())
