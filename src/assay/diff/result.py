"""What is found for one model. It is plain data, which a worker can hand over."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum

from assay.core.errors import Position
from assay.engine.base import ResultSet
from assay.generate.recorded.entry import Recorded
from assay.lineage.changes import ColumnChanges
from assay.synthesis.apart.findings import Covered, RowPair


class Status(Enum):
    """In the order of the report."""

    BROKEN = "broken"
    CHANGED = "changed"
    UNSUPPORTED = "unsupported"
    REMOVED = "removed"
    ADDED = "added"
    EXTENDED = "extended"
    NO_DIFFERENCE_FOUND = "no_difference_found"
    SAME = "same"


@dataclass(frozen=True)
class Problem:
    position: Position
    message: str


@dataclass(frozen=True)
class Example:
    """Both versions have run on `given`. A text in place of rows is an error."""

    given: Mapping[str, ResultSet]  # by the call that names each input
    before: ResultSet | str
    after: ResultSet | str
    rows: Sequence[RowPair] = ()
    run: str = ""  # what sets it apart from a plain run, such as "on an incremental run"
    now: datetime | None = None
    guessed: Sequence[str] = ()  # the given columns whose types nothing declares


@dataclass(frozen=True)
class Breach:
    """Rows on which the new SQL breaks one of the model's data tests, and the old SQL does not."""

    test: str
    given: Mapping[str, ResultSet]
    after: ResultSet


@dataclass(frozen=True)
class ModelDiff:
    key: str  # its unique id today, unless it was removed
    model: str
    position: Position  # of its first changed line
    status: Status
    renamed_from: str | None = None
    changes: ColumnChanges = field(default_factory=ColumnChanges)
    example: Example | None = None
    differing: Sequence[str] = ()  # the columns that were seen to differ, on any input
    breaches: Sequence[Breach] = ()
    covered: Sequence[Covered] = ()  # by each search that found nothing
    through: Mapping[str, str] = field(default_factory=dict)  # the models that ran before it, by unique id
    problems: Sequence[Problem] = ()  # why it is broken or unsupported
    notes: Sequence[str] = ()
    tested_by: Sequence[str] = ()  # the unit tests that tell the old SQL from the new
    failing: Sequence[str] = ()  # those of them that expect what the old SQL gave
    in_baseline: bool = False
    recorded: Recorded | Problem | None = None  # the example as a test, if that was asked for

    @property
    def is_untested(self) -> bool:
        return self.example is not None and not self.tested_by

    @property
    def fails(self) -> bool:
        is_unchecked = self.status is Status.UNSUPPORTED and not self.in_baseline
        return self.status is Status.BROKEN or is_unchecked or self.is_untested
