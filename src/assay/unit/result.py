"""What running a test gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from assay.core.errors import Position
from assay.engine.values import Row, show
from assay.unit.case import Comparison, Listing
from assay.unit.compare import Mismatch
from assay.unit.expected import Expected


class Status(Enum):
    PASS = "pass"
    FAIL = "fail"
    ERROR = "error"
    UNSUPPORTED = "unsupported"


@dataclass(frozen=True)
class Difference:
    expected: Expected
    actual: Sequence[Row]  # only the expected columns
    mismatches: Sequence[Mismatch]
    comparison: Comparison
    is_of_full_refresh: bool = False  # the expected rows are those of a full build, not the test's

    @property
    def wrong_cells(self) -> list[str]:
        """For each mismatch, the values that stand in place of the expected ones."""
        return sorted(
            ""
            if each.actual is None
            else " ".join(show(self.actual[each.actual][at]) for at in sorted(each.differing))
            for each in self.mismatches
        )

    @property
    def summary(self) -> str:
        counts = {
            ("differs", "differ"): sum(bool(each.differing) for each in self.mismatches),
            ("is missing", "are missing"): sum(each.actual is None for each in self.mismatches),
            ("is not expected", "are not expected"): sum(each.expected is None for each in self.mismatches),
            ("matches", "match"): len(self.actual) - sum(each.actual is not None for each in self.mismatches),
        }
        parts = [(count, verbs[count != 1]) for verbs, count in counts.items() if count]
        (count, verb), *rest = parts
        return (
            ", ".join([f"{count:,} row{'s' * (count != 1)} {verb}", *(f"{n:,} {v}" for n, v in rest)]) + "."
        )


@dataclass(frozen=True)
class Result:
    test: Listing
    status: Status
    position: Position  # of the cause of an error; otherwise of the test
    message: str = ""
    difference: Difference | None = None
    sql: str | None = None  # what ran, if that was asked for
    logs: Sequence[str] = ()
    warnings: Sequence[str] = ()
    seconds: float = 0

    @property
    def is_skipped(self) -> bool:
        """A seed's data test that cannot be judged offline is left to `dbt test`, and fails no run."""
        return self.test.is_of_seed and self.status in (Status.ERROR, Status.UNSUPPORTED)
