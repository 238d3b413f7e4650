"""Small random changes to an example, in the columns and with the literals that stand near a place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from random import Random

from sqlglot import exp

from assay.engine.values import Value
from assay.sql.syntax.nodes import offset_of
from assay.synthesis.columns import columns_behind
from assay.synthesis.space.example import Example
from assay.synthesis.space.space import Space
from assay.synthesis.subject import Subject

_FAR_DAYS = (date(2000, 1, 10), date(2099, 1, 10))  # on either side of every clock


@dataclass(frozen=True)
class Focus:
    columns: Sequence[tuple[str, str]]  # the nearer, the more often
    literals: Sequence[Value]


class Surroundings:
    def __init__(self, subject: Subject) -> None:
        self._subject, tree = subject, subject.query.parsed.tree
        nodes = tree.find_all(exp.Column, exp.Literal) if tree else ()
        placed = [(at, node) for node in nodes if (at := offset_of(node)) is not None]
        self._columns = [(at, node) for at, node in placed if isinstance(node, exp.Column)]
        self._literals = [(at, _value(node)) for at, node in placed if isinstance(node, exp.Literal)]

    def focus(self, place: int | None, nearest: int = 4) -> Focus:
        columns, literals = self._columns, self._literals
        if place is not None:
            columns = sorted(columns, key=lambda each: abs(each[0] - place))[:nearest]
            literals = sorted(literals, key=lambda each: abs(each[0] - place))[:nearest]
        meant = (self._subject.query.meaning(node) for _, node in columns)
        behind = [sorted(columns_behind(self._subject, each.made_from)) for each in meant if each]
        weighted = [each for rank, listed in enumerate(behind) for each in listed * max(3 - rank, 1)]
        return Focus(weighted, [value for _, value in literals])

    def literal_after(self, place: int) -> Value:
        following = (each for each in self._literals if each[0] >= place)
        return min(following, key=lambda each: each[0], default=(0, None))[1]


def _value(literal: exp.Literal) -> Value:
    with suppress(ArithmeticError):
        if not literal.is_string:
            return int(literal.name) if literal.is_int else Decimal(literal.name)
    return literal.name


def varied(example: Example, space: Space, focus: Focus, rng: Random, first_row: int = 0) -> Example:
    for _ in range(rng.choice((1, 1, 2, 2, 3))):
        cells = [each for each in focus.columns if each[0] in example.tables]
        cells = cells or [(t, f.name) for t in example.tables for f in space.tables[t].read]
        if not cells:
            break
        table, column = rng.choice(cells)
        rows = example.rows(table)
        at, chance = rng.randrange(len(rows)), rng.random()
        if chance < 0.08 and example.size > 1:
            example = example.without_row(table, at)
            continue
        if chance < 0.4:
            example, at = example.with_rows(table, (*rows, rows[at])), len(rows)
        if not 0.08 <= chance < 0.15:  # or else it stays a duplicate
            field = space.field(table, column)
            values = list(filter(field.allows, _values(example, space, focus, (table, at, column), rng)))
            example = example.with_value(table, at, column, rng.choice(values)) if values else example
    return space.repaired(example, first_row)


def _values(
    example: Example, space: Space, focus: Focus, cell: tuple[str, int, str], rng: Random
) -> Iterator[Value]:
    table, at, column = cell
    own = example.rows(table)[at].get(column)
    yield None
    yield from (space.plain(table, column, nth) for nth in (at + 1, at + 2))
    alike = [
        v for t, _, c, v in example.cells() if (t, c) in focus.columns and type(v) is type(own) and v != own
    ]
    yield from alike[:3]
    yield from _neighbours(own, focus.literals, rng)


def _neighbours(value: Value, literals: Sequence[Value], rng: Random) -> Iterator[Value]:
    numbers = [each for each in literals if not isinstance(each, str)]
    if isinstance(value, bool):
        yield from (not value, not value)
    elif isinstance(value, int | float | Decimal):
        yield from (0, value + 1, value - 1, -value, value * 10 + 7, Decimal(str(value)) + Decimal("0.4567"))
        yield from (each + step for each in numbers for step in (0, rng.choice((-1, 1))))
    elif isinstance(value, date):
        days = [1, 31, 366, *(int(each) + step for each in numbers if each < 10_000 for step in (0, 1))]
        with suppress(OverflowError):
            yield from (value + timedelta(count * rng.choice((-1, 1))) for count in days)
            yield from [value + timedelta(hours=1, seconds=1)] if isinstance(value, datetime) else ()
        yield from _FAR_DAYS
    elif isinstance(value, str):
        texts = [each for each in literals if isinstance(each, str)]
        yield from ("", *texts, *map(str, numbers[:1]))
        yield from (f"a{each}b{each}c{each}d" for each in texts if len(each) <= 2)  # it may be a separator
    elif isinstance(value, list) and value:
        others = [each for each in _neighbours(value[0], literals, rng) if type(each) is type(value[0])]
        yield from ([], [*value, value[0]])
        yield from ([*value[: rng.randrange(2)], other] for other in others[:6])
    elif isinstance(value, dict) and value:
        key = rng.choice(list(value))
        yield {name: item for name, item in value.items() if name != key}
        yield from ({**value, key: other} for other in _neighbours(value[key], literals, rng))
    else:
        yield from literals
