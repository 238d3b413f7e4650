"""Input columns that a query tests in the same way, such as the answers of a survey.

A value that was found for one of them serves them all, which spares a search and a row for each.
"""

from __future__ import annotations

from collections import defaultdict

from sqlglot import exp

from assay.sql.syntax.nodes import offset_of
from assay.synthesis.columns import columns_behind
from assay.synthesis.space.example import Example
from assay.synthesis.subject import Subject

_FEWEST_ALIKE = 4


class Likeness:
    def __init__(self, subject: Subject) -> None:
        tests = defaultdict[tuple[str, str], set[object]](set)
        places: dict[int, tuple[str, str]] = {}
        tree = subject.query.parsed.tree
        for node in tree.find_all(exp.Column) if tree else ():
            test, meaning, at = node.parent, subject.query.meaning(node), offset_of(node)
            if not isinstance(test, exp.Predicate) or meaning is None or at is None:
                continue
            literals = tuple(each.name for each in test.find_all(exp.Literal))
            if literals and len(behind := columns_behind(subject, meaning.made_from)) == 1:
                (places[at],) = behind
                tests[places[at]].add((type(test), literals))
        groups = defaultdict[object, list[str]](list)
        keys = {
            (table, name): (table, subject.space.field(table, name).type, frozenset(own))
            for (table, name), own in tests.items()
        }
        for (_, name), key in keys.items():
            groups[key].append(name)
        self._alike = {each: groups[key] for each, key in keys.items() if len(groups[key]) >= _FEWEST_ALIKE}
        self._places = {at: column for at, column in sorted(places.items()) if column in self._alike}

    def within(self, start: int, end: int) -> tuple[str, str] | None:
        """The table and name of the first such column between two offsets."""
        return next((column for at, column in self._places.items() if start <= at < end), None)

    def spread(self, example: Example, start: int, end: int) -> Example:
        if (column := self.within(start, end)) is None:
            return example
        table, name = column
        rows = ({**row, **dict.fromkeys(self._alike[column], row.get(name))} for row in example.rows(table))
        return example.with_rows(table, list(rows))
