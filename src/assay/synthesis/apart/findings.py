"""What a comparison of two queries finds. Output columns are named in lower case."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from assay.core.errors import AssayError
from assay.engine.base import ResultSet
from assay.project.model import Node
from assay.synthesis.space.example import Example


@dataclass(frozen=True)
class RowPair:
    """The number of a row in each result. None where that side has no such row."""

    before: int | None
    after: int | None
    differing: tuple[str, ...] = ()  # where both have the row

    @property
    def is_same(self) -> bool:
        return self.before is not None and self.after is not None and not self.differing


@dataclass(frozen=True)
class Difference:
    """Both sides have been run on `given`, and no tie or other doubt explains what they gave."""

    given: Example
    before: ResultSet | AssayError  # only the columns that were compared, in one order on both sides
    after: ResultSet | AssayError
    rows: tuple[RowPair, ...] = ()  # of both results, and none if a side fails
    now: datetime | None = None  # the time of both runs, if either reads the clock
    guessed: tuple[tuple[str, str], ...] = ()  # each table and column of `given` whose type nothing declares

    @property
    def columns(self) -> tuple[str, ...]:
        """Those with a cell that differs."""
        return tuple(dict.fromkeys(name for pair in self.rows for name in pair.differing))


@dataclass(frozen=True)
class BrokenTest:
    """The new query's result fails the data test on `given`, and the old one's does not."""

    test: Node
    given: Example
    after: ResultSet  # the columns that the test names
    now: datetime | None = None


@dataclass(frozen=True)
class Covered:
    inputs: int  # on which both sides ran
    inputs_with_rows: int  # of those, where a side gave a row
    situations: int  # that the changed SQL of either side has, such as a condition at its boundary
    situations_tried: int  # of those, the ones for which rows were built and run
    places: int  # the CTEs and final selects that changed, on either side
    places_reached: int  # of those, the ones whose rows were seen to count in the result
    uncompared: tuple[str, ...]  # columns of both sides that cannot be computed, or are left to chance
    doubted: int  # inputs on which the results differed only by a tie or another doubt
    hit_limit: bool
    obstacle: str | None = None  # a sentence. With one, finding no difference says nothing
    unreached: tuple[str, ...] = ()  # rows that would make a changed condition true, and that no input had


@dataclass(frozen=True)
class Comparison:
    difference: Difference | None
    covered: Covered
    differing: tuple[str, ...] = ()  # the columns that were seen to differ on any input
    broken: tuple[BrokenTest, ...] = ()

    @property
    def could_compare(self) -> bool:
        return self.difference is not None or self.covered.obstacle is None
