"""The one form that every kind of unit test takes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from assay.core.errors import Position
from assay.execution.given import Fixture, Query, Scenario, Setting


@dataclass(frozen=True)
class ExpectedError:
    position: Position
    text: str  # a part of the message, in any letter case


@dataclass(frozen=True)
class Comparison:
    tolerances: Mapping[str, Setting[Decimal]] = field(default_factory=dict)  # by column
    is_ordered: bool = False
    transformations: Mapping[str, str] = field(default_factory=dict)  # by column: SQL for both sides
    # These two shape only the table of a failure.
    sort_by: str | None = None
    trailing_space: str = " "


@dataclass(frozen=True)
class FullRefresh:
    """The table must be what one full build gives."""

    position: Position
    excluded: tuple[Setting[str], ...] = ()  # columns


@dataclass(frozen=True, kw_only=True)
class Case(Scenario):
    expect: Fixture | ExpectedError | None  # None if only another key checks the result
    data_tests: Setting[Sequence[str]] | None = None  # the names of those that must hold; empty for all
    comparison: Comparison = field(default_factory=Comparison)
    warnings: tuple[str, ...] = ()  # each starts with its file and line
    # What is compared, if not the rows that the model selects:
    query: Query | None = None  # other SQL, in the model's context
    cte: Setting[str] | None = None
    table_after_run: bool = False
    full_refresh: FullRefresh | None = None


@dataclass(frozen=True)
class Listing:
    """As much of a test as selecting it needs. Only a selected test is read in full."""

    unique_id: str
    name: str
    model: str
    package: str
    position: Position
    fqn: tuple[str, ...]
    tags: tuple[str, ...]
    parents: tuple[str, ...]  # the model's unique id, or nothing if there is no such model
    load: Callable[[], Case] = field(compare=False)  # raises an AssayError for a test that is written wrongly
    needs_model: bool = True  # false for a test of a macro or a query
    why_disabled: str = ""  # a sentence, for a test that never runs
    runs_data_tests: bool = False  # so it may read tables that its model does not
    is_of_seed: bool = False  # one of dbt's data tests, which nobody wrote for assay

    def __getstate__(self) -> dict[str, object]:
        """A result travels between processes with its listing, which cannot take the project along."""
        return {**self.__dict__, "load": None}
