"""Makes examples whose rows meet: in keys, groups and joins. Each column draws on a few values only."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random

from assay.engine.values import Value
from assay.synthesis.columns import filled, together
from assay.synthesis.space.example import Example, Row
from assay.synthesis.space.space import Space

_MOST_ROWS = 8  # of a table


def without_nulls(space: Space, example: Example) -> Example:
    for table, rows in example.tables.items():
        for field in space.tables[table].read if space.tables[table].fixed is None else ():
            if not all(field.name in row for row in rows):
                example = filled(space, example, (table, field.name), 0)
    return space.repaired(example)


class Mixer:
    def __init__(self, space: Space) -> None:
        self._space, self._rng = space, Random(0)
        self._tables = [name for name, table in space.tables.items() if table.read and table.fixed is None]
        self._seen: dict[tuple[str, str], list[Value]] = defaultdict(list)
        self._domains: dict[tuple[str, str], list[Value]] = {}

    def learn(self, built: Iterable[Example]) -> None:
        """From examples for the aims of both sides, whose values are those that the SQL asks about."""
        for table, _, column, value in (cell for example in built for cell in example.cells()):
            if value not in self._seen[table, column]:
                self._seen[table, column].append(value)

    def mixed(self, parents: Sequence[Example]) -> Example:
        rng, space, self._domains = self._rng, self._space, {}
        nulls = rng.choice((0, 0, 0.1, 0.25))
        if not parents or rng.random() < 0.3:
            sizes = {table: rng.choice((1, 2, 3, 4, 5, 6, _MOST_ROWS)) for table in self._tables}
            example = Example({t: [self._row(t, {}, 1, nulls) for _ in range(n)] for t, n in sizes.items()})
        else:
            example = rng.choice(parents)
            if rng.random() < 0.5:
                example = together(space, example, rng.choice(parents))
            example = without_nulls(space, example) if rng.random() < 0.8 else example
            for table in self._tables:
                example = example.with_rows(table, self._grown(table, list(example.rows(table)), nulls))
        if self._tables and rng.random() < 0.08:
            example = example.with_rows(rng.choice(self._tables), ())
        return space.repaired(example)

    def _grown(self, table: str, rows: list[Row], nulls: float) -> list[Row]:
        """With copies of its rows, some exact and some not."""
        rng = self._rng
        for _ in range(rng.choice((0, 1, 1, 2, 3, 4))):
            like = rng.choice(rows) if rows else {}
            rows.append(self._row(table, like, rng.choice((0, 0.3, 0.3, 0.6)) if like else 1, nulls))
        if rows and rng.random() < 0.3:
            at = rng.randrange(len(rows))
            rows[at] = self._row(table, rows[at], 0.3, nulls)
        return rows[:_MOST_ROWS]

    def _row(self, table: str, like: Row, changed: float, nulls: float) -> Row:
        row, rng = dict(like), self._rng
        for field in self._space.tables[table].read:
            if rng.random() < changed:
                is_null = not field.not_null and rng.random() < nulls
                row[field.name] = None if is_null else rng.choice(self._domain(table, field.name))
        return {column: value for column, value in row.items() if value is not None}

    def _domain(self, table: str, column: str) -> list[Value]:
        if (table, column) not in self._domains:
            rng, field = self._rng, self._space.field(table, column)
            plain = [self._space.plain(table, column, nth) for nth in range(3)]
            seen = self._seen[table, column]
            values = [*plain[: rng.randint(1, 3)], *rng.sample(seen, min(len(seen), rng.randint(1, 3)))]
            if rng.random() < 0.3:  # it may be compared with another column
                others = (rng.choice(each) for each in self._seen.values() if each)
                alike = [each for each in others if type(each) is type(plain[0]) and field.allows(each)]
                values += rng.sample(alike, min(len(alike), 2))
            if type(plain[0]) is int and rng.random() < 0.4:  # round numbers hide what division does
                values += filter(field.allows, (0, 1, plain[0] + rng.choice((1, 3, 7))))
            self._domains[table, column] = values
        return self._domains[table, column]
