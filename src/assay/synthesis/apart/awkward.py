"""Rows that no condition asks for, but on which two formulas part: odd values, and several rows alike."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import chain, zip_longest
from random import Random
from typing import TypeAlias

from sqlglot import exp

from assay.engine.values import Value
from assay.synthesis.columns import columns_behind
from assay.synthesis.solve.domains import fitting
from assay.synthesis.space.example import Example
from assay.synthesis.space.patterns import text_matching
from assay.synthesis.space.space import Space
from assay.synthesis.subject import Subject

Column: TypeAlias = tuple[str, str]
# In the next year's first ISO week, a Sunday in the last year's, a leap day, and a month's end in summer.
_DAYS = (date(2024, 12, 30), date(2023, 1, 1), date(2024, 2, 29), date(2024, 8, 31))
_LONG = 300  # characters, which is more than a varchar's usual size


def nudged(
    examples: Sequence[Example], columns: Sequence[Column], literals: Iterable[Value], space: Space
) -> Iterator[Example]:
    """Each has one odd value. The columns take turns, and the first examples come first."""
    matches = list(_matches(literals))

    def of(table: str, column: str) -> Iterator[Example]:
        field, tried = space.field(table, column), set[str]()
        seen = [row[column] for each in examples for row in each.rows(table) if column in row]
        for example in examples:
            cells = [(at, row[column]) for at, row in enumerate(example.rows(table)) if column in row]
            if cells and (shape := repr(cells)) not in tried:
                at, own = cells[-1]
                firsts = () if tried else [*_merged(seen), *matches * isinstance(own, str), *_far(own)]
                changes = [(at, each) for each in fitting(field, (*_near(own), *firsts))]
                changes += [(n, each) for n, value in cells[-2:-1] for each in fitting(field, _near(value))]
                tried.add(shape)
                yield from (example.with_value(table, n, column, v) for n, v in changes)

    return map(space.repaired, filter(None, chain.from_iterable(zip_longest(*(of(*c) for c in columns)))))


def _matches(literals: Iterable[Value]) -> Iterator[Value]:
    """For those that look like regular expressions."""
    for pattern in dict.fromkeys(e for e in literals if isinstance(e, str) and re.search(r"[\[\\|+*]", e)):
        with suppress(re.error, LookupError):
            yield from (text_matching(pattern, 0), *_near(text_matching(pattern, 1)))


def _merged(values: Iterable[Value]) -> list[Value]:
    """One JSON object, with what each version looks for."""
    whole: dict[str, Value] = {}
    for value in values:
        with suppress(ValueError):
            opened = json.loads(value) if isinstance(value, str) else value
            whole |= opened if isinstance(opened, dict) else {}
    return [whole] if whole else []


def _near(value: Value) -> Iterator[Value]:
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float | Decimal):
        yield from (Decimal(str(value)) + Decimal(step) for step in ("0.01", "0.5", "0.005"))
        yield value + 1
    elif isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
        with suppress(OverflowError):
            yield from (moment + timedelta(seconds=each) for each in (1, -1))
    elif isinstance(value, str):
        yield from (value + "x", "x" + value, value + value[-1:] * 11, f"{value} {value}")


def _far(value: Value) -> Iterator[Value]:
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        yield from (-value, 0, 100_003, Decimal("2.5"), Decimal("-1.2345"))
    elif isinstance(value, date):
        yield from _DAYS
        yield from (datetime(value.year, value.month, value.day, *each) for each in ((23, 59, 59), (0, 30)))
    elif isinstance(value, str):
        yield from ("", value.swapcase(), f" {value} ", f"{value}é-1.", value + "x" * _LONG)


class Crowds:
    """Copies an example's rows with some columns changed, so that the copies still join each other."""

    def __init__(self, subjects: Iterable[Subject], space: Space, columns: Sequence[Column]) -> None:
        self._space, self._columns, self._rng = space, columns, Random(0)
        self._joined: dict[Column, frozenset[Column]] = {}
        links = ({(t.name, e.column), (e.table, e.to)} for t in space.tables.values() for e in t.links)
        for equal in chain(links, *map(_compared, subjects)):
            group = frozenset(equal).union(*(self._joined.get(each, ()) for each in equal))
            self._joined |= dict.fromkeys(group, group)

    def of(self, example: Example) -> Example:
        """A copy of all the rows so far makes groups that tie, and a copy of the first makes an odd one."""
        rng, crowd = self._rng, example
        for nth in range(1, rng.randint(2, 4)):
            copy = self._copy(rng.choice((crowd, example)), 10 * 2**nth)
            new = {t: [row for row in rows if row not in crowd.rows(t)] for t, rows in copy.tables.items()}
            crowd += Example(new)
        return self._space.repaired(crowd)

    def _copy(self, example: Example, nth: int) -> Example:
        rng, space = self._rng, self._space
        held = dict.fromkeys((t, c) for t, _, c, _ in example.cells() if space.tables[t].fixed is None)
        waiting = [each for each in held if rng.random() < (0.5 if each in self._columns else 0.15)]
        done: set[Column] = set()
        for column in waiting:  # a row that changes needs a new key, and so do the rows that point to it
            if column in done or column not in held:
                continue
            group = sorted(self._joined.get(column, {column}) & held.keys())
            keys = [(t, space.field(t, key[0]).name) for t, _ in group for key in space.tables[t].keys]
            is_id, others = column in self._joined or column in keys, dict[str, Value]()
            for table, at, name, value in list(example.cells()):
                if (table, name) in group:
                    near = [] if is_id else list(fitting(space.field(*column), _near(value)))
                    other = rng.choice([*near, space.plain(*column, nth + len(others))])
                    example = example.with_value(table, at, name, others.setdefault(repr(value), other))
            done.update(group)
            waiting += keys
        return example


def _compared(subject: Subject) -> Iterator[set[Column]]:
    """The input columns on the two sides of each `a = b`."""
    query = subject.query
    for node in query.parsed.tree.find_all(exp.EQ) if query.parsed.tree else ():
        meant = [query.meaning(each) for each in node.iter_expressions() if isinstance(each, exp.Column)]
        if len(meant) == 2:
            yield {column for each in meant if each for column in columns_behind(subject, each.made_from)}
